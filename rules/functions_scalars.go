package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// scalarFunctions take expressions and lists apart, and build new ones.
func scalarFunctions() []formula.Function {
	all := []formula.Function{
		formula.Func2("without(xs, ys)", "The items of xs that are not in ys.", without),
		formula.Func2("without(rs, others)", "The relations of rs that are not among the others.", func(_ env, rs, others rels) rels {
			return slices.DeleteFunc(slices.Clone(rs), func(r rel) bool { return slices.Contains(others, r) })
		}),
		formula.Func2("common(xs, ys)", "The items of xs that are in ys.",
			func(_ env, xs, ys list) list { return xs.Filter(lookup(ys)) }),
		formula.Func1("unique(xs)", "xs without repeats; volatile items all stay.", func(_ env, xs list) list { return unique(xs) }),
		formula.Func1("args(x)", "The arguments of x.", func(_ env, x scalar) list { return x.Args }),
		formula.Func1("conjuncts(x)", "x taken apart at AND.", func(_ env, x scalar) list { return algebra.Conjuncts(x) }),
		formula.Func2("is(x, operator)", "x's operator has this name.", func(_ env, x scalar, name string) bool { return x.Op.Name == name }),
		formula.Func1("name(x)", "The name of the function that x calls, or of an index.", func(_ env, x scalar) string { return x.Name }),
		formula.Func1("size(xs)", "How many nodes the expressions have.", func(_ env, xs list) (size float64) {
			for _, x := range xs {
				size += float64(x.Size())
			}
			return size
		}),
		formula.Func1("is_volatile(xs)", "Two evaluations of some of xs may differ.", func(_ env, xs list) bool { return xs.IsVolatile() }),
		formula.Func1("may_fail(xs)", "Some of xs is an error for some rows, as a division by a column is.", func(_ env, xs list) bool { return xs.MayFail() }),
		formula.Func1("may_fail(r)", "Some expression within r is an error for some rows.", func(_ env, r rel) bool { return r.MayFail() }),
		formula.Func1("may_overflow(x)", "x is out of its type's range for some rows, as a product of integers is.", func(_ env, x scalar) bool { return x.MayOverflow() }),
		formula.Func1("is_constant(x)", "x reads no column and is not volatile.",
			func(_ env, x scalar) bool { return x.Reads().IsEmpty() && !x.IsVolatile() }),
		formula.Func1("body(item)", "What an item computes.", func(_ env, item scalar) scalar { return item.Body() }),
		formula.Func2("define(item, x)", "The item that computes the same column as `item`, but as x.", func(_ env, item, x scalar) scalar {
			if item.Column == nil {
				return x
			}
			return algebra.Define(item.Column, convert(x, item.Type))
		}),
		formula.Func2("define(items, xs)", "The items that compute the same columns as `items`, but as the xs, in step.", func(_ env, items, xs list) (defined list) {
			for i, item := range outputs(items)[:min(len(outputs(items)), len(xs))] {
				defined = append(defined, algebra.Define(item.Column, convert(xs[i], item.Type)))
			}
			return defined
		}),
		formula.Func2("renewed(items, r)", "The items, each defining a new column that is to stand beside those of r.", func(e env, items list, r rel) (fresh list) {
			for _, item := range items {
				name := "value"
				if item.Column != nil {
					name = item.Column.Name
				}
				column := e.Columns.Derived(algebra.Mix(item.Hash(), r.Hash()), "", name, item.Type)
				fresh = append(fresh, algebra.Define(column, item.Body()))
			}
			return fresh
		}),
		formula.Func2("sql.item(name, x)", "An item that defines a new column as x.", named),
		formula.Func2("sql.aggregate(name, x)", "The aggregate of this name, of x. Where there is none, it has no result.", func(e env, name string, x scalar) scalar {
			call := algebra.NewAgg(name, 0, x)
			e.Missing = e.Missing || !isAggregate(name) || call.Signature() == nil
			return call
		}),
		formula.Func2("sql.call(name, xs)", "The function or operator of this name, of xs. Where there is none, it has no result.", func(e env, name string, xs list) scalar {
			call := algebra.NewCall(name, own(xs)...)
			e.Missing = e.Missing || isAggregate(name) || call.Signature() == nil
			return call
		}),
		formula.Func2("sql.cast(x, type)", `The integer x as an "integer" or a "bigint". Anything else has no result.`, converted),
		formula.Func2("same_values(xs, ys)", "The conjuncts x IS NOT DISTINCT FROM y, for the items of both lists in step.",
			func(_ env, xs, ys list) list { return compareInStep(algebra.NotDistinct, xs, ys) }),
		formula.Func2("equalities(xs, ys)", "The conjuncts x = y, for the items of both lists in step.",
			func(_ env, xs, ys list) list { return compareInStep(algebra.Eq, xs, ys) }),
		formula.Func1("call(item)", "The aggregate that an item computes, without its FILTER.", func(_ env, item scalar) scalar {
			call, _ := unfiltered(item)
			return call
		}),
		formula.Func1("is_distinct(x)", "x is an aggregate of DISTINCT arguments.",
			func(_ env, x scalar) bool { return x.Flags&algebra.DistinctArgs != 0 }),
		formula.Func1("with_repeats(item)", "The item, with DISTINCT taken off the arguments of its aggregate.", withRepeats),
		formula.Func2("numbering(columns, keys)", "An item that defines a new column as the row's number among those that agree on the columns, in the order of the sort keys.", numbering),
		formula.Func1("condition(r)", "The conjuncts of a selection or a join; none for another operator.", func(_ env, r rel) list {
			if r = r.Representative(); len(r.Op.Subscripts) > 0 && r.Op.Subscripts[0].Role == algebra.Predicate {
				return r.Subs[0]
			}
			return nil
		}),
	}
	for _, op := range algebra.Operators() {
		if isConstructible(op) {
			all = append(all, constructors(op)...)
		}
	}
	return all
}

func named(e env, name string, x scalar) scalar {
	return algebra.Define(e.Columns.Derived(algebra.Mix(algebra.String(name).Hash(), x.Hash()), "", name, x.Type), x)
}

func converted(e env, x scalar, name string) scalar {
	for _, to := range []algebra.Type{algebra.Integer, algebra.Bigint} {
		if to.BaseName() != name || x.Type.Kind != algebra.KindInt {
			continue
		}
		return convert(x, to)
	}
	e.Missing = true
	return x
}

func withRepeats(_ env, item scalar) scalar {
	call, filter := unfiltered(item)
	if item.Column == nil || call.Op != algebra.Agg {
		return item
	}
	if call = call.WithFlags(0, call.Args); filter != nil {
		call = algebra.NewScalar(algebra.Filtered, call, filter)
	}
	return algebra.Define(item.Column, call)
}

func numbering(e env, columns, keys list) scalar {
	over := algebra.NewOver(algebra.NewAgg("row_number", 0), own(columns), own(keys), "")
	return algebra.Define(e.Columns.Derived(over.Hash(), "", "row_number", over.Type), over)
}

// constructors give an operator to expressions as sql.NAME, since expr has its own and, or and not.
func constructors(op *algebra.Op) []formula.Function {
	name := "sql." + op.Name
	one := formula.Func1(name+"(a)", op.Doc, func(_ env, a scalar) scalar { return algebra.NewScalar(op, a) })
	two := formula.Func2(name+"(a, b)", op.Doc, func(_ env, a, b scalar) scalar { return algebra.NewScalar(op, a, b) })
	switch {
	case op.Arity == 1:
		return []formula.Function{one}
	case op.Arity == 2 || op == algebra.Coalesce:
		return []formula.Function{two}
	case op == algebra.And || op == algebra.Or:
		return []formula.Function{two, formula.Func1(name+"(xs)", op.Doc, func(_ env, xs list) scalar { return algebra.NewScalar(op, own(xs)...) })}
	case op == algebra.Case:
		return []formula.Function{formula.Func3(name+"(condition, then, otherwise)", "CASE with one WHEN.",
			func(_ env, condition, then, otherwise scalar) scalar {
				return algebra.NewScalar(op, condition, then, otherwise)
			})}
	}
	return nil
}

func compareInStep(op *algebra.Op, xs, ys list) list {
	on := make(list, min(len(xs), len(ys)))
	for i := range on {
		on[i] = algebra.NewScalar(op, xs[i], ys[i])
	}
	return on
}

// shortList is the length up to which searching a list beats hashing it.
const shortList = 16

// lookup gives a test for membership in a list.
func lookup(xs list) func(scalar) bool {
	if len(xs) <= shortList {
		return xs.Has
	}
	byHash := make(map[uint64]scalar, len(xs))
	for _, x := range xs {
		byHash[x.Hash()] = x
	}
	return func(x scalar) bool { return byHash[x.Hash()] != nil && byHash[x.Hash()].Equal(x) }
}

func without(_ env, xs, ys list) list {
	// Most often ys were filtered from xs, and one pass leaves few to look up.
	next := 0
	xs = xs.Filter(func(x scalar) bool {
		if next < len(ys) && ys[next] == x {
			next++
			return false
		}
		return true
	})
	has := ys.Has
	if len(xs) > shortList {
		has = lookup(ys)
	}
	return xs.Filter(func(x scalar) bool { return !has(x) })
}

func unique(xs list) list {
	if len(xs) <= shortList {
		i := -1
		return xs.Filter(func(x scalar) bool { i++; return x.IsVolatile() || !xs[:i].Has(x) })
	}
	seen := make(map[uint64]scalar, len(xs))
	return slices.DeleteFunc(slices.Clone(xs), func(x scalar) bool {
		earlier := seen[x.Hash()]
		seen[x.Hash()] = x
		return earlier != nil && !x.IsVolatile() && earlier.Equal(x)
	})
}
