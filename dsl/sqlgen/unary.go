package sqlgen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

func (p *printer) filter(b *block, conjuncts algebra.List, need algebra.ColSet) *block {
	if len(conjuncts) == 0 {
		return b
	}
	if !b.open() || b.windowed || b.repeats(conjuncts) || p.wouldCorrelateTotal(b, conjuncts) {
		b = p.wrap(b, need)
	}
	b.where = slices.Grow(b.where, len(conjuncts))
	for _, x := range conjuncts {
		b.require(p.in(b, x))
	}
	return b
}

// wouldCorrelateTotal reports whether conjuncts would make an aggregate without groups read an outer query, where a derived
// table cannot. Such a block has to become one if it shows no aggregate, as under EXISTS.
func (p *printer) wouldCorrelateTotal(b *block, conjuncts algebra.List) bool {
	return !p.has(dialect.CorrelatedTables) && b.grouped && b.groupBy == nil && !b.dependent &&
		!conjuncts.Reads().SubsetOf(algebra.Refs(b.columns).Reads())
}

// require adds a condition on the block's rows.
func (b *block) require(e expr) {
	b.sampled = b.sampled || e.traits&hasVolatile != 0
	if b.grouped {
		b.having = append(b.having, e)
	} else {
		b.where = append(b.where, condition{expr: e})
	}
}

func (p *printer) project(b *block, items algebra.List) *block {
	if b.onlyRenamedBy(items) {
		b.rename(items)
		return b
	}
	if !b.open() || b.repeats(items) {
		b = p.wrap(b, items.Reads())
	}
	projected := &block{scope: make(scope, len(items))}
	for _, item := range items {
		e := p.value(b, item.Body(), item.Column)
		projected.add(item.Column, e)
		b.volatile = b.volatile || e.traits&hasVolatile != 0
	}
	b.columns, b.scope = projected.columns, projected.scope
	return b
}

// onlyRenamedBy reports whether items show columns of the block, each once, and all that it cannot do without.
func (b *block) onlyRenamedBy(items algebra.List) bool {
	reads := items.Reads()
	if reads.Len() != len(items) || !b.covers(reads) || !b.keepsOrder(items) {
		return false
	}
	own := 0
	for _, c := range b.columns {
		if reads.Has(c) {
			own++
		}
	}
	return own == len(items) && !slices.ContainsFunc(items, func(item *algebra.Scalar) bool {
		return item.Body().Op != algebra.Ref || converts(item.Body().Type, item.Column.Type)
	})
}

// keepsOrder reports whether the block can still be sorted once it shows only the items.
func (b *block) keepsOrder(items algebra.List) bool {
	if b.order == nil && b.arms == nil {
		return true
	}
	hidden := b.order.Reads().Minus(items.Reads())
	if b.arms != nil && !hidden.IsEmpty() || hidden.Intersects(items.Defined()) {
		return false
	}
	return !slices.ContainsFunc(b.arms, func(arm *block) bool { return !arm.keepsOrder(items) })
}

func (b *block) rename(items algebra.List) {
	if b.order == nil && b.arms == nil && !slices.ContainsFunc(items, isDefinition) {
		kept := items.Defined()
		maps.DeleteFunc(b.scope, func(c *algebra.Column, _ expr) bool { return !kept.Has(c) })
		b.columns = columnsOf(items)
		return
	}
	renamed := make(scope, len(items))
	heirs := map[*algebra.Column]*algebra.Scalar{}
	for _, key := range b.order {
		if e, ok := b.scope[key.Args[0].Column]; ok {
			renamed[key.Args[0].Column] = e
		}
	}
	for _, item := range items {
		if b.order != nil {
			heirs[item.Body().Column] = item.Column.Ref()
		}
		if e, ok := b.scope[item.Body().Column]; ok {
			renamed[item.Column] = e
		}
	}
	b.columns, b.scope = columnsOf(items), renamed
	b.order = b.order.Substitute(func(c *algebra.Column) *algebra.Scalar { return heirs[c] })
	for _, arm := range b.arms {
		arm.rename(items)
	}
}

func isDefinition(item *algebra.Scalar) bool { return item.Op != algebra.Ref }

func (p *printer) distinct(input *algebra.Rel) *block {
	all := input.ColumnSet()
	b := p.build(input, all)
	switch {
	case b.limit == "" && (b.operator == unionAll || b.operator == union):
		b.operator = union
	case b.limit+b.lock != "" || b.arms != nil:
		b = p.wrap(b, all)
	}
	b.distinct = true
	return b
}

func (p *printer) window(r *algebra.Rel, need algebra.ColSet) *block {
	items := needed(r.Subs[0], need)
	need = need.Union(items.Reads())
	b := p.build(r.Inputs[0], need)
	if len(items) == 0 {
		return b
	}
	// An aggregate that stands only inside OVER may not make a block aggregate.
	unmarked := !p.has(dialect.WindowOverTotal) && b.grouped && b.groupBy == nil
	if !b.open() || b.windowed || unmarked || b.computes(items.Reads(), expr.heavy) {
		b = p.wrap(b, need)
	}
	for _, item := range items {
		b.add(item.Column, p.value(b, item.Body(), item.Column))
	}
	b.windowed, b.volatile = true, items.IsVolatile()
	return b
}

// orderBy gives the block an order, which it must not have another of.
func (p *printer) orderBy(b *block, order algebra.List, need algebra.ColSet) *block {
	if len(order) == 0 {
		return b
	}
	if slices.ContainsFunc(order, p.sortsByExpression) && (b.distinct || b.arms != nil || b.volatile) ||
		b.arms != nil && slices.ContainsFunc(order, func(key *algebra.Scalar) bool { return key.Args[0].Op != algebra.Ref }) ||
		!p.has(dialect.CorrelatedOrder) && b.computes(order.Reads(), readsOutside) {
		if b.limit != "" && b.order.Equal(order) {
			return b
		}
		b = p.wrap(b, need)
	}
	b.order = order
	return b
}

// readsOutside reports whether e reads an enclosing query, which not every ORDER BY and GROUP BY may.
func readsOutside(e expr) bool { return e.traits&readsOuter != 0 }

func (p *printer) limit(r *algebra.Rel, need algebra.ColSet) *block {
	order := p.orderOf(r.Inputs[0])
	shown := need
	need = need.Union(order.Reads())
	b := p.build(r.Inputs[0], need)
	if len(r.Subs[0])+len(r.Subs[1]) == 0 {
		return b
	}
	// A compound is sorted by its outputs only.
	if b.limit != "" || b.lock != "" && !locks(r.Inputs[0]) || b.arms != nil && !b.distinct && !order.Reads().SubsetOf(shown) {
		b = p.wrap(b, need)
	}
	if locks(r.Inputs[0]) && (b.lock == "" || p.orderBy(b, order, need) != b) {
		p.fail("the rules have parted a LIMIT from its FOR UPDATE")
	}
	b = p.orderBy(b, order, need)
	var clauses []string
	count, offset, unlimited := stated(r.Subs[0]), stated(r.Subs[1]), p.form("no_limit")
	if count != nil {
		clauses = append(clauses, "LIMIT "+p.count(count, unlimited))
	} else if unlimited != "" {
		clauses = append(clauses, "LIMIT "+unlimited)
	}
	if offset != nil || clauses == nil {
		clauses = append(clauses, "OFFSET "+p.count(cmp.Or(offset, algebra.Int(0)), "0"))
	}
	if p.has(dialect.OffsetFirst) {
		slices.Reverse(clauses)
	}
	b.limit = strings.Join(clauses, " ")
	return b
}

// locks reports whether r is a lock, perhaps with fewer columns.
func locks(r *algebra.Rel) bool {
	return r.Op == algebra.Lock || r.Op == algebra.Project && !slices.ContainsFunc(r.Subs[0], isDefinition) && locks(r.Inputs[0])
}

// stated gives a limit or an offset, or nil if there is none.
func stated(count algebra.List) *algebra.Scalar {
	if len(count) == 0 || count[0].IsNullConst() {
		return nil
	}
	return count[0]
}

// count prints a limit or an offset. In the place of NULL, a database may need ifNull.
func (p *printer) count(x *algebra.Scalar, ifNull string) string {
	x = p.converted(x, algebra.Bigint)
	if x.Op == algebra.Const && x.Type.Kind == algebra.KindInt && x.Value.Number >= 0 || p.native && x.Op == algebra.Param && x.Type == algebra.Bigint {
		return p.bareLiteral(x).text
	}
	p.needs(dialect.ComputedLimit, "a LIMIT or OFFSET that is computed or negative")
	e := p.within(newBlock(), func() expr { return p.scalar(x) })
	if !p.has(dialect.CorrelatedOrder) && readsOutside(e) {
		p.refuse("a LIMIT or OFFSET that reads a column")
	}
	return cmp.Or(p.form("row_count", e.text, ifNull), e.at(precAtom))
}
