package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

const maxGroupingSets = 4096

// grouping is the GROUP BY and the aggregates of a block.
type grouping struct {
	active   bool
	keys     algebra.List
	keySet   algebra.ColSet
	keyFor   expressionIndex[*algebra.Column]
	computed definitions // the keys that are not plain columns
	calls    setCalls    // the set-returning functions in keys
	sets     []algebra.List
	// named has the select item that each key was first named as. It is nil unless there are grouping sets.
	named map[*algebra.Column]*target
	// subqueries are those of the keys and of the aggregates' arguments.
	subqueries       []subquery
	aggregates       definitions
	aggregateColumns algebra.ColSet
}

func (g *grouping) aggregate(b *binder, name string, agg *algebra.Scalar) *algebra.Scalar {
	if agg.Args.IsVolatile() {
		g.aggregates.index = nil // each call draws values of its own
	}
	c := g.aggregates.column(b, name, agg)
	g.active = true
	g.aggregateColumns.Add(c.ID)
	return c.Ref()
}

func (b *binder) groupBy(q *ast.SelectStmt, s *scope) {
	g := &s.block.grouping
	g.active, g.sets = q.GroupClause != nil || q.HavingClause != nil, []algebra.List{nil}
	s.clause = clause{name: "GROUP BY", subqueries: &g.subqueries, sets: &g.calls}
	if slices.ContainsFunc(q.GroupClause, func(node *ast.Node) bool { return node.GetGroupingSet() != nil }) {
		g.named = map[*algebra.Column]*target{}
	}
	for _, node := range q.GroupClause {
		g.sets = b.crossSets(g.sets, b.groupingSets(node, s), node)
	}
	if q.GroupDistinct {
		var kept []algebra.List
		for _, set := range g.sets {
			keys := set.Defined()
			if !slices.ContainsFunc(kept, func(other algebra.List) bool { return other.Defined().Equal(keys) }) {
				kept = append(kept, set)
			}
		}
		g.sets = kept
	}
}

func (b *binder) crossSets(left, right []algebra.List, node *ast.Node) (sets []algebra.List) {
	if len(left)*len(right) > maxGroupingSets {
		b.fail(locate(node), "there are more than the limit of %d grouping sets", maxGroupingSets)
	}
	for _, l := range left {
		for _, r := range right {
			set := slices.Clone(l)
			for _, key := range r {
				if !slices.Contains(set, key) {
					set = append(set, key)
				}
			}
			sets = append(sets, set)
		}
	}
	return sets
}

// groupingSets gives the sets that one element of GROUP BY stands for.
func (b *binder) groupingSets(node *ast.Node, s *scope) (sets []algebra.List) {
	n := node.GetGroupingSet()
	switch n.GetKind() {
	case ast.GroupingSetKind_GROUPING_SET_EMPTY:
		return []algebra.List{nil}
	case ast.GroupingSetKind_GROUPING_SET_SETS:
		for _, element := range n.Content {
			if sets = append(sets, b.groupingSets(element, s)...); len(sets) > maxGroupingSets {
				break
			}
		}
		return sets
	case ast.GroupingSetKind_GROUPING_SET_ROLLUP:
		sets = []algebra.List{nil}
		for _, element := range n.Content[:min(len(n.Content), maxGroupingSets)] {
			sets = append(sets, slices.Concat(sets[len(sets)-1], b.groupKeys(element, s)))
		}
		slices.Reverse(sets)
		return sets
	case ast.GroupingSetKind_GROUPING_SET_CUBE:
		sets = []algebra.List{nil}
		for _, element := range n.Content {
			sets = b.crossSets(sets, []algebra.List{b.groupKeys(element, s), nil}, node)
		}
		return sets
	}
	return []algebra.List{b.groupKeys(node, s)}
}

// groupKeys binds an expression, or several in parentheses, and gives their keys.
func (b *binder) groupKeys(node *ast.Node, s *scope) (keys algebra.List) {
	if row := node.GetRowExpr(); row.GetRowFormat() == ast.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, arg := range row.Args {
			keys = append(keys, b.groupKeys(arg, s)...)
		}
		return keys
	}
	k, g := s.block, &s.block.grouping
	var t *target
	// Here, unlike in ORDER BY, a column of the input hides an output of the same name.
	if _, count := findField(s.fields, bareName(node)); count == 0 {
		t = b.targetFor(node, s)
	}
	isItem := t != nil
	if !isItem {
		t = &target{node: node, name: "key"}
	} else if t.key != nil {
		return algebra.List{t.key}
	}
	x := settle(b.targetValue(t, s))
	key, found := g.keyFor.find(x)
	switch {
	case !found:
		if key = x.Column; !b.owns(k, x) {
			key = g.computed.column(b, t.name, x)
		}
		g.keyFor.add(x, key)
	case isItem && g.named[key] != nil: // two items with one value are two keys, of which a set may have one
		key = b.newColumn("", t.name, x.Type)
		g.computed.items = append(g.computed.items, algebra.Define(key, x))
	}
	if !g.keySet.Has(key) {
		g.keys = append(g.keys, key.Ref())
		g.keySet.Add(key.ID)
	}
	if isItem && g.named != nil {
		g.named[key] = t
	}
	t.key = key.Ref()
	for i := 0; t.hasSubquery && i < len(k.targets); i++ {
		if other := &k.targets[i]; other.value == nil && writtenAs(*other, t.node) {
			other.value, other.key, other.hasSubquery = t.value, t.key, true
		}
	}
	return algebra.List{t.key}
}

// regroup rewrites an expression over the block's input to read the output of its aggregate.
func (b *binder) regroup(x *algebra.Scalar, k *block) *algebra.Scalar {
	g := &k.grouping
	if !g.active || x.Op == algebra.Const || x.Op == algebra.Param {
		return x
	}
	if key, found := g.keyFor.find(x); found {
		return key.Ref()
	}
	if x.Op == algebra.Ref {
		b.requireGrouped(x.Column, k, -1)
		return x
	}
	args := x.Args
	if x.Op == algebra.And || x.Op == algebra.Or {
		args = g.regroupRuns(x.Op, args)
	}
	args, changed := args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return b.regroup(arg, k) })
	if !changed && len(args) == len(x.Args) {
		return x
	}
	return x.WithArgs(args)
}

// regroupRuns finds the keys that AND or OR has taken in among its own arguments.
func (g *grouping) regroupRuns(op *algebra.Op, args algebra.List) algebra.List {
	for _, item := range g.computed.items {
		run := item.Body().Args
		for i := 0; item.Body().Op == op && i+len(run) <= len(args); i++ {
			if run.Equal(args[i : i+len(run)]) {
				args = slices.Concat(args[:i], algebra.List{item.Column.Ref()}, args[i+len(run):])
			}
		}
	}
	return args
}

func (b *binder) regroupSubqueries(subqueries []subquery, k *block) []subquery {
	for i := 0; k.grouping.active && i < len(subqueries); i++ {
		q := &subqueries[i]
		for id := range q.right.Outer().IDs() {
			b.requireGrouped(b.columns.Get(id), k, q.at)
		}
		regroup := func(x *algebra.Scalar) *algebra.Scalar { return b.regroup(x, k) }
		q.subs[1], _ = q.subs[1].Map(regroup)
		q.guard, _ = q.guard.Map(regroup)
	}
	return subqueries
}

// requireGrouped checks that a column has one value in each group. One that a table's key decides becomes a key.
func (b *binder) requireGrouped(c *algebra.Column, k *block, at int32) {
	g := &k.grouping
	if !g.keySet.Has(c) && slices.ContainsFunc(g.calls.columns, func(level algebra.ColSet) bool { return level.Has(c) }) {
		b.refuse(at, "a set-returning function that is part of a GROUP BY key, and is also used outside it,")
	}
	if !b.owns(k, c.Ref()) || c.ID >= k.afterFrom || g.keySet.Has(c) {
		return
	}
	for _, source := range k.sources {
		decides := func(key []int) bool {
			columns := source.Refs(key).Defined()
			return !slices.ContainsFunc(g.sets, func(set algebra.List) bool { return !columns.SubsetOf(set.Defined()) })
		}
		if source.Position(c) >= 0 && slices.ContainsFunc(source.Table.Keys, decides) {
			g.keys = append(g.keys, c.Ref())
			g.keySet.Add(c.ID)
			for i := range g.sets {
				g.sets[i] = append(g.sets[i], c.Ref())
			}
			return
		}
	}
	name := c.Name
	if c.Qualifier != "" {
		name = c.Qualifier + "." + name
	}
	if at < 0 {
		at = k.mentions[c]
	}
	b.fail(at, "column %s must appear in GROUP BY or be used in an aggregate function", name)
}

// aggregateOver gives the block's aggregate. Its keys are complete only once all that reads it has been regrouped.
func (b *binder) aggregateOver(r *algebra.Rel, g *grouping, at int32) *algebra.Rel {
	if !g.active {
		return r
	}
	r = g.computed.extend(b.addSets(applyAll(r, g.subqueries), &g.calls, at))
	g.aggregates.items, r = sortedInput(g.aggregates.items, r)
	if len(g.sets) == 1 {
		return algebra.New(algebra.Aggregate, algebra.Subs{g.keys, g.aggregates.items}, r)
	}
	sets := make(algebra.List, len(g.sets))
	for i, set := range g.sets {
		sets[i] = algebra.NewScalar(algebra.Tuple, set...)
	}
	return algebra.New(algebra.GroupingSets, algebra.Subs{g.keys, g.aggregates.items, sets}, r)
}
