package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// shippable reports whether a group's rows can be stored at another site. They cannot if they depend on an outer row, if
// no table could hold them, or if they may have no end.
func (p *Planner) shippable(r *algebra.Rel) bool {
	return r.Outer().IsEmpty() && !Unstorable(r) && (len(p.unending) == 0 || !p.unending.endless(r))
}

// Unstorable reports whether some column has a type that no table can hold.
func Unstorable(r *algebra.Rel) bool {
	return slices.ContainsFunc(r.Columns(), func(c *algebra.Scalar) bool { return c.Type.Kind == algebra.KindOther && c.Type.Entry().IsPseudo() })
}

// unending has the names of the recursive queries that are read only as far as a LIMIT or an EXISTS needs, and of the
// WITH queries that pass their rows on. That may be all that ends the recursion.
type unending map[*algebra.Column]bool

func (u unending) find(r *algebra.Rel, cut bool) {
	switch {
	case r.Op == algebra.With:
		u.find(r.Inputs[0], cut)
		if u.find(r.Inputs[1], u[r.Name()]); !u.endless(r.Inputs[1]) {
			delete(u, r.Name())
		}
		return
	case cut && (r.Op == algebra.WithScan || r.Op.IsRecursive()):
		u[r.Name()] = true
	}
	for i, input := range r.Inputs {
		u.find(input, cuts(r, i) || cut && !readsAll(r))
	}
}

func (u unending) endless(r *algebra.Rel) bool {
	switch r = r.Representative(); {
	case r.Op == algebra.WithScan || r.Op.IsRecursive():
		return u[r.Name()]
	case r.Op == algebra.With:
		return u.endless(r.Inputs[0])
	}
	for i, input := range r.Inputs {
		if !cuts(r, i) && !readsAll(r) && u.endless(input) {
			return true
		}
	}
	return false
}

// cuts reports whether an operator may stop before the end of an input.
func cuts(r *algebra.Rel, i int) bool {
	tests := r.Is(algebra.ApplyExists) || (r.Is(algebra.SemiJoin) || r.Is(algebra.AntiJoin)) && len(r.Subs[0]) == 0
	return r.Is(algebra.Limit) && len(r.Subs[0]) > 0 || tests && i == 1
}

// readsAll reports whether an operator gives no row before the end of its input.
func readsAll(r *algebra.Rel) bool {
	return r.Is(algebra.Sort) || r.Is(algebra.Aggregate) || r.Is(algebra.GroupingSets)
}
