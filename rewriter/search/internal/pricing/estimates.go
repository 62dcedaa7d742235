package pricing

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// estimate gives each node the rows and bytes that its group has in a search, where some of its columns are needed.
func (w *written) estimate(n *plan.Node, needed algebra.ColSet) *algebra.Rel {
	r := n.Rel
	if needed = needed.Intersection(r.ColumnSet()); !w.projective || r.Op == algebra.Ship {
		needed = r.ColumnSet()
	}
	basis := r
	if len(r.Inputs) > 0 {
		basis = &algebra.Rel{Op: r.Op.Logical(), Inputs: make([]*algebra.Rel, len(r.Inputs))}
		copy(basis.Subs[:len(basis.Op.Subscripts)], r.Subs[:])
	}
	below := memo.NeededBelow(r, needed)
	for i, input := range n.Inputs {
		if i == r.Op.Fetches() {
			basis.Inputs[i] = w.estimate(input, input.Rel.ColumnSet())
		} else {
			basis.Inputs[i] = w.estimate(input, below)
		}
	}
	members := []*algebra.Rel{basis}
	if r.Op.Probes() >= 0 {
		members[0] = &algebra.Rel{Op: r.Op, Subs: r.Subs, Inputs: basis.Inputs}
	}
	switch {
	case basis.Op == algebra.Ship, basis.Op == algebra.Sort:
		basis = basis.Inputs[0].Representative()
	case basis.Op == algebra.UnionAll:
		basis = hypergraph.Canonical(basis, w.Estimator.Rows)
	case basis.Op.IsJoin():
		basis = hypergraph.Canonical(w.unreduced(w.asSemijoin(basis, needed, r.Op.Probes())), w.Estimator.Rows)
	}
	w.refs[n] = w.group(basis, r.Columns().Within(needed))
	w.refs[n].Class.Members = members
	out := w.Estimator.Of(w.refs[n])
	n.Rows, n.Bytes, n.Counted = out.Rows, out.Bytes(), out.Counted
	return w.refs[n]
}

func (w *written) group(basis *algebra.Rel, columns algebra.List) *algebra.Rel {
	id := len(w.reduced)
	w.reduced = append(w.reduced, w.hasReducer(basis))
	return &algebra.Rel{Op: algebra.Group, Subs: algebra.Subs{columns}, Class: &algebra.Class{ID: id, Hash: uint64(id), Basis: basis}}
}

// hasReducer knows also the reducers that a census misses, since their keys have no distinct.
func (w *written) hasReducer(r *algebra.Rel) bool {
	if r.Class != nil {
		return w.reduced[r.Class.ID]
	}
	return r.Op == algebra.SemiJoin && (r.Inputs[1].IsSummary() || w.isReducer(r.Inputs[1])) || slices.ContainsFunc(r.Inputs, w.hasReducer)
}

// asSemijoin gives the semijoin that a join with a list of keys is, if those are all compared and go no further. An
// input that is probed is no such list.
func (w *written) asSemijoin(join *algebra.Rel, needed algebra.ColSet, probed int) *algebra.Rel {
	for i, keys := range join.Inputs {
		columns := keys.ColumnSet()
		if isKeys(keys) { // the join may read only some of what is distinct
			columns = keys.Representative().ColumnSet()
		}
		if join.Op == algebra.Join && i != probed && !columns.Intersects(needed) && w.isReducer(keys) && columns.SubsetOf(join.Subs[0].Pinned(columns)) {
			return algebra.New(algebra.SemiJoin, join.Subs, join.Inputs[1-i], keys)
		}
	}
	return join
}

// isCopy reports whether the plan reads a tree's first fragment in several places.
func (w *written) isCopy(r *algebra.Rel) bool {
	r = r.FirstLeaf()
	return r.Fragment != nil && w.reads[hypergraph.ReadOf(r)] > 1
}

func isKeys(r *algebra.Rel) bool { return r.Representative().Op == algebra.Distinct }

// isReducer reports whether a tree is a list of keys. Rules may have dropped its distinct, or moved that into the parts of a union.
func (w *written) isReducer(r *algebra.Rel) bool {
	node := r.Representative()
	for node.Op == algebra.Project {
		node = node.Inputs[0].Representative()
	}
	return isKeys(r) || w.isCopy(r) && (r.HasKey(r.ColumnSet()) ||
		node.Op == algebra.UnionAll && !slices.ContainsFunc(node.Inputs, func(part *algebra.Rel) bool { return !w.isReducer(part) }))
}

// unreduced takes out of a join's inputs the semijoins that its own condition implies.
func (w *written) unreduced(join *algebra.Rel) *algebra.Rel {
	if join.Op == algebra.FullJoin || join.Op == algebra.SemiJoin && isKeys(join.Inputs[1]) && join.Inputs[1].Census().Reducers > 0 {
		return join
	}
	inputs := slices.Clone(join.Inputs)
	if inputs[1] = w.without(inputs[1], join.Subs[0]); join.Op == algebra.Join || join.Op == algebra.SemiJoin {
		inputs[0] = w.without(inputs[0], join.Subs[0])
	}
	return algebra.New(join.Op, join.Subs, inputs...)
}

func (w *written) without(r *algebra.Rel, on algebra.List) *algebra.Rel {
	if !w.hasReducer(r) {
		return r
	}
	node := r.Representative()
	reduces := node.Op == algebra.SemiJoin && w.isReducer(node.Inputs[1])
	bySummary := node.Op == algebra.SemiJoin && node.Inputs[1].IsSummary() && node.Subs[0].Reads().Minus(node.Inputs[1].ColumnSet()).SubsetOf(on.Reads())
	if bySummary || reduces && !slices.ContainsFunc(node.Subs[0], func(c *algebra.Scalar) bool { return !on.Has(c) }) {
		return w.group(w.without(node.Inputs[0], on).Representative(), r.Columns())
	}
	inputs := slices.Clone(node.Inputs)
	for i, input := range inputs {
		if i == 0 || !reduces {
			inputs[i] = w.without(input, on)
		}
	}
	if slices.Equal(inputs, node.Inputs) {
		return r
	}
	return w.group(hypergraph.Canonical(node.With(node.Subs, inputs...), w.Estimator.Rows), r.Columns())
}
