package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// withQuery is one query of a WITH clause.
type withQuery struct {
	node *ast.CommonTableExpr
	// siblings has all those of its clause, if that is RECURSIVE.
	siblings []*ast.Node
	// name and definition are set if it is kept. Within itself, it has a name once its first arm is bound.
	name       *algebra.Column
	definition relation
	unbound    bool
}

// withUsage is what the first pass, which keeps every WITH query, learns of one.
type withUsage struct {
	uses int
	// varies says that two evaluations may differ, and fenced that PostgreSQL would not write it out for one use.
	varies, fenced bool
	// volatile says that it calls a volatile function, and repeated that one use of it may be evaluated many times.
	volatile, repeated bool
}

// with gives a scope that has the queries of a WITH clause: a link for each, so that each sees the earlier ones.
func (b *binder) with(clause *ast.WithClause, outer *scope, top bool) *scope {
	s, names := outer, map[string]bool{}
	for _, node := range clause.GetCtes() {
		cte := node.GetCommonTableExpr()
		switch {
		case cte.Ctequery.GetSelectStmt() == nil && b.readOnly:
			b.fail(cte.Location, "a WITH query that changes data can be rewritten, but not planned or run")
		case cte.Ctequery.GetSelectStmt() == nil && !top:
			b.fail(cte.Location, "a WITH query that changes data must be at the top of the statement")
		case cte.SearchClause != nil || cte.CycleClause != nil:
			b.refuse(cte.Location, "SEARCH or CYCLE")
		case names[cte.Ctename]:
			b.fail(cte.Location, "WITH query %q is given more than once", cte.Ctename)
		}
		names[cte.Ctename] = true
		s = &scope{parent: s, with: &withQuery{node: cte}}
		if clause.Recursive {
			s.with.siblings = clause.Ctes
		}
		if b.keeps(cte) {
			s.with.name, s.with.definition = b.define(s, cte.Ctename)
			b.noteUsage(s.with, top)
		}
	}
	return s
}

func (b *binder) keeps(cte *ast.CommonTableExpr) bool {
	usage := b.found.with[cte]
	switch {
	case b.firstPass || b.keep == KeepAll || cte.Ctequery.GetSelectStmt() == nil:
		return true
	case b.keep == KeepFences:
		return usage.uses != 1 || usage.fenced
	}
	return usage.uses > 1 && usage.varies || usage.uses == 1 && usage.volatile && usage.repeated
}

func (b *binder) noteUsage(w *withQuery, top bool) {
	if !b.firstPass {
		return
	}
	rel := w.definition.rel
	usage := &withUsage{varies: rel.Nondeterministic(), repeated: !top}
	usage.fenced = rel.Op.IsRecursive() || rel.HasEffects() || w.node.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways
	for r := range rel.All() {
		if slices.ContainsFunc(r.Subs[:], algebra.List.IsVolatile) {
			usage.fenced, usage.volatile = true, true
		}
		if r.Op == algebra.WithScan && b.found.named[r.Name()] != nil {
			read := b.found.named[r.Name()]
			usage.varies, usage.volatile = usage.varies || read.varies, usage.volatile || read.volatile
		}
	}
	b.found.with[w.node], b.found.named[w.name] = usage, usage
	b.found.again = b.found.again || b.keep != KeepAll
}

// define binds a WITH query under a name of its own.
func (b *binder) define(s *scope, alias string) (*algebra.Column, relation) {
	cte := s.with.node
	r := b.withBody(s, alias)
	r.rel = cmp.Or(exposingOrder(r.rel), r.rel)
	return b.withName(cte, r), r
}

func (b *binder) withName(cte *ast.CommonTableExpr, r relation) *algebra.Column {
	named := &algebra.Named{Query: &algebra.Query{Root: r.rel, Output: r.results(), Columns: b.columns}}
	entry := &rangeEntry{name: cte.Ctename, fields: r.fields(), at: cte.Location}
	b.rename(entry, identifiers(cte.Aliascolnames))
	for i, f := range entry.fields {
		named.Query.Output[i].Name = f.name
	}
	switch cte.Ctematerialized {
	case ast.CTEMaterialize_CTEMaterializeAlways:
		named.Hint = "MATERIALIZED"
	case ast.CTEMaterialize_CTEMaterializeNever:
		named.Hint = "NOT MATERIALIZED"
	}
	name := b.newColumn("", cte.Ctename, algebra.Type{})
	name.Names = named
	return name
}

// withBody binds a WITH query's own statement.
func (b *binder) withBody(s *scope, alias string) relation {
	w, inner := s.with, s.parent
	place := placement{alias: alias, names: identifiers(w.node.Aliascolnames)}
	var self *withQuery
	for _, node := range slices.Backward(w.siblings) {
		inner = &scope{parent: inner, with: &withQuery{node: node.GetCommonTableExpr(), unbound: true}}
		if self = inner.with; self.node == w.node {
			break
		}
	}
	q := w.node.Ctequery.GetSelectStmt()
	if self == nil || q.GetOp() != ast.SetOperation_SETOP_UNION || !namesTable(q.Rarg, w.node.Ctename) {
		return b.statement(w.node.Ctequery, inner, place)
	}
	if q.WithClause != nil || q.SortClause != nil || q.LimitCount != nil || q.LimitOffset != nil || q.LockingClause != nil {
		b.refuse(startOf(q), "WITH, ORDER BY, LIMIT or FOR UPDATE around the arms of a recursive query")
	}
	first := b.query(q.Larg, inner, placement{arm: true})
	outputs := make([]output, len(first.outputs))
	for i, out := range first.outputs {
		outputs[i] = output{name: out.name, column: b.newColumn(alias, place.name(i, out.name), out.column.Type)}
	}
	arm := func(r relation, node *ast.SelectStmt) *algebra.Rel {
		if len(r.outputs) != len(outputs) {
			b.fail(startOf(node), "each query of UNION must have the same number of columns: this has %d, the first %d", len(r.outputs), len(outputs))
		}
		values, input := r.unprojected()
		for i, out := range outputs {
			t := out.column.Type
			common := b.commonType(algebra.List{out.column.Ref(), values[i]}, "UNION", func(int) int32 { return startOf(node) })
			if common.Kind != t.Kind && t.Kind != algebra.KindUnknown && common.Kind != algebra.KindUnknown && !t.IsText() ||
				t.Kind == algebra.KindInt && common != t || t != t.Unbounded() && (values[i].Type == values[i].Type.Unbounded() || common != t) {
				mistake := b.errorAt(startOf(node), "column %d of recursive query %q is of type %s in the first term, and of type %s in this one",
					i+1, w.node.Ctename, t, values[i].Type)
				mistake.Hint = "cast both to one type"
				b.raise(mistake)
			}
			values[i] = b.convert(values[i], t)
		}
		return projectAs(outputs, values, input)
	}
	anchor := arm(first, q.Larg)
	self.name, self.unbound = b.withName(w.node, relation{anchor, outputs}), false
	self.name.Names.Recurs = true
	op := algebra.RecursiveUnion
	if q.All {
		op = algebra.RecursiveUnionAll
	}
	step := arm(b.query(q.Rarg, inner, placement{arm: true}), q.Rarg)
	union := algebra.New(op, algebra.Subs{{self.name.Ref()}, algebra.Refs(columnsOf(outputs))}, anchor, step)
	// Later passes may have written out a WITH query that reads it.
	if b.firstPass && union.SelfUse() == algebra.SelfNested {
		b.fail(startOf(q.Rarg), "recursive query %q may read itself only once, and not in a subquery or on the padded side of an outer join", w.node.Ctename)
	}
	return relation{union, outputs}
}

// isLatestRows reports whether an item of FROM is a recursive query within itself.
func (r *rangeEntry) isLatestRows() bool {
	return r.rel != nil && r.rel.Op == algebra.WithScan && r.rel.Named().Recurs
}

// underWith puts over r the WITH queries between two scopes that are kept.
func (b *binder) underWith(r *algebra.Rel, s, outer *scope) *algebra.Rel {
	for ; s != outer; s = s.parent {
		if s.with.name != nil {
			r = defining(s.with.name, s.with.definition, cmp.Or(exposingOrder(r), r))
			if usage := b.found.named[s.with.name]; b.firstPass && usage.volatile && r.Rereads() {
				usage.repeated = true
			}
		}
	}
	return r
}

func defining(name *algebra.Column, definition relation, body *algebra.Rel) *algebra.Rel {
	return algebra.New(algebra.With, algebra.Subs{{name.Ref()}, algebra.Refs(columnsOf(definition.outputs))}, body, definition.rel)
}

// useWith gives the rows of one use of a WITH query, and the entry its columns.
func (b *binder) useWith(s *scope, entry *rangeEntry, alias string) *algebra.Rel {
	w := s.with
	if usage := b.found.with[w.node]; b.firstPass && usage != nil {
		usage.uses++
	}
	switch {
	case w.unbound:
		b.refuse(entry.at, "this use of %q before it is defined", entry.name)
	case w.name != nil && w.definition.rel != nil && w.definition.rel.Write != nil && len(w.definition.outputs) == 0:
		b.fail(entry.at, "WITH query %q has no RETURNING", entry.name)
	case w.name != nil:
		return b.withScan(w.name, entry, alias)
	}
	r := b.withBody(s, alias)
	if r.rel.Op.IsRecursive() {
		name := b.withName(w.node, r)
		return defining(name, r, b.withScan(name, entry, alias))
	}
	entry.fields = r.fields()
	b.rename(entry, identifiers(w.node.Aliascolnames))
	if w.node.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways { // no condition moves below an OFFSET
		return algebra.New(algebra.Limit, algebra.Subs{nil, {algebra.Int(0)}}, r.rel)
	}
	return r.rel
}

func (b *binder) withScan(name *algebra.Column, entry *rangeEntry, alias string) *algebra.Rel {
	var columns algebra.List
	for _, out := range name.Names.Query.Output {
		columns = append(columns, b.newColumn(alias, out.Name, out.Column.Type).Ref())
		entry.fields = append(entry.fields, field{out.Name, columns[len(columns)-1]})
	}
	return algebra.New(algebra.WithScan, algebra.Subs{columns, {name.Ref()}})
}

// expandView binds a view afresh, and gives the entry its columns. Mistakes in it are shown in its own file.
func (b *binder) expandView(view *View, entry *rangeEntry, alias string) *algebra.Rel {
	switch {
	case slices.ContainsFunc(b.views, func(v *View) bool { return v.Schema == view.Schema && v.Name == view.Name }):
		b.fail(entry.at, "view %q is defined in terms of itself", view.Name)
	case len(b.views) == maxViewDepth:
		b.fail(entry.at, "views are nested deeper than the limit of %d", maxViewDepth)
	}
	key := [2]string{view.Schema, view.Name}
	if b.found.views[key] == nil {
		q, err := parseQuery("", view.Source)
		if err != nil {
			b.raise(err)
		}
		b.found.views[key] = q
	}
	src := b.src
	b.src, b.views = view.Source, append(b.views, view)
	r := b.query(b.found.views[key], nil, placement{alias: alias, names: view.Columns})
	b.src, b.views = src, b.views[:len(b.views)-1]
	entry.fields = r.fields()
	b.rename(entry, view.Columns)
	return r.rel
}
