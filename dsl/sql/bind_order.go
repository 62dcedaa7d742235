package sql

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// hidden is the name of a target that is only sorted by. No identifier can have it.
const hidden = "\x00"

// ordering is ORDER BY and DISTINCT ON, by the positions of targets.
type ordering struct {
	shown      int
	keys       []orderKey
	distinctOn []int
}

type orderKey struct {
	target int
	flags  algebra.Flags
}

func sortKeys(keys []orderKey, items algebra.List) algebra.List {
	list := make(algebra.List, len(keys))
	for i, key := range keys {
		list[i] = algebra.NewSortKey(items[key.target].Column.Ref(), key.flags)
	}
	return list
}

func isDistinctOn(q *ast.SelectStmt) bool {
	return len(q.DistinctClause) > 0 && q.DistinctClause[0].GetNode() != nil
}

func (b *binder) ordering(q *ast.SelectStmt, s *scope) ordering {
	k := s.block
	o := ordering{shown: len(k.targets)}
	find := func(node *ast.Node) int {
		i := b.targetIndex(node, s)
		if i >= 0 {
			return i
		}
		if i = slices.IndexFunc(k.targets, func(t target) bool { return t.hasSubquery && writtenAs(t, node) }); i >= 0 {
			return i
		}
		x := settle(b.expr(node, s))
		if i = slices.IndexFunc(k.targets, func(t target) bool { return t.value.Equal(x) }); i >= 0 {
			return i
		}
		switch {
		case q.Larg != nil:
			b.fail(locate(node), "the ORDER BY of a set operation takes only the names or positions of its columns")
		case q.DistinctClause != nil && !isDistinctOn(q):
			b.fail(locate(node), "with SELECT DISTINCT, ORDER BY expressions must appear in the select list")
		}
		k.targets = append(k.targets, target{name: hidden, value: x})
		return len(k.targets) - 1
	}
	for _, node := range q.SortClause {
		key := orderKey{find(node.GetSortBy().Node), b.sortFlags(node.GetSortBy())}
		if !slices.ContainsFunc(o.keys, func(earlier orderKey) bool { return earlier.target == key.target }) {
			o.keys = append(o.keys, key)
		}
	}
	if !isDistinctOn(q) {
		return o
	}
	for _, node := range q.DistinctClause {
		if i := find(node); !slices.Contains(o.distinctOn, i) {
			o.distinctOn = append(o.distinctOn, i)
		}
	}
	for _, key := range o.keys[:min(len(o.keys), len(o.distinctOn))] {
		if !slices.Contains(o.distinctOn, key.target) {
			b.fail(locate(q.DistinctClause[0]), "the expressions of DISTINCT ON must come first in ORDER BY")
		}
	}
	return o
}

// present puts the select list, DISTINCT, ORDER BY and LIMIT over r.
func (b *binder) present(q *ast.SelectStmt, r *algebra.Rel, o ordering, s *scope, place placement) relation {
	k := s.block
	items, outputs := make(algebra.List, len(k.targets)), make([]output, len(k.targets))
	var passed algebra.ColSet
	for i, t := range k.targets {
		x := settle(t.value)
		c := x.Column
		if !b.owns(k, x) || passed.Has(c) {
			name := place.name(i, t.name)
			if t.name == hidden {
				name = "key"
			}
			c = b.newColumn(place.alias, name, x.Type)
		} else {
			passed.Add(c.ID)
			// An aggregate or a window function goes by the name that a derived table or the query gives it.
			if (place.alias != "" || place.root && t.aliased) && c.Qualifier == "" && t.name != hidden {
				c.Qualifier, c.Name = place.alias, place.name(i, t.name)
			}
		}
		items[i], outputs[i] = algebra.Define(c, x), output{name: t.name, column: c}
		if untyped(t.value) {
			outputs[i].literal = t.value
		}
	}
	locks := b.locks(q, s)
	items = append(items, r.Columns().Within(locks.Reads().Minus(passed))...)
	r = unary(algebra.Project, items, r)
	if isDistinctOn(q) {
		r = b.firstOfEach(r, o)
	} else if q.DistinctClause != nil {
		r = algebra.New(algebra.Distinct, algebra.Subs{}, r)
	}
	if len(o.keys) > 0 {
		r = unary(algebra.Sort, sortKeys(o.keys, items), r)
	}
	if len(locks) > 0 {
		r = unary(algebra.Lock, locks, cmp.Or(exposingOrder(r), r))
	}
	r = b.limit(q, r, s.parent)
	if len(items) > o.shown && !place.root {
		r = unary(algebra.Project, items[:o.shown].Outputs(), r)
	}
	return relation{r, outputs[:o.shown]}
}

// firstOfEach is DISTINCT ON over a projection.
func (b *binder) firstOfEach(project *algebra.Rel, o ordering) *algebra.Rel {
	items := project.Subs[0].Outputs()
	partition := make(algebra.List, len(o.distinctOn))
	for i, target := range o.distinctOn {
		partition[i] = items[target]
	}
	order := sortKeys(o.keys[min(len(o.keys), len(partition)):], items)
	if sorted := exposingOrder(project); len(order) == 0 && sorted != nil {
		project, order = sorted, sorted.Order()
	}
	number := b.newColumn("", "row_number", algebra.Bigint)
	numbering := algebra.Define(number, algebra.NewOver(algebra.NewAgg("row_number", 0), partition, order, ""))
	first := algebra.NewScalar(algebra.Eq, number.Ref(), algebra.Int(1))
	numbered := unary(algebra.Window, algebra.List{numbering}, project)
	return unary(algebra.Project, items, unary(algebra.Select, algebra.List{first}, numbered))
}

func (b *binder) limit(q *ast.SelectStmt, r *algebra.Rel, outer *scope) *algebra.Rel {
	var subqueries []subquery
	count, offset := b.rowCount(q.LimitCount, "LIMIT", outer, &subqueries), b.rowCount(q.LimitOffset, "OFFSET", outer, &subqueries)
	if subqueries != nil {
		return b.limitBySubquery(r, algebra.Subs{count, offset}, subqueries, q)
	}
	if q.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES {
		if count == nil || !allConstant(slices.Concat(count, offset)) || r.Op != algebra.Sort {
			b.refuse(startOf(q), "FETCH … WITH TIES with a count or an offset that is not an integer literal")
		}
		if count[0].Value.Number > 0 {
			r, count = b.withTies(r, slices.Concat(count, offset)), nil
		}
	}
	if count == nil && offset == nil {
		return r
	}
	if sorted := exposingOrder(r); sorted != nil && sorted != r {
		return unary(algebra.Project, r.Columns(), algebra.New(algebra.Limit, algebra.Subs{count, offset}, sorted))
	}
	return algebra.New(algebra.Limit, algebra.Subs{count, offset}, r)
}

// limitBySubquery makes the limit a lateral subquery of the one row that has its subqueries' values.
func (b *binder) limitBySubquery(r *algebra.Rel, counts algebra.Subs, subqueries []subquery, q *ast.SelectStmt) *algebra.Rel {
	if q.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES {
		b.refuse(startOf(q), "FETCH … WITH TIES with a subquery")
	}
	sorted := cmp.Or(exposingOrder(r), r)
	cut := algebra.New(algebra.Apply, algebra.Subs{}, applyAll(oneRow(), subqueries), algebra.New(algebra.Limit, counts, sorted))
	if cut = unary(algebra.Project, sorted.Columns(), cut); sorted.Order() != nil {
		cut = unary(algebra.Sort, sorted.Order(), cut)
	}
	return cut
}

func allConstant(xs algebra.List) bool {
	return !slices.ContainsFunc(xs, func(x *algebra.Scalar) bool { return x.Op != algebra.Const })
}

// withTies keeps the rows of a sort whose rank is within the sum of some counts.
func (b *binder) withTies(sorted *algebra.Rel, counts algebra.List) *algebra.Rel {
	last := counts[0]
	if len(counts) > 1 {
		last = algebra.NewScalar(algebra.Add, algebra.NewCast(last, algebra.Bigint), counts[1])
	}
	rank := b.newColumn("", "rank", algebra.Bigint)
	ranking := algebra.Define(rank, algebra.NewOver(algebra.NewAgg("rank", 0), nil, sorted.Subs[0], ""))
	ranked := unary(algebra.Window, algebra.List{ranking}, sorted.Inputs[0])
	kept := unary(algebra.Select, algebra.List{algebra.NewScalar(algebra.Le, rank.Ref(), last)}, ranked)
	return sorted.With(sorted.Subs, unary(algebra.Project, sorted.Columns(), kept))
}

func (b *binder) rowCount(node *ast.Node, keyword string, outer *scope, subqueries *[]subquery) algebra.List {
	if node == nil {
		return nil
	}
	x := b.adopt(b.expr(node, &scope{parent: outer, clause: clause{name: keyword, subqueries: subqueries}}), algebra.Bigint)
	switch {
	case !x.Type.IsNumber() && x.Type.Kind != algebra.KindUnknown:
		b.fail(locate(node), "%s must be a number, not %s", keyword, x.Type)
	case x.IsNullConst():
		return nil
	case x.Op == algebra.Const && x.Value.Number < 0:
		b.fail(locate(node), "%s must not be negative", keyword)
	}
	return algebra.List{b.convert(x, algebra.Bigint)}
}
