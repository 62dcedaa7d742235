package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

// lawShapes gives for each law the ways to state it: the shapes of pattern and replacement, where ∘ is an operator
// that the law is about, π a projection, and letters are the pattern's inputs in order.
var lawShapes = map[string][]string{
	Commutative: {"∘(a,b) => ∘(b,a)"},
	Associative: {"∘(∘(a,b),c) => ∘(a,∘(b,c))", "∘(a,∘(b,c)) => ∘(∘(a,b),c)"},
	Exchange:    {"∘(∘(a,b),c) => ∘(∘(a,c),b)"},
	Projective:  {"π(∘(a,b)) => π(∘(π(a),π(b)))"},
}

func (c *compiler) laws(syntax *dsl.Rule) []Law {
	var laws []Law
	for _, law := range syntax.Laws {
		name := law.Name.Text
		if lawShapes[name] == nil {
			panic(c.fail(law.Name.Pos, "unknown law %q", name).Suggest(name, slices.Sorted(maps.Keys(lawShapes))))
		}
		for _, subject := range law.Operators {
			op, letters := c.mustOperator(subject), []string{}
			shape := c.shape(syntax.Pattern, op, &letters) + " => " + c.shape(syntax.Replacement, op, &letters)
			if !op.IsJoin() || !slices.Contains(lawShapes[name], shape) {
				panic(c.fail(law.Name.Pos, "this rule does not say that %s is %s, which is %s", op, name,
					strings.NewReplacer("∘", op.Name, "π", "project", ",", ", ").Replace(lawShapes[name][0])))
			}
			laws = append(laws, Law{name, op})
		}
	}
	return laws
}

func (c *compiler) shape(tree *dsl.Tree, op *algebra.Op, letters *[]string) string {
	if word := tree.Word(); word != "" {
		if b := c.binding(word); b != nil && b.tree != nil {
			return c.shape(b.tree, op, letters)
		}
		if !slices.Contains(*letters, word) {
			*letters = append(*letters, word)
		}
		return string(rune('a' + slices.Index(*letters, word)))
	}
	head := "?"
	for _, name := range tree.Heads {
		if b := c.binding(name.Text); name.Text == op.Name || b != nil && slices.Contains(b.heads, op) {
			head = "∘"
		} else if name.Text == algebra.Project.Name {
			head = "π"
		}
	}
	inputs := make([]string, len(tree.Inputs))
	for i, input := range tree.Inputs {
		inputs[i] = c.shape(input.Tree, op, letters)
	}
	return head + "(" + strings.Join(inputs, ",") + ")"
}
