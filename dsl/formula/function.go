package formula

import (
	"fmt"
	"strings"
)

// Function is a Go function that expressions may call. It must be pure, and must not keep a list or a relation that it is given.
// Functions of one name are told apart by the sorts of their arguments.
type Function struct {
	// Signature is the name and the parameters' names, as in "covers(r, x)".
	Signature string
	Doc       string
	Params    []Sort
	Result    Sort
	call      func(args []Expr) Expr
}

// Name gives the name that the function is called by.
func (f Function) Name() string {
	name, _, _ := strings.Cut(f.Signature, "(")
	return name
}

func (f Function) sorts() string { return describeCall(f.Name(), f.Params) }

func describeCall(name string, sorts []Sort) string {
	names := make([]string, len(sorts))
	for i, sort := range sorts {
		names[i] = string(sort)
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(names, ", "))
}

func sortOf[T Value]() Sort { return Of[T](nil).Sort() }

// Func0 makes a function of no arguments.
func Func0[R Value](signature, doc string, f func(*Env) R) Function {
	return Function{signature, doc, nil, sortOf[R](), func([]Expr) Expr { return Of[R](f) }}
}

// Func1 makes a function of one argument.
func Func1[A, R Value](signature, doc string, f func(*Env, A) R) Function {
	return Function{signature, doc, []Sort{sortOf[A]()}, sortOf[R](), func(args []Expr) Expr {
		a := args[0].(Of[A])
		return Of[R](func(env *Env) R { return f(env, a(env)) })
	}}
}

// Func2 makes a function of two arguments.
func Func2[A, B, R Value](signature, doc string, f func(*Env, A, B) R) Function {
	return Function{signature, doc, []Sort{sortOf[A](), sortOf[B]()}, sortOf[R](), func(args []Expr) Expr {
		a, b := args[0].(Of[A]), args[1].(Of[B])
		return Of[R](func(env *Env) R { return f(env, a(env), b(env)) })
	}}
}

// Func3 makes a function of three arguments.
func Func3[A, B, C, R Value](signature, doc string, f func(*Env, A, B, C) R) Function {
	return Function{signature, doc, []Sort{sortOf[A](), sortOf[B](), sortOf[C]()}, sortOf[R](), func(args []Expr) Expr {
		a, b, c := args[0].(Of[A]), args[1].(Of[B]), args[2].(Of[C])
		return Of[R](func(env *Env) R { return f(env, a(env), b(env), c(env)) })
	}}
}

// accept gives the arguments as f takes them, or nil. If loosely, a scalar passes for a list of one.
func (f Function) accept(args []Expr, loosely bool) []Expr {
	if len(args) != len(f.Params) {
		return nil
	}
	accepted := make([]Expr, len(args))
	for i, arg := range args {
		switch {
		case arg.Sort() == f.Params[i]:
			accepted[i] = arg
		case loosely && arg.Sort() == Scalar && f.Params[i] == List:
			accepted[i] = AsList(arg)
		default:
			return nil
		}
	}
	return accepted
}
