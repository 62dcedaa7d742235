package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// withQuery is one query of a WITH clause.
type withQuery struct {
	node  *ast.CommonTableExpr
	uses  int
	bound bool
}

// with gives a scope that has the queries of a WITH clause: a link for each, so that each sees the earlier ones.
func (b *binder) with(clause *ast.WithClause, outer *scope) *scope {
	if clause.GetRecursive() {
		b.refuse(clause.Location, "WITH RECURSIVE")
	}
	s, names := outer, map[string]bool{}
	for _, node := range clause.GetCtes() {
		cte := node.GetCommonTableExpr()
		switch {
		case cte.Ctequery.GetSelectStmt() == nil:
			b.refuse(cte.Location, "a WITH query that changes data")
		case cte.SearchClause != nil || cte.CycleClause != nil:
			b.refuse(cte.Location, "SEARCH or CYCLE")
		case names[cte.Ctename]:
			b.fail(cte.Location, "WITH query %q is given more than once", cte.Ctename)
		}
		names[cte.Ctename] = true
		s = &scope{parent: s, with: &withQuery{node: cte}}
	}
	return s
}

// checkUnused binds, for their mistakes, the WITH queries between two scopes that nothing has used.
func (b *binder) checkUnused(s, outer *scope) {
	checking := b.checking
	for b.checking = true; s != outer; s = s.parent {
		if node := s.with.node; !s.with.bound {
			b.expandWith(s, &rangeEntry{name: node.Ctename, at: node.Location}, node.Ctename)
		}
	}
	b.checking = checking
}

// expandWith binds a WITH query afresh, and gives the entry its columns.
func (b *binder) expandWith(s *scope, entry *rangeEntry, alias string) *algebra.Rel {
	w := s.with
	names := identifiers(w.node.Aliascolnames)
	r := b.query(w.node.Ctequery.GetSelectStmt(), s.parent, placement{alias: alias, names: names})
	if w.bound = true; !b.checking {
		if w.uses++; w.uses == 2 && r.rel.Nondeterministic() {
			err := b.errorAt(entry.at, "a second use of WITH query %q is not supported: its rows may differ each time", entry.name)
			err.Hint = "it calls a volatile or unknown function, or numbers or cuts rows whose order has ties"
			b.raise(err)
		}
	}
	entry.fields = r.fields()
	b.rename(entry, names)
	if w.node.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways { // no condition moves below an OFFSET
		return algebra.New(algebra.Limit, algebra.Subs{nil, {algebra.Int(0)}}, r.rel)
	}
	return r.rel
}

// expandView binds a view afresh, and gives the entry its columns. Mistakes in it are shown in its own file.
func (b *binder) expandView(view *View, entry *rangeEntry, alias string) *algebra.Rel {
	switch {
	case slices.ContainsFunc(b.views, func(v *View) bool { return v.Schema == view.Schema && v.Name == view.Name }):
		b.fail(entry.at, "view %q is defined in terms of itself", view.Name)
	case len(b.views) == maxViewDepth:
		b.fail(entry.at, "views are nested deeper than the limit of %d", maxViewDepth)
	case b.parsed == nil:
		b.parsed = map[*View]*ast.SelectStmt{}
	}
	if b.parsed[view] == nil {
		q, err := parseQuery("", view.Source)
		if err != nil {
			b.raise(err)
		}
		b.parsed[view] = q
	}
	src := b.src
	b.src, b.views = view.Source, append(b.views, view)
	r := b.query(b.parsed[view], nil, placement{alias: alias, names: view.Columns})
	b.src, b.views = src, b.views[:len(b.views)-1]
	entry.fields = r.fields()
	b.rename(entry, view.Columns)
	return r.rel
}
