package rules

import (
	"maps"
	"regexp"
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

// structuralCalls are the functions that tell only which columns a condition reads, or whether it may be moved at all.
var structuralCalls = []string{
	"all", "any", "filter", "concat", "without", "len", "is", "project",
	"reads", "reads_only", "columns", "columns_read", "has_unread", "is_volatile", "is_correlated", "products_allowed",
}

// literalOrCall finds comments, texts, numbers and the names of calls.
var literalOrCall = regexp.MustCompile(`//.*|"[^"]*"|'[^']*'|\b\d[\w.]*|\w+\s*\(`)

// isStructural gives [Rule.IsStructural] for some of a file's text. The only literals that it allows are 0 and the names
// of joins.
func (c *compiler) isStructural(text string, file *dsl.File) bool {
	return !slices.ContainsFunc(literalOrCall.FindAllString(text, -1), func(token string) bool {
		name := strings.Trim(token, "\"'( \t\r\n")
		if helper, declared := c.scope.Library.Helper(name, file); declared {
			return !c.isStructural(helper.Decl.Body.Text, helper.File)
		}
		op := c.operator(name)
		return !strings.HasPrefix(token, "//") && name != "0" && name != "if" && (op == nil || !op.IsJoin()) &&
			(!strings.HasSuffix(token, "(") || !slices.Contains(structuralCalls, name))
	})
}
