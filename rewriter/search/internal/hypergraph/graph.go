package hypergraph

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Vertex is one relation of a join.
type Vertex struct {
	Rel *algebra.Rel
	// Columns are those that are read of it.
	Columns algebra.ColSet
	// Op is [algebra.Join], or the join that attaches the vertex by the condition On.
	Op *algebra.Op
	On algebra.List
	// Needs lists the other vertices that On reads.
	Needs []int
}

// Edge is a conjunct of an inner join, and the vertices that it reads.
type Edge struct {
	Conjunct *algebra.Scalar
	Ends     []int

	spelling uint64
}

// Graph is relations and the conditions between them.
type Graph struct {
	Vertices []Vertex
	Edges    []Edge
	// Products says that sets may be joined although no edge lies between them.
	Products bool

	// ends has a set for each edge, and needs and adjacent one for each vertex.
	ends, needs, adjacent []Set
	// hyperedges have more than two vertices; the other edges are in adjacent.
	hyperedges []Set
	attached   Set
	// ranked lists the vertices in the order in which [Graph.Last] prefers them.
	ranked []int
}

// New gives nil if two vertices have a column in common, or some condition ties no two of them together.
func New(vertices []Vertex, conjuncts algebra.List, products bool) *Graph {
	g := &Graph{Vertices: vertices, Products: products, Edges: make([]Edge, 0, len(conjuncts))}
	owners := make([]int32, 0, 256) // by column, plus one
	for i, v := range vertices {
		for id := range v.Columns.IDs() {
			if owners = append(owners, make([]int32, max(id+1-len(owners), 0))...); owners[id] != 0 {
				return nil
			}
			owners[id] = int32(i + 1)
		}
	}
	all := make([]int, 0, 2*len(conjuncts))
	readers := func(columns algebra.ColSet) []int {
		start := len(all)
		for id := range columns.IDs() {
			if id < len(owners) && owners[id] != 0 && !slices.Contains(all[start:], int(owners[id]-1)) {
				all = append(all, int(owners[id]-1))
			}
		}
		return slices.Clip(all[start:])
	}
	for _, conjunct := range conjuncts {
		if g.Edges = append(g.Edges, Edge{Conjunct: conjunct, Ends: readers(conjunct.Reads())}); len(g.Edges[len(g.Edges)-1].Ends) < 2 {
			return nil
		}
	}
	for i := range vertices {
		if v := &vertices[i]; v.Op != algebra.Join {
			if v.Needs = readers(v.On.Reads().Minus(v.Columns)); len(v.Needs) == 0 {
				return nil
			}
		}
	}
	g.index()
	return g
}

func (g *Graph) index() {
	if len(g.Vertices) > MaxVertices {
		return
	}
	g.ends, g.needs, g.adjacent, g.hyperedges = make([]Set, 0, len(g.Edges)), make([]Set, len(g.Vertices)), make([]Set, len(g.Vertices)), nil
	connect := func(s Set) {
		if s.Len() > 2 {
			g.hyperedges = append(g.hyperedges, s)
			return
		}
		for rest := s; rest != 0; rest &= rest - 1 {
			g.adjacent[rest.First()] |= s
		}
	}
	for _, e := range g.Edges {
		g.ends = append(g.ends, SetOf(e.Ends...))
		connect(SetOf(e.Ends...))
	}
	for i, v := range g.Vertices {
		if g.needs[i] = SetOf(v.Needs...); v.Op != algebra.Join {
			g.attached |= 1 << i
			connect(g.needs[i] | 1<<i)
		}
	}
}

// Components gives the parts that no edge ties to each other, or nil if only an attachment ties two of them.
func (g *Graph) Components() (parts []*Graph) {
	if g.Products {
		return []*Graph{g}
	}
	leader := make([]int, len(g.Vertices))
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	for i, v := range g.Vertices {
		if leader[i] = i; v.Needs != nil {
			leader[i] = v.Needs[0]
		}
	}
	for _, e := range g.Edges {
		for _, end := range e.Ends[1:] {
			leader[find(end)] = find(e.Ends[0])
		}
	}
	var leaders []int
	vertices, conjuncts := map[int][]Vertex{}, map[int]algebra.List{}
	for i, v := range g.Vertices {
		if slices.ContainsFunc(v.Needs, func(need int) bool { return find(need) != find(i) }) {
			return nil
		} else if vertices[find(i)] == nil {
			leaders = append(leaders, find(i))
		}
		vertices[find(i)] = append(vertices[find(i)], v)
	}
	if len(leaders) == 1 {
		return []*Graph{g}
	}
	for _, e := range g.Edges {
		conjuncts[find(e.Ends[0])] = append(conjuncts[find(e.Ends[0])], e.Conjunct)
	}
	for _, first := range leaders {
		parts = append(parts, New(vertices[first], conjuncts[first], false))
	}
	return parts
}

// All gives the set of all vertices.
func (g *Graph) All() Set { return ^Set(0) >> (MaxVertices - len(g.Vertices)) }

// Ends gives the vertices of each edge.
func (g *Graph) Ends() []Set { return g.ends }

// IsAttachment reports whether a set is one vertex that a left, semi or anti join attaches.
func (g *Graph) IsAttachment(s Set) bool { return s&g.attached != 0 && s.Single() }

func spans(edge, left, right Set) bool {
	return edge&right != 0 && edge&left != 0 && edge&^(left|right) == 0
}

// Joinable reports whether the laws allow two sets to be joined. An attachment must be on the right.
func (g *Graph) Joinable(left, right Set) bool {
	linked := slices.ContainsFunc(g.ends, func(edge Set) bool { return spans(edge, left, right) })
	switch {
	case g.IsAttachment(left):
		return false
	case g.IsAttachment(right): // an inner conjunct that it completes could be applied nowhere
		return !linked && g.needs[right.First()]&^left == 0
	}
	return linked || g.Products
}

// Join gives the operator that joins two sets, and its condition, for which it may use a buffer.
func (g *Graph) Join(left, right Set, buffer algebra.List) (*algebra.Op, algebra.List) {
	if g.IsAttachment(right) {
		return g.Vertices[right.First()].Op, g.Vertices[right.First()].On
	}
	for i, edge := range g.ends {
		if spans(edge, left, right) {
			buffer = append(buffer, g.Edges[i].Conjunct)
		}
	}
	return algebra.Join, slices.Clip(buffer)
}

// Neighbours gives the vertices on which it depends by what condition a vertex is joined.
func (g *Graph) Neighbours(v int) Set {
	near := g.adjacent[v]
	for _, edge := range g.hyperedges {
		if edge>>v&1 != 0 {
			near |= edge
		}
	}
	return near
}

// Readers gives the vertices that a set must have before it can do without a column.
func (g *Graph) Readers(c *algebra.Column) (readers Set) {
	for i, e := range g.Edges {
		if e.Conjunct.Reads().Has(c) {
			readers |= g.ends[i]
		}
	}
	for i, v := range g.Vertices {
		if v.On.Reads().Has(c) {
			readers |= 1<<i | g.needs[i]
		}
	}
	return readers
}
