package notation

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// Schema is what a tree can name.
type Schema interface {
	sql.Schema
	// Fragment finds a fragment, or gives nil.
	Fragment(name string) *algebra.Fragment
}

// Parse reads one tree. It may use the built-in operators, [algebra.Sorted], and the physical operators given.
func Parse(src diag.Source, schema Schema, operators []*algebra.Op) (*algebra.Query, error) {
	root, err := parseTree(src)
	if err != nil {
		return nil, err
	}
	known := map[string]*algebra.Op{}
	for _, op := range slices.Concat(algebra.Operators(), []*algebra.Op{algebra.Sorted}, operators) {
		if !op.Scalar && op != algebra.Group {
			known[op.Name] = op
		}
	}
	// The column that a union's inputs share has a type that holds them all, which is known only after the last. Then
	// the tree is bound again. Should the passes run out, the inputs are paired by projections, which is right too.
	const mostPasses = 4
	widest := map[definitionKey]algebra.Type{}
	for pass := 1; ; pass++ {
		b := &binder{
			src: src, schema: schema, operators: known, widest: widest, query: &algebra.Query{Columns: &algebra.Columns{}},
			sources: map[string]*algebra.Source{}, leaves: map[*term]*algebra.Rel{}, definitions: map[definitionKey][]*definition{},
		}
		q, err := b.bindQuery(root)
		if err != nil || !b.widened || pass == mostPasses {
			return q, err
		}
	}
}

func (b *binder) bindQuery(root *term) (*algebra.Query, error) {
	if err := b.declareLeaves(root); err != nil {
		return nil, err
	}
	if err := b.bindRoot(root); err != nil {
		return nil, err
	}
	for i, t := range b.query.Params {
		if t.Kind == algebra.KindUnknown {
			b.query.Params[i] = algebra.Text
		}
	}
	return b.query, nil
}

// binder turns terms into a query.
type binder struct {
	src       diag.Source
	schema    Schema
	query     *algebra.Query
	operators map[string]*algebra.Op
	sources   map[string]*algebra.Source // by alias
	leaves    map[*term]*algebra.Rel
	// names has those of the WITH queries in force, the nearest last.
	names []*algebra.Column
	// definitions has the columns made so far, and clock counts the times that one was defined.
	definitions map[definitionKey][]*definition
	clock       int
	// widest has the types that set operators need for defined names, and widened says that this pass changed one.
	widest  map[definitionKey]algebra.Type
	widened bool
}

// relation is a bound subtree.
type relation struct {
	*algebra.Rel
	// hidden are the columns that are exposed only to keep an order. They cannot be named.
	hidden algebra.ColSet
}

func (r relation) visible() []*algebra.Column {
	columns := make([]*algebra.Column, 0, len(r.Columns()))
	for _, ref := range r.Columns() {
		if !r.hidden.Has(ref.Column) {
			columns = append(columns, ref.Column)
		}
	}
	return columns
}

// scope has the columns that a subscript can read: those of its inputs, then those of each enclosing dependent join.
type scope [][]*algebra.Column

func (s scope) within(columns []*algebra.Column) scope { return append(scope{columns}, s...) }

func (s scope) has(c *algebra.Column) bool {
	return slices.ContainsFunc(s, func(columns []*algebra.Column) bool { return slices.Contains(columns, c) })
}

func (b *binder) bindRoot(t *term) error {
	if t.leaf != nil || !t.head.is(outputWord) {
		root, err := b.bind(t, nil, true)
		if err != nil {
			return err
		}
		b.query.Root = root.Rel
		for _, c := range root.visible() {
			b.query.Output = append(b.query.Output, algebra.Output{Name: c.Name, Column: c})
		}
		return nil
	}
	if len(t.subscripts) != 1 || len(t.inputs) != 1 {
		return b.src.Errorf(t.head.start, "output is written output[columns](r)")
	}
	root, err := b.bind(t.inputs[0], nil, false)
	if err != nil {
		return err
	}
	b.query.Root = root.Rel
	visible := root.visible()
	for _, item := range t.subscripts[0].items {
		body, alias := item.cutAlias()
		ref, err := b.column(body, visible)
		if err != nil {
			return err
		}
		out := algebra.Output{Name: ref.Column.Name, Column: ref.Column}
		if alias != nil {
			_, out.Name = alias.qualified()
		}
		b.query.Output = append(b.query.Output, out)
	}
	return nil
}

// bind makes the tree of a term. If its order matters, projections keep the sort keys as hidden columns.
func (b *binder) bind(t *term, outer scope, ordered bool) (relation, error) {
	if leaf := b.leaves[t]; leaf != nil {
		return relation{Rel: leaf}, nil
	}
	op, err := b.operator(t)
	if err != nil {
		return relation{}, err
	}
	n := &node{binder: b, op: op, term: t, outer: outer, entered: b.clock}
	switch {
	case op == algebra.With:
		return n.with(ordered)
	case op.IsRecursive():
		return n.recursion()
	}
	logical := op.Logical()
	passesOrder := logical == algebra.Limit || ordered && (logical == algebra.Project || logical == algebra.Select || logical == algebra.ProjectSet)
	for i, input := range t.inputs {
		if i == 1 && op.IsDependent() {
			outer = outer.within(n.inputs[0].visible())
		}
		r, err := b.bind(input, outer, passesOrder || op.Meaning() != nil && op.Meaning().Inputs[i].Op == algebra.Limit)
		if err != nil {
			return relation{}, err
		}
		n.inputs = append(n.inputs, r)
	}
	r, err := n.build()
	if err != nil || !passesOrder {
		return relation{Rel: r}, err
	}
	return keepOrder(r, n.inputs[0], logical, ordered), nil
}

// keepOrder finishes a project, select or limit over an input whose order matters.
func keepOrder(r *algebra.Rel, input relation, logical *algebra.Op, ordered bool) relation {
	if logical == algebra.Project {
		hidden := input.Order().Reads().Minus(r.ColumnSet())
		keys := input.Columns().Filter(func(ref *algebra.Scalar) bool { return hidden.Has(ref.Column) })
		return relation{r.With(algebra.Subs{slices.Concat(r.Subs[0], keys)}, input.Rel), hidden}
	}
	result := relation{r, input.hidden}
	if ordered || result.hidden.IsEmpty() {
		return result
	}
	return relation{Rel: algebra.New(algebra.Project, algebra.Subs{algebra.Refs(result.visible())}, r)}
}

// operator finds a term's operator, and checks how many subscripts and inputs it is given.
func (b *binder) operator(t *term) (*algebra.Op, error) {
	op := b.operators[t.head.text]
	if op == nil {
		op = b.operators[t.head.name()]
	}
	if t.head.is(outputWord) && op == nil {
		return nil, b.src.Errorf(t.head.start, "output can stand only around the whole tree")
	}
	if op == nil {
		names := []string{outputWord}
		for name := range b.operators {
			names = append(names, name)
		}
		return nil, b.src.Errorf(t.head.start, "unknown operator %q", t.head.text).Suggest(t.head.text, names)
	}
	if op == algebra.Lock || op.IsWrite() {
		return nil, b.src.Errorf(t.head.start, "%s can be rewritten as SQL, but not written as a tree, planned or run", op.Name)
	}
	most := len(op.Subscripts)
	if op.Logical() == algebra.Ship {
		most = 1
	}
	for _, extra := range t.subscripts[min(most, len(t.subscripts)):] {
		if len(extra.items) > 0 {
			return nil, b.src.Errorf(extra.start, "too many subscripts: %s", usage(op))
		}
	}
	if len(t.inputs) != op.Arity && (op.Arity != algebra.Variadic || len(t.inputs) == 0) {
		return nil, b.src.Errorf(t.head.start, "wrong number of inputs: %s", usage(op))
	}
	return op, nil
}

// usage says how an operator is written.
func usage(op *algebra.Op) string {
	var subscripts []string
	for _, sub := range op.Subscripts {
		subscripts = append(subscripts, sub.Name)
	}
	if op.Logical() == algebra.Ship {
		subscripts = []string{"site"}
	}
	text := op.Name + " is written " + op.Name
	if len(subscripts) > 0 {
		text += "[" + strings.Join(subscripts, "; ") + "]"
	}
	return text + map[int]string{1: "(r)", 2: "(l, r)", algebra.Variadic: "(r, …)"}[op.Arity]
}
