package formula

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Sort is the kind of value that an expression has.
type Sort string

// The sorts, spelled as messages name them.
const (
	Number    Sort = "number"
	Bool      Sort = "boolean"
	Text      Sort = "text"
	Scalar    Sort = "scalar"
	List      Sort = "list"
	Relation  Sort = "relation"
	Relations Sort = "list of relations"
	Staged    Sort = "stages"
)

// Stages is a list of aggregates computed in two steps.
type Stages struct {
	// Partial aggregates each part, Merge aggregates those results, and Final gives the original columns.
	Partial, Merge, Final algebra.List
}

// Value lists the Go types of the sorts.
type Value interface {
	float64 | bool | string | *algebra.Scalar | algebra.List | *algebra.Rel | []*algebra.Rel | *Stages
}

// Expr is a compiled expression: an [Of] of some type.
type Expr interface {
	Sort() Sort
	// store gives a new variable, and the step that sets it to this expression's value.
	store(*Frame) (Expr, func(*Env))
	orElse(condition Of[bool], other Expr) Expr
	equals(other Expr) Of[bool]
}

// Of is a compiled expression whose value has type T.
type Of[T Value] func(*Env) T

// Constant gives the expression that always has one value.
func Constant[T Value](value T) Of[T] { return func(*Env) T { return value } }

// Sort gives the sort that T stands for.
func (e Of[T]) Sort() Sort {
	switch Expr(e).(type) {
	case Of[float64]:
		return Number
	case Of[bool]:
		return Bool
	case Of[string]:
		return Text
	case Of[*algebra.Scalar]:
		return Scalar
	case Of[algebra.List]:
		return List
	case Of[*algebra.Rel]:
		return Relation
	case Of[[]*algebra.Rel]:
		return Relations
	}
	return Staged
}

func (e Of[T]) orElse(condition Of[bool], other Expr) Expr {
	otherwise := other.(Of[T])
	return Of[T](func(env *Env) T {
		if condition(env) {
			return e(env)
		}
		return otherwise(env)
	})
}

func (e Of[T]) equals(other Expr) Of[bool] {
	switch a := Expr(e).(type) {
	case Of[float64]:
		b := other.(Of[float64])
		return func(env *Env) bool { return a(env) == b(env) }
	case Of[bool]:
		return lift(a, other, func(x, y bool) bool { return x == y })
	case Of[string]:
		return lift(a, other, func(x, y string) bool { return x == y })
	case Of[*algebra.Scalar]:
		return lift(a, other, (*algebra.Scalar).Equal)
	case Of[algebra.List]:
		return lift(a, other, algebra.List.Equal)
	case Of[*algebra.Rel]:
		return lift(a, other, (*algebra.Rel).Equal)
	case Of[[]*algebra.Rel]:
		return lift(a, other, func(x, y []*algebra.Rel) bool { return slices.EqualFunc(x, y, (*algebra.Rel).Equal) })
	}
	return nil
}

// Equal compares two expressions of one sort by how their values are written.
func Equal(a, b Expr) Of[bool] { return a.equals(b) }

func lift[T, R Value](a Of[T], other Expr, f func(T, T) R) Of[R] {
	b := other.(Of[T])
	return func(env *Env) R { return f(a(env), b(env)) }
}

// AsList gives a list as it is and a scalar as a list of one, and nil for any other sort.
func AsList(e Expr) Of[algebra.List] {
	switch e := e.(type) {
	case Of[algebra.List]:
		return e
	case Of[*algebra.Scalar]:
		return func(env *Env) algebra.List { return append(env.NewList(1), e(env)) }
	}
	return nil
}
