package sqlgen

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// selectValues closes a block with a list of expressions, as a subquery.
func (p *printer) selectValues(b *block, values ...expr) string {
	outputs := make([]algebra.Output, len(values))
	for i, e := range values {
		outputs[i].Column = helperColumn("")
		b.scope[outputs[i].Column] = e
	}
	return nested(p.render(b, outputs))
}

// enclosing builds the left input of r so that a subquery can refer to its columns.
func (p *printer) enclosing(r *algebra.Rel, need algebra.ColSet) *block {
	reads := r.Reads().Union(r.Inputs[1].Outer())
	need = need.Union(reads)
	b := p.build(r.Inputs[0], need)
	filters := r.Op.Logical() != algebra.ApplyScalar && len(r.Op.Logical().Subscripts) == 1
	if !b.open() || b.windowed && filters || b.computes(reads, expr.heavy) || !b.simple() && b.computes(reads, anything) {
		b = p.wrap(b, need)
	}
	return b
}

// nest prints an expression with a subquery in it, for a row of block b.
func (p *printer) nest(b *block, r *algebra.Rel, write func() expr) expr {
	p.outer = append(p.outer, b.scope)
	var e expr
	b.subqueryCopies = max(b.subqueryCopies, p.countingCopies(func() { e = write() }), 1)
	p.outer = p.outer[:len(p.outer)-1]
	e.traits |= hasSubquery
	if !r.Outer().IsEmpty() {
		e.traits |= readsOuter
	}
	if slices.ContainsFunc(r.Subs[:], algebra.List.IsVolatile) || r.Inputs[1].Nondeterministic() && callsVolatile(r.Inputs[1]) {
		e.traits |= hasVolatile
	}
	return e
}

func callsVolatile(r *algebra.Rel) bool {
	r = r.Representative()
	return slices.ContainsFunc(r.Subs[:], algebra.List.IsVolatile) || slices.ContainsFunc(r.Inputs, callsVolatile)
}

func (p *printer) semiJoin(r *algebra.Rel, need algebra.ColSet) *block {
	b := p.enclosing(r, need)
	right, on := r.Inputs[1], r.Subs[0]
	anti := r.Is(algebra.AntiJoin) || r.Is(algebra.ApplyAnti)
	b.require(p.nest(b, r, func() expr {
		inner := p.build(right, on.Reads())
		// An uncorrelated IN is run once. EXISTS is run for each row, unless the database makes a join of it.
		pairs := comparisons(on, right)
		if allEqualities(pairs) && p.quantifies(pairs) && !right.Outer().Intersects(r.Inputs[0].ColumnSet()) &&
			(!p.has(dialect.UnnestsExists) || !anti && !inner.simple()) {
			e := p.quantified(b, inner, pairs)
			if anti {
				return expr{text: negation(p.isTrue(e)).text, prec: negation(p.isTrue(e)).prec, traits: e.traits}
			}
			return e
		}
		e := p.exists(p.filter(inner, on, on.Reads()))
		if anti {
			return expr{text: e.not, prec: precNot}
		}
		return e
	}))
	return b
}

// freeLevels is how deep subqueries nest before [printer.shallow] steps in.
const freeLevels = 6

// shallow moves a deeply nested subquery into FROM. A database that limits the depth of expressions counts a subquery's
// conditions again at each level around it, but not those of a derived table.
func (p *printer) shallow(b *block, need algebra.ColSet) *block {
	if len(p.outer) <= freeLevels || b.subqueryCopies == 0 || !p.file.HasLimit(dialect.Depth) || !p.has(dialect.CorrelatedTables) {
		return b
	}
	return p.wrap(b, need)
}

func (p *printer) exists(b *block) expr {
	if b = p.shallow(b, algebra.ColSet{}); !b.covers(algebra.ColSet{}) {
		b = p.wrap(b, algebra.ColSet{})
	}
	text := "EXISTS " + nested(p.render(b, p.keptOutputs(b)))
	return expr{text: text, prec: precCompare, not: "NOT " + text, name: "exists"}
}

// keptOutputs gives the select list of a block whose values nobody reads: what a compound is sorted by.
func (p *printer) keptOutputs(b *block) []algebra.Output {
	var outputs []algebra.Output
	if b.arms != nil && b.order != nil {
		for _, c := range b.columns {
			outputs = append(outputs, algebra.Output{Column: c})
		}
	}
	return outputs
}

// subquery prints the dependent joins that add a column.
func (p *printer) subquery(r *algebra.Rel, need algebra.ColSet) *block {
	c := r.Subs[0][0].Column
	if !need.Has(c) {
		return p.build(r.Inputs[0], need)
	}
	b, right := p.enclosing(r, need), r.Inputs[1]
	e := p.nest(b, r, func() expr {
		if r.Is(algebra.ApplyScalar) {
			return p.single(right, r.Subs[0])
		}
		test := r.Subs[1]
		inner := p.build(right, test.Reads())
		if r.Is(algebra.ApplyExists) || len(test) == 0 {
			return p.exists(p.filter(inner, test, test.Reads()))
		}
		pairs := comparisons(test, right)
		if p.quantifies(pairs) {
			return p.quantified(b, inner, pairs)
		}
		return p.greatestTruth(inner, algebra.NewScalar(algebra.And, test...))
	})
	b.add(c, e)
	b.volatile = e.traits&hasVolatile != 0
	return b
}

// single prints a scalar subquery.
func (p *printer) single(r *algebra.Rel, item algebra.List) expr {
	b := p.shallow(p.project(p.build(r, item.Reads()), item), item.Defined())
	if p.has(dialect.SingleRowCheck) || r.HasKey(algebra.ColSet{}) {
		return atom(nested(p.render(b, []algebra.Output{{Column: item[0].Column}})))
	}
	if p.form("single_row") == "" {
		return p.refuse("a subquery that may have several rows, used as a value,")
	}
	b = p.wrap(b, item.Defined())
	return atom(p.selectValues(b, atom(p.form("single_row", b.scope[item[0].Column].text))))
}

// comparisons gives the conjuncts with their sides ordered, outer before inner, or nil if one of them is no
// comparison of an outer value with one of r.
func comparisons(conjuncts algebra.List, r *algebra.Rel) algebra.List {
	inner := r.ColumnSet()
	pairs := make(algebra.List, len(conjuncts))
	for i, x := range conjuncts {
		if !x.Op.IsComparison() || x.IsVolatile() {
			return nil
		}
		if x.Args[0].Reads().Intersects(inner) {
			x = algebra.NewScalar(x.Op.Mirrored(), x.Args[1], x.Args[0])
		}
		if x.Args[0].Reads().Intersects(inner) || !x.Args[1].Reads().SubsetOf(inner) {
			return nil
		}
		pairs[i] = x
	}
	return pairs
}

func allEqualities(pairs algebra.List) bool {
	return !slices.ContainsFunc(pairs, func(x *algebra.Scalar) bool { return x.Op != algebra.Eq })
}

// quantifies reports whether the dialect has an IN or an ANY for some comparisons.
func (p *printer) quantifies(pairs algebra.List) bool {
	if allEqualities(pairs) {
		return len(pairs) == 1 || len(pairs) > 1 && p.has(dialect.RowSubquery)
	}
	return len(pairs) == 1 && p.has(dialect.AnySubquery)
}

// quantified prints IN or ANY.
func (p *printer) quantified(outer, inner *block, pairs algebra.List) expr {
	if inner = p.shallow(inner, pairs.Reads()); !inner.open() {
		inner = p.wrap(inner, pairs.Reads())
	}
	tested, listed := make([]expr, len(pairs)), make([]expr, len(pairs))
	var found traits
	for i, x := range pairs {
		t := p.comparedAs(x)
		line := p.comparer(x.Op, t)
		tested[i] = p.within(outer, func() expr { return p.around(line, p.tested(x, t), t) })
		listed[i] = p.within(inner, func() expr { return p.around(line, p.comparand(x.Args[1], t), t) })
		found |= tested[i].traits
	}
	left, list := tested[0].at(precConcat), p.selectValues(inner, listed...)
	if len(tested) > 1 {
		left = call("", tested...).text
	}
	e := expr{text: left + " IN " + list, not: left + " NOT IN " + list, prec: precCompare, traits: found}
	if op := pairs[0].Op; op != algebra.Eq {
		e.text, e.not = left+" "+op.Symbol()+" ANY "+list, left+" "+op.Negated().Symbol()+" ALL "+list
	}
	return e
}

// tested prints the left side of a comparison with a subquery.
func (p *printer) tested(x *algebra.Scalar, t algebra.Type) expr {
	if p.native {
		return p.arguments(x, x.Args[:1])[0]
	}
	return p.comparand(x.Args[0], t)
}

// greatestTruth prints ANY for any test: with false < NULL < true, it is the greatest of the test's values.
func (p *printer) greatestTruth(b *block, test *algebra.Scalar) expr {
	if !b.open() || !p.has(dialect.CorrelatedTables) && (!b.simple() || b.computes(test.Reads(), anything)) {
		b = p.wrap(b, test.Reads())
	}
	e := p.in(b, test)
	e = expr{text: "CASE " + e.at(precAtom) + " WHEN TRUE THEN 2 WHEN FALSE THEN 0 ELSE 1 END", traits: e.traits}
	if p.has(dialect.CorrelatedTables) || !b.simple() || e.traits&readsLocal == 0 || e.traits&hasSubquery != 0 {
		b, e = p.wrapWith(b, algebra.ColSet{}, "truth", e)
	}
	return atom(p.selectValues(b, atom("CASE max("+e.text+") WHEN 2 THEN TRUE WHEN 1 THEN NULL ELSE FALSE END")))
}

// divide keeps the candidates for which no right row lacks a partner on the left.
func (p *printer) divide(r *algebra.Rel) *block {
	left, right, on := r.Inputs[0], r.Inputs[1], r.Subs[0]
	p.mustRepeat(left, "division")
	input := func(r *algebra.Rel, need algebra.ColSet) *block {
		b := p.build(r, need)
		if !b.simple() || b.computes(need, anything) {
			b = p.wrap(b, need)
		}
		return b
	}
	candidates := input(left, r.ColumnSet())
	divisors := input(right, on.Reads())
	partners := input(left, left.ColumnSet())
	p.outer = append(p.outer, divisors.scope)
	for _, x := range on {
		partners.require(p.in(partners, x))
	}
	p.outer = p.outer[:len(p.outer)-1]
	for _, c := range r.Columns() {
		line := p.comparer(algebra.Eq, c.Type)
		partners.require(p.notDistinct(p.around(line, partners.scope[c.Column], c.Type), p.around(p.onRight(line), candidates.scope[c.Column], c.Type)))
	}
	divisors.require(expr{text: p.exists(partners).not, prec: precNot})
	candidates.require(expr{text: p.exists(divisors).not, prec: precNot})
	candidates.rename(r.Columns())
	candidates.distinct = true
	return candidates
}
