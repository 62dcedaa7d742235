package search

import (
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// joinTree is one way to join some vertices of a block.
type joinTree struct {
	left, right *joinTree // nil for a vertex
	vertices    []int     // from left to right
	tree        *algebra.Rel
	rows        float64
}

// greedy joins, again and again, the two trees that give the fewest rows. It gives nil if it finds no two to join.
func (s *search) greedy(b *block) *joinTree {
	g := greedy{block: b, owner: make([]*joinTree, len(b.vertices))}
	refs := func(vertices []int) []*algebra.Rel {
		inputs := make([]*algebra.Rel, len(vertices))
		for i, v := range vertices {
			inputs[i] = &b.vertices[v].group.ref
		}
		return inputs
	}
	for i, v := range b.vertices {
		b.vertices[i].rows = s.estimator.Rows(&v.group.ref)
		g.owner[i] = &joinTree{vertices: []int{i}, tree: &v.group.ref, rows: b.vertices[i].rows}
	}
	for i, e := range b.edges {
		b.edges[i].share = s.estimator.Selectivity(&algebra.Rel{Op: algebra.Join, Subs: algebra.Subs{{e.conjunct}}, Inputs: refs(e.ends)})
	}
	g.pending = slices.Clone(b.edges)
	for range len(b.vertices) - 1 {
		left, right, rows := g.pick()
		if left == nil {
			return nil
		}
		g.join(left, right, rows)
	}
	return g.owner[0]
}

type greedy struct {
	*block
	owner   []*joinTree // the tree that each vertex is in
	pending []edge
	last    *joinTree // the latest join
}

// loose reports whether a tree is an attachment that is not attached yet.
func (g *greedy) loose(t *joinTree) bool {
	return t.left == nil && g.vertices[t.vertices[0]].op != algebra.Join
}

// between gives the two trees that some vertices lie in; one is nil if there is only one, and both if there are more.
func (g *greedy) between(vertices []int) (a, b *joinTree) {
	for _, v := range vertices {
		switch t := g.owner[v]; {
		case a == nil || t == a:
			a = t
		case b == nil || t == b:
			b = t
		default:
			return nil, nil
		}
	}
	return a, b
}

func (g *greedy) pick() (left, right *joinTree, rows float64) {
	rows = math.Inf(1)
	consider := func(a, b *joinTree, estimate float64) {
		if left == nil || estimate < rows {
			left, right, rows = a, b, estimate
		}
	}
	for _, e := range g.pending {
		if a, b := g.between(e.ends); b != nil && g.mayJoin(a, b) {
			consider(a, b, max(a.rows*b.rows*e.share, 1))
		}
	}
	for i, v := range g.vertices {
		if host, other := g.between(v.needs); g.loose(g.owner[i]) && host != nil && other == nil && !g.loose(host) && g.grows(host, host) && !g.strands(host, g.owner[i]) {
			consider(host, g.owner[i], host.rows)
		}
	}
	if left != nil {
		return left, right, rows
	}
	// No conjunct is complete with two trees: take the product of the two smallest.
	if g.leftDeep {
		left = g.last
	}
	for _, t := range g.owner {
		switch {
		case g.loose(t) || t == left || t == right:
		case left == nil || t.rows < left.rows && g.grows(t, t):
			left, right = t, left
		case right == nil || t.rows < right.rows:
			right = t
		}
	}
	if right == nil {
		return nil, nil, 0
	}
	return left, right, left.rows * right.rows
}

func (g *greedy) mayJoin(a, b *joinTree) bool { return !g.loose(a) && !g.loose(b) && g.grows(a, b) }

// grows keeps a left-deep tree to one growing result.
func (g *greedy) grows(a, b *joinTree) bool {
	return !g.leftDeep || g.last == nil || a == g.last || b == g.last
}

// strands reports whether an attachment would complete an inner conjunct, which could then be applied nowhere.
func (g *greedy) strands(host, attachment *joinTree) bool {
	return slices.ContainsFunc(g.pending, func(e edge) bool { return g.within(e, host, attachment) })
}

func (g *greedy) within(e edge, a, b *joinTree) bool {
	return !slices.ContainsFunc(e.ends, func(v int) bool { return g.owner[v] != a && g.owner[v] != b })
}

func (g *greedy) join(left, right *joinTree, rows float64) {
	op, on := algebra.Join, algebra.List(nil)
	if g.loose(right) {
		op, on = g.vertices[right.vertices[0]].op, g.vertices[right.vertices[0]].on
	} else if len(left.vertices) < len(right.vertices) {
		left, right = right, left
	}
	kept := 0
	for _, e := range g.pending {
		if g.within(e, left, right) {
			on = append(on, e.conjunct)
		} else {
			g.pending[kept] = e
			kept++
		}
	}
	g.pending = g.pending[:kept]
	joined := &joinTree{left, right, slices.Concat(left.vertices, right.vertices), algebra.New(op, algebra.Subs{on}, left.tree, right.tree), rows}
	g.last = joined
	for _, v := range joined.vertices {
		g.owner[v] = joined
	}
}
