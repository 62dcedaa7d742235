package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules/internal/words"
)

// Part names the part of a rule at which it stopped.
type Part string

// The parts, in the order in which a rule runs.
const (
	InPattern     Part = "pattern"
	InRepeat      Part = "repeated name"
	InGuard       Part = "guard"
	InLoop        Part = "loop"
	InReplacement Part = "replacement"
	Fired         Part = "fired"
)

// Progress is how far a rule got on a node.
type Progress struct {
	// Step is how many of the rule's Steps succeeded: all if it fired, and -1 if the node has another operator.
	Step, Steps int
	Part        Part
	// Offset, Line and Column are where the step that failed stands in the rule's file, and Text is what it says.
	Offset, Line, Column int
	Text                 string
	// Found is what stood where the pattern wanted Text.
	Found string
	// Subject is the node, in the notation.
	Subject string
	// Values are the names that were bound by then.
	Values []Value
}

// Value is what a name of a rule stood for.
type Value struct{ Name, Text string }

// String says in a sentence why the rule stopped.
func (p *Progress) String() string {
	switch p.Part {
	case InPattern:
		return fmt.Sprintf("the pattern wants %s, and found %s", p.Text, p.Found)
	case InRepeat:
		return p.Text + " stands twice in the pattern, and the two differ or are nondeterministic"
	case InGuard:
		return "this guard was false: " + p.Text
	case InLoop:
		return "this list was empty: " + p.Text
	case InReplacement:
		return "the replacement has a union of no inputs, lacks a value, or reads a column that is out of its reach"
	}
	return "it fired"
}

// progress describes the state in which a step begins. It is all text, as the nodes may lie in scratch memory.
func (r *Rule) progress(i int, env *formula.Env) *Progress {
	s, subject := r.body().steps[i], env.Slots[subjectSlot]
	p := &Progress{Step: i, Steps: len(r.body().steps), Part: InGuard, Offset: s.at.Offset, Line: s.at.Line, Column: s.at.Column, Text: s.text}
	if r.IsScalar() {
		p.Subject = scalarText(subject.Scalar)
	} else {
		p.Subject = relText(subject.Rel)
	}
	for _, b := range r.body().bindings[:s.bound] {
		if !b.inTree {
			p.Values = append(p.Values, Value{b.name.Text, valueText(b.variable.Value, env)})
		}
	}
	tree, path := locate(r.Syntax.Pattern, s.at.Offset)
	switch {
	case slices.ContainsFunc(r.Syntax.Clauses, func(c *dsl.Clause) bool { return c.For != nil && c.For.List.Pos == s.at }):
		p.Part = InLoop
	case s.text != "":
	case s.sql != "":
		p.Part, p.Text, p.Found = InPattern, "`"+s.sql+"`", "no such part"
	case tree != nil && (tree.SQL != nil || !r.IsScalar() && slices.ContainsFunc(tree.Heads, isScalarOperator)):
		p.Part, p.Text, p.Found = InPattern, "an expression", "none"
	case tree == nil && s.at.Offset < r.patternEnd():
		p.Part, p.Text = InRepeat, "a hole"
	case tree == nil:
		p.Part = InReplacement
	case words.IsVariable(tree):
		p.Part, p.Text = InRepeat, tree.Word()
	case tree.Pos != s.at:
		p.Part, p.Text = InRepeat, tree.Subscripts[slices.IndexFunc(tree.Subscripts, func(e dsl.Expr) bool { return e.Pos == s.at })].Text
	case r.IsScalar():
		p.Part, p.Text, p.Found = InPattern, outline(tree), scalarText(scalarAt(subject.Scalar, path))
	default:
		p.Part, p.Text, p.Found = InPattern, outline(tree), strings.Join(operatorsAt(subject.Rel, path, nil), " or ")
	}
	return p
}

func isScalarOperator(name dsl.Name) bool {
	return algebra.Lookup(name.Text) != nil && algebra.Lookup(name.Text).Scalar
}

func (r *Rule) patternEnd() int {
	if len(r.Syntax.Clauses) > 0 {
		return r.Syntax.Clauses[0].Pos.Offset
	}
	return r.Syntax.Outcome().Offset
}

// locate finds the part of a pattern that begins, or has a subscript, at an offset, and the inputs that lead to it.
func locate(tree *dsl.Tree, offset int) (*dsl.Tree, []int) {
	if tree.Pos.Offset == offset || slices.ContainsFunc(tree.Subscripts, func(e dsl.Expr) bool { return e.Pos.Offset == offset }) {
		return tree, nil
	}
	for i, input := range tree.Inputs {
		if found, path := locate(input.Tree, offset); found != nil {
			return found, append([]int{i}, path...)
		}
	}
	return nil, nil
}

// outline gives the top of a pattern, with its number of inputs where operators of one name differ in that.
func outline(tree *dsl.Tree) string {
	names := make([]string, len(tree.Heads))
	for i, head := range tree.Heads {
		names[i] = head.Text
	}
	text := strings.Join(names, " or ") + tree.Number
	if n := len(tree.Inputs); n > 0 && !tree.Inputs[n-1].Spread && algebra.Lookup(names[0]).Arity == algebra.Variadic {
		text += " of " + plural(n, "input")
	}
	return text
}

func scalarAt(x *algebra.Scalar, path []int) *algebra.Scalar {
	for _, i := range path {
		if i < len(x.Args) {
			x = x.Args[i]
		}
	}
	return x
}

// operatorsAt names the operators that a path leads to, through every member of a group.
func operatorsAt(r *algebra.Rel, path []int, names []string) []string {
	switch {
	case r.Class != nil:
		for _, member := range r.Class.Members {
			names = operatorsAt(member, path, names)
		}
	case len(path) == 0:
		name := r.Op.Name
		if r.Op.Arity == algebra.Variadic {
			name += " of " + plural(len(r.Inputs), "input")
		} else if r.Op == algebra.Global {
			name = "the table " + r.Source.Table.Name
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	case path[0] < len(r.Inputs):
		return operatorsAt(r.Inputs[path[0]], path[1:], names)
	}
	return names
}

func valueText(value formula.Expr, env *formula.Env) string {
	switch value := value.(type) {
	case formula.Of[float64]:
		return strconv.FormatFloat(value(env), 'g', 6, 64)
	case formula.Of[bool]:
		return strconv.FormatBool(value(env))
	case formula.Of[string]:
		return strconv.Quote(value(env))
	case formula.Of[*algebra.Scalar]:
		return scalarText(value(env))
	case formula.Of[algebra.List]:
		return listText(value(env), scalarText)
	case formula.Of[*algebra.Rel]:
		return relText(value(env))
	case formula.Of[[]*algebra.Rel]:
		return listText(value(env), relText)
	case formula.Of[*formula.Stages]:
		return "partial " + listText(value(env).Partial, scalarText) + ", final " + listText(value(env).Final, scalarText)
	}
	return ""
}

func listText[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func scalarText(x *algebra.Scalar) string {
	return sqlgen.Expression(x, func(c *algebra.Column) string { return strings.TrimPrefix(c.Qualifier+"."+c.Name, ".") })
}

func relText(r *algebra.Rel) string { return notation.Tree(Spelled(r)) }

// Spelled copies a tree, with each group of a search replaced by the tree that it was derived from.
func Spelled(r *algebra.Rel) *algebra.Rel {
	switch {
	case r.Class != nil:
		return Spelled(r.Class.Basis)
	case r.Source != nil:
		return r
	}
	spelled := &algebra.Rel{Op: r.Op, Site: r.Site}
	for i := range r.Op.Subscripts {
		spelled.Subs[i] = slices.Clone(r.Subs[i])
	}
	for _, input := range r.Inputs {
		spelled.Inputs = append(spelled.Inputs, Spelled(input))
	}
	return spelled
}
