package notation

import (
	"slices"

	"github.com/planwright/planwright/dsl/diag"
)

// Limits on nesting. A plan of a 1,000-table join has a few operators for each table on its longest path.
const (
	maxDepth        = 10_000
	maxBracketDepth = 1_000
)

// phrase is a run of tokens with balanced brackets.
type phrase []token

// subscript is what stands between two semicolons, cut at its commas.
type subscript struct {
	start int
	items []phrase
}

// term is an operator as written, or, if leaf is set, a table or fragment.
type term struct {
	head       token
	leaf       phrase
	subscripts []subscript
	inputs     []*term
}

type parser struct {
	src   diag.Source
	lexer lexer
	token token
}

func parseTree(src diag.Source) (*term, error) {
	p := &parser{src: src, lexer: lexer{text: src.Text}}
	p.advance()
	root, err := p.term(1)
	if err != nil {
		return nil, err
	}
	p.accept(";")
	if p.token.kind != endOfText {
		return nil, p.expected("the end of the text, which holds one tree")
	}
	return root, nil
}

func (p *parser) advance() token {
	passed := p.token
	p.token = p.lexer.next()
	return passed
}

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expected(what string) error {
	switch p.token.kind {
	case unclosed:
		return p.src.Errorf(p.token.start, "this quotation or comment is never closed")
	case endOfText:
		return p.src.Errorf(p.token.start, "the text ends early: expected %s", what)
	}
	return p.src.Errorf(p.token.start, "expected %s, found %.40q", what, p.token.text)
}

func (p *parser) term(depth int) (*term, error) {
	if depth > maxDepth {
		return nil, p.src.Errorf(p.token.start, "operators are nested deeper than the limit of %d", maxDepth)
	}
	if !p.token.isName() {
		return nil, p.expected("an operator, a table or a fragment")
	}
	t := &term{head: p.advance()}
	if !p.token.is("[") && !p.token.is("(") {
		t.leaf = phrase{t.head}
		for p.token.isName() || p.token.is(".") {
			t.leaf = append(t.leaf, p.advance())
		}
		return t, nil
	}
	if p.accept("[") {
		if err := p.subscripts(t); err != nil {
			return nil, err
		}
	}
	if !p.accept("(") || p.accept(")") {
		return t, nil
	}
	for {
		input, err := p.term(depth + 1)
		if err != nil {
			return nil, err
		}
		t.inputs = append(t.inputs, input)
		if p.accept(")") {
			return t, nil
		}
		if !p.accept(",") {
			return nil, p.expected(`"," or ")"`)
		}
	}
}

// subscripts reads up to and including the closing bracket.
func (p *parser) subscripts(t *term) error {
	for {
		sub := subscript{start: p.token.start}
		for more := !p.token.is(";") && !p.token.is("]"); more; more = p.accept(",") {
			item, err := p.item()
			if err != nil {
				return err
			}
			sub.items = append(sub.items, item)
		}
		t.subscripts = append(t.subscripts, sub)
		if p.advance().is("]") {
			return nil
		}
	}
}

// item reads up to a comma, semicolon or closing bracket that is outside any nesting.
func (p *parser) item() (phrase, error) {
	var item phrase
	closers := []string{"]"}
	for {
		switch t, closer := p.token, closers[len(closers)-1]; {
		case len(closers) == 1 && (t.is(",") || t.is(";") || t.is("]")):
			if len(item) == 0 {
				return nil, p.expected("an expression")
			}
			return item, nil
		case len(closers) > maxBracketDepth:
			return nil, p.src.Errorf(t.start, "brackets are nested deeper than the limit of %d", maxBracketDepth)
		case t.is("("):
			closers = append(closers, ")")
		case t.is("["):
			closers = append(closers, "]")
		case t.is(closer):
			closers = closers[:len(closers)-1]
		case t.is(")"), t.is("]"), t.is(";"), t.kind == endOfText, t.kind == unclosed:
			return nil, p.expected(`"` + closer + `"`)
		}
		item = append(item, p.advance())
	}
}

func (ph phrase) start() int { return ph[0].start }

// cutSuffix takes keywords off the end of a phrase, if they are there and something else is too.
func (ph phrase) cutSuffix(words ...string) (phrase, bool) {
	rest := len(ph) - len(words)
	if rest < 1 || ph[rest-1].is(".") || !slices.EqualFunc(ph[rest:], words, token.is) {
		return ph, false
	}
	return ph[:rest], true
}

// cutName takes a name or a qualified name off the start of a phrase.
func (ph phrase) cutName() (name, rest phrase) {
	switch {
	case len(ph) == 0 || !ph[0].isName():
		return nil, ph
	case len(ph) >= 3 && ph[1].is(".") && ph[2].isName():
		return ph[:3], ph[3:]
	}
	return ph[:1], ph[1:]
}

// cutAlias takes "AS name" off the end of a phrase.
func (ph phrase) cutAlias() (body, alias phrase) {
	for _, size := range []int{1, 3} {
		if at := len(ph) - size; at >= 2 && ph[at-1].is("as") {
			if name, rest := ph[at:].cutName(); len(rest) == 0 {
				return ph[:at-1], name
			}
		}
	}
	return ph, nil
}

// qualified gives the parts of a phrase that cutName made.
func (ph phrase) qualified() (qualifier, name string) {
	if len(ph) == 3 {
		qualifier = ph[0].name()
	}
	return qualifier, ph[len(ph)-1].name()
}

// fields gives the parts of "(a, b)". A phrase that is not one pair of parentheses is its own only part.
func (ph phrase) fields() []phrase {
	if !ph[0].is("(") {
		return []phrase{ph}
	}
	var fields []phrase
	from, depth := 1, 0
	for i, t := range ph {
		switch {
		case t.is("("), t.is("["):
			depth++
		case t.is(")"), t.is("]"):
			if depth--; depth == 0 && i < len(ph)-1 {
				return []phrase{ph}
			}
		case t.is(",") && depth == 1 && i > from && i < len(ph)-2:
			fields, from = append(fields, ph[from:i]), i+1
		}
	}
	if last := ph[from : len(ph)-1]; len(last) > 0 {
		fields = append(fields, last)
	}
	return fields
}
