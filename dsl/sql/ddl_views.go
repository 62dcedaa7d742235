package sql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// queryAfter gives the query that follows a name and AS, without any WITH CHECK OPTION or WITH DATA.
func (r *ddlReader) queryAfter(name *ast.RangeVar) diag.Source {
	ls := slices.Collect(lexemes(r.src.Text, int(name.Location)))
	as := 1
	for ; as < len(ls)-1 && !ls[as].is("as"); as++ {
		if ls[as].text == "(" {
			as = closing(ls, as)
		}
	}
	end := len(r.src.Text)
	for i := max(len(ls)-4, as); i < len(ls)-1; i++ {
		if ls[i].is("with") && ls[i+1].is("check", "local", "cascaded", "data", "no") && ls[len(ls)-1].is("option", "data") {
			end = ls[i].at
		}
	}
	return cut(r.src, min(firstLexeme(r.src.Text, lexemeAt(ls, as).end()).at, end), end)
}

func (r *ddlReader) createView(s *ast.ViewStmt) {
	view := &View{
		Schema: r.schemaOf(s.View), Name: s.View.Relname, Columns: identifiers(s.Aliases), Source: r.queryAfter(s.View),
		Guarded: isOn(option(s.Options, "security_barrier")),
	}
	if lexemeBefore(r.src.Text, "view").is("recursive") {
		name := delimited(view.Name)
		view.Source.Text = fmt.Sprintf("WITH RECURSIVE %s (%s) AS (%s\n) SELECT * FROM %s", name, delimitedList("", view.Columns), view.Source.Text, name)
	}
	d := r.relations[nameIn(view.Schema, view.Name)]
	if d == nil || d.view == nil || !s.Replace {
		if d = (&relationDraft{view: view}); r.create(s.View, false, d) {
			r.qualifyTables(d)
		}
		return
	}
	var before []string
	if r.readersOf(d) != nil {
		before = r.viewColumns(d)
	}
	view.Guarded = view.Guarded || d.view.Guarded
	d.view, d.path = view, r.path
	if r.qualifyTables(d); before != nil {
		after := r.viewColumns(d)
		for i := len(before); i < len(after); i++ {
			r.hideColumn(d, after[:i], after[i])
		}
	}
}

// lexemeBefore gives the lexeme before the first use of a keyword.
func lexemeBefore(text, word string) (previous lexeme) {
	for l := range lexemes(text, 0) {
		if l.is(word) {
			break
		}
		previous = l
	}
	return previous
}

// qualifyTables writes the schema of each table that a view finds by a search path that its readers may not have.
func (r *ddlReader) qualifyTables(view *relationDraft) {
	if len(view.path) == 0 {
		return
	}
	d := (&dependent{owner: view}).read(view.view.Source)
	for _, u := range tableUses(d.tree, nil, nil) {
		t := r.findAlong(view.path, u.RangeVar)
		if t != nil && u.Schemaname == "" && !t.isIn("") {
			d.replaceName(u.Location, delimited(t.schema)+"."+delimited(t.name))
		}
	}
	d.save()
}

// viewColumns gives nil for a view that cannot be read.
func (r *ddlReader) viewColumns(d *relationDraft) []string {
	columns, err := r.columnsOfQuery(d.view, d.path)
	if err != nil {
		return nil
	}
	return (&relationDraft{columns: columns}).columnNames()
}

func (r *ddlReader) columnsOfQuery(view *View, path []string) ([]columnDraft, error) {
	q, err := Bind(view.Source, draftSchema{r, path})
	if err != nil {
		return nil, err
	}
	columns := make([]columnDraft, len(q.Output))
	for i, out := range q.Output {
		columns[i] = columnDraft{name: out.Name, typ: out.Column.Type, written: elementOrSelf(out.Column.Type.Entry())}
		if i < len(view.Columns) {
			columns[i].name = view.Columns[i]
		}
	}
	return columns, nil
}

func (r *ddlReader) createTableAs(s *ast.CreateTableAsStmt) {
	d := r.storeQuery(s.Into, r.queryAfter(s.Into.Rel), s.IfNotExists)
	if s.Objtype != ast.ObjectType_OBJECT_MATVIEW {
		d.materialized = nil
	}
}

// selectInto reports whether the statement is a SELECT INTO, and applies it.
func (r *ddlReader) selectInto() bool {
	into := lexemeBefore(r.src.Text, "into")
	if into = firstLexeme(r.src.Text, into.end()); !into.is("into") {
		return false
	}
	q, _ := parseQuery("", r.src)
	for q.GetLarg() != nil {
		q = q.Larg
	}
	if q.GetIntoClause() == nil {
		return false
	}
	query, end := r.src, endOfName(r.src.Text, int(q.IntoClause.Rel.Location))
	query.Text = edited(query.Text, []edit{{into.at, end, strings.Repeat(" ", end-into.at)}})
	r.storeQuery(q.IntoClause, query, false).materialized = nil
	return true
}

// storeQuery makes a table with the columns of a query. As in PostgreSQL, it has no constraints.
func (r *ddlReader) storeQuery(into *ast.IntoClause, query diag.Source, mayExist bool) *relationDraft {
	d := &relationDraft{materialized: &View{Columns: identifiers(into.ColNames), Source: query}}
	columns, err := r.columnsOfQuery(d.materialized, r.path)
	if d.columns = columns; r.create(into.Rel, mayExist, d) && err != nil {
		r.passOver(d, into.Rel, err)
	}
	return d
}

// passOver keeps the name of a table whose columns are unknown, so that later statements about it are no mistakes.
func (r *ddlReader) passOver(d *relationDraft, at *ast.RangeVar, why error) {
	reason := why.Error()
	if e := (*diag.Error)(nil); errors.As(why, &e) {
		reason = e.Message
	}
	if d.passedOver = true; !d.temporary {
		r.warn(r.src, at.Location, "%s is passed over, since its query cannot be read: %s", d.name, reason)
	}
}

// draftSchema is what the statements so far have defined.
type draftSchema struct {
	r    *ddlReader
	path []string
}

func (s draftSchema) find(schema, name string) *relationDraft {
	if d := s.r.findAlong(s.path, &ast.RangeVar{Schemaname: schema, Relname: name}); d != nil && !d.passedOver {
		return d
	}
	return nil
}

func (s draftSchema) Table(schema, name string) *algebra.Table {
	if d := s.find(schema, name); d != nil && d.view == nil {
		return d.withKeys()
	} else if d != nil {
		return nil
	}
	system, _ := SystemTable(schema, name)
	return system.Table
}

func (s draftSchema) View(schema, name string) *View {
	if d := s.find(schema, name); d != nil {
		return d.view
	}
	return nil
}

func (s draftSchema) Names() []string { return nil }

func (s draftSchema) Declarations() *Declarations { return s.r.declared }
