package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
	"github.com/planwright/planwright/rules/internal/words"
)

// quotation is SQL in backquotes, bound with its holes open.
type quotation struct {
	*sql.Template
	at lexer.Position
	// forms has it with its views written out and, if it names any, with them as tables. A tree may have either.
	forms []*sqlmatch.Pattern
}

// watchingSchema notes whether SQL names a table.
type watchingSchema struct{ asked *bool }

func (w watchingSchema) Table(_, _ string) *algebra.Table { *w.asked = true; return nil }
func (watchingSchema) View(_, _ string) *sql.View         { return nil }
func (watchingSchema) Names() []string                    { return nil }

// errNeedsCatalog ends the compiling of a rule that names a table, where there is no catalog.
var errNeedsCatalog = &diag.Error{Message: "it names a table, and there is no catalog"}

func (c *compiler) quotation(q *dsl.Quoted) *quotation {
	if known := c.quotations[q.Pos.Offset]; known != nil {
		return known
	}
	line, column := c.file.Source.Position(q.Pos.Offset) // the text begins one character after its backquote
	template, err := sql.ParseTemplate(diag.Source{Name: c.file.Source.Name, Text: q.Text, Line: line - 1, Column: column})
	if err != nil {
		panic(c.inFile(q.Pos, err))
	}
	quoted, schemas, namesTable := &quotation{Template: template, at: q.Pos}, []sql.Schema{c.schema}, false
	if keeper, keeps := c.schema.(interface{ KeepingViews() sql.Schema }); keeps && !c.standard {
		schemas = append(schemas, keeper.KeepingViews())
	} else if c.schema == nil {
		schemas[0] = watchingSchema{&namesTable}
	}
	for i, schema := range schemas {
		form, err := sqlmatch.Open(template, schema)
		switch {
		case err != nil && namesTable:
			panic(errNeedsCatalog)
		case err != nil:
			panic(c.inFile(q.Pos, err))
		case i == 0 || readsView(form):
			quoted.forms = append(quoted.forms, form)
		}
	}
	for _, name := range template.Functions {
		if c.schema != nil && !c.standard && !sql.DeclarationsOf(c.schema).HasFunction(name) {
			c.warnings = append(c.warnings, c.fail(q.Pos, "neither PostgreSQL nor the schema declares the function %s", name))
		}
	}
	c.quotations[q.Pos.Offset] = quoted
	return quoted
}

func readsView(form *sqlmatch.Pattern) bool {
	for r := range form.Root.All() {
		if r.Source != nil && r.Source.Table.IsView {
			return true
		}
	}
	return slices.ContainsFunc(form.Sources, func(s *algebra.Source) bool { return s.Table.IsView })
}

// inFile gives a mistake in some SQL the line that the file has, with its holes.
func (c *compiler) inFile(at lexer.Position, err error) *diag.Error {
	var placed *diag.Error
	if !errors.As(err, &placed) {
		return c.fail(at, "%v", err)
	}
	if lines := strings.Split(c.file.Source.Text, "\n"); placed.File == c.file.Source.Name && placed.Line > 0 && placed.Line <= len(lines) {
		placed.Excerpt = strings.TrimRight(lines[placed.Line-1], "\r")
	}
	return placed
}

// holeName gives a hole as one of the rule's names.
func (q *quotation) holeName(hole sql.Hole) dsl.Name {
	at := q.at
	at.Offset += 1 + hole.Offset
	return dsl.Name{Pos: at, Text: hole.Name}
}

// eachQuotation visits the SQL within a tree.
func (c *compiler) eachQuotation(tree *dsl.Tree, visit func(*quotation)) {
	if tree == nil {
		return
	}
	if tree.SQL != nil && words.LoneHole(tree.SQL) == "" {
		visit(c.quotation(tree.SQL))
	}
	for _, sub := range tree.Subscripts {
		if q := words.SQL(sub); q != nil && words.LoneHole(q) == "" {
			visit(c.quotation(q))
		}
	}
	for _, input := range tree.Inputs {
		c.eachQuotation(input.Tree, visit)
	}
}
