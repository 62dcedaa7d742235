package joinorder

import (
	"math"
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
)

// joinTree is one way to join some vertices of a block.
type joinTree struct {
	left, right *joinTree // nil for a vertex
	vertices    []int     // from left to right
	tree        *algebra.Rel
	rows        float64
}

// joins yields the joins of a tree, each after those below it.
func (t *joinTree) joins(yield func(*joinTree) bool) {
	if t.left != nil {
		t.left.joins(yield)
		t.right.joins(yield)
		yield(t)
	}
}

// sizes has the rows of each vertex, and the selectivity of each edge.
type sizes struct{ rows, shares []float64 }

func evenSizes(g *hypergraph.Graph) sizes {
	return sizes{slices.Repeat([]float64{1}, len(g.Vertices)), slices.Repeat([]float64{1}, len(g.Edges))}
}

func estimateSizes(g *hypergraph.Graph, estimator *costfns.Estimator) (s sizes) {
	for _, v := range g.Vertices {
		s.rows = append(s.rows, estimator.Rows(v.Rel))
	}
	for _, e := range g.Edges {
		join := &algebra.Rel{Op: algebra.Join, Subs: algebra.Subs{{e.Conjunct}}}
		for _, v := range e.Ends {
			join.Inputs = append(join.Inputs, g.Vertices[v].Rel)
		}
		s.shares = append(s.shares, estimator.Selectivity(join))
	}
	return s
}

// orderGreedily joins, again and again, the two trees that give the fewest rows. It gives nil if it finds no two to join.
func orderGreedily(graph *hypergraph.Graph, sizes sizes, leftDeep bool) *joinTree {
	g := greedy{Graph: graph, sizes: sizes, leftDeep: leftDeep}
	for i, v := range graph.Vertices {
		g.owner = append(g.owner, &joinTree{vertices: []int{i}, tree: v.Rel, rows: sizes.rows[i]})
	}
	for i := range graph.Edges {
		g.pending = append(g.pending, i)
	}
	for range len(graph.Vertices) - 1 {
		left, right, rows := g.pick()
		if left == nil {
			return nil
		}
		g.join(left, right, rows)
	}
	return g.owner[0]
}

type greedy struct {
	*hypergraph.Graph
	sizes    sizes
	leftDeep bool
	owner    []*joinTree // the tree that each vertex is in
	pending  []int       // the edges that are in no tree yet
	last     *joinTree   // the latest join
}

// unattached reports whether a tree is an attachment that is not attached yet.
func (g *greedy) unattached(t *joinTree) bool {
	return t.left == nil && g.Vertices[t.vertices[0]].Op != algebra.Join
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
		if a, b := g.between(g.Edges[e].Ends); b != nil && g.mayJoin(a, b) {
			consider(a, b, max(a.rows*b.rows*g.sizes.shares[e], 1))
		}
	}
	for i, v := range g.Vertices {
		if host, other := g.between(v.Needs); g.unattached(g.owner[i]) && host != nil && other == nil && !g.unattached(host) && g.grows(host, host) && !g.strands(host, g.owner[i]) {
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
		case g.unattached(t) || t == left || t == right:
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

func (g *greedy) mayJoin(a, b *joinTree) bool {
	return !g.unattached(a) && !g.unattached(b) && g.grows(a, b)
}

// grows keeps a left-deep tree to one growing result.
func (g *greedy) grows(a, b *joinTree) bool {
	return !g.leftDeep || g.last == nil || a == g.last || b == g.last
}

// strands reports whether an attachment would complete an inner conjunct, which could then be applied nowhere.
func (g *greedy) strands(host, attachment *joinTree) bool {
	return slices.ContainsFunc(g.pending, func(e int) bool { return g.within(e, host, attachment) })
}

func (g *greedy) within(e int, a, b *joinTree) bool {
	return !slices.ContainsFunc(g.Edges[e].Ends, func(v int) bool { return g.owner[v] != a && g.owner[v] != b })
}

func (g *greedy) join(left, right *joinTree, rows float64) {
	op, on := algebra.Join, algebra.List(nil)
	if g.unattached(right) {
		op, on = g.Vertices[right.vertices[0]].Op, g.Vertices[right.vertices[0]].On
	} else if len(left.vertices) < len(right.vertices) {
		left, right = right, left
	}
	kept := 0
	for _, e := range g.pending {
		if g.within(e, left, right) {
			on = append(on, g.Edges[e].Conjunct)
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
