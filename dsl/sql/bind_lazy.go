package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// A subquery is hoisted out of its expression, and so runs for every row, even where CASE, COALESCE or OR would not
// have reached it. One that may fail is therefore given no rows unless it is reached.

// maxGuardSize bounds the nodes of a guard, so that n arms with subqueries do not make n² conditions.
const maxGuardSize = 500

// assume notes that what is bound next is reached only if a condition is true.
func (c *clause) assume(condition *algebra.Scalar) { c.reached = append(c.reached, condition) }

// forget drops all but the first n assumptions.
func (c *clause) forget(n int) { c.reached = c.reached[:n] }

// guard gives the assumptions that can be tested a second time.
func (c *clause) guard() (guard algebra.List) {
	size := 0
	for _, x := range c.reached {
		if size += x.Size(); size > maxGuardSize || x.IsVolatile() {
			break
		}
		guard = append(guard, x)
	}
	return guard
}

func notTrue(x *algebra.Scalar) *algebra.Scalar { return not(algebra.NewScalar(algebra.IsTrue, x)) }

// guarded gives r where the guard holds, and elsewhere at most one row, for which nothing is computed.
func guarded(r *algebra.Rel, guard algebra.List) *algebra.Rel {
	if len(guard) == 0 {
		return r
	}
	switch r.Op {
	case algebra.Project, algebra.Sort, algebra.Limit, algebra.Distinct:
		return r.With(r.Subs, guarded(r.Inputs[0], guard))
	case algebra.Select:
		return unary(algebra.Select, slices.Concat(guard, r.Subs[0]), r.Inputs[0])
	case algebra.Aggregate:
		r = r.With(r.Subs, guarded(r.Inputs[0], guard))
	}
	return unary(algebra.Select, guard, r)
}

func (b *binder) coalesce(n *ast.CoalesceExpr, s *scope) *algebra.Scalar {
	defer s.clause.forget(len(s.clause.reached))
	args := make(algebra.List, len(n.Args))
	for i, arg := range n.Args {
		if args[i] = b.expr(arg, s); !untyped(args[i]) {
			s.clause.assume(algebra.NewScalar(algebra.IsNull, args[i]))
		}
	}
	return withType(algebra.Coalesce, b.unify(args, "COALESCE", n.Location), args...)
}
