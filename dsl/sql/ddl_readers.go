package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
)

// A view goes on seeing a table as it was when the view was made. An alias gives the table and its columns their old
// names, as in staff AS emp (id, pay), and a * is written out before the table gains a column.

// tableUse is a table or a view that is named in FROM.
type tableUse struct {
	*ast.RangeVar
	block *ast.SelectStmt
}

func (u tableUse) alias() string { return cmp.Or(u.Alias.GetAliasname(), u.Relname) }

// seen gives the names under which the view knows the table's columns.
func (u tableUse) seen(columns []string) []string {
	names := identifiers(u.Alias.GetColnames())
	return append(names, columns[min(len(names), len(columns)):]...)
}

// tableUses leaves out the names of WITH queries.
func tableUses(tree proto.Message, block *ast.SelectStmt, with []string) (uses []tableUse) {
	inspectSyntax(tree, func(node proto.Message) bool {
		switch n := node.(type) {
		case *ast.WithClause, *ast.LockingClause:
			return false
		case *ast.RangeVar:
			if n.Schemaname != "" || !slices.Contains(with, n.Relname) {
				uses = append(uses, tableUse{n, block})
			}
		case *ast.SelectStmt:
			if n == block {
				return true
			}
			all := slices.Clip(with)
			for _, cte := range n.WithClause.GetCtes() {
				all = append(all, cte.GetCommonTableExpr().Ctename)
			}
			for i, cte := range n.WithClause.GetCtes() {
				visible := all[:len(with)+i]
				if n.WithClause.Recursive {
					visible = all
				}
				uses = append(uses, tableUses(cte, nil, visible)...)
			}
			uses = append(uses, tableUses(n, n, all)...)
			return false
		}
		return true
	})
	return uses
}

// viewReader is a view with its uses of one table.
type viewReader struct {
	*dependent
	uses []tableUse
}

func (r *ddlReader) readersOf(t *relationDraft) (readers []viewReader) {
	for _, d := range r.viewsWith(t.name) {
		uses := slices.DeleteFunc(tableUses(d.tree, nil, nil), func(u tableUse) bool { return r.findAlong(d.path, u.RangeVar) != t })
		if len(uses) > 0 {
			readers = append(readers, viewReader{d, uses})
		}
	}
	return readers
}

// revise lets a function edit each use of a table in a view.
func (r *ddlReader) revise(t *relationDraft, change func(*dependent, tableUse)) {
	for _, reader := range r.readersOf(t) {
		for _, use := range reader.uses {
			change(reader.dependent, use)
		}
		reader.save()
	}
}

// respell writes a use anew: what is read, which is as before if it is "", and an alias with names for its first columns.
// If selected is not nil, the view sees only those columns.
func (d *dependent) respell(u tableUse, name string, columns, selected []string) {
	ls := slices.Collect(lexemes(d.src.Text, 0))
	first := slices.IndexFunc(ls, func(l lexeme) bool { return l.at == int(u.Location) })
	end := endOfName(d.src.Text, int(u.Location))
	last := slices.IndexFunc(ls, func(l lexeme) bool { return l.end() == end })
	if first < 0 || last < 0 {
		return
	}
	text := cmp.Or(name, d.src.Text[u.Location:end])
	if lexemeAt(ls, first-1).is("only") {
		first, text = first-1, "ONLY "+text
	}
	if u.Alias != nil {
		if last++; lexemeAt(ls, last).is("as") {
			last++
		}
		if u.Alias.Colnames != nil {
			last = closing(ls, last+1)
		}
	}
	if selected != nil {
		text = "(SELECT " + delimitedList("", selected) + " FROM " + text + ")"
	}
	if text += " AS " + delimited(u.alias()); len(columns) > 0 {
		text += " (" + delimitedList("", columns) + ")"
	}
	if lexemeAt(ls, first-1).is("table") {
		first, text = first-1, "SELECT * FROM "+text
	}
	d.edits = append(d.edits, edit{ls[first].at, ls[last].end(), text})
	for _, ref := range syntaxIn[*ast.ColumnRef](d.tree) {
		if parts := identifiers(ref.Fields); u.Alias == nil && len(parts) == 3 && parts[1] == u.Relname { // an alias has no schema
			dot := firstLexeme(d.src.Text, firstLexeme(d.src.Text, int(ref.Location)).end())
			d.edits = append(d.edits, edit{int(ref.Location), dot.end(), ""})
		}
	}
}

func delimitedList(prefix string, names []string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = prefix + delimited(name)
	}
	return strings.Join(parts, ", ")
}

func (r *ddlReader) followRelation(t *relationDraft, to relationName) {
	to = nameIn(to.schema, to.name)
	r.revise(t, func(d *dependent, u tableUse) {
		d.respell(u, delimited(to.schema)+"."+delimited(to.name), identifiers(u.Alias.GetColnames()), nil)
	})
}

// followColumn is called before one of a table's columns is renamed.
func (r *ddlReader) followColumn(t *relationDraft, columns []string, name string) {
	position := slices.Index(columns, name)
	r.revise(t, func(d *dependent, u tableUse) {
		if len(u.Alias.GetColnames()) <= position {
			d.respell(u, "", u.seen(columns)[:position+1], nil)
		}
	})
}

// hideColumn keeps a new column from the views that read a table.
func (r *ddlReader) hideColumn(t *relationDraft, before []string, added string) {
	r.revise(t, func(d *dependent, u tableUse) {
		seen := u.seen(before)
		stars, plain := d.starsOver(u)
		if !plain {
			d.respell(u, "", identifiers(u.Alias.GetColnames()), before)
			return
		}
		for _, star := range stars {
			d.replaceName(star.Location, delimitedList(delimited(u.alias())+".", seen))
		}
		if slices.Contains(seen, added) || mayHaveWord(d.src.Text, added) {
			d.respell(u, "", append(seen, "?added?"), nil)
		}
	})
}

// starsOver gives the stars that stand for a table's columns. They are plain if each stands for those alone, in the
// select list, and if no NATURAL JOIN looks at the columns.
func (d *dependent) starsOver(u tableUse) (stars []*ast.ColumnRef, plain bool) {
	plain = !slices.ContainsFunc(syntaxIn[*ast.JoinExpr](u.block), func(join *ast.JoinExpr) bool { return join.IsNatural })
	isAlone := len(u.block.FromClause) == 1 && u.block.FromClause[0].GetRangeVar() != nil
	for _, ref := range syntaxIn[*ast.ColumnRef](u.block) {
		last := len(ref.Fields) - 1
		isListed := slices.ContainsFunc(u.block.TargetList, func(item *ast.Node) bool { return item.GetResTarget().GetVal().GetColumnRef() == ref })
		if ref.Fields[last].GetAStar() != nil && (last == 0 && isListed || last > 0 && lastName(ref.Fields[:last]) == u.alias()) {
			stars, plain = append(stars, ref), plain && isListed && ref.Location >= 0 && (last == 1 || last == 0 && isAlone)
		}
	}
	return stars, plain
}

// followDroppedColumn drops the views that read a column, and takes it out of the aliases in the others.
func (r *ddlReader) followDroppedColumn(t *relationDraft, position int, cascade bool) {
	r.revise(t, func(d *dependent, u tableUse) {
		if cascade && d.readsColumn(u, u.seen(t.columnNames())[position]) {
			r.dropRelation(d.owner, true)
		} else if names := identifiers(u.Alias.GetColnames()); position < len(names) {
			d.respell(u, "", slices.Delete(names, position, position+1), nil)
		}
	})
}

// readsColumn goes by names alone, and so may take another table's column for this one.
func (d *dependent) readsColumn(u tableUse, name string) bool {
	if stars, plain := d.starsOver(u); stars != nil || !plain {
		return true
	}
	return slices.ContainsFunc(syntaxIn[*ast.ColumnRef](u.block), func(ref *ast.ColumnRef) bool {
		parts := identifiers(ref.Fields)
		return parts[len(parts)-1] == name && (len(parts) == 1 || parts[len(parts)-2] == u.alias())
	}) || slices.ContainsFunc(syntaxIn[*ast.JoinExpr](u.block), func(join *ast.JoinExpr) bool {
		return slices.Contains(identifiers(join.UsingClause), name)
	})
}
