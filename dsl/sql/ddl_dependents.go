package sql

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// PostgreSQL keeps a view or a CHECK as a tree that points at what it reads, so that it outlives a change of name. We
// keep its text, and edit that when a statement would otherwise change what it means.

// dependent is the text of a view's query or of a CHECK.
type dependent struct {
	owner *relationDraft
	check *constraintDraft // nil for a view
	path  []string
	src   diag.Source
	tree  *ast.SelectStmt
	edits []edit
}

// dependents gives the views and checks whose text may have a word.
func (r *ddlReader) dependents(word string) []*dependent {
	all := r.viewsWith(word)
	for _, t := range r.created {
		for _, c := range t.constraints {
			if c.check != nil && !t.passedOver && mayHaveWord(c.src.Text, word) {
				all = append(all, checkDependent(t, c))
			}
		}
	}
	return all
}

func (r *ddlReader) viewsWith(word string) (all []*dependent) {
	for _, d := range r.created {
		if view := cmp.Or(d.view, d.materialized); view != nil && !d.passedOver && mayHaveWord(view.Source.Text, word) {
			all = append(all, (&dependent{owner: d, path: d.path}).read(view.Source))
		}
	}
	return all
}

func mayHaveWord(text, word string) bool {
	return strings.ContainsAny(word, `'"`) || strings.Contains(strings.ToLower(text), strings.ToLower(word))
}

func checkDependent(t *relationDraft, c *constraintDraft) *dependent {
	src := c.src
	if c.checkAt >= 0 {
		ls := slices.Collect(lexemes(src.Text, c.checkAt))
		open := slices.IndexFunc(ls, func(l lexeme) bool { return l.text == "(" })
		src = cut(src, ls[open].at, ls[closing(ls, open)].end())
		src.Text, src.Column = "SELECT "+src.Text, 0
	}
	return (&dependent{owner: t, check: c, path: c.path}).read(src)
}

// closing gives the index of the parenthesis that closes one.
func closing(ls []lexeme, open int) int {
	var depth brackets
	for i := open; i < len(ls); i++ {
		if depth.pass(ls, i); len(depth) == 0 {
			return i
		}
	}
	return len(ls) - 1
}

// read leaves the tree nil if the text does not parse. That is reported where it is used.
func (d *dependent) read(src diag.Source) *dependent {
	d.src, d.edits = src, nil
	d.tree, _ = parseQuery("", src)
	return d
}

// replaceName replaces the dotted name at an offset.
func (d *dependent) replaceName(at int32, text string) {
	d.edits = append(d.edits, edit{int(at), endOfName(d.src.Text, int(at)), text})
}

func endOfName(text string, at int) int {
	end := firstLexeme(text, at).end()
	for dot := firstLexeme(text, end); dot.text == "."; dot = firstLexeme(text, end) {
		end = firstLexeme(text, dot.end()).end()
	}
	return end
}

func (d *dependent) save() {
	if d.edits == nil {
		return
	}
	slices.SortStableFunc(d.edits, func(a, b edit) int { return a.from - b.from })
	src := d.src
	src.Text = edited(src.Text, slices.CompactFunc(d.edits, func(a, b edit) bool { return b.from < a.to && a.from < b.to }))
	switch d.read(src); {
	case d.check == nil:
		cmp.Or(d.owner.view, d.owner.materialized).Source = src
	case d.tree == nil:
		d.owner.remove(d.check)
	default:
		d.check.src, d.check.check, d.check.checkAt = src, d.tree.TargetList[0].GetResTarget().Val, -1
	}
}

func (r *ddlReader) dropDependent(d *dependent) {
	if d.check != nil {
		d.owner.remove(d.check)
	} else {
		r.dropRelation(d.owner, true)
	}
}

// columnsRead names, once each, the columns of an expression over one table.
func columnsRead(expression *ast.Node) (names []string) {
	for _, ref := range syntaxIn[*ast.ColumnRef](expression) {
		if name := lastName(ref.Fields); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// functionsCalled gives names that end in "()".
func functionsCalled(expression *ast.Node) (names []string) {
	for _, call := range syntaxIn[*ast.FuncCall](expression) {
		names = append(names, lastName(call.Funcname)+"()")
	}
	return names
}

func callsOf(tree *ast.SelectStmt, f *signature.Routine) []*ast.FuncCall {
	return slices.DeleteFunc(syntaxIn[*ast.FuncCall](tree), func(call *ast.FuncCall) bool {
		schema, name := splitName(call.Funcname)
		return nameIn(cmp.Or(schema, f.Schema), name) != nameIn(f.Schema, f.Name)
	})
}

func (r *ddlReader) typeNamesIn(tree proto.Message, path []string, t *signature.Type) []*ast.TypeName {
	return slices.DeleteFunc(syntaxIn[*ast.TypeName](tree), func(name *ast.TypeName) bool { return r.findType(path, name.Names) != t })
}

func renameInCheck(t *relationDraft, c *constraintDraft, from, to string) {
	d := checkDependent(t, c)
	for _, ref := range syntaxIn[*ast.ColumnRef](d.tree) {
		if lastName(ref.Fields) == from {
			d.replaceName(ref.Location, delimited(to))
		}
	}
	d.save()
}

// delimited quotes any name, since it may be a keyword.
func delimited(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// followLabel edits the literals that an enum no longer has. Only the binder knows which are of that type, and it
// points at each in turn.
func (r *ddlReader) followLabel(enum *signature.Type, from, to string) {
	literal := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	all := r.dependents(from)
	for progress := true; progress; {
		progress = false
		for _, d := range all {
			var e *diag.Error
			if !errors.As(r.bindDependent(d), &e) || e.File != d.src.Name || !strings.HasSuffix(e.Message, "enum "+enum.Name) {
				continue
			}
			for l := range lexemes(d.src.Text, 0) {
				if line, column := d.src.Position(l.at); l.text == literal(from) && line == e.Line && column == e.Column {
					d.edits, progress = []edit{{l.at, l.end(), literal(to)}}, true
				}
			}
			d.save()
		}
	}
	for _, d := range all {
		if d.check != nil && strings.Contains(d.src.Text, "'{") { // the labels in an array's literal are not checked
			d.check.doubtful = true
		}
	}
	for _, t := range r.created {
		for _, param := range t.partitionBy.GetPartParams() {
			if i := t.position(param.GetPartitionElem().GetName()); i >= 0 && t.columns[i].typ.Entry() == enum {
				t.relabelBounds(from, to)
			}
		}
	}
}

func (t *relationDraft) relabelBounds(from, to string) {
	for _, p := range t.partitions {
		for _, value := range syntaxIn[*ast.A_Const](p.bound) {
			if text := value.GetSval(); text != nil && text.Sval == from {
				text.Sval = to
			}
		}
	}
}

func (r *ddlReader) bindDependent(d *dependent) (err error) {
	if d.check == nil || d.tree == nil {
		_, err = Bind(d.src, draftSchema{r, d.path})
	} else {
		_, err = bindConditionNode(binder{src: d.src, declared: r.declared}, d.tree.TargetList[0].GetResTarget().Val, d.owner.withKeys().Columns)
	}
	return err
}
