package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// mayVary tests whether two evaluations of a value may differ.
func mayVary(value formula.Expr) formula.Of[bool] {
	switch value := value.(type) {
	case formula.Of[*algebra.Rel]:
		return func(env *formula.Env) bool { return value(env).Nondeterministic() }
	case formula.Of[[]*algebra.Rel]:
		return func(env *formula.Env) bool { return slices.ContainsFunc(value(env), (*algebra.Rel).Nondeterministic) }
	case formula.Of[*algebra.Scalar]:
		return func(env *formula.Env) bool { return value(env).IsVolatile() }
	case formula.Of[algebra.List]:
		return func(env *formula.Env) bool { return value(env).IsVolatile() }
	}
	return formula.Constant(false)
}

// countUses adds up how often each name stands as a tree. Standing in a loop counts as twice.
func (c *compiler) countUses(tree *dsl.Tree, times int, uses map[string]int) {
	if word := tree.Word(); word != "" {
		if b := c.withs[tree]; b != nil {
			c.countUses(b.tree, times, uses)
		} else {
			uses[word] += times
		}
	}
	c.eachQuotation(&dsl.Tree{SQL: tree.SQL, Subscripts: tree.Subscripts}, func(q *quotation) {
		for name, n := range holeUses(q.Template) {
			uses[name] += n * times
		}
	})
	if len(tree.Heads) == 1 && tree.Heads[0].Text == algebra.Empty.Name {
		return
	}
	for _, input := range tree.Inputs {
		if input.For == nil {
			c.countUses(input.Tree, times, uses)
			continue
		}
		inner := map[string]int{}
		c.countUses(input.Tree, 1, inner)
		for name, n := range inner {
			if name != input.For[0].Name.Text {
				n *= 2
			}
			uses[name] += n * times
		}
	}
}

// declineCopies adds a step that keeps the rule from evaluating twice what may come out differently each time.
func (c *compiler) declineCopies(syntax *dsl.Rule, subject formula.Expr) {
	uses := map[string]int{}
	c.countUses(syntax.Replacement, 1, uses)
	// A value computed by `let`, or taken from a list, may hold any part of what was matched.
	var tests []formula.Of[bool]
	anyPart := false
	for name, n := range uses {
		switch b := c.binding(name); {
		case n < 2:
		case b != nil && !b.inTree:
			tests = append(tests, mayVary(b.variable.Value))
		default:
			anyPart = true
		}
	}
	if anyPart {
		tests = append(tests, mayVary(subject))
	}
	if tests != nil {
		c.require(syntax.Replacement.Pos, "nothing nondeterministic is evaluated twice", func(env *formula.Env) bool {
			return !slices.ContainsFunc(tests, func(varies formula.Of[bool]) bool { return varies(env) })
		})
	}
}

// joinCopies gives [Rule.Copies].
func (c *compiler) joinCopies(rule *Rule) (copies []Copy) {
	pattern := rule.Syntax.Pattern
	if rule.depth != 1 || len(pattern.Inputs) != 2 || len(rule.Syntax.Laws) > 0 || !rule.Roots[0].IsJoin() || len(c.quotations) > 0 {
		return nil
	}
	isLabel := func(word string) bool { return pattern.Label != nil && pattern.Label.Text == word }
	var read [2]bool
	var visit func(tree *dsl.Tree, position int)
	visit = func(tree *dsl.Tree, position int) {
		for c.withs[tree] != nil {
			tree = c.withs[tree].tree
		}
		if isLabel(tree.Word()) {
			copies, read = append(copies, Copy{0, 0}, Copy{1, 1}), [2]bool{true, true}
		} else if input := slices.IndexFunc(pattern.Inputs, func(in *dsl.Input) bool { return in.Tree.Word() == tree.Word() }); input >= 0 {
			copies, read[input] = append(copies, Copy{input, position}), true
		}
		for i, input := range tree.Inputs {
			head := tree.Heads[0].Text
			if input.For != nil || head == algebra.Empty.Name {
				continue // it may not be evaluated at all
			} else if op := c.operator(head); !isLabel(head) && (op == nil || !op.IsJoin()) {
				i = -1
			}
			visit(input.Tree, i)
		}
	}
	if visit(rule.Syntax.Replacement, -1); !read[0] || !read[1] {
		return nil
	}
	return copies
}

// keepsInputs reports whether a rule's replacement is what it matched, or is over the same inputs, perhaps sorted.
func keepsInputs(pattern, method *dsl.Tree) bool {
	names := func(tree *dsl.Tree, word string) bool {
		return tree.Label != nil && tree.Label.Text == word || words.IsVariable(tree) && tree.Word() == word
	}
	return names(pattern, method.Word()) || len(pattern.Inputs) > 0 && slices.EqualFunc(pattern.Inputs, method.Inputs, func(a, b *dsl.Input) bool {
		if input := b.Tree; len(input.Inputs) == 1 && input.Heads[0].Text == algebra.Sort.Name {
			b = input.Inputs[0]
		}
		return !a.Spread && b.For == nil && names(a.Tree, b.Tree.Word())
	})
}

// usedOnce reports whether a part of the pattern is a name that the rule uses in one place.
func (c *compiler) usedOnce(part *dsl.Tree) bool {
	b := c.binding(part.Word())
	return words.IsVariable(part) && b != nil && b.variable.Uses == 1
}

func keepsSubscripts(pattern, method *dsl.Tree) bool {
	return slices.EqualFunc(pattern.Subscripts, method.Subscripts, func(a, b dsl.Expr) bool { return a.Text == b.Text })
}
