package trace

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
)

const (
	// deepestIndent keeps the text of a deep tree linear in its size.
	deepestIndent = 40
	// namedTables is how many tables stand for a subtree that did not change.
	namedTables = 6
)

// Diff gives the change as lines that begin with "-", "+" or " ", an operator on each. A subtree that is on both
// sides takes one line, which names its tables.
func (s *Step) Diff() []string {
	if s.Old != nil {
		return []string{"- " + expression(s.Old), "+ " + expression(s.New)}
	}
	before, after := rules.Spelled(s.Before), rules.Spelled(s.After)
	labels := notation.NewLabels(&algebra.Rel{Op: algebra.UnionAll, Inputs: []*algebra.Rel{before, after}})
	from, to := folded(labels, before, after), folded(labels, after, before)
	// Edits that were made from these very texts always apply.
	diff, _ := udiff.ToUnifiedDiff("", "", from, udiff.Lines(from, to), len(from))
	marks := map[udiff.OpKind]string{udiff.Delete: "- ", udiff.Insert: "+ ", udiff.Equal: "  "}
	var lines []string
	for _, hunk := range diff.Hunks {
		for _, line := range hunk.Lines {
			lines = append(lines, marks[line.Kind]+strings.TrimSuffix(line.Content, "\n"))
		}
	}
	return lines
}

// Subject gives on one line what the rule fired on.
func (s *Step) Subject() string {
	if s.Old != nil {
		return expression(s.Old)
	}
	return notation.Tree(rules.Spelled(s.Before))
}

func expression(x *algebra.Scalar) string {
	return sqlgen.Expression(x, func(c *algebra.Column) string {
		if c.Name == "?column?" { // PostgreSQL's name for a column that has none
			return "expr"
		}
		return strings.TrimPrefix(c.Qualifier+"."+c.Name, ".")
	})
}

// folded writes a tree with an operator on each line, down to the subtrees that the other tree has too.
func folded(labels *notation.Labels, root, other *algebra.Rel) string {
	common := map[uint64]bool{}
	for r := range other.All() {
		common[r.Hash()] = true
	}
	var b strings.Builder
	var write func(r *algebra.Rel, depth int)
	write = func(r *algebra.Rel, depth int) {
		b.WriteString(strings.Repeat("  ", min(depth, deepestIndent)))
		if len(r.Inputs) > 0 && depth > 0 && common[r.Hash()] {
			b.WriteString(r.Op.Name + "(… " + tables(r) + ")\n")
			return
		}
		b.WriteString(strings.ReplaceAll(labels.Operator(r), "\n", " ") + "\n")
		for _, input := range r.Inputs {
			write(input, depth+1)
		}
	}
	write(root, 0)
	return b.String()
}

func tables(root *algebra.Rel) string {
	var names []string
	for r := range root.All() {
		if r.Source == nil {
			continue
		}
		name := r.Source.Alias
		if r.Fragment != nil && len(r.Source.Table.Fragments) > 1 {
			name = r.Fragment.Name
		}
		if slices.Contains(names, name) {
			continue
		}
		if len(names) == namedTables {
			names = append(names, "…")
			break
		}
		names = append(names, name)
	}
	return strings.ReplaceAll(strings.Join(names, ", "), "\n", " ")
}
