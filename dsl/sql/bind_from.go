package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// fromItem is one or more items of FROM, joined.
type fromItem struct {
	namespace
	rel     *algebra.Rel
	sources []*algebra.Source
	lateral bool // some part may read what stands to its left
}

func oneRow() *algebra.Rel {
	return algebra.New(algebra.Values, algebra.Subs{nil, {algebra.NewScalar(algebra.Tuple)}})
}

func (b *binder) from(nodes []*ast.Node, outer *scope) fromItem {
	if len(nodes) == 0 {
		return fromItem{rel: oneRow()}
	}
	all := b.fromItem(nodes[0], outer, outer)
	left := &scope{parent: outer}
	for _, node := range nodes[1:] {
		left.namespace = all.namespace
		next := b.fromItem(node, outer, left)
		rel := b.joinOn(algebra.Join, nil, all.rel, next.rel, nil, next.reads(all))
		all = b.beside(all, next)
		all.rel = rel
	}
	return all
}

func (item fromItem) reads(left fromItem) bool {
	return item.lateral && item.rel.Outer().Intersects(left.rel.ColumnSet())
}

// beside gives the names of two items together.
func (b *binder) beside(l, r fromItem) fromItem {
	for _, added := range r.ranges {
		for _, known := range l.ranges {
			if known.name == added.name && (known.schema == added.schema || known.schema == "" || added.schema == "") {
				err := b.errorAt(added.at, "table name %q is given more than once", added.name)
				err.Hint = "give each use an alias of its own"
				b.raise(err)
			}
		}
	}
	l.ranges, l.fields = append(l.ranges, r.ranges...), append(l.fields, r.fields...)
	l.sources, l.lateral = append(l.sources, r.sources...), l.lateral || r.lateral
	return l
}

// fromItem binds an item of FROM. It sees outer, or left if it is LATERAL.
func (b *binder) fromItem(node *ast.Node, outer, left *scope) fromItem {
	switch n := node.Node.(type) {
	case *ast.Node_RangeVar:
		return b.namedRelation(n.RangeVar, outer)
	case *ast.Node_JoinExpr:
		return b.join(n.JoinExpr, outer, left)
	case *ast.Node_RangeFunction:
		return b.tableFunction(n.RangeFunction, left)
	case *ast.Node_RangeSubselect:
		sub := n.RangeSubselect
		if sub.Lateral {
			outer = left
		}
		q := sub.Subquery.GetSelectStmt()
		r := b.query(q, outer, placement{alias: sub.Alias.GetAliasname(), names: identifiers(sub.Alias.GetColnames())})
		item := b.named(r.rel, &rangeEntry{fields: r.fields(), at: startOf(q), derived: true}, sub.Alias)
		item.lateral = sub.Lateral
		return item
	}
	b.refuse(locate(node), "%s", describe(node))
	return fromItem{}
}

// named makes an item of one relation, under its alias if it has one.
func (b *binder) named(rel *algebra.Rel, entry *rangeEntry, alias *ast.Alias) fromItem {
	if entry.rel = rel; alias != nil {
		entry.schema, entry.name, entry.renames = "", alias.Aliasname, entry.name
		b.rename(entry, identifiers(alias.Colnames))
	}
	item := fromItem{rel: rel, namespace: namespace{fields: slices.Clip(entry.fields)}}
	if entry.name != "" {
		item.ranges = []*rangeEntry{entry}
	}
	return item
}

func (b *binder) rename(entry *rangeEntry, names []string) {
	if len(names) > len(entry.fields) {
		b.fail(entry.at, "%q has %d columns, but %d names are given", entry.name, len(entry.fields), len(names))
	}
	for i, name := range names {
		entry.fields[i].name = name
	}
}

func (b *binder) namedRelation(n *ast.RangeVar, outer *scope) fromItem {
	switch {
	case n.Catalogname != "":
		b.refuse(n.Location, "a name qualified by a database")
	case !n.Inh && b.readOnly:
		b.fail(n.Location, "a query with ONLY can be rewritten, but not planned or run")
	}
	b.grow(func() int32 { return n.Location })
	if hole, _, found := b.holeAt(n.Location); found {
		return b.holeRelation(hole, n.Location, n.Alias)
	}
	entry := &rangeEntry{name: n.Relname, at: n.Location}
	alias := cmp.Or(n.Alias.GetAliasname(), n.Relname)
	for level := outer; level != nil && n.Schemaname == ""; level = level.parent {
		if level.with != nil && level.with.node.Ctename == n.Relname {
			return b.named(b.useWith(level, entry, alias), entry, n.Alias)
		}
	}
	if table := b.schema.Table(n.Schemaname, n.Relname); table != nil {
		if source := b.matchedSource(table, alias, outer); source != nil {
			return b.tableItem(n, source)
		}
		return b.storedTable(n, table)
	}
	view := b.schema.View(n.Schemaname, n.Relname)
	if view == nil {
		name, names := n.Relname, slices.Clone(b.schema.Names())
		if n.Schemaname != "" {
			name = n.Schemaname + "." + name
		}
		for level := outer; level != nil; level = level.parent {
			if level.with != nil {
				names = append(names, level.with.node.Ctename)
			}
		}
		b.raise(b.errorAt(n.Location, "table %q does not exist", name).Suggest(n.Relname, names))
	}
	entry.schema, entry.derived = cmp.Or(view.Schema, n.Schemaname, defaultSchema), true
	return b.named(b.expandView(view, entry, alias), entry, n.Alias)
}

const defaultSchema = "public"

func (b *binder) storedTable(n *ast.RangeVar, table *algebra.Table) fromItem {
	source := algebra.NewSource(b.columns, table, cmp.Or(n.Alias.GetAliasname(), n.Relname))
	source.Schema, source.Only = n.Schemaname, !n.Inh
	b.made += len(source.Columns)
	for _, name := range b.found.system[n] {
		source.System = append(source.System, b.newColumn(source.Alias, name, systemType(name)))
	}
	b.noteTable(source, n.Location)
	return b.tableItem(n, source)
}

func (b *binder) tableItem(n *ast.RangeVar, source *algebra.Source) fromItem {
	entry := &rangeEntry{schema: cmp.Or(source.Table.Schema, n.Schemaname, defaultSchema), name: n.Relname, fields: fieldsOf(source), at: n.Location, stored: n}
	item := b.named(algebra.NewGlobal(source), entry, n.Alias)
	item.sources = []*algebra.Source{source}
	return item
}

func (item fromItem) pad() {
	for _, entry := range item.ranges {
		entry.padded = true
	}
}

func (b *binder) join(n *ast.JoinExpr, outer, left *scope) fromItem {
	l := b.fromItem(n.Larg, outer, left)
	r := b.fromItem(n.Rarg, outer, &scope{parent: left, namespace: l.namespace})
	dependent := r.reads(l)
	if dependent && n.Jointype != ast.JoinType_JOIN_INNER && n.Jointype != ast.JoinType_JOIN_LEFT {
		b.fail(locate(n.Rarg), "a LATERAL subquery cannot read the other side of a RIGHT or FULL JOIN")
	}
	item := b.beside(l, r)
	var on algebra.List
	var subqueries []subquery
	if n.Quals != nil {
		s := &scope{parent: outer, namespace: item.namespace, clause: clause{name: "a join's ON", subqueries: &subqueries}}
		on = algebra.Conjuncts(b.condition(n.Quals, s))
	} else if n.IsNatural || n.UsingClause != nil {
		on = b.using(n, l.fields, r.fields, &item)
	}
	op := algebra.Join
	switch n.Jointype {
	case ast.JoinType_JOIN_LEFT:
		op = algebra.LeftJoin
	case ast.JoinType_JOIN_RIGHT:
		op, l, r = algebra.LeftJoin, r, l
	case ast.JoinType_JOIN_FULL:
		op = algebra.FullJoin
	}
	if op != algebra.Join {
		r.pad()
	}
	if op == algebra.FullJoin {
		l.pad()
	}
	item.rel = b.joinOn(op, on, l.rel, r.rel, subqueries, dependent)
	if n.Alias != nil {
		item.namespace = b.named(item.rel, &rangeEntry{fields: slices.Clone(item.fields), at: locate(n.Rarg)}, n.Alias).namespace
	}
	return item
}

// using gives the condition of USING or NATURAL, and merges the columns that it names in the join's namespace.
func (b *binder) using(n *ast.JoinExpr, l, r []field, item *fromItem) (on algebra.List) {
	names, at := identifiers(n.UsingClause), locate(n.Rarg)
	for _, f := range l {
		if _, count := findField(r, f.name); n.IsNatural && count > 0 {
			names = append(names, f.name)
		}
	}
	find := func(fields []field, name, side string) *algebra.Scalar {
		value, count := findField(fields, name)
		if count == 0 {
			b.raise(b.errorAt(at, "column %q of USING is not on the %s side", name, side).Suggest(name, fieldNames(fields)))
		}
		if count > 1 {
			b.fail(at, "the join's column %q appears more than once on the %s side", name, side)
		}
		return value
	}
	var merged []field
	for i, name := range names {
		pair := algebra.List{find(l, name, "left"), find(r, name, "right")}
		if slices.Contains(names[:i], name) {
			b.fail(at, "column %q appears more than once in USING", name)
		}
		on = append(on, b.compare(algebra.Eq, pair[0], pair[1], at))
		t := b.unify(pair, "USING", at)
		for side, x := range pair {
			if x.Type.Resizes(t) {
				pair[side] = algebra.NewCast(x, t)
			}
		}
		value := pair[0]
		switch {
		case n.Jointype == ast.JoinType_JOIN_FULL:
			value = withType(algebra.Coalesce, t, pair...)
		case n.Jointype == ast.JoinType_JOIN_RIGHT,
			n.Jointype == ast.JoinType_JOIN_INNER && (value.Op == algebra.Cast || value.Type != t && pair[1].Type == t):
			value = pair[1]
		}
		merged = append(merged, field{name, value})
	}
	if n.JoinUsingAlias != nil {
		entry := &rangeEntry{name: n.JoinUsingAlias.Aliasname, fields: merged, at: at}
		*item = b.beside(*item, fromItem{namespace: namespace{ranges: []*rangeEntry{entry}}})
	}
	rest := slices.DeleteFunc(slices.Concat(l, r), func(f field) bool { return slices.Contains(names, f.name) })
	item.fields = slices.Concat(merged, rest)
	return on
}
