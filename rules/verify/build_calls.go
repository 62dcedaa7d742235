package verify

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

// The functions that are called where a rule names none. None of them fails on any value.
var (
	scalarFunctions = []string{
		"abs", "lower", "least", "greatest", "nullif", "upper", "length", "btrim", "concat", "round", "floor", "sign", "extract", "date_trunc",
	}
	aggregateFunctions = []string{"count", "count", "count", "sum", "sum", "min", "min", "max", "max", "avg", "bool_and", "bool_or"}
	windowFunctions    = []string{"rank", "dense_rank", "row_number", "lag", "first_value"}
)

// callable gives the functions of a class that the rule names, half of the time, or else some others.
func (b *builder) callable(g *gene, class algebra.FunctionClass, others []string) []string {
	named := slices.DeleteFunc(slices.Clone(b.functions), func(name string) bool {
		f, _ := algebra.LookupFunction(name)
		return f.Class != class
	})
	if g.oneIn(2) && len(named) > 0 {
		return named
	}
	return others
}

// function builds a call of one of some functions, or gives nil if none suits.
func (b *builder) function(g *gene, op *algebra.Op, names []string, pattern *dsl.Tree, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	patterns := func(o *overload) []*dsl.Tree { return inputPatterns(pattern, len(o.params)) }
	first, choices := g.pick(len(names)), g.part(0)
	for i := range names {
		if o := b.choose(choices, overloadsOf(op, names[(first+i)%len(names)]), t, columns, patterns); o != nil {
			return o.apply(b.operands(g.part(1), o, patterns(o), columns, depth))
		}
	}
	return nil
}

// aggregateOver builds an aggregate that fits a pattern. In a window it may be a window function, and is not DISTINCT.
func (b *builder) aggregateOver(g *gene, pattern *dsl.Tree, own algebra.List, inWindow bool) *algebra.Scalar {
	names := b.callable(g, algebra.AggregateFunction, aggregateFunctions)
	if inWindow && g.oneIn(2) {
		names = b.callable(g, algebra.WindowFunction, windowFunctions)
	}
	if variable(pattern) != "" {
		pattern = nil
	} else if pattern.SQL != nil {
		return b.scalar(g, pattern, anything, own, 1)
	}
	if !inWindow && g.oneIn(2) && (slices.Contains(names, "string_agg") || len(inputPatterns(pattern, 0)) > 2 || g.oneIn(12)) {
		if call := b.orderedAggregate(g.part(2), pattern, own); call != nil {
			return call
		}
	}
	depth := among(g, 0, 0, 0, 1)
	if pattern != nil {
		depth++
	}
	call := b.function(g, algebra.Agg, names, pattern, anything, own, depth)
	switch {
	case call == nil:
		b.misfit = true
		return algebra.NewAgg("count", 0)
	// In SQL, an aggregate over outer columns alone belongs to the outer query. A rule may leave it just those.
	case pattern == nil && len(call.Args) > 0 && call.Reads().IsEmpty(), pattern == nil && call.Name == "count" && g.oneIn(3):
		return algebra.NewAgg("count", 0)
	case g.oneIn(6) && !inWindow && len(call.Args) == 1:
		return algebra.NewAgg(call.Name, algebra.DistinctArgs, call.Args...)
	}
	return call
}

// orderedAggregate builds a string_agg that has one result, since its last sort key is its value. It gives nil if the
// pattern asks for more than names.
func (b *builder) orderedAggregate(g *gene, pattern *dsl.Tree, own algebra.List) *algebra.Scalar {
	patterns := inputPatterns(pattern, among(g, 3, 4))
	values := slices.Concat(ofKind(own, algebra.Text), ofKind(own, algebra.Integer))
	isTaken := func(p *dsl.Tree) bool { return variable(p) == "" || b.scalars[variable(p)] != nil }
	if len(patterns) < 3 || len(values) == 0 || slices.ContainsFunc(patterns, isTaken) {
		return nil
	}
	value := exactly(among(g, values...), algebra.Text)
	args := algebra.List{value, algebra.String(",")}
	for range len(patterns) - 3 {
		args = append(args, sortKeys(g, own, false)[0])
	}
	args = append(args, sortKeys(g, algebra.List{value}, true)...)
	for i, p := range patterns {
		if name := variable(p); name != "_" {
			b.scalars[name] = args[i]
		}
	}
	return algebra.NewAgg("string_agg", 0, args...)
}

// aggregates builds the items of an aggregate.
func (b *builder) aggregates(g *gene, n int, own, outer algebra.List) (items algebra.List) {
	for i := range n {
		part := g.part(i)
		call := b.aggregateOver(part.part(0), nil, own, false)
		if part.oneIn(8) && len(outer) > 0 && len(call.Args) == 1 && call.Args[0].Type.Kind == algebra.KindInt {
			call = call.WithArgs(algebra.List{algebra.NewScalar(algebra.Add, call.Args[0], b.leaf(part, algebra.Integer, outer))})
		} else if part.oneIn(8) && len(call.Args) == 1 {
			call = call.WithArgs(algebra.List{b.blurred(part, call.Args[0])})
		}
		if part.oneIn(10) && len(own) > 0 {
			call = algebra.NewScalar(algebra.Filtered, call, b.comparison(part.part(1), own))
		}
		items = append(items, b.define(call))
	}
	return items
}

var frames = []string{"", "", "", "", "ROWS BETWEEN 1 PRECEDING AND CURRENT ROW", "RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"}

// windowCall builds a window function with its window, to fit a pattern.
func (b *builder) windowCall(g *gene, pattern *dsl.Tree, own algebra.List) *algebra.Scalar {
	patterns := inputPatterns(pattern, 3)
	var call *algebra.Scalar
	if variable(patterns[0]) == "" && patterns[0].SQL == nil && head(g, patterns[0]) == algebra.Filtered {
		call = b.scalarNode(g.part(0), algebra.Filtered, patterns[0], anything, own, 1)
	} else {
		call = b.aggregateOver(g.part(0), patterns[0], own, true)
	}
	partition := someOf(g, own, len(inputPatterns(patterns[1], among(g, 0, 1, 1, 1, 2))))
	over := algebra.Scalar{Op: algebra.Over, Type: call.Type, Name: among(g, frames...)}
	// A function that tells ties apart has one result only if there are none.
	f, _ := algebra.LookupFunction(call.Name)
	total := over.Name != "" || f.Class == algebra.WindowFunction && len(call.Args) > 0 || call.Name == "row_number"
	var order algebra.List
	if total || g.pick(3) > 0 {
		order = sortKeys(g.part(1), own, total)
	}
	over.Args = algebra.List{call, algebra.NewScalar(algebra.Tuple, partition...), algebra.NewScalar(algebra.Tuple, order...)}
	return algebra.Make(over)
}
