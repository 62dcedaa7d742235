package hypergraph

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Rows estimates the rows of a relation.
type Rows func(*algebra.Rel) float64

// Reorderable reports whether a node is a join that a graph can hold.
func Reorderable(node *algebra.Rel) bool {
	return node.Op.IsJoin() && !node.Is(algebra.FullJoin) && !node.Subs[0].IsVolatile()
}

// Canonical gives a tree of joins in the order that [Graph.Last] defines, or the tree itself if it has no such order.
// A union of joins may be [factored] into one.
func Canonical(join *algebra.Rel, rows Rows) *algebra.Rel {
	if join.Op == algebra.UnionAll {
		return cmp.Or(factored(join.Inputs, rows), join)
	} else if !Reorderable(join) {
		return join
	}
	// The usual case is quick: what is attached to a canonical tree comes last, unless an earlier attachment ranks before it.
	if below := join.Inputs[0].Representative(); join.Op != algebra.Join && join.Inputs[0].Class != nil && (below.Op == algebra.Join || !Reorderable(below) && below.Op != algebra.Project) {
		return join
	}
	f := factors{vertices: make([]Vertex, 0, min(join.Census().Leaves, 8))}
	f.add(join)
	return cmp.Or(f.tree(rows), join)
}

// factors is what a tree of joins is made of.
type factors struct {
	vertices  []Vertex
	conjuncts algebra.List
}

// tree gives the canonical order, or nil if there is none.
func (f *factors) tree(rows Rows) *algebra.Rel {
	if len(f.vertices) > MaxVertices {
		return nil
	}
	g := New(f.vertices, f.withImplied(mostEqual), true)
	if g == nil {
		return nil
	}
	g.Rank(rows)
	return g.tree(g.All())
}

// operatorOf gives the top of a tree, below the projections that only drop columns.
func operatorOf(r *algebra.Rel) *algebra.Rel {
	node := r.Representative()
	for node.Op == algebra.Project && node.Subs[0].Defined().SubsetOf(node.Inputs[0].ColumnSet()) {
		node = node.Inputs[0].Representative()
	}
	return node
}

func (f *factors) add(r *algebra.Rel) {
	switch node := operatorOf(r); {
	case !Reorderable(node) || len(f.vertices) > MaxVertices:
		f.vertices = append(f.vertices, Vertex{Rel: r, Columns: r.ColumnSet(), Op: algebra.Join})
	case node.Op == algebra.Join:
		f.add(node.Inputs[0])
		f.add(node.Inputs[1])
		f.conjuncts = append(f.conjuncts, node.Subs[0]...)
	default:
		f.add(node.Inputs[0])
		f.vertices = append(f.vertices, Vertex{Rel: node.Inputs[1], Columns: node.Inputs[1].ColumnSet(), Op: node.Op, On: node.Subs[0]})
	}
}

// mostEqual is the most columns that [Canonical] makes all equal to each other.
const mostEqual = 6

// withImplied adds to the conjuncts the equalities that follow from them. A written plan may leave those out, and another
// order of its joins needs them.
func (f *factors) withImplied(most int) algebra.List {
	equalities := f.conjuncts.Filter(func(conjunct *algebra.Scalar) bool {
		a, b := conjunct.EquatedColumns()
		return a != nil && a.Type == b.Type && a.Type.Interchangeable(b.Type)
	})
	conjuncts := f.conjuncts
	for _, class := range equalities.EqualColumns() {
		if len(class) == 2 || len(class) > most {
			continue
		}
		for i, a := range class {
			for _, b := range class[:i] {
				pair := a.Ref().Reads().Union(b.Ref().Reads())
				stated := func(x *algebra.Scalar) bool { return pair.SubsetOf(x.Reads()) }
				together := func(v Vertex) bool { return pair.SubsetOf(v.Columns) }
				if !slices.ContainsFunc(equalities, stated) && !slices.ContainsFunc(f.vertices, together) {
					conjuncts = append(conjuncts, algebra.NewScalar(algebra.Eq, a.Ref(), b.Ref()))
				}
			}
		}
	}
	return conjuncts
}

// IsFlat reports whether [Canonical] finds just a set's own vertices and edges in its join. It finds more where a vertex is a
// join itself, or where equalities follow from the edges and are none of them.
func (g *Graph) IsFlat() bool {
	f := factors{vertices: make([]Vertex, 0, len(g.Vertices)), conjuncts: make(algebra.List, 0, len(g.Edges))}
	for _, v := range g.Vertices {
		if v.Op == algebra.Join {
			f.add(v.Rel)
		} else {
			f.vertices = append(f.vertices, v)
		}
	}
	for _, e := range g.Edges {
		f.conjuncts = append(f.conjuncts, e.Conjunct)
	}
	return len(f.vertices) == len(g.Vertices) && len(f.withImplied(math.MaxInt)) == len(g.Edges)
}

func (g *Graph) tree(s Set) *algebra.Rel {
	if s.Single() {
		return g.Vertices[s.First()].Rel
	}
	last := g.Last(s)
	if last == 0 {
		return nil
	}
	rest := g.tree(s &^ last)
	if rest == nil {
		return nil
	}
	op, on := g.Join(s&^last, last, nil)
	return &algebra.Rel{Op: op, Subs: algebra.Subs{on}, Inputs: []*algebra.Rel{rest, g.tree(last)}}
}

// Rank orders the vertices and edges by what they are, and not by where they were written.
func (g *Graph) Rank(rows Rows) {
	type key struct {
		inner bool
		rows  float32 // rounded, so that the order of a sum decides nothing
		name  uint64
	}
	keys := make([]key, len(g.Vertices))
	g.ranked = make([]int, len(g.Vertices))
	for i, v := range g.Vertices {
		g.ranked[i], keys[i] = i, key{v.Op == algebra.Join, float32(rows(v.Rel)), nameOf(v.Rel)}
	}
	slices.SortStableFunc(g.ranked, func(i, j int) int {
		switch a, b := keys[i], keys[j]; {
		case a.inner == b.inner:
			return cmp.Or(cmp.Compare(a.rows, b.rows), cmp.Compare(a.name, b.name))
		case a.inner:
			return 1
		}
		return -1
	})
	for i := range g.Edges {
		g.Edges[i].spelling = spelling(g.Edges[i].Conjunct)
	}
	slices.SortStableFunc(g.Edges, func(a, b Edge) int { return cmp.Compare(a.spelling, b.spelling) })
	g.index()
}

// nameOf hashes the tables under a relation and their aliases.
func nameOf(r *algebra.Rel) uint64 {
	if r = r.FirstLeaf(); r.Source == nil {
		return 0
	}
	return algebra.MixText(algebra.MixText(0, r.Source.Table.Name), unnumbered(r.Source.Alias))
}

// unnumbered takes off an alias what a saved plan adds to tell it from others of the same name, as in t_2.
func unnumbered(alias string) string {
	if stem := strings.TrimRight(alias, "0123456789"); stem != alias && strings.HasSuffix(stem, "_") {
		return unnumbered(stem[:len(stem)-1])
	}
	return alias
}

// spelling hashes the names that a condition reads, in any order.
func spelling(x *algebra.Scalar) (hash uint64) {
	if x.Op == algebra.Ref && x.Column.Source == nil { // a saved plan gives it no qualifier, and perhaps a number
		return algebra.MixText(0, strings.TrimRight(x.Column.Name, "_0123456789"))
	} else if x.Op == algebra.Ref {
		return algebra.MixText(algebra.MixText(0, unnumbered(x.Column.Qualifier)), x.Column.Name)
	}
	for _, arg := range x.Args {
		hash += spelling(arg)
	}
	return hash
}

// Last gives the vertex that the canonical order joins last in a set, or 0 if no single one can be. That is an attachment
// if one can wait, or else the relation with the fewest rows, so that no estimate on the way is rounded up to one row.
// It leaves a connected set connected.
func (g *Graph) Last(s Set) (last Set) {
	var needed, read Set
	for rest := s & g.attached; rest != 0; rest &= rest - 1 {
		needed |= g.needs[rest.First()]
	}
	if s&g.attached != 0 {
		for _, edge := range g.ends {
			if edge&^s == 0 {
				read |= edge
			}
		}
	}
	free := s &^ needed &^ (read & g.attached)
	for _, v := range g.ranked {
		if one := Set(1) << v; free&one != 0 && g.connected(s&^one) {
			return one
		} else if free&one != 0 && last == 0 {
			last = one
		}
	}
	return last
}

func (g *Graph) connected(s Set) bool {
	reached := s & -s
	for fresh := reached; fresh != 0; reached |= fresh {
		near := g.Adjacent(fresh)
		for _, edge := range g.hyperedges {
			if edge&^s == 0 && edge&reached != 0 {
				near |= edge
			}
		}
		fresh = near & s &^ reached
	}
	return reached == s
}
