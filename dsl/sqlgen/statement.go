package sqlgen

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// Query prints a query for people to read, without a closing semicolon.
func Query(q *algebra.Query, d Dialect) (string, error) {
	return Options{Dialect: d}.Print(q.Root, q.Output)
}

// Print gives the statement that returns some columns of a tree, in the tree's order. If no column is asked for,
// each row holds a 1, except in PostgreSQL's readable form.
func (o Options) Print(root *algebra.Rel, outputs []algebra.Output) (string, error) {
	p := o.printer()
	p.aliases = map[string]int{}
	with := ""
	if p.Splice != nil {
		p.reserveAround(root)
	} else if root.Op != algebra.With && root.Write == nil {
		with = p.withClause(root)
	}
	if o.Compact {
		outputs = anonymous(outputs)
	}
	text := with + p.statement(root, outputs)
	if p.err != nil {
		return "", p.err
	}
	return layout(text, o.Compact), nil
}

func (p *printer) statement(root *algebra.Rel, outputs []algebra.Output) string {
	if root.Op == algebra.With && p.stored(root) == nil {
		with, body := p.withList(root)
		return with + p.statement(body, outputs)
	} else if root.Write != nil {
		return p.write(root, outputs)
	}
	order := p.orderOf(root)
	var shown algebra.ColSet
	for _, output := range outputs {
		shown.Add(output.Column.ID)
	}
	need := shown.Union(order.Reads())
	b := p.build(root, need)
	if !b.covers(shown) || b.volatile && shown.Len() < len(outputs) ||
		b.limit+b.lock != "" && len(order) > 0 && !b.order.Equal(order) || !b.sortedByShown(shown) ||
		b.arms != nil && !need.SubsetOf(shown) || len(outputs) == 0 && (b.distinct || b.arms != nil) {
		b = p.wrap(b, need)
	}
	b = p.orderBy(b, order, need)
	b.bare = p.has(dialect.EmptySelect) && !p.Compact
	return p.render(b, outputs)
}

// build gives a block that computes r and has those of r's columns that are needed above it.
func (p *printer) build(r *algebra.Rel, need algebra.ColSet) *block {
	if table := cmp.Or(p.stored(r), p.kept[r], p.standIn(r)); table != nil {
		return p.temporary(table, need)
	}
	r = r.Representative()
	p.noteIndex(r)
	b := p.operator(r, need)
	b.drawn, b.dependent = r.Nondeterministic() && callsVolatile(r), !r.Outer().IsEmpty()
	return b
}

func (p *printer) operator(r *algebra.Rel, need algebra.ColSet) *block {
	switch op := r.Op.Logical(); op {
	case algebra.Global, algebra.Scan:
		return p.table(r, need)
	case algebra.Values, algebra.Empty:
		return p.values(r)
	case algebra.Ship, algebra.Sort:
		return p.build(r.Inputs[0], need)
	case algebra.Select:
		need = need.Union(r.Subs[0].Reads())
		b := p.build(r.Inputs[0], need)
		if subtracts(r.Inputs[0]) && r.Subs[0].MayFail() && r.Outer().IsEmpty() {
			b = p.materialize(b, need) // or the database may test the rows that are taken away
		}
		return p.filter(b, r.Subs[0], need)
	case algebra.Project:
		items := needed(r.Subs[0], need)
		return p.project(p.build(r.Inputs[0], items.Reads()), items)
	case algebra.Distinct:
		return p.distinct(r.Inputs[0])
	case algebra.Aggregate, algebra.GroupingSets:
		return p.aggregate(r, need)
	case algebra.Window:
		return p.window(r, need)
	case algebra.Limit:
		return p.limit(r, need)
	case algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.Apply, algebra.ApplyLeft:
		return p.join(r, need)
	case algebra.SemiJoin, algebra.AntiJoin, algebra.ApplySemi, algebra.ApplyAnti:
		return p.semiJoin(r, need)
	case algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny:
		return p.subquery(r, need)
	case algebra.UnionAll, algebra.Intersect, algebra.IntersectAll, algebra.Except, algebra.ExceptAll:
		return p.setOperation(r, need)
	case algebra.Divide:
		return p.divide(r)
	case algebra.FunctionScan:
		return p.functionScan(r)
	case algebra.ProjectSet:
		return p.projectSet(r, need)
	case algebra.With:
		return p.nestedWith(r, need)
	case algebra.WithScan:
		return p.withScan(r)
	case algebra.RecursiveUnion, algebra.RecursiveUnionAll:
		return p.unnamedRecursion(r, need)
	case algebra.Lock:
		return p.lock(r, need)
	}
	p.fail("the operator %s has no SQL", r.Op.Name)
	return newBlock()
}

// sortedByShown reports whether a compound's own ORDER BY, which can name only outputs, will find its keys.
func (b *block) sortedByShown(shown algebra.ColSet) bool {
	return b.arms == nil || b.order.Reads().SubsetOf(shown)
}

func needed(items algebra.List, need algebra.ColSet) algebra.List {
	return items.Filter(func(item *algebra.Scalar) bool { return need.Has(item.Column) })
}

// subtracts reports whether r is an EXCEPT, or what a search has made of one.
func subtracts(r *algebra.Rel) bool {
	passes := r.Is(algebra.Project) || r.Is(algebra.Distinct) || r.Is(algebra.UnionAll)
	return r.Is(algebra.Except) || r.Is(algebra.ExceptAll) || r.Is(algebra.AntiJoin) || passes && slices.ContainsFunc(r.Inputs, subtracts)
}
