package sql

import (
	"errors"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// entriesOf gives nil for an expression that is untyped.
func entriesOf(xs algebra.List) []*signature.Type {
	entries := make([]*signature.Type, len(xs))
	for i, x := range xs {
		if !untyped(x) {
			entries[i] = x.Type.Entry()
		}
	}
	return entries
}

// isUndeclared reports whether x has a type, of which we know too little to say that a use of it is wrong.
func isUndeclared(x *algebra.Scalar) bool { return !untyped(x) && !x.Type.IsDeclared() }

// resolve chooses an overload, and types the arguments that are untyped, in place. It gives nil, and leaves them to
// the site, if the overload that the site will choose may be one that nobody declared.
func (b *binder) resolve(name string, withinGroup bool, args algebra.List, at int32) *signature.Call {
	table, undeclared := b.declared.signatures(), slices.ContainsFunc(args, isUndeclared)
	call, err := table.Resolve(name, withinGroup, entriesOf(args))
	switch {
	case err == nil && (!undeclared || isCertain(call, args)):
	case err == nil, undeclared, errors.Is(err, signature.ErrUnknown), errors.Is(err, signature.ErrNoMatch) && table.IsOpen():
		b.leaveUntyped(args)
		return nil
	default:
		b.raise(b.unresolved(name, args, err, at))
	}
	for i, x := range args {
		t := algebra.TypeOfEntry(table, call.Args[i])
		if args[i] = b.adopt(x, t); call.Formal[i].Name == "anycompatible" {
			args[i] = b.convert(args[i], t)
		}
	}
	return call
}

// isCertain reports whether a call would be resolved alike whatever its undeclared types turn out to be.
func isCertain(call *signature.Call, args algebra.List) bool {
	for i, x := range args {
		if isUndeclared(x) && call.Formal[i] != x.Type.Entry() && call.Class == signature.Scalar && len(call.Table.Overloads(call.Name)) > 1 {
			return false
		}
	}
	return true
}

// leaveUntyped notes the parameters whose type only the site can tell.
func (b *binder) leaveUntyped(args algebra.List) {
	for _, x := range args {
		if untyped(x) && x.Op == algebra.Param {
			b.untypable = append(b.untypable, x.Name)
		}
	}
}

func (b *binder) unresolved(name string, args algebra.List, cause error, at int32) *diag.Error {
	types := make([]string, len(args))
	for i, x := range args {
		types[i] = x.Type.String()
	}
	if !signature.IsOperator(name) {
		return b.errorAt(at, "function %s(%s) %v", name, strings.Join(types, ", "), cause)
	}
	err := b.errorAt(at, "operator %v: %s", cause, strings.Join(slices.Insert(types, len(types)-1, name), " "))
	err.Hint = "CAST one side to a type that fits the other"
	return err
}

// apply gives the call of a scalar function or of an operator that the algebra has no name for.
func (b *binder) apply(name string, at int32, args ...*algebra.Scalar) *algebra.Scalar {
	return b.applied(name, b.resolve(name, false, args, at), args, at)
}

func (b *binder) applied(name string, call *signature.Call, args algebra.List, at int32) *algebra.Scalar {
	returnsSet := func(r *signature.Routine) bool { return r.Class == signature.Set }
	if call != nil && returnsSet(call.Routine) && signature.IsOperator(name) {
		b.refuse(at, "the set-returning operator %s", name)
	} else if overloads := b.declared.signatures().Overloads(name); call == nil && slices.ContainsFunc(overloads, returnsSet) {
		b.refuse(at, "the set-returning function %s over a type that nobody declared", name)
	}
	return algebra.NewResolved(algebra.Call, name, 0, call, args)
}

func isBuiltin(call *signature.Call) bool {
	return call != nil && !call.Declared && call.Extension == ""
}

// classOf says where a call may stand, which has to be known before its arguments are bound. It is false for a
// function that nobody declared.
func (b *binder) classOf(name string, n *ast.FuncCall) (class signature.Class, known bool) {
	overloads := b.declared.signatures().Overloads(name)
	fitting := slices.DeleteFunc(slices.Clone(overloads), func(r *signature.Routine) bool {
		return (r.Class == signature.WithinGroup) != n.AggWithinGroup || !n.AggWithinGroup && !r.Takes(len(n.Args))
	})
	if len(fitting) > 0 {
		overloads = fitting
	}
	for i, r := range overloads {
		own := r.Class
		if own == signature.Set {
			own = signature.Scalar
		}
		if i > 0 && own != class && len(fitting) > 0 {
			b.refuse(n.Location, "%s, which is both a function and an aggregate,", name)
		} else if i == 0 {
			class = own
		}
	}
	return class, len(overloads) > 0
}

// positional gives a call's arguments in the order of the parameters, with the default for one that is passed over.
func (b *binder) positional(name string, n *ast.FuncCall) []*ast.Node {
	first := slices.IndexFunc(n.Args, func(arg *ast.Node) bool { return arg.GetNamedArgExpr() != nil })
	if first < 0 {
		return n.Args
	}
	overloads := b.declared.signatures().Overloads(name)
	if len(overloads) != 1 {
		b.refuse(n.Location, "a named argument of a function that is overloaded, or that nobody declared,")
	}
	var names []string
	for _, p := range overloads[0].Params {
		names = append(names, p.Name)
	}
	args := slices.Clone(n.Args[:first])
	for _, node := range n.Args[first:] {
		named := node.GetNamedArgExpr()
		i := slices.Index(names, named.GetName())
		if named == nil {
			b.fail(locate(node), "an argument by position cannot follow one by name")
		} else if i < 0 {
			b.raise(b.errorAt(named.Location, "there is no parameter %q", named.Name).Suggest(named.Name, names))
		}
		if args = append(args, make([]*ast.Node, max(i+1-len(args), 0))...); args[i] != nil {
			b.fail(locate(node), "the parameter is given twice")
		}
		args[i] = named.Arg
	}
	for i, arg := range args {
		if arg == nil {
			q, err := parsePart("SELECT ", diag.Source{Text: overloads[0].Params[i].Default})
			if err != nil || len(q.TargetList) != 1 {
				b.fail(n.Location, "%s needs a value for %s", name, names[i])
			}
			args[i] = q.TargetList[0].GetResTarget().Val
		}
	}
	return args
}
