package lsp

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/costfns"
)

func (c *cursor) models() (symbols []symbol) {
	for _, decl := range declarationsOf("model", c.server.reach(c.in), true) {
		if decl != c.declaration || c.index == 1 {
			symbols = append(symbols, declared(decl.in, decl.name(), protocol.CompletionItemKindClass))
		}
	}
	return symbols
}

// parent gives the model that one extends, or nil.
func (s *server) parent(model *declaration) *declaration {
	name := model.linked()
	if file := s.follow(model.in, name); file != nil {
		for _, decl := range slices.Backward(file.declarations) {
			if decl.kind() == "model" {
				return decl
			}
		}
	}
	for _, decl := range declarationsOf("model", s.reach(model.in), true) {
		if decl != model && decl.name().text == name.text {
			return decl
		}
	}
	return nil
}

// settings gives the params and lets of the model at the cursor and of those that it extends.
func (c *cursor) settings() (symbols []symbol) {
	const longestChain = 100 // a model may extend itself
	model := c.declaration
	for n := 0; model != nil && n < longestChain; n, model = n+1, c.server.parent(model) {
		for i, w := range model.words {
			if (w.text == "param" || w.text == "let") && model.at(i+1).isName() {
				symbols = append(symbols, declared(model.in, model.at(i+1), protocol.CompletionItemKindConstant))
			}
		}
	}
	return symbols
}

var formulaKinds = []string{"cost", "startup", "share", "rows", "width", "messages", "selectivity", "estimate"}

func (c *cursor) inModel() []symbol {
	if c.beginsStatement() && c.depth("{", "}") == 1 {
		return c.keywords()
	}
	kind, subjects, inValue := c.statement()
	switch kind {
	case "minimize":
		return slices.Concat(glossed(objectives, protocol.CompletionItemKindField), c.settings())
	case "param":
		return slices.Concat(c.settings(), c.functions())
	}
	methods, variables := c.server.methodsBeside(c.in), map[string]string{}
	if !inValue && kind != "let" {
		return c.subjects(kind, costfns.Vocabulary(kind, methods))
	}
	// A `let` may read whatever the formula that reads it may.
	for _, other := range formulaKinds {
		for subject, names := range costfns.Vocabulary(other, methods) {
			if kind == "let" || other == kind && slices.Contains(subjects, subject) {
				for _, name := range names {
					owner, field, _ := strings.Cut(name, ".")
					variables[name] = strings.TrimSpace(variableDocs[owner] + " " + variableDocs[field])
				}
			}
		}
	}
	return slices.Concat(c.settings(), glossed(variables, protocol.CompletionItemKindField), c.functions())
}

// statement gives the keyword and the subjects of the model's statement at the cursor, and whether it is past them.
func (c *cursor) statement() (kind string, subjects []string, inValue bool) {
	for i, w := range c.words[:c.index] {
		begins := (w.beginsLine || c.at(i-1).text == "{") && (c.at(i+1).isName() || i+1 == c.index)
		switch {
		case begins && innerKeywords["model"][w.text] != "":
			kind, subjects, inValue = w.text, nil, false
		case w.text == "=" || w.text == "{":
			inValue = true
		case !inValue:
			subjects = append(subjects, w.text)
		}
	}
	return kind, subjects, inValue
}

func (c *cursor) subjects(kind string, vocabulary map[string][]string) (symbols []symbol) {
	operators := c.operators()
	for _, name := range slices.Sorted(maps.Keys(vocabulary)) {
		if i := slices.IndexFunc(operators, func(op symbol) bool { return op.name == name }); i >= 0 {
			symbols = append(symbols, operators[i])
		} else {
			symbols = append(symbols, symbol{name: name, signature: kind + " " + name, kind: protocol.CompletionItemKindConstant})
		}
	}
	return symbols
}
