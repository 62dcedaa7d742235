package example

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// ofQuery gives the shape of a query in SQL, which does not say where a value is computed or a condition is tested.
// Its columns count by their position.
func (s *shapes) ofQuery(root *algebra.Rel, outputs []algebra.Output) shape {
	s.fresh = nil
	tree, columns := s.ofBlock(root, scope{})
	parts := []shape{tree}
	for _, out := range outputs {
		parts = append(parts, columns[out.Column])
	}
	return s.of("query", parts...)
}

// block is the leaves and the conjuncts of some inner joins and selections.
type block struct{ leaves, conjuncts []shape }

func (s *shapes) ofBlock(r *algebra.Rel, outer scope) (shape, scope) {
	var b block
	columns := s.gather(r, outer, &b)
	slices.Sort(b.leaves)
	slices.Sort(b.conjuncts)
	return s.of("block", s.of("from", b.leaves...), s.of("where", b.conjuncts...)), columns
}

// gather adds an operator to a block, and gives the columns that can be read above it. One that only computes columns is
// part of their shapes, so it counts only if they are read.
func (s *shapes) gather(r *algebra.Rel, outer scope, b *block) scope {
	in := maps.Clone(outer)
	switch r.Op {
	case algebra.Select, algebra.Join:
		for _, input := range r.Inputs {
			maps.Copy(in, s.gather(input, outer, b))
		}
		for _, x := range r.Subs[0] {
			b.conjuncts = append(b.conjuncts, s.ofScalar(x, in))
		}
	case algebra.Project, algebra.Window:
		maps.Copy(in, s.gather(r.Inputs[0], outer, b))
		s.define(r.Subs[0], in)
	case algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny:
		maps.Copy(in, s.gather(r.Inputs[0], outer, b))
		subquery, within := s.ofBlock(r.Inputs[1], in)
		both := maps.Clone(in)
		maps.Copy(both, within)
		value := s.ofList(r.Subs[1], both, false)
		if r.Op == algebra.ApplyScalar {
			value = s.ofList(r.Subs[0], both, false)
		}
		in[r.Subs[0][0].Column] = s.of(r.Op.Name, subquery, value)
	default:
		leaf, columns := s.ofBarrier(r, outer)
		b.leaves = append(b.leaves, leaf)
		maps.Copy(in, columns)
	}
	return in
}

// ofBarrier gives the shape of an operator at which a block ends.
func (s *shapes) ofBarrier(r *algebra.Rel, outer scope) (shape, scope) {
	if r.Source != nil {
		return s.ofLeaf(r)
	}
	var parts []shape
	in, defined := maps.Clone(outer), scope{}
	for i, input := range r.Inputs {
		if i == 1 && r.Op.IsDependent() {
			outer = maps.Clone(in)
		}
		tree, columns := s.ofBlock(input, outer)
		if parts = append(parts, tree); r.Op.IsSetOperator() || r.Op == algebra.Distinct {
			parts = append(parts, s.ofList(r.Columns(), columns, false))
		}
		for c, column := range columns {
			if i > 0 && r.Op.IsSetOperator() && column != in[c] {
				column = s.of("either", in[c], column)
			}
			in[c] = column
		}
	}
	for i, sub := range r.Op.Subscripts {
		switch sub.Role {
		case algebra.Items:
			s.define(r.Subs[i], in)
		case algebra.Defines:
			for j, c := range r.Subs[i] {
				defined[c.Column] = s.of(r.Op.Name, shape(j))
			}
		default:
			parts = append(parts, s.ofList(r.Subs[i], in, sub.Role == algebra.SortKeys))
		}
	}
	maps.Copy(in, defined)
	return s.of(r.Op.Name, parts...), in
}

func (s *shapes) define(items algebra.List, in scope) {
	before := maps.Clone(in)
	for _, item := range items {
		in[item.Column] = s.ofScalar(item, before)
	}
}

func (s *shapes) ofList(xs algebra.List, in scope, ordered bool) shape {
	items := make([]shape, len(xs))
	for i, x := range xs {
		items[i] = s.ofScalar(x, in)
	}
	if !ordered {
		slices.Sort(items)
	}
	return s.of("list", items...)
}
