package querygraph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Graph is the tables of a query and the conditions that tie them.
type Graph struct {
	Vertices []Vertex
	Edges    []Edge
}

// Vertex is one use of a table.
type Vertex struct {
	Alias, Table string
	// Filters are the conditions that read no other table.
	Filters []string
	// Outputs names the columns of the result that come from it.
	Outputs []string
}

// Edge is the conditions that read the same two or more tables.
type Edge struct {
	// Ends are positions in [Graph.Vertices], in rising order.
	Ends       []int
	Conditions []string
}

// Of gives the graph of a query as it is written.
func Of(q *algebra.Query) *Graph {
	b := builder{vertices: map[*algebra.Source]int{}, origins: map[int][]int{}, edges: map[string]int{}}
	b.visit(q.Root)
	for _, out := range q.Output {
		for _, v := range b.origins[out.Column.ID] {
			b.Vertices[v].Outputs = appendNew(b.Vertices[v].Outputs, out.Name)
		}
	}
	return &b.Graph
}

type builder struct {
	Graph
	vertices map[*algebra.Source]int
	origins  map[int][]int // the vertices that a column comes from, by its ID
	edges    map[string]int
}

func (b *builder) visit(r *algebra.Rel) {
	if _, seen := b.vertices[r.Source]; r.Source != nil && !seen {
		b.vertices[r.Source] = len(b.Vertices)
		for _, c := range r.Source.Columns {
			b.origins[c.ID] = []int{len(b.Vertices)}
		}
		b.Vertices = append(b.Vertices, Vertex{Alias: cmp.Or(r.Source.Alias, r.Source.Table.Name), Table: r.Source.Table.Name})
	}
	for _, input := range r.Inputs {
		b.visit(input)
	}
	for i, sub := range r.Op.Subscripts {
		for _, x := range r.Subs[i] {
			switch {
			case sub.Role == algebra.Predicate || sub.Role == algebra.Test:
				b.condition(x)
			case (sub.Role == algebra.Items || sub.Role == algebra.Defines) && x.Op != algebra.Ref && x.Column != nil:
				b.origins[x.Column.ID] = b.from(x.Reads(), b.origins[x.Column.ID])
			}
		}
	}
}

// from adds the vertices that some columns come from to others.
func (b *builder) from(columns algebra.ColSet, vertices []int) []int {
	vertices = slices.Clone(vertices)
	for id := range columns.IDs() {
		vertices = append(vertices, b.origins[id]...)
	}
	slices.Sort(vertices)
	return slices.Compact(vertices)
}

func (b *builder) condition(x *algebra.Scalar) {
	ends := b.from(x.Reads(), nil)
	text := sqlgen.Expression(x, func(c *algebra.Column) string {
		if len(ends) == 1 {
			return c.Name
		}
		return strings.TrimPrefix(c.Qualifier+"."+c.Name, ".")
	})
	switch len(ends) {
	case 0:
	case 1:
		b.Vertices[ends[0]].Filters = appendNew(b.Vertices[ends[0]].Filters, text)
	default:
		key := fmt.Sprint(ends)
		if _, seen := b.edges[key]; !seen {
			b.edges[key], b.Edges = len(b.Edges), append(b.Edges, Edge{Ends: ends})
		}
		edge := &b.Edges[b.edges[key]]
		edge.Conditions = appendNew(edge.Conditions, text)
	}
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
