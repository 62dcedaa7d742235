package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// shippable reports whether a group's rows can be stored at another site. They cannot if they depend on an outer row, if
// no table could hold them, or if they may have no end.
func (s *search) shippable(r *algebra.Rel) bool {
	return r.Outer().IsEmpty() && !hasRecords(r) && (len(s.cutShort) == 0 || !s.cutShort.endless(r))
}

func hasRecords(r *algebra.Rel) bool {
	return slices.ContainsFunc(r.Columns(), func(c *algebra.Scalar) bool { return c.Type.IsRecord() })
}

// cutShort has the names of the recursive queries that are read only as far as a LIMIT or an EXISTS needs, and of the
// WITH queries that pass their rows on. That may be all that ends the recursion.
type cutShort map[*algebra.Column]bool

func (c cutShort) find(r *algebra.Rel, cut bool) {
	switch {
	case r.Op == algebra.With:
		c.find(r.Inputs[0], cut)
		if c.find(r.Inputs[1], c[r.Name()]); !c.endless(r.Inputs[1]) {
			delete(c, r.Name())
		}
		return
	case cut && (r.Op == algebra.WithScan || r.Op.IsRecursive()):
		c[r.Name()] = true
	}
	for i, input := range r.Inputs {
		c.find(input, cuts(r, i) || cut && !readsAll(r))
	}
}

func (c cutShort) endless(r *algebra.Rel) bool {
	switch r = r.Representative(); {
	case r.Op == algebra.WithScan || r.Op.IsRecursive():
		return c[r.Name()]
	case r.Op == algebra.With:
		return c.endless(r.Inputs[0])
	}
	for i, input := range r.Inputs {
		if !cuts(r, i) && !readsAll(r) && c.endless(input) {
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
