package dsl

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// definition tells participle the kinds of token. The tokens themselves come from a scanner.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType { return tokenNames }

func (definition) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

type tokenStream struct{ tokens []lexer.Token }

func (t *tokenStream) Next() (lexer.Token, error) {
	token := t.tokens[0]
	t.tokens = t.tokens[1:]
	return token, nil
}

var parser = sync.OnceValue(func() *participle.Parser[File] {
	return participle.MustBuild[File](participle.Lexer(definition{}), participle.UseLookahead(0))
})

// Parse reads a file. Its error is a *[diag.Error].
func Parse(source diag.Source) (*File, error) {
	s := scanner{source: source, tokens: make([]lexer.Token, 0, min(len(source.Text)/8, 1<<12))}
	if err := s.scan(); err != nil {
		return nil, err
	}
	tokens, err := lexer.Upgrade(&tokenStream{s.tokens})
	if err != nil {
		return nil, err
	}
	file, err := parser().ParseFromLexer(tokens)
	if err != nil {
		return nil, explain(source, err)
	}
	file.Source, file.Comments = source, s.comments
	return file, nil
}

var keywords = []string{
	"use", "fn", "pipeline", "operator", "split", "rule", "policy", "lint", "model", "rewrite", "search", "implements", "keeps", "probes",
	"fetches", "partial", "final", "let", "for", "with", "law", "example", "extends", "param", "minimize", "unit",
	"cost", "rows", "width", "messages", "selectivity", "estimate",
}

// explain puts participle's complaint in the language's own words.
func explain(source diag.Source, err error) *diag.Error {
	var unexpected *participle.UnexpectedTokenError
	if !errors.As(err, &unexpected) {
		var placed participle.Error
		if errors.As(err, &placed) {
			return source.Errorf(placed.Position().Offset, "this block is empty or incomplete")
		}
		return source.Errorf(0, "%v", err)
	}
	token := unexpected.Unexpected
	fault := source.Errorf(token.Pos.Offset, "unexpected %q%s", token.Value, expectation(unexpected.Message()))
	if token.EOF() {
		fault.Message = "the file ends too early" + expectation(unexpected.Message())
	}
	if token.Type == nameToken && diag.Closest(token.Value, keywords) != token.Value {
		return fault.Suggest(token.Value, keywords)
	}
	return fault
}

func expectation(message string) string {
	match := regexp.MustCompile(`\(expected \(*("[^"]+"|<?\w+)`).FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	want := strings.TrimPrefix(match[1], "<")
	if want[0] == '"' {
		return "; expected " + want
	}
	switch strings.ToLower(want) {
	case "expr":
		return "; expected an expression"
	case "tree", "input":
		return "; expected a tree such as select[p](r)"
	case "brace":
		return `; expected "}"`
	case "string":
		return "; expected a text in double quotes"
	case "quoted", "example":
		return "; expected a tree in backquotes"
	}
	return "; expected a name"
}
