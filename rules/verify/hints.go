package verify

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/internal/words"
)

// maxLength bounds the lists that are made long because a rule mentions a number.
const maxLength = 40

// hints are the literals that a rule mentions. Chance would never hit on the 42 or the "nullif" that a guard asks for.
type hints struct {
	// numbers has each number with its neighbours, and lengths those of them that a list may be long.
	numbers []float64
	lengths []int
	// texts has the strings that name nothing; the others name operators or functions.
	texts     []string
	operators []*algebra.Op
	functions []string
	// names has every string of the guards, since any may name a type, a table or a column.
	names []string
}

// hintsOf reads a rule, and the helpers that it calls.
func hintsOf(set *rules.Set, rule *rules.Rule) *hints {
	r := hintReader{helpers: map[string]*dsl.Fn{}}
	for _, other := range slices.Backward(append([]*rules.Rule{rule}, set.Rules...)) {
		for _, decl := range other.Source.Decls {
			if decl.Fn != nil {
				r.helpers[decl.Fn.Name.Text] = decl.Fn
			}
		}
	}
	r.tree(rule.Syntax.Pattern)
	for _, clause := range rule.Syntax.Clauses {
		switch {
		case clause.If != nil:
			r.expr(*clause.If)
		case clause.Let != nil:
			r.expr(clause.Let.Value)
		case clause.For != nil:
			r.expr(clause.For.List)
		default:
			r.tree(clause.With.Tree)
		}
	}
	r.tree(rule.Syntax.Replacement)
	if rule.OfExpression() || rule.HasSQL() { // those of other rules are about trees, and their literals are idle
		for _, e := range rule.Syntax.Examples {
			r.sql(e.Before.Text)
		}
	}
	return &r.hints
}

type hintReader struct {
	hints
	// helpers has those that are not read yet.
	helpers map[string]*dsl.Fn
}

func (r *hintReader) tree(t *dsl.Tree) {
	r.number(t.Number)
	if t.SQL != nil {
		r.sql(t.SQL.Text)
	}
	for _, sub := range t.Subscripts {
		if q := words.SQL(sub); q != nil {
			r.sql(q.Text)
		} else {
			r.expr(sub)
		}
	}
	for _, input := range t.Inputs {
		r.tree(input.Tree)
		for _, loop := range input.For {
			r.expr(loop.List)
		}
		if input.If != nil {
			r.expr(*input.If)
		}
	}
}

func (r *hintReader) expr(e dsl.Expr) {
	tokens, _ := lexer.Lex(file.NewSource(e.Text)) // a helper that is never called may not be well formed
	for i, token := range tokens {
		switch helper := r.helpers[token.Value]; {
		case token.Kind == lexer.Number:
			if r.number(token.Value); i > 0 && tokens[i-1].Is(lexer.Operator, "-") {
				r.number("-" + token.Value)
			}
		case token.Kind == lexer.String && i > 0 && tokens[i-1].Is(lexer.Operator, "matches"):
			for _, text := range matching(token.Value) {
				r.texts = with(r.texts, text)
			}
		case token.Kind == lexer.String:
			r.names = with(r.names, token.Value)
			r.text(token.Value)
		case token.Kind == lexer.Identifier && helper != nil:
			delete(r.helpers, token.Value)
			r.expr(helper.Body)
		}
	}
}

var literalPattern = regexp.MustCompile(`'(?:[^']|'')*'|\b[0-9]+(?:\.[0-9]+)?\b`)

// sql takes the literals of some SQL. Its numbers say nothing of the lengths of lists.
func (h *hints) sql(text string) {
	lengths := h.lengths
	for _, literal := range literalPattern.FindAllString(text, -1) {
		if literal[0] == '\'' {
			h.texts = with(h.texts, strings.ReplaceAll(literal[1:len(literal)-1], "''", "'"))
		} else {
			h.number(literal)
		}
	}
	h.lengths = lengths
}

func (h *hints) number(text string) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n == 0 || n == 1 || n == 2 || math.Abs(n) > 1e15 { // the least are everywhere already
		return
	}
	for _, near := range []float64{n, n + 1, n - 1} {
		// A list that a name stands for may come after one item.
		if h.numbers = with(h.numbers, near); near >= 2 && near < maxLength {
			h.lengths = with(with(h.lengths, int(near)), int(near)+1)
		}
	}
}

func (h *hints) text(text string) {
	op := algebra.Lookup(text)
	_, isFunction := algebra.LookupFunction(text)
	if op != nil {
		h.operators = with(h.operators, op)
	}
	if isFunction {
		h.functions = with(h.functions, text)
	}
	if op == nil && !isFunction || !words.FitsName(text) { // "%" is an operator, and more often a wildcard
		h.texts = with(h.texts, text)
	}
}

// with adds an item to a list that lacks it.
func with[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
