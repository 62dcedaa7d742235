package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// block is a tree of joins that the laws allow to be rearranged: leaves, and conjuncts that tie them together.
type block struct {
	vertices []vertex
	edges    []edge
	// output is what is needed above the block.
	output algebra.ColSet
	// products says that any two sets of vertices may be joined.
	products bool
	// leftDeep says that one side of each join is a single vertex.
	leftDeep bool
}

// vertex is a leaf of a block.
type vertex struct {
	tree   *algebra.Rel
	needed algebra.ColSet
	group  *group
	rows   float64
	// A left, semi or anti join attaches its right input, as a whole, to a set that has the vertices which it reads.
	op    *algebra.Op
	on    algebra.List
	needs []int
}

// edge is a conjunct of an inner join, and the vertices that it reads.
type edge struct {
	conjunct *algebra.Scalar
	ends     []int
	share    float64 // its selectivity
}

// load puts the first tree into the memo, with each block of joins in all the orders that are worth having.
func (s *search) load(r *algebra.Rel, needed algebra.ColSet) *group {
	if !s.movable(r, true) {
		return s.loadBelow(r, needed)
	}
	if !s.narrows {
		needed = r.ColumnSet()
	}
	// Where attachments would tie together parts that no conjunct connects, they stay as they are written.
	for _, attachments := range []bool{true, false} {
		b := &block{output: needed.Intersection(r.ColumnSet()), products: s.options.Products}
		if !s.movable(r, attachments) {
			break
		}
		s.flatten(b, r, b.output, attachments)
		if parts := b.connect(); parts != nil {
			if g := s.loadParts(b, parts); g != nil {
				return g
			}
		}
	}
	return s.loadBelow(r, needed)
}

// movable reports whether the laws apply to a join: each conjunct reads both inputs and nothing else.
func (s *search) movable(r *algebra.Rel, attachments bool) bool {
	if !s.reorders[r.Op.ID()] || r.Op != algebra.Join && (!attachments || len(r.Subs[0]) == 0) {
		return false
	}
	left, right := r.Inputs[0].ColumnSet(), r.Inputs[1].ColumnSet()
	return !slices.ContainsFunc(r.Subs[0], func(c *algebra.Scalar) bool {
		return c.IsVolatile() || !c.Reads().Intersects(left) || !c.Reads().Intersects(right) || !c.Reads().Minus(left).SubsetOf(right)
	})
}

func (s *search) flatten(b *block, r *algebra.Rel, needed algebra.ColSet, attachments bool) {
	needed = needed.Intersection(r.ColumnSet())
	switch {
	case s.absorbs(r, needed):
		s.flatten(b, r.Inputs[0], needed, attachments)
	case !s.movable(r, attachments):
		if !s.narrows {
			needed = r.ColumnSet()
		}
		b.vertices = append(b.vertices, vertex{tree: r, needed: needed, op: algebra.Join})
	case r.Op == algebra.Join:
		for _, input := range r.Inputs {
			s.flatten(b, input, needed.Union(r.Reads()), attachments)
		}
		for _, conjunct := range r.Subs[0] {
			b.edges = append(b.edges, edge{conjunct: conjunct})
		}
	default:
		needed = needed.Union(r.Reads())
		s.flatten(b, r.Inputs[0], needed, attachments)
		right := r.Inputs[1]
		b.vertices = append(b.vertices, vertex{tree: right, needed: needed.Intersection(right.ColumnSet()), op: r.Op, on: r.Subs[0]})
	}
}

// connect finds the vertices that each conjunct reads, and gives the connected parts. It gives nil if the block cannot
// be rearranged: two vertices have a column in common, or only an attachment connects two parts.
func (b *block) connect() (parts [][]int) {
	owners, leader := map[int]int{}, make([]int, len(b.vertices))
	for i, v := range b.vertices {
		leader[i] = i
		for id := range v.needed.IDs() {
			if _, taken := owners[id]; taken {
				return nil
			}
			owners[id] = i
		}
	}
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	ends := func(reads algebra.ColSet) (ends []int) {
		for id := range reads.IDs() {
			ends = append(ends, owners[id])
		}
		slices.Sort(ends)
		return slices.Compact(ends)
	}
	for i := range b.edges {
		b.edges[i].ends = ends(b.edges[i].conjunct.Reads())
	}
	for i := range b.vertices {
		if v := &b.vertices[i]; v.op != algebra.Join {
			v.needs = ends(v.on.Reads().Minus(v.needed))
			leader[find(i)] = find(v.needs[0])
		}
	}
	for _, e := range b.edges {
		for _, end := range e.ends[1:] {
			leader[find(end)] = find(e.ends[0])
		}
	}
	positions := map[int]int{}
	for i, v := range b.vertices {
		if slices.ContainsFunc(v.needs, func(need int) bool { return find(need) != find(i) }) && !b.products {
			return nil
		}
		key := find(i)
		if b.products {
			key = 0
		}
		if _, seen := positions[key]; !seen {
			positions[key], parts = len(parts), append(parts, nil)
		}
		parts[positions[key]] = append(parts[positions[key]], i)
	}
	return parts
}

// part gives the block of some vertices that no conjunct ties to the others.
func (b *block) part(vertices []int) *block {
	part := &block{output: b.output, products: b.products}
	renumber := func(old []int) []int {
		fresh := make([]int, len(old))
		for i, v := range old {
			fresh[i], _ = slices.BinarySearch(vertices, v)
		}
		return fresh
	}
	for _, i := range vertices {
		v := b.vertices[i]
		v.needs = renumber(v.needs)
		part.vertices = append(part.vertices, v)
	}
	for _, e := range b.edges {
		if _, inside := slices.BinarySearch(vertices, e.ends[0]); inside {
			part.edges = append(part.edges, edge{conjunct: e.conjunct, ends: renumber(e.ends)})
		}
	}
	return part
}

// loadParts orders each connected part by itself, and then the products of the parts.
func (s *search) loadParts(b *block, parts [][]int) *group {
	before := s.besideOthers
	defer func() { s.besideOthers = before }()
	s.besideOthers = true
	for i, v := range b.vertices {
		b.vertices[i].group = s.load(v.tree, v.needed)
	}
	if len(parts) == 1 {
		s.besideOthers = before
		return s.order(b)
	}
	product := &block{output: b.output, products: true}
	for _, vertices := range parts {
		g := s.order(b.part(vertices))
		if g == nil {
			return nil
		}
		product.vertices = append(product.vertices, vertex{group: g, op: algebra.Join})
	}
	return s.order(product)
}
