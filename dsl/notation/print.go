package notation

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

const (
	lineWidth = 100
	// deepestIndent keeps the text of a deep tree linear in its size.
	deepestIndent = 40
	// outputWord stands around the root, and lists the columns of the result.
	outputWord = "output"
	// anonymous is PostgreSQL's name for a column that has none.
	anonymous = "?column?"
)

// Print writes a query so that [Parse] reads it back. A tree that does not fit on a line is indented.
func Print(q *algebra.Query) string {
	labels := NewLabels(q.Root)
	root := labels.block(q.Root)
	if !labels.impliesOutput(q) {
		root = newBlock(labels.output(q), []*block{root})
	}
	var b strings.Builder
	root.writeIndented(&b, 0)
	return b.String()
}

// Tree writes a tree on one line.
func Tree(r *algebra.Rel) string {
	var b strings.Builder
	NewLabels(r).block(r).writeFlat(&b)
	return b.String()
}

// impliesOutput reports whether the tree, read by itself, has the query's result.
func (l *Labels) impliesOutput(q *algebra.Query) bool {
	return !hidesOrder(q.Root) && slices.EqualFunc(q.Output, q.Root.Columns(), func(out algebra.Output, ref *algebra.Scalar) bool {
		return out.Column == ref.Column && out.Name == l.spell(out.Column).name
	})
}

// hidesOrder reports whether a projection drops the keys of a sort below it, which the reader would put back.
func hidesOrder(root *algebra.Rel) bool {
	r := root
	for r.Is(algebra.Project) || r.Is(algebra.Select) || r.Is(algebra.Limit) || r.Is(algebra.With) || r.Is(algebra.ProjectSet) {
		r = r.Inputs[0]
	}
	return r.Is(algebra.Sort) && root.Order() == nil
}

func (l *Labels) output(q *algebra.Query) string {
	items := make([]string, len(q.Output))
	for i, out := range q.Output {
		items[i] = l.column(out.Column)
		if out.Name != l.spell(out.Column).name {
			items[i] += " AS " + sqlgen.QuoteName(out.Name)
		}
	}
	return outputWord + "[" + strings.Join(items, ", ") + "]"
}

// block is a subtree as text, with the width that it takes on one line.
type block struct {
	head   string
	inputs []*block
	width  int
}

func newBlock(head string, inputs []*block) *block {
	b := &block{head: head, inputs: inputs, width: len(head)}
	for _, input := range inputs {
		b.width += input.width + len(", ")
	}
	return b
}

func (l *Labels) block(r *algebra.Rel) *block {
	head, r := l.Operator(r), r.Folded()
	inputs := make([]*block, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = l.block(input)
	}
	return newBlock(head, inputs)
}

func (b *block) writeFlat(out *strings.Builder) {
	out.WriteString(b.head)
	separator := "("
	for _, input := range b.inputs {
		out.WriteString(separator)
		input.writeFlat(out)
		separator = ", "
	}
	if len(b.inputs) > 0 {
		out.WriteByte(')')
	}
}

func (b *block) writeIndented(out *strings.Builder, depth int) {
	if len(b.inputs) == 0 || 2*depth+b.width <= lineWidth {
		b.writeFlat(out)
		return
	}
	out.WriteString(b.head)
	depth = min(depth+1, deepestIndent)
	separator := "(\n"
	for _, input := range b.inputs {
		out.WriteString(separator + strings.Repeat("  ", depth))
		input.writeIndented(out, depth)
		separator = ",\n"
	}
	out.WriteByte(')')
}
