package querygraph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// unnamed is PostgreSQL's name for a column that has none.
const unnamed = "?column?"

var kinds = map[*algebra.Op]Kind{
	algebra.LeftJoin: Left, algebra.ApplyLeft: Left, algebra.FullJoin: Full, algebra.SemiJoin: Semi, algebra.ApplySemi: Semi,
	algebra.AntiJoin: Anti, algebra.ApplyAnti: Anti, algebra.ApplyExists: Mark, algebra.ApplyAny: Mark, algebra.ApplyScalar: Scalar,
}

// Of gives the graph of a query as it is written.
func Of(q *algebra.Query) *Graph {
	b := builder{
		vertices: map[*algebra.Source]int{}, origins: map[int][]int{}, edges: map[string]int{},
		qualifiers: map[int]string{}, spellings: map[int]string{}, tested: map[int]Kind{}, padded: map[int]bool{},
	}
	b.visit(q.Root)
	for _, out := range q.Output {
		name := out.Name
		if name == unnamed {
			name = cmp.Or(b.spellings[out.Column.ID], "an expression")
		}
		for _, v := range b.origins[out.Column.ID] {
			b.Vertices[v].Outputs = appendNew(b.Vertices[v].Outputs, name)
		}
	}
	return &b.Graph
}

type builder struct {
	Graph
	vertices map[*algebra.Source]int
	edges    map[string]int
	// By a column's ID: the vertices that it comes from, its table's name, the expression that it stands for, and if it is a
	// condition by itself, whether it must be true (Semi) or false (Anti).
	origins    map[int][]int
	qualifiers map[int]string
	spellings  map[int]string
	tested     map[int]Kind
	// open has the joins, other than inner ones, whose right input is being visited, the innermost last.
	open []*Edge
	// padded has the vertices that an outer join has filled up with NULL.
	padded map[int]bool
}

func (b *builder) visit(r *algebra.Rel) {
	if _, seen := b.vertices[r.Source]; r.Source != nil && !seen {
		b.vertex(r.Source)
	}
	for _, x := range conditions(r) {
		if c, kind := testedColumn(x); c != nil && kinds[r.Op.Logical()] == "" {
			b.tested[c.ID] = kind
		}
	}
	if kind := kinds[r.Op.Logical()]; kind != "" {
		b.join(r, kind)
		return
	}
	for _, input := range r.Inputs {
		b.visit(input)
	}
	for _, x := range conditions(r) {
		b.condition(x)
	}
	b.define(r)
}

// vertex adds a use of a table. If another block has used its name already, it gets a number.
func (b *builder) vertex(source *algebra.Source) {
	name := cmp.Or(source.Alias, source.Table.Name)
	alias := name
	for n := 2; slices.ContainsFunc(b.Vertices, func(v Vertex) bool { return v.Alias == alias }); n++ {
		alias = fmt.Sprintf("%s_%d", name, n)
	}
	for _, c := range source.Columns {
		b.origins[c.ID], b.qualifiers[c.ID] = []int{len(b.Vertices)}, alias
	}
	b.vertices[source], b.Vertices = len(b.Vertices), append(b.Vertices, Vertex{Alias: alias, Table: source.Table.Name})
}

func conditions(r *algebra.Rel) (all algebra.List) {
	for i, sub := range r.Op.Subscripts {
		if sub.Role == algebra.Predicate || sub.Role == algebra.Test {
			all = append(all, r.Subs[i]...)
		}
	}
	return all
}

// testedColumn gives the column that a condition is, under any number of NOTs.
func testedColumn(x *algebra.Scalar) (*algebra.Column, Kind) {
	kind, other := Semi, Anti
	for ; x.Op == algebra.Not; x = x.Args[0] {
		kind, other = other, kind
	}
	if x.Op != algebra.Ref {
		return nil, ""
	}
	return x.Column, kind
}

// join makes one edge of a join that is not an inner one. It takes the conditions in its right input that read its left.
func (b *builder) join(r *algebra.Rel, kind Kind) {
	left := len(b.Vertices)
	b.visit(r.Inputs[0])
	e := &Edge{Kind: kind, right: len(b.Vertices)}
	b.open = append(b.open, e)
	b.visit(r.Inputs[1])
	b.open = b.open[:len(b.open)-1]
	for _, x := range conditions(r) {
		// A condition on the right side alone filters that side. One on the left side removes none of its rows.
		if ends := b.from(x.Reads(), nil); kind != Full && len(ends) > 0 && ends[0] >= e.right && !r.Is(algebra.ApplyAny) {
			b.condition(x)
		} else {
			e.Ends, e.Conditions = union(e.Ends, ends), appendNew(e.Conditions, b.text(x, true))
		}
	}
	// With no condition on one side, the join is with all of that side.
	lefts, rights := span(left, e.right), span(e.right, len(b.Vertices))
	if !slices.ContainsFunc(e.Ends, func(end int) bool { return end >= e.right }) {
		e.Ends = union(e.Ends, rights)
	}
	switch b.define(r); kind {
	case Mark, Scalar:
		c := r.Subs[0][0].Column
		b.origins[c.ID] = union(b.origins[c.ID], slices.DeleteFunc(slices.Clone(e.Ends), func(end int) bool { return end < e.right }))
		if kind == Scalar && e.Conditions == nil {
			return // the condition that reads its value ties it to the rest
		}
		if kind == Mark {
			e.Kind, b.spellings[c.ID] = cmp.Or(b.tested[c.ID], Mark), "EXISTS (…)"
		}
		if r.Is(algebra.ApplyAny) {
			b.spellings[c.ID] = "ANY (" + b.text(algebra.NewScalar(algebra.And, r.Subs[1]...), true) + ")"
		}
		if e.Kind == Semi || e.Kind == Anti {
			delete(b.origins, c.ID) // the edge says all that its condition does
		}
	case Full:
		b.pad(lefts)
		fallthrough
	case Left:
		b.pad(rights)
	}
	if len(e.Ends) == 0 || e.Ends[0] >= e.right {
		e.Ends = union(e.Ends, lefts)
	}
	if len(e.Ends) > 1 {
		b.Edges = append(b.Edges, *e)
	} else if len(e.Ends) == 1 { // the other side reads no table
		v := &b.Vertices[e.Ends[0]]
		v.Filters = appendNew(v.Filters, strings.TrimSpace(string(e.Kind)+" join "+strings.Join(e.Conditions, " AND ")))
	}
}

func (b *builder) pad(vertices []int) {
	for _, v := range vertices {
		b.padded[v] = true
	}
}

// define notes where the columns that an operator computes come from, and how to spell those whose name says nothing.
func (b *builder) define(r *algebra.Rel) {
	const longestSpelling = 200 // spellings nest, and could double at each level
	for i, sub := range r.Op.Subscripts {
		for _, x := range r.Subs[i] {
			if sub.Role != algebra.Items && sub.Role != algebra.Defines || x.Op == algebra.Ref || x.Column == nil {
				continue
			}
			b.origins[x.Column.ID] = b.from(x.Reads(), b.origins[x.Column.ID])
			if x.Column.Name != unnamed && x.Body().Op != algebra.Agg && !r.Is(algebra.ApplyScalar) {
				continue
			}
			text := b.text(x.Body(), true)
			if op := x.Body().Op; len(x.Body().Args) > 0 && op != algebra.Agg && op != algebra.Call {
				text = "(" + text + ")"
			}
			if len(text) <= longestSpelling {
				b.spellings[x.Column.ID] = text
			}
		}
	}
}

func (b *builder) text(x *algebra.Scalar, qualified bool) string {
	return sqlgen.Expression(x, func(c *algebra.Column) string {
		switch {
		case b.spellings[c.ID] != "":
			return b.spellings[c.ID]
		case c.Name == unnamed:
			return "(…)"
		case qualified && c.Qualifier != "":
			return cmp.Or(b.qualifiers[c.ID], c.Qualifier) + "." + c.Name
		}
		return c.Name
	})
}

// from adds the vertices that some columns come from to others.
func (b *builder) from(columns algebra.ColSet, vertices []int) []int {
	for id := range columns.IDs() {
		vertices = union(vertices, b.origins[id])
	}
	return vertices
}

func (b *builder) condition(x *algebra.Scalar) {
	ends := b.from(x.Reads(), nil)
	if len(ends) == 0 {
		return
	}
	if n := len(b.open); n > 0 && ends[0] < b.open[n-1].right {
		e := b.open[n-1]
		e.Ends, e.Conditions = union(e.Ends, ends), appendNew(e.Conditions, b.text(x, true))
		return
	}
	if len(ends) == 1 {
		text := b.text(x, false)
		if b.padded[ends[0]] {
			text += " (after the outer join)"
		}
		b.Vertices[ends[0]].Filters = appendNew(b.Vertices[ends[0]].Filters, text)
		return
	}
	key := fmt.Sprint(ends)
	if _, seen := b.edges[key]; !seen {
		b.edges[key], b.Edges = len(b.Edges), append(b.Edges, Edge{Kind: Inner, Ends: ends})
	}
	edge := &b.Edges[b.edges[key]]
	edge.Conditions = appendNew(edge.Conditions, b.text(x, true))
}

func span(from, to int) (vertices []int) {
	for v := from; v < to; v++ {
		vertices = append(vertices, v)
	}
	return vertices
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
