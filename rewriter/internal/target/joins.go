package target

import (
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// mostStarts bounds the tables that a greedy order is begun from.
const mostStarts = 8

// joins prices a block of inner joins in the cheapest of some greedy orders.
func (p *Planner) joins(r *algebra.Rel, d demand) float64 {
	leaves, conjuncts := flatten(r, nil, nil)
	slices.SortStableFunc(leaves, func(a, b *algebra.Rel) int { return int(math.Copysign(1, p.rows(a)-p.rows(b))) })
	best := math.Inf(1)
	d.subqueries = d.rows
	for start := range min(len(leaves), mostStarts) {
		tree, cost := leaves[start], p.cost(leaves[start], d)
		for rest := slices.Delete(slices.Clone(leaves), start, start+1); len(rest) > 0 && cost < best; {
			var next *algebra.Rel
			var at int
			var least, leastScore float64
			for i, leaf := range rest {
				both := tree.ColumnSet().Union(leaf.ColumnSet())
				on := conjuncts.Filter(func(x *algebra.Scalar) bool {
					own := x.Reads().Intersection(r.ColumnSet())
					return x.Reads().Intersects(leaf.ColumnSet()) && x.Reads().Intersects(tree.ColumnSet()) && own.SubsetOf(both.Union(r.Outer()))
				})
				join := algebra.New(algebra.Join, algebra.Subs{on}, tree, leaf)
				total := p.cheapest(join, cost, d)
				if score := total + p.rows(join)*d.rows; next == nil || score < leastScore {
					next, at, least, leastScore = join, i, total, score
				}
			}
			tree, cost, rest = next, least, slices.Delete(rest, at, at+1)
		}
		best = min(best, cost)
	}
	return best
}

// flatten lists the inputs and conditions of inner joins, through the projections that only drop columns.
func flatten(r *algebra.Rel, leaves []*algebra.Rel, conjuncts algebra.List) ([]*algebra.Rel, algebra.List) {
	switch {
	case r.Op == algebra.Project && r.ColumnSet().SubsetOf(r.Inputs[0].ColumnSet()):
		return flatten(r.Inputs[0], leaves, conjuncts)
	case r.Op != algebra.Join:
		return append(leaves, r), conjuncts
	}
	leaves, conjuncts = flatten(r.Inputs[0], leaves, conjuncts)
	return flatten(r.Inputs[1], leaves, append(conjuncts, r.Subs[0]...))
}

// binary prices an outer, semi, anti or dependent join: by a method, by a look-up for each left row, or led by its keys.
func (p *Planner) binary(r *algebra.Rel, d demand) float64 {
	op, left, right := r.Op, r.Inputs[0], r.Inputs[1]
	on, share, marks := r.Subs[0], d.rows, op == algebra.ApplyExists || op == algebra.ApplyAny
	switch {
	case marks:
		on, share = r.Subs[1], d.subqueries
	case op == algebra.ApplyScalar:
		on, share = nil, d.subqueries
	default:
		d.subqueries = d.rows
	}
	first, best := p.cost(left, d), math.Inf(1)
	correlated := right.Outer().Intersects(left.ColumnSet())
	if op.IsJoin() {
		best = p.cheapest(r, first, d)
	} else if !correlated { // it is run once, and hashed
		best = first + p.cost(right, all) + p.own(r, r)*share
	}
	if correlated || op == algebra.ApplyExists || op.IsJoin() && op != algebra.FullJoin && takesParameters(right) {
		each, wanted := p.lookup(left, right, on), all
		if marks || op == algebra.SemiJoin || op == algebra.AntiJoin || op == algebra.ApplySemi || op == algebra.ApplyAnti {
			wanted.rows = 1 / max(p.rows(each), 1)
		}
		best = min(best, first+p.rows(left)*share*p.cost(each, demand{wanted.rows, wanted.rows}))
	}
	if op == algebra.SemiJoin && len(on) > 0 && !slices.ContainsFunc(on, func(x *algebra.Scalar) bool { return x.Op != algebra.Eq }) {
		keys := algebra.New(algebra.Project, algebra.Subs{right.Columns().Within(on.Reads())}, right)
		best = min(best, p.joins(algebra.New(algebra.Join, algebra.Subs{on}, left, algebra.New(algebra.Distinct, algebra.Subs{}, keys)), d))
	}
	return best
}

// takesParameters reports whether a planner can bring a join's condition down to a relation's tables.
func takesParameters(r *algebra.Rel) bool {
	passes := r.Op == algebra.Select || r.Op == algebra.Project || r.Op == algebra.UnionAll || r.Op.IsJoin()
	return r.Op == algebra.Scan || passes && takesParameters(r.Inputs[0])
}
