package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
)

// meanings gives the nearest meaning of the name at the cursor; a Go function has one for each sort of argument.
func (c *cursor) meanings() []symbol {
	if c.isRule() && c.index == 1 && c.word.isName() {
		return []symbol{declared(c.in, c.word, protocol.CompletionItemKindClass)}
	}
	found := slices.DeleteFunc(c.symbols(), func(y symbol) bool { return y.name != c.word.text })
	// A variable may have the name of a function.
	isFunction := func(y symbol) bool { return y.kind == protocol.CompletionItemKindFunction }
	if i := slices.IndexFunc(found, isFunction); i > 0 && c.at(c.index+1).text == "(" {
		found = found[i:]
	}
	if len(found) > 0 && (found[0].in != nil || !isFunction(found[0])) {
		return found[:1]
	}
	return found
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	c, err := s.cursor(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, meaning := range c.meanings() {
		signature, doc := meaning.explain()
		if signature != "" {
			parts = append(parts, "```planwright\n"+signature+"\n```")
		}
		if doc != "" {
			parts = append(parts, doc)
		}
	}
	if parts == nil {
		return nil, nil
	}
	return &protocol.Hover{
		Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(parts, "\n\n")},
		Range:    new(c.in.span(c.word.start, c.word.end())),
	}, nil
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c, err := s.cursor(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	targets := c.meanings()
	if c.word.isQuoted() && c.word == c.linked() {
		targets = []symbol{{in: s.follow(c.in, c.word)}}
	}
	locations := protocol.LocationSlice{}
	for _, target := range targets {
		if target.in == nil {
			continue
		}
		file, err := address(target.in)
		if err != nil {
			return nil, err
		}
		locations = append(locations, protocol.Location{URI: file, Range: target.in.span(target.at.start, target.at.end())})
	}
	return locations, nil
}

// Completion leaves the filtering to the editor. Each item replaces the whole name so far, dots and all.
func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	c, err := s.cursor(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	items, offered := protocol.CompletionItemSlice{}, map[string]bool{}
	typed := c.in.span(c.word.start, c.in.offset(params.Position))
	for _, y := range c.symbols() {
		if offered[y.name] || y.in == c.in && y.at == c.word {
			continue
		}
		offered[y.name] = true
		signature, doc := y.explain()
		items = append(items, protocol.CompletionItem{
			Label: y.name, Kind: y.kind, Detail: protocol.NewOptional(signature), Documentation: protocol.String(doc),
			SortText: protocol.NewOptional(fmt.Sprintf("%05d", len(items))),
			TextEdit: &protocol.TextEdit{Range: typed, NewText: y.name},
		})
	}
	return items, nil
}
