package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

func (l *loader) readSchemas(schemas []diag.Source) {
	defined, found := sql.ReadDDL(schemas...)
	for _, e := range found {
		if e.Warning {
			l.Warnings = append(l.Warnings, e)
		} else {
			l.list, l.schemaIsPartial = append(l.list, e), true
		}
	}
	for _, d := range defined.Tables {
		l.addTable(d.Table, &node{source: &d.Source}, &draft{indexes: d.Indexes, partitions: d.Partitions})
		l.storage[d.Table].rowSecurity = d.RowSecurity
	}
	for _, view := range defined.Views {
		c := l.Catalog
		l.addRelation(view.Name, relation{schema: view.Schema, view: view, stored: sync.OnceValue(func() storedView { return c.storeView(view) })})
	}
	l.declared, l.searchPath = defined.Declarations, defined.SearchPath
	for _, site := range l.Sites {
		site.Locale = site.Locale.Or(defined.Locale)
	}
}

func (l *loader) addRelation(name string, r relation) {
	r.schema = schemaOrDefault(r.schema)
	l.relations[name] = append(l.relations[name], r)
}

func (l *loader) addTable(t *algebra.Table, declared *node, d *draft) {
	t.Statistics = algebra.NoStatistics(len(t.Columns))
	l.Tables = append(l.Tables, t)
	l.storage[t], l.drafts[t] = &storage{declared: declared}, d
	l.addRelation(t.Name, relation{schema: t.Schema, table: t})
}

// isFree reports whether a table or a view may take a name.
func (l *loader) isFree(at *node, schema, name string) bool {
	if l.relation(schemaOrDefault(schema), name).schema != "" {
		l.fail(at, "there is already a table or view called %s", at.text)
		return false
	}
	return true
}

func (l *loader) readTables(n *node, style csvStyle) {
	names, entries := l.entries(n)
	for i, name := range names {
		entry := entries[i]
		l.allow(entry, "at", "data", "csv", "table", "rows", "columns", "fragments", "partitioned",
			"key", "unique", "foreign_keys", "indexes", "clustered", "ordered", "links")
		t := l.tableNamed(name.text)
		switch {
		case t == nil:
			if t = l.declareTable(name, entry.get("columns")); t == nil {
				continue
			}
		case l.drafts[t].entry != nil:
			l.fail(name, "table %s is given twice", t.Name)
			continue
		}
		l.drafts[t].entry, l.storage[t].declared = entry, name
		if data := entry.get("data"); l.isText(data) {
			l.storage[t].data, l.storage[t].dataKey = l.path(data), data
		}
		l.storage[t].style = l.readStyle(entry.get("csv"), style)
		l.readColumns(t, entry.get("columns"))
		l.readKeys(t, entry)
	}
	for _, t := range l.Tables {
		l.readForeignKeys(t, l.drafts[t].entry)
	}
}

// maxColumns is PostgreSQL's limit.
const maxColumns = 1600

// declareTable makes a table that no schema file has from the types of its columns.
func (l *loader) declareTable(name, columns *node) *algebra.Table {
	names, entries := l.entries(columns)
	if !slices.ContainsFunc(entries, func(entry *node) bool { return typeOf(entry) != nil }) {
		if !l.schemaIsPartial && len(l.list) < maxFindings {
			e := l.fail(name, "unknown table %q", name.text)
			e.Hint = "create it in a `schema` file, or give each of its `columns` a `type`"
			e.suggest(name.text, l.Names())
		}
		return nil
	}
	if len(names) > maxColumns {
		l.fail(names[maxColumns], "the table has more than the limit of %d columns", maxColumns)
		return nil
	}
	t := &algebra.Table{}
	if t.Schema, t.Name = qualified(sqlName(name.text)); !l.isFree(name, t.Schema, t.Name) {
		return nil
	}
	var maker algebra.Columns
	for i, column := range names {
		typ := algebra.Text
		if spelling := typeOf(entries[i]); spelling == nil {
			l.fail(column, "column %s needs a `type`, since no schema file has table %s", column.text, t.Name)
		} else if parsed, ok := l.readType(spelling); ok {
			typ = parsed
		}
		columnName := strings.Join(sqlName(column.text), ".")
		if slices.ContainsFunc(t.Columns, func(c *algebra.Column) bool { return c.Name == columnName }) {
			l.fail(column, "column %s is given twice", columnName)
			continue
		}
		t.Columns = append(t.Columns, maker.New(t.Name, columnName, typ))
	}
	l.addTable(t, name, &draft{})
	return t
}

// typeOf gives the type in a column's entry. `id: integer` is short for `id: {type: integer}`.
func typeOf(entry *node) *node {
	if entry.kind == scalarNode {
		return entry
	}
	return entry.get("type")
}

func (l *loader) readType(n *node) (algebra.Type, bool) {
	if !l.isText(n) {
		return algebra.Type{}, false
	}
	if strings.Count(n.text, "(") > strings.Count(n.text, ")") {
		l.fail(n, "the type %s is cut short", n.text).Hint = `inside { }, a type with a comma needs quotes: "numeric(10,2)"`
		return algebra.Type{}, false
	}
	if typ, seen := l.types[n.text]; seen {
		return typ, true
	}
	typ, err := l.declared.ParseType(n.text)
	if err != nil {
		l.fail(n, "%q is not a type", n.text)
		return typ, false
	}
	// Any name may be a type of the user's own, but one that is nearly a common type is a slip.
	common := []string{"integer", "bigint", "smallint", "numeric", "decimal", "varchar", "boolean", "timestamp", "text"}
	if meant := diag.Closest(n.text, common); !typ.IsDeclared() && meant != "" && !strings.ContainsAny(n.text, `[."`) &&
		strings.EqualFold(meant[:2], n.text[:min(2, len(n.text))]) && !strings.HasPrefix(strings.ToLower(n.text), "time") {
		l.unknown(n, "type", func() []string { return common })
	} else {
		l.types[n.text] = typ
	}
	return typ, true
}

// sameType lets text stand for a varchar with no length.
func sameType(a, b algebra.Type) bool {
	return a.String() == b.String() || a.Kind == algebra.KindText && b.Kind == a.Kind && a.Size <= 0 && b.Size <= 0
}

func (l *loader) readColumns(t *algebra.Table, n *node) {
	names, entries := l.entries(n)
	for i, name := range names {
		position := l.column(t, name)
		if position < 0 {
			continue
		}
		c := t.Columns[position]
		if spelling := typeOf(entries[i]); spelling != nil {
			if typ, ok := l.readType(spelling); ok && !sameType(typ, c.Type) {
				l.fail(spelling, "the schema gives %s.%s the type %s", t.Name, c.Name, c.Type)
			}
		}
		if l.flag(entries[i].get("not_null")) {
			t.NotNull.Add(position)
		}
	}
}

func (l *loader) readKeys(t *algebra.Table, entry *node) {
	d := l.drafts[t]
	if key := l.columns(t, entry.get("key")); key != nil {
		for _, position := range key {
			t.NotNull.Add(position)
		}
		t.Keys = slices.Insert(slices.DeleteFunc(t.Keys, func(k []int) bool { return slices.Equal(k, key) }), 0, key)
		d.indexes = withIndex(d.indexes, &algebra.Index{Name: t.Name + "_pkey", Columns: key, Unique: true})
	}
	for _, item := range each(entry.get("unique")) {
		key := l.columns(t, item)
		if key == nil {
			continue
		}
		if !slices.ContainsFunc(key, func(position int) bool { return !t.NotNull.Has(t.Columns[position]) }) {
			t.Keys = append(t.Keys, key)
		}
		d.indexes = withIndex(d.indexes, &algebra.Index{Name: indexName(t, key, "key"), Columns: key, Unique: true})
	}
}

func (l *loader) readForeignKeys(t *algebra.Table, entry *node) {
	names, entries := l.entries(entry.get("columns"))
	for i, name := range names {
		if position := columnNamed(t, name.text); position >= 0 {
			l.addForeignKey(t, []int{position}, entries[i].get("references"))
		}
	}
	for _, item := range each(entry.get("foreign_keys")) {
		l.allow(item, "columns", "references")
		if item.get("columns") == nil || item.get("references") == nil {
			l.fail(item, "a foreign key needs `columns` and `references`")
		} else if columns := l.columns(t, item.get("columns")); columns != nil {
			l.addForeignKey(t, columns, item.get("references"))
		}
	}
}

// addForeignKey reads a target spelt as in SQL: dept, or dept(id).
func (l *loader) addForeignKey(t *algebra.Table, columns []int, references *node) {
	if !l.isText(references) {
		return
	}
	name, list, listed := strings.Cut(references.text, "(")
	target := l.tableNamed(strings.TrimSpace(name))
	if target == nil {
		l.unknown(references.withText(strings.TrimSpace(name)), "table", l.Names)
		return
	}
	var key []int
	if listed {
		names := &node{kind: listNode}
		for column := range strings.SplitSeq(strings.TrimRight(list, ") "), ",") {
			names.items = append(names.items, references.withText(strings.TrimSpace(column)))
		}
		if key = l.columns(target, names); key == nil {
			return
		}
	} else if len(target.Keys) > 0 {
		key = target.Keys[0]
	}
	isUnique := func(index *algebra.Index) bool { return index.Unique && containsAll(key, index.Columns) }
	switch {
	case !slices.ContainsFunc(l.drafts[target].indexes, isUnique):
		l.fail(references, "a foreign key must refer to a key of %s", target.Name)
	case len(key) != len(columns):
		l.fail(references, "(%s) cannot refer to %s (%s)", listColumns(t, columns), target.Name, listColumns(target, key))
	default:
		t.ForeignKeys = append(t.ForeignKeys, algebra.ForeignKey{Columns: columns, Target: target, TargetColumns: key})
	}
}

func (l *loader) readViews(n *node) {
	names, texts := l.entries(n)
	var added []*node
	for i, name := range names {
		view := &sql.View{}
		if view.Schema, view.Name = qualified(sqlName(name.text)); !l.isText(texts[i]) || !l.isFree(name, view.Schema, view.Name) {
			continue
		}
		start := texts[i].inside(1, 1)
		line, column := start.source.Position(start.offset)
		view.Source = diag.Source{Name: start.source.Name, Text: texts[i].text, Line: line - 1, Column: column - 1}
		l.addRelation(view.Name, relation{schema: view.Schema, view: view})
		added = append(added, texts[i])
	}
	for _, text := range added {
		if _, err := sql.Bind(diag.Source{Text: text.text}, expandingViews{l.Catalog}); err != nil && !l.schemaIsPartial {
			l.failInside(text, err)
		}
	}
}
