package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Rename is for the variables of one declaration, in its SQL and its message too.
func (s *server) Rename(_ context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	c, err := s.cursor(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	isVariable := func(name string) bool {
		return slices.ContainsFunc(c.variables(), func(y symbol) bool { return y.name == name })
	}
	name, meanings := params.NewName, c.meanings()
	switch {
	case c.in.isModel() || len(meanings) == 0 || meanings[0].kind != protocol.CompletionItemKindVariable:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "only the variables of a rule, a policy, a lint or a helper can be renamed")
	case messagePiece().FindString("$"+name) != "$"+name || name == "" || name == "_" || innerKeywords[c.kind()][name] != "":
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%q cannot be the name of a variable", name)
	case name != c.word.text && isVariable(name):
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s has a value already", name)
	}
	var edits []protocol.TextEdit
	for _, w := range c.uses(c.word.text) {
		edits = append(edits, protocol.TextEdit{Range: c.in.span(w.start, w.start+len(c.word.text)), NewText: name})
	}
	return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{c.in.uri: edits}}, nil
}

// uses gives the words that begin with a variable. A function or a phase may have the same name, and an example has none.
func (c *cursor) uses(name string) (found []word) {
	first := 2
	if c.isRule() {
		first = slices.IndexFunc(c.words, func(w word) bool { return w.text == "{" })
	}
	for i := max(first, 0); i < len(c.words) && c.words[i].text != "example" && c.words[i].text != "law"; i++ {
		w := c.words[i]
		variable, _, _ := strings.Cut(w.text, ".")
		if variable == name && (c.at(i+1).text != "(" || !c.isExpression(i)) {
			found = append(found, w)
		}
		found = append(found, slices.DeleteFunc(c.holesOf(i), func(hole word) bool { return hole.text != name })...)
	}
	return found
}

func (c *cursor) isExpression(i int) bool {
	return (&cursor{declaration: c.declaration, index: i}).inExpression()
}
