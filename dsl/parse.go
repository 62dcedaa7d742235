package dsl

import (
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// Parse reads a file. Its error is a *[diag.Error].
func Parse(source diag.Source) (*File, error) {
	room := spareTokens.Get().(*[]lexer.Token)
	defer spareTokens.Put(room)
	s := scanner{source: source, tokens: (*room)[:0]}
	if err := s.scan(); err != nil {
		return nil, err
	}
	p, file := parser{tokens: &tokenList{s.tokens}}, &File{Source: source, Comments: s.comments}
	for p.fault == nil && !p.at(lexer.EOF) {
		file.Decls = append(file.Decls, p.decl())
	}
	if p.fault != nil {
		return nil, explain(source, p.fault)
	}
	return file, nil
}

// spareTokens saves a short run from touching fresh memory for each standard file.
var spareTokens = sync.Pool{New: func() any { return new(make([]lexer.Token, 0, 2048)) }}

// keywords are those to suggest. "share" is not, since it is as close to SQL's "where" as to a slip of its own.
var keywords = []string{
	"use", "fn", "pipeline", "operator", "split", "rule", "policy", "lint", "model", "rewrite", "search", "implements", "keeps", "probes",
	"fetches", "partial", "final", "let", "for", "with", "law", "example", "extends", "param", "minimize", "unit",
	"cost", "startup", "rows", "width", "messages", "selectivity", "estimate",
}

func explain(source diag.Source, fault *participle.UnexpectedTokenError) *diag.Error {
	token, expected := fault.Unexpected, ""
	if fault.Expect != "" {
		expected = "; expected " + fault.Expect
	}
	err := source.Errorf(token.Pos.Offset, "unexpected %q%s", token.Value, expected)
	if token.EOF() {
		err.Message = "the file ends too early" + expected
	}
	if token.Type == nameToken && diag.Closest(token.Value, keywords) != token.Value {
		err = err.Suggest(token.Value, keywords)
	}
	if isCapitals := token.Value != strings.ToLower(token.Value) && token.Value == strings.ToUpper(token.Value); token.Type == nameToken && isCapitals && err.Hint == "" {
		err.Hint = "SQL goes between backquotes"
	}
	return err
}

// parser descends by hand: every run reads the standard packs, and reflection would take a third of a small one's time.
// It takes no more tokens after its first fault.
type parser struct {
	tokens interface {
		Peek() *lexer.Token
		Next() *lexer.Token
	}
	fault *participle.UnexpectedTokenError
}

// tokenList ends with the end of the file, which is never taken.
type tokenList struct{ rest []lexer.Token }

func (t *tokenList) Peek() *lexer.Token { return &t.rest[0] }

func (t *tokenList) Next() *lexer.Token {
	token := t.Peek()
	t.rest = t.rest[1:]
	return token
}

func (p *parser) place() lexer.Position { return p.tokens.Peek().Pos }

func (p *parser) at(kind lexer.TokenType) bool { return p.fault == nil && p.tokens.Peek().Type == kind }

// oneOf takes one of some keywords or marks if it comes next, and else gives "".
func (p *parser) oneOf(words ...string) string {
	for _, word := range words {
		if p.accept(word) {
			return word
		}
	}
	return ""
}

func (p *parser) accept(word string) bool {
	found := (p.at(nameToken) || p.at(punctuationToken)) && p.tokens.Peek().Value == word
	if found {
		p.tokens.Next()
	}
	return found
}

func (p *parser) fail(expected string) {
	if p.fault == nil {
		p.fault = &participle.UnexpectedTokenError{Unexpected: *p.tokens.Peek(), Expect: expected}
	}
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail(`"` + word + `"`)
	}
}

func (p *parser) take(kind lexer.TokenType, what string) Name {
	if !p.at(kind) {
		p.fail(what)
		return Name{}
	}
	token := p.tokens.Next()
	return Name{token.Pos, token.Value}
}

func (p *parser) name() Name     { return p.take(nameToken, "a name") }
func (p *parser) expr() Expr     { return Expr(p.take(exprToken, "an expression")) }
func (p *parser) quoted() Quoted { return Quoted(p.take(quotedToken, "a tree in backquotes")) }
func (p *parser) text() *String  { return new(String(p.take(stringToken, "a text in double quotes"))) }

// names reads one or more, with commas between them.
func (p *parser) names() (names []Name) {
	for more := true; more; more = p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

// assigned reads a name and the = after it.
func (p *parser) assigned() Name {
	name := p.name()
	p.expect("=")
	return name
}

func (p *parser) brace() Brace {
	end := Brace{p.place(), "}"}
	p.expect("}")
	return end
}
