package verify

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
)

// heldScalar builds an expression that fits a rule's pattern, and gives the means to put it, or its replacement, into
// a query: as an output column, as a filter, or as a filter under NOT.
func (b *builder) heldScalar(g *gene, rule *rules.Rule) (*algebra.Scalar, func(*algebra.Scalar) *algebra.Rel) {
	use, pattern := g.pick(3), rule.Syntax.Pattern
	input := b.rel(g.part(0), place{depth: 1})
	if pattern.SQL != nil {
		input = b.withNamedTables(pattern.SQL.Text, input)
	}
	x := b.scalar(g.part(1), pattern, anything, input.Columns(), freeDepth)
	if pattern.SQL != nil && (x.Op == algebra.And || x.Op == algebra.Or) && !sqlmatch.HasAggregate(x) && g.oneIn(3) { // it matches a part too
		x = algebra.NewScalar(x.Op, append(slices.Clip(x.Args), b.test(g.part(2), input.Columns()))...)
	}
	keys := someOf(g, input.Columns(), g.pick(2))
	if !rule.IsScalar() && sqlmatch.HasAggregate(x) {
		var items algebra.List
		x = b.lifted(x, &items)
		input = algebra.New(algebra.Aggregate, algebra.Subs{keys, items}, input)
	}
	shown := input.Columns()
	input = b.withSubqueries(input)
	isAggregate := sqlmatch.IsAggregate(x)
	b.misfit = b.misfit || rule.IsScalar() && !slices.Contains(rule.Roots, x.Op) || !isAggregate && x.Op != algebra.Over && x.Contains(algebra.Agg)
	if b.misfit {
		return x, func(*algebra.Scalar) *algebra.Rel { return input }
	}
	column, bound := b.newColumn(x.Type), b.constant(g, x.Type)
	return x, func(y *algebra.Scalar) *algebra.Rel {
		switch {
		case x.Op == algebra.Over && y.Op == algebra.Over:
			return algebra.New(algebra.Window, algebra.Subs{{algebra.Define(column, y)}}, input)
		case isAggregate:
			return algebra.New(algebra.Aggregate, algebra.Subs{keys, {algebra.Define(column, y)}}, input)
		case use == 0 || x.Op == algebra.Over:
			return algebra.New(algebra.Project, algebra.Subs{slices.Concat(shown, algebra.List{algebra.Define(column, y)})}, input)
		case x.Type.Kind != algebra.KindBool:
			y = algebra.NewScalar(algebra.Le, y, bound)
		}
		if use == 2 {
			y = algebra.NewScalar(algebra.Not, y)
		}
		return algebra.New(algebra.Select, algebra.Subs{{y}}, input)
	}
}

// withNamedTables joins an input to the tables that some SQL names without a FROM, if it lacks them.
func (b *builder) withNamedTables(text string, input *algebra.Rel) *algebra.Rel {
	if b.templates[text] == nil {
		return input
	}
	for _, named := range b.templates[text].open.Sources {
		if !slices.ContainsFunc(b.sources, func(s *algebra.Source) bool { return s.Table == named.Table }) {
			b.sources = append(b.sources, algebra.NewSource(b.columns, named.Table, named.Alias))
			input = algebra.New(algebra.Join, algebra.Subs{}, input, algebra.NewGlobal(b.sources[len(b.sources)-1]))
		}
	}
	return input
}

// lifted gives x with a column in the place of each aggregate, and adds those to some items.
func (b *builder) lifted(x *algebra.Scalar, items *algebra.List) *algebra.Scalar {
	if sqlmatch.IsAggregate(x) {
		*items = append(*items, b.define(x))
		return (*items)[len(*items)-1].Column.Ref()
	} else if args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return b.lifted(arg, items) }); changed {
		return x.WithArgs(args)
	}
	return x
}
