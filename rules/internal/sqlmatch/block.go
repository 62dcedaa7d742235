package sqlmatch

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// block is some leaves under inner joins, selections, projections and subqueries.
type block struct {
	leaves     []*algebra.Rel
	conjuncts  algebra.List
	subqueries []*algebra.Rel
}

// side has what a match has seen through so far, in the pattern or in the subject. Backtracking restores an earlier copy.
type side struct {
	isPattern   bool
	definitions algebra.List
	subqueries  []*algebra.Rel
}

// mostTerms bounds a definition with those that it reads written out.
const mostTerms = 10_000

func isSubquery(op *algebra.Op) bool {
	return op == algebra.ApplyScalar || op == algebra.ApplyExists || op == algebra.ApplyAny
}

// flatten gives the block that r begins. Where an outer join may pad it, a computed column is not the same as its definition.
func (s *side) flatten(r *algebra.Rel, padded bool) (b block) {
	var visit func(r *algebra.Rel)
	visit = func(r *algebra.Rel) {
		switch {
		case r.Op == algebra.Join || r.Op == algebra.Select:
			for _, input := range r.Inputs {
				visit(input)
			}
			b.conjuncts = append(b.conjuncts, r.Subs[0]...)
		case isSubquery(r.Op) && !padded:
			visit(r.Inputs[0])
			b.subqueries, s.subqueries = append(b.subqueries, r), append(slices.Clip(s.subqueries), r)
		case s.seesThrough(r, padded):
			visit(r.Inputs[0])
			s.define(r.Subs[0])
		default:
			b.leaves = append(b.leaves, r)
		}
	}
	visit(r)
	return b
}

// flattenAll takes in the definitions of a block and of its leaves.
func (s *side) flattenAll(r *algebra.Rel) {
	for _, leaf := range s.flatten(r, false).leaves {
		for _, input := range leaf.Inputs {
			s.flattenAll(input)
		}
	}
}

func (s *side) seesThrough(r *algebra.Rel, padded bool) bool {
	return r.Op == algebra.Project && !slices.ContainsFunc(r.Subs[0], func(item *algebra.Scalar) bool {
		return item.Op == algebra.As && (item.IsVolatile() && !s.isPattern || padded && item.Body().Op != algebra.Ref || r.Inputs[0].ColumnSet().Has(item.Column))
	})
}

func (s *side) define(items algebra.List) {
	s.definitions = slices.Concat(s.definitions, items.Filter(func(item *algebra.Scalar) bool { return item.Op == algebra.As }))
}

// expand writes out the columns that are defined. One that grows too large stays a column, which no replacement can read.
func (s *side) expand(x *algebra.Scalar) *algebra.Scalar {
	if s.definitions == nil {
		return x
	}
	known := map[*algebra.Column]*algebra.Scalar{}
	var definition func(c *algebra.Column) *algebra.Scalar
	definition = func(c *algebra.Column) *algebra.Scalar {
		body, found := known[c]
		if i := slices.IndexFunc(s.definitions, func(item *algebra.Scalar) bool { return item.Column == c }); !found && i >= 0 {
			known[c] = nil
			if body = s.definitions[i].Body().Substitute(definition); body.Size() > mostTerms {
				body = nil
			}
			known[c] = body
		}
		return body
	}
	return x.Substitute(definition)
}

func (s *side) expandAll(xs algebra.List) algebra.List {
	expanded, _ := xs.Map(s.expand)
	return expanded
}

// subquery finds the dependent join that gives a column, or nil.
func (s *side) subquery(c *algebra.Column) *algebra.Rel {
	if i := slices.IndexFunc(s.subqueries, func(r *algebra.Rel) bool { return r.Subs[0][0].Column == c }); i >= 0 {
		return s.subqueries[i]
	}
	return nil
}

// assemble gives a tree for a block, with each expression put through f; or nil if f gives nil, or it cannot be done.
func (b block) assemble(f func(*algebra.Scalar) *algebra.Scalar) *algebra.Rel {
	conjuncts, ok := mapAll(b.conjuncts, f)
	if !ok || len(b.leaves) > 1 && conjuncts.IsVolatile() {
		return nil
	}
	r := b.leaves[0]
	for _, leaf := range b.leaves[1:] {
		both := r.ColumnSet().Union(leaf.ColumnSet())
		on := conjuncts.Within(both).Filter(func(x *algebra.Scalar) bool {
			return x.Reads().Intersects(r.ColumnSet()) && x.Reads().Intersects(leaf.ColumnSet())
		})
		conjuncts = conjuncts.Filter(func(x *algebra.Scalar) bool { return !slices.Contains(on, x) })
		r = algebra.New(algebra.Join, algebra.Subs{on}, r, leaf)
	}
	for _, q := range b.subqueries {
		// It reads the columns that it did, so those that were computed are computed again.
		items := slices.Clone(r.Columns())
		for _, c := range q.Inputs[0].Columns().Within(q.Inputs[1].Outer().Union(q.Subs[1].Reads()).Minus(r.ColumnSet())) {
			value := f(c)
			if value == nil {
				return nil
			}
			items = append(items, algebra.Define(c.Column, value))
		}
		if len(items) > len(r.Columns()) {
			r = algebra.New(algebra.Project, algebra.Subs{items}, r)
		}
		r = q.With(q.Subs, r, q.Inputs[1])
	}
	return algebra.New(algebra.Select, algebra.Subs{conjuncts}, r)
}

func mapAll(xs algebra.List, f func(*algebra.Scalar) *algebra.Scalar) (algebra.List, bool) {
	mapped, _ := xs.Map(f)
	return mapped, !slices.Contains(mapped, nil)
}
