package lsp

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules"
)

// symbol is one meaning of a name.
type symbol struct {
	name, signature, doc string
	kind                 protocol.CompletionItemKind
	// in is the file that defines it at a word, or nil if it is built in.
	in *document
	at word
}

func declared(in *document, at word, kind protocol.CompletionItemKind) symbol {
	return symbol{name: at.text, kind: kind, in: in, at: at}
}

// explain gives how the symbol is declared, and its documentation.
func (y symbol) explain() (signature, doc string) {
	if y.in == nil {
		return y.signature, y.doc
	}
	return y.in.lineOf(y.at), y.in.commentAbove(y.at)
}

// cursor is a place in a declaration.
type cursor struct {
	*declaration
	server *server
	// index is that of the word at the place, or of the next one.
	index int
	// word is the name or the quoted text at the place, or an empty word there.
	word      word
	inComment bool
	// inHole and inSQL say that the word is within quotes: the name after a $, or one of the schema.
	inHole, inSQL bool
	beginsLine    bool
}

func (s *server) cursor(at protocol.TextDocumentPositionParams) (*cursor, error) {
	d, err := s.document(at.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	offset := d.offset(at.Position)
	c := &cursor{declaration: d.declarationAt(offset), server: s, word: word{start: offset}}
	c.inComment = slices.ContainsFunc(c.comments, func(w word) bool { return w.start < offset && offset <= w.end() })
	for _, w := range c.words {
		if w.start <= offset && (w.isName() && offset <= w.end() || w.isQuoted() && (offset < w.end() || offset == w.end() && w.isUnclosed())) {
			c.word = w
			break
		} else if w.start >= offset {
			break
		}
		c.index++
	}
	c.beginsLine = c.index == 0 || strings.Contains(d.text[c.at(c.index-1).end():c.word.start], "\n")
	if c.word.isQuoted() {
		c.enterQuotes(offset)
	}
	return c, nil
}

// depth counts how often a bracket is open at the cursor.
func (c *cursor) depth(opener, closer string) (n int) {
	for _, w := range c.words[:c.index] {
		switch w.text {
		case opener:
			n++
		case closer:
			n--
		}
	}
	return n
}

// beginsStatement reports whether the cursor is where a keyword would stand.
func (c *cursor) beginsStatement() bool {
	before := c.at(c.index - 1).text
	carriesOn := strings.ContainsAny(before, "=&|?:+-*/<>,") && !c.at(c.index-1).isQuoted()
	return (c.beginsLine || before == "{") && !carriesOn && c.depth("(", ")") <= 0 && c.depth("[", "]") <= 0
}

// symbols gives what a name at the cursor may mean, the nearest meaning first.
func (c *cursor) symbols() []symbol {
	inBlock := c.depth("{", "}") > 0
	switch {
	case c.inComment || c.word.isQuoted() || c.in.isSQL():
		return nil
	case c.inHole:
		return c.variables()
	case c.inSQL:
		return c.schemaNames()
	case c.index == 0 || !inBlock && c.beginsStatement():
		return glossed(declarationKeywords, protocol.CompletionItemKindKeyword)
	case c.kind() == "fn":
		return slices.Concat(c.variables(), c.functions(), c.settings())
	case c.kind() == "model" && inBlock:
		return c.inModel()
	case c.kind() == "model":
		return slices.Concat(c.models(), c.keywords())
	case c.kind() == "pipeline" || c.kind() == "rule" && !inBlock:
		return slices.Concat(c.phases(), c.keywords())
	case c.at(c.index-1).text == "law":
		return glossed(laws, protocol.CompletionItemKindConstant)
	case c.isRule() && c.inExpression():
		return slices.Concat(c.variables(), c.functions(), c.keywords())
	}
	return slices.Concat(c.variables(), c.operators(), c.keywords())
}

// inExpression tells values from trees, within a rule.
func (c *cursor) inExpression() bool {
	inValue, parentheses, began := false, 0, 0
	for _, w := range c.words[:c.index] {
		switch w.text {
		case "if", "let", "for", "at":
			inValue, began = true, parentheses
		case "=>", "with", "law":
			inValue = false
		case "(":
			parentheses++
		case ")":
			parentheses--
			inValue = inValue && parentheses >= began
		}
	}
	return inValue || c.depth("[", "]") > 0
}

func glossed(docs map[string]string, kind protocol.CompletionItemKind) (symbols []symbol) {
	for _, name := range slices.Sorted(maps.Keys(docs)) {
		symbols = append(symbols, symbol{name: name, doc: docs[name], kind: kind})
	}
	return symbols
}

func (c *cursor) keywords() []symbol {
	return glossed(innerKeywords[c.kind()], protocol.CompletionItemKindKeyword)
}

// variables gives the names that the declaration binds: in its pattern or parameters, and by let, with and for.
func (c *cursor) variables() (symbols []symbol) {
	inPattern := !c.isRule()
	for i := 2; i < len(c.words); i++ {
		w, before, after := c.words[i], c.at(i-1).text, c.at(i+1).text
		switch {
		case w.text == "{":
			inPattern = c.isRule()
		case w.text == "=>" || w.text == "=" || innerKeywords[c.kind()][w.text] != "":
			inPattern = false
		case inPattern && w.isSQL():
			for _, hole := range c.holesOf(i) {
				if hole.isName() && hole.text != "_" {
					symbols = append(symbols, declared(c.in, hole, protocol.CompletionItemKindVariable))
				}
			}
		case !w.isName() || w.text == "_":
		case slices.Contains([]string{"let", "with", "for", "beside"}, before) || c.kind() == "split" && after == "=",
			inPattern && !slices.Contains([]string{"(", "[", "|"}, after) && before != "|" && before != ":":
			symbols = append(symbols, declared(c.in, w, protocol.CompletionItemKindVariable))
		}
	}
	return symbols
}

// declarationsOf gives those of one kind in some files, and then in the standard packs or models.
func declarationsOf(kind string, files []*document, models bool) (found []*declaration) {
	for _, d := range slices.Concat(files, standardDocuments()) {
		for _, decl := range d.declarations {
			if decl.kind() == kind && decl.name().isName() && d.isModel() == models {
				found = append(found, decl)
			}
		}
	}
	return found
}

func (c *cursor) functions() (symbols []symbol) {
	for _, decl := range declarationsOf("fn", c.server.loadedWith(c.in), c.in.isModel()) {
		symbols = append(symbols, declared(decl.in, decl.name(), protocol.CompletionItemKindFunction))
	}
	functions := formula.Mathematics()
	if !c.in.isModel() {
		functions = append(rules.Functions(), functions...)
	}
	for _, f := range functions {
		symbols = append(symbols, symbol{name: f.Name(), signature: typed(f), doc: f.Doc, kind: protocol.CompletionItemKindFunction})
	}
	for _, name := range formula.Builtins() {
		symbols = append(symbols, symbol{name: name, doc: builtinDocs[name], kind: protocol.CompletionItemKindFunction})
	}
	return symbols
}

// typed gives a signature with its sorts, as in covers(r: relation, x: scalar): boolean.
func typed(f formula.Function) string {
	names := strings.Split(strings.Trim(strings.TrimPrefix(f.Signature, f.Name()), "()"), ", ")
	for i := range min(len(names), len(f.Params)) {
		names[i] += ": " + string(f.Params[i])
	}
	return f.Name() + "(" + strings.Join(names, ", ") + "): " + string(f.Result)
}

func (c *cursor) operators() (symbols []symbol) {
	for _, op := range algebra.Operators() {
		if op != algebra.Group {
			symbols = append(symbols, symbol{name: op.Name, signature: rules.Signature(op), doc: op.Doc, kind: protocol.CompletionItemKindOperator})
		}
	}
	packs := c.server.loadedWith(c.in)
	if c.in.isModel() {
		packs = c.server.packsBeside(c.in)
	}
	for _, decl := range declarationsOf("operator", packs, false) {
		symbols = append(symbols, declared(decl.in, decl.name(), protocol.CompletionItemKindOperator))
	}
	return symbols
}

// phases gives those that the users' pipelines and the standard one name.
func (c *cursor) phases() (symbols []symbol) {
	for _, d := range slices.Concat(c.server.loadedWith(c.in), standardDocuments()) {
		for _, decl := range d.declarations {
			if decl.kind() != "pipeline" {
				continue
			}
			for _, w := range decl.words[1:] {
				if w.isName() && innerKeywords["pipeline"][w.text] == "" {
					symbols = append(symbols, declared(d, w, protocol.CompletionItemKindModule))
				}
			}
		}
	}
	return symbols
}
