package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// placement says where a query stands.
type placement struct {
	// root says that the result is shown, top that the statement lies in no other, and arm that it is one of a set operation.
	root, top, arm bool
	alias          string   // qualifies the columns that it computes
	names          []string // replace the names of its first outputs
}

func (p placement) name(i int, own string) string {
	if i < len(p.names) {
		return p.names[i]
	}
	return own
}

// relation is a bound query. No two of its outputs are one column.
type relation struct {
	rel     *algebra.Rel
	outputs []output
}

type output struct {
	name   string
	column *algebra.Column
	// literal is set for an untyped item, which a set operator may yet give a type other than text.
	literal *algebra.Scalar
}

func (r relation) fields() []field {
	fields := make([]field, len(r.outputs))
	for i, out := range r.outputs {
		fields[i] = field{out.name, out.column.Ref()}
	}
	return fields
}

// block is one SELECT while it is being bound.
type block struct {
	// The columns of FROM have IDs from firstColumn up to afterFrom. Lower ones are those of outer queries.
	firstColumn, afterFrom int
	sources                []*algebra.Source
	// mentions has the place where each column is first read in a clause that is evaluated after grouping.
	mentions  map[*algebra.Column]int32
	targets   []target
	grouping  grouping
	windowing windowing
	sets      setCalls
}

// owns reports whether x is a plain column that is not an outer query's.
func (b *binder) owns(k *block, x *algebra.Scalar) bool {
	if x.Op != algebra.Ref || x.Column.ID < k.firstColumn {
		return false
	}
	owner := b.lent[x.Column]
	return owner == nil || owner == k
}

// target is an item of the select list, or a hidden one that is sorted by.
type target struct {
	name    string
	aliased bool
	at      int32
	node    *ast.Node
	value   *algebra.Scalar // over the block's input; nil until bound
	key     *algebra.Scalar // set if GROUP BY names the item
	// hasSubquery is set if a second binding would have other columns, so that a repeat is told by its syntax.
	hasSubquery bool
}

// startOf gives a place near the start of a query, cheaply.
func startOf(q *ast.SelectStmt) int32 {
	for q.Larg != nil {
		q = q.Larg
	}
	if len(q.TargetList) > 0 {
		return q.TargetList[0].GetResTarget().Location
	}
	return locate(q)
}

// queryBody binds all of a query but its WITH clause.
func (b *binder) queryBody(q *ast.SelectStmt, outer *scope, place placement) relation {
	b.grow(func() int32 { return startOf(q) })
	switch first := b.made; {
	case q.IntoClause != nil:
		b.refuse(locate(q.IntoClause), "SELECT INTO")
	case q.LockingClause != nil && b.readOnly:
		b.fail(startOf(q), "a query with FOR UPDATE or FOR SHARE can be rewritten, but not planned or run")
	case q.LockingClause != nil && (q.Larg != nil || q.ValuesLists != nil):
		b.fail(startOf(q), "FOR UPDATE is not allowed with a set operation or VALUES")
	case q.Larg != nil:
		return b.ordered(q, b.setOperation(q, outer, place), first, outer, place)
	case q.ValuesLists != nil:
		return b.ordered(q, b.values(q.ValuesLists, outer, place), first, outer, place)
	case b.keep == KeepNeeded:
		q = seriesInFrom(q)
	}
	return b.selectBlock(q, outer, place)
}

// ordered adds ORDER BY and LIMIT to a set operation or to VALUES.
func (b *binder) ordered(q *ast.SelectStmt, r relation, firstColumn int, outer *scope, place placement) relation {
	if q.SortClause == nil {
		r.rel = b.limit(q, r.rel, outer)
		return r
	}
	k := &block{firstColumn: firstColumn, afterFrom: b.made}
	s := &scope{parent: outer, namespace: namespace{fields: r.fields()}, block: k, clause: clause{name: "this ORDER BY"}}
	k.targets = starTargets(s.fields, -1, s)
	order := b.ordering(q, s)
	if len(k.targets) > len(r.outputs) {
		return b.present(q, r.rel, order, s, place)
	}
	r.rel = b.limit(q, unary(algebra.Sort, sortKeys(order.keys, algebra.Refs(columnsOf(r.outputs))), r.rel), outer)
	return r
}

func columnsOf(outputs []output) []*algebra.Column {
	columns := make([]*algebra.Column, len(outputs))
	for i, out := range outputs {
		columns[i] = out.column
	}
	return columns
}

func (b *binder) selectBlock(q *ast.SelectStmt, outer *scope, place placement) relation {
	k := &block{firstColumn: b.made}
	from := b.from(q.FromClause, outer)
	k.afterFrom, k.sources = b.made, from.sources
	s := &scope{parent: outer, namespace: from.namespace, block: k}

	var inHaving, inTargets []subquery
	k.targets = b.targets(q.TargetList, s)
	b.groupBy(q, s)
	b.nameWindows(q.WindowClause, &k.windowing)
	s.clause = clause{name: "the select list", aggregates: true, windows: true, subqueries: &inTargets, sets: &k.sets}
	for i := range k.targets {
		b.targetValue(&k.targets[i], s)
	}
	s.clause.name = "ORDER BY"
	order := b.ordering(q, s)
	r := b.where(q.WhereClause, from.rel, s) // after the select list, which thus has the first say in a parameter's type
	var having algebra.List
	if q.HavingClause != nil {
		s.clause = clause{name: "HAVING", aggregates: true, subqueries: &inHaving}
		having = algebra.List{b.condition(q.HavingClause, s)}
		having[0] = b.regroup(having[0], k)
	}

	for i := range k.targets {
		if t := &k.targets[i]; t.key != nil {
			t.value = t.key
		} else {
			t.value = b.regroup(t.value, k)
		}
	}
	inHaving, inTargets = b.regroupSubqueries(inHaving, k), b.regroupSubqueries(inTargets, k)
	b.regroupWindows(k)
	for _, level := range k.sets.levels {
		level.items, _ = level.items.Map(func(item *algebra.Scalar) *algebra.Scalar { return b.regroup(item, k) })
	}
	if k.grouping.aggregates.items != nil && slices.ContainsFunc(s.ranges, (*rangeEntry).isLatestRows) {
		b.fail(startOf(q), "aggregates are not allowed in a recursive term")
	}

	r = unary(algebra.Select, having, applyAll(b.aggregateOver(r, &k.grouping, startOf(q)), inHaving))
	return b.present(q, b.addSets(applyAll(b.addWindows(r, k), inTargets), &k.sets, startOf(q)), order, s, place)
}

func (b *binder) where(node *ast.Node, r *algebra.Rel, s *scope) *algebra.Rel {
	if node == nil {
		return r
	}
	var subqueries []subquery
	s.clause = clause{name: "WHERE", subqueries: &subqueries}
	condition := b.condition(node, s)
	return unary(algebra.Select, algebra.List{condition}, applyAll(r, subqueries))
}

// targets lists the select items, with * written out. They are bound later, and once, as GROUP BY may need them first.
func (b *binder) targets(nodes []*ast.Node, s *scope) []target {
	targets := make([]target, 0, len(nodes))
	for _, node := range nodes {
		item := node.GetResTarget()
		switch ref := item.Val.GetColumnRef(); {
		case expandsRow(item.Val):
			targets = append(targets, b.rowTargets(item, s)...)
		case !isStar(ref):
			t := target{name: item.Name, aliased: item.Name != "", at: item.Location, node: item.Val}
			if x := b.holeValue(ref); x != nil && !t.aliased {
				if t.name = "value"; x.Op == algebra.Ref {
					t.name = x.Column.Name
				}
			} else if !t.aliased {
				t.name, _ = outputName(item.Val)
			}
			targets = append(targets, t)
		case len(ref.Fields) > 1:
			targets = append(targets, starTargets(b.qualifier(ref, s).fields, ref.Location, s)...)
		case s.ranges == nil && s.fields == nil:
			b.fail(item.Location, "SELECT * needs a table in FROM")
		default:
			targets = append(targets, starTargets(s.fields, item.Location, s)...)
		}
		if len(targets) > maxColumns {
			b.fail(item.Location, "the select list is longer than the limit of %d columns", maxColumns)
		}
	}
	return targets
}

func starTargets(fields []field, at int32, s *scope) []target {
	targets := make([]target, len(fields))
	for i, f := range fields {
		targets[i] = target{name: f.name, at: at, value: f.value}
		s.mention(f.value, at)
	}
	return targets
}

// mention notes where a column is read, in case it turns out not to be grouped.
func (s *scope) mention(x *algebra.Scalar, at int32) {
	k := s.block
	if k == nil {
		return
	}
	for _, arg := range x.Args {
		s.mention(arg, at)
	}
	if _, known := k.mentions[x.Column]; !known {
		if k.mentions == nil {
			k.mentions = map[*algebra.Column]int32{}
		}
		k.mentions[x.Column] = at
	}
}

func (b *binder) targetValue(t *target, s *scope) *algebra.Scalar {
	if t.value == nil {
		before := b.subqueries
		t.value = b.expr(t.node, s)
		t.hasSubquery = b.subqueries > before
	}
	if t.name == nameOfStar {
		x := t.value
		for x.Op != algebra.Ref && len(x.Args) > 0 {
			x = x.Args[len(x.Args)-1]
		}
		if t.name = unnamed; x.Op == algebra.Ref {
			t.name = x.Column.Name
		}
	}
	return t.value
}

func bareName(node *ast.Node) string {
	if parts := node.GetColumnRef().GetFields(); len(parts) == 1 {
		return parts[0].GetString_().GetSval()
	}
	return ""
}

// targetFor gives the select item that a position or a bare name stands for, or nil.
func (b *binder) targetFor(node *ast.Node, s *scope) *target {
	if i := b.targetIndex(node, s); i >= 0 {
		return &s.block.targets[i]
	}
	return nil
}

func (b *binder) targetIndex(node *ast.Node, s *scope) int {
	targets := s.block.targets
	if literal := node.GetAConst(); literal != nil {
		position := int(literal.GetIval().GetIval())
		if literal.GetIval() == nil {
			b.fail(literal.Location, "a constant in %s must be the position of a select item", s.clause.name)
		}
		if position < 1 || position > len(targets) || targets[position-1].name == hidden {
			b.fail(literal.Location, "position %d is not in the select list", position)
		}
		return position - 1
	}
	found := -1
	for i, name := 0, bareName(node); name != "" && i < len(targets); i++ {
		switch {
		case targets[i].name != name:
		case found < 0:
			found = i
		case !b.targetValue(&targets[found], s).Equal(b.targetValue(&targets[i], s)):
			b.fail(locate(node), "%q is the name of several select items", name)
		}
	}
	return found
}
