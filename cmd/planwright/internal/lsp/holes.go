package lsp

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/planwright/planwright/dsl/algebra"
)

// These are compiled on demand, since Unicode's classes would slow the start of every command.
var (
	// sqlPiece finds the names in SQL, and what may look like one: a literal, a quoted name or a comment.
	sqlPiece = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'[^']*'?|"[^"]*"?|--.*|(?s:/\*.*?\*/)|\$?[\pL_][\pL\pN_]*|\$`)
	})
	messagePiece = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[\pL_][\pL\pN_]*|\$`) })
)

func (w word) isSQL() bool { return strings.HasPrefix(w.text, "`") }

// piecesOf gives those of the ith word, if it is SQL or a lint's message. A hole has its $.
func (decl *declaration) piecesOf(i int) (pieces []word) {
	w, piece := decl.at(i), sqlPiece
	if decl.kind() == "lint" && w.isQuoted() && !w.isSQL() && decl.at(i-1).text == "=>" {
		piece = messagePiece
	} else if !w.isSQL() {
		return nil
	}
	for _, at := range piece().FindAllStringIndex(w.text, -1) {
		pieces = append(pieces, word{text: w.text[at[0]:at[1]], start: w.start + at[0]})
	}
	return pieces
}

// holesOf gives the names of the holes in the ith word, without their $.
func (decl *declaration) holesOf(i int) (holes []word) {
	for _, piece := range decl.piecesOf(i) {
		if name, isHole := strings.CutPrefix(piece.text, "$"); isHole {
			holes = append(holes, word{text: name, start: piece.start + 1})
		}
	}
	return holes
}

// enterQuotes moves the cursor to the hole or the name that it is at within SQL or a message.
func (c *cursor) enterQuotes(offset int) {
	touches := func(w word) bool { return w.start <= offset && offset <= w.end() }
	holes, pieces := c.holesOf(c.index), c.piecesOf(c.index)
	if i := slices.IndexFunc(holes, touches); i >= 0 {
		c.word, c.inHole = holes[i], true
	} else if i := slices.IndexFunc(pieces, touches); i >= 0 {
		c.word, c.inSQL = pieces[i], pieces[i].isName()
		c.inComment = !c.inSQL
	} else if c.word.isSQL() && offset > c.word.start {
		c.word, c.inSQL = word{start: offset}, true
	}
}

// schemaNames gives the catalog's tables, and before them the columns of those that the declaration names.
func (c *cursor) schemaNames() []symbol {
	cat := c.server.projectOf(c.in).catalog
	if cat == nil {
		return nil
	}
	named := map[string]bool{}
	for i := range c.words {
		for _, piece := range c.piecesOf(i) {
			named[strings.ToLower(piece.text)] = true
		}
	}
	var columns, tables []symbol
	for _, t := range cat.Tables {
		definitions := make([]string, len(t.Columns))
		for i, column := range t.Columns {
			if definitions[i] = describeColumn(t, column); named[t.Name] {
				columns = append(columns, symbol{name: column.Name, signature: t.Name + "." + definitions[i], kind: protocol.CompletionItemKindField})
			}
		}
		tables = append(tables, symbol{name: t.Name, signature: t.Name + " (" + strings.Join(definitions, ", ") + ")", kind: protocol.CompletionItemKindStruct})
	}
	return append(columns, tables...)
}

func describeColumn(t *algebra.Table, column *algebra.Column) string {
	text := column.Name + " " + column.Type.String()
	if t.NotNull.Has(column) {
		text += " NOT NULL"
	}
	return text
}
