package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// columnFunctions say which columns relations have and expressions read.
func columnFunctions() []formula.Function {
	const (
		coversDoc = "x is not volatile, and r has every column that it reads, references to an outer query aside."
		ownsDoc   = "x is not volatile, and r has every column that it reads."
	)
	return []formula.Function{
		formula.Func1("columns(r)", "The columns of r.", func(_ env, r rel) list { return r.Columns() }),
		formula.Func2("columns_read(r, xs)", "The columns of r that xs read.",
			func(_ env, r rel, xs list) list { return r.Columns().Within(xs.Reads()) }),
		formula.Func2("covers(r, x)", coversDoc, covers),
		formula.Func2("covers(r, xs)", coversDoc, func(e env, r rel, xs list) bool {
			return !slices.ContainsFunc(xs, func(x scalar) bool { return !covers(e, r, x) })
		}),
		formula.Func2("owns(r, x)", ownsDoc,
			func(_ env, r rel, x scalar) bool { return !x.IsVolatile() && x.Reads().SubsetOf(r.ColumnSet()) }),
		formula.Func2("owns(r, xs)", ownsDoc,
			func(_ env, r rel, xs list) bool { return !xs.IsVolatile() && xs.Reads().SubsetOf(r.ColumnSet()) }),
		formula.Func2("reads(x, r)", "x reads a column of r.",
			func(_ env, x scalar, r rel) bool { return x.Reads().Intersects(r.ColumnSet()) }),
		formula.Func2("reads(xs, r)", "Some of xs reads a column of r.",
			func(_ env, xs list, r rel) bool { return xs.Reads().Intersects(r.ColumnSet()) }),
		formula.Func2("reads(xs, items)", "Some of xs reads a column that the items put out.",
			func(_ env, xs, items list) bool { return xs.Reads().Intersects(outputs(items).Reads()) }),
		formula.Func2("reads(r, l)", "Something in r reads a column of l as an outer reference.",
			func(_ env, r, l rel) bool { return r.Outer().Intersects(l.ColumnSet()) }),
		formula.Func2("reads_only(xs, items)", "xs are not volatile, and read only columns that the items put out.",
			func(_ env, xs, items list) bool {
				return !xs.IsVolatile() && xs.Reads().SubsetOf(outputs(items).Reads())
			}),
		formula.Func2("has_unread(r, xs)", "r has a column that xs do not read.",
			func(_ env, r rel, xs list) bool { return !r.ColumnSet().SubsetOf(xs.Reads()) }),
		formula.Func2("outer_reads(r, l)", "The columns of l that r reads as outer references.",
			func(_ env, r, l rel) list { return l.Columns().Within(r.Outer()) }),
		formula.Func1("is_correlated(r)", "r reads a column of an outer query.",
			func(_ env, r rel) bool { return !r.Outer().IsEmpty() }),
		formula.Func1("is_correlated(x)", "x reads a column of a query outside the matched tree.",
			func(e env, x scalar) bool { return x.Reads().Intersects(e.Root.Outer()) }),
		formula.Func1("is_deterministic(r)", "Two evaluations of r give the same rows.",
			func(_ env, r rel) bool { return !r.Nondeterministic() }),
		formula.Func1("outputs(items)", "The columns that the items put out.", func(_ env, items list) list { return outputs(items) }),
		formula.Func2("items_read(items, xs)", "The items whose columns xs read.", func(_ env, items, xs list) list {
			read := xs.Reads()
			return items.Filter(func(item scalar) bool { return item.Column != nil && read.Has(item.Column) })
		}),
		formula.Func2("inline(xs, items)", "xs with each column that the items define replaced by its definition.", inline),
		formula.Func2("terms_over(r, xs)", "Items that define a new column for each largest part of xs that r could compute from a row.", termsOver),
		formula.Func2("factored(xs, items)", "xs with each definition of the items replaced by its column: the reverse of `inline`.", factored),
		formula.Func3("is_equi(x, l, r)", "x is an equality between an expression over l and one over r.", isEqui),
		formula.Func3("equated(on, r, other)", "The columns of r that `on` equates with columns of other, in the order of `on`.", equated),
		formula.Func1("order(r)", "The sort keys that r's rows are meant to be in.", func(_ env, r rel) list { return r.Order() }),
		formula.Func1("ascending(xs)", "Sort keys that order by the xs, upwards. An item orders by its column.", func(e env, xs list) list {
			keys := e.NewList(len(xs))
			for _, x := range xs {
				if x.Op == algebra.SortKey {
					x = x.Args[0]
				}
				if x.Column != nil {
					keys = append(keys, x.Column.Ascending())
				} else {
					keys = append(keys, algebra.NewSortKey(x, 0))
				}
			}
			return keys
		}),
		formula.Func2("is(r, operator)", "r's operator has this name.", func(_ env, r rel, name string) bool {
			if r.Class == nil {
				return r.Op.Name == name
			}
			return slices.ContainsFunc(r.Class.Members, func(member rel) bool { return member.Op.Name == name && keepsMeaning(member, r) })
		}),
		formula.Func2("includes(r, operator)", "Some node of r has this operator.", includes),
		formula.Func2("correlated_through(r, operator)", "Some node of r that reads an outer query has this operator.", correlatedNodeIs),
		formula.Func2("reduced_by(l, r)", "l is, or is built over, a semijoin with columns of r, or with a summary of r.", func(_ env, l, r rel) bool { return reducedBy(l, r.ColumnSet()) }),
		formula.Func1("reducers(r)", "How many semijoins with lists of distinct keys, or with summaries, there are within r.", func(_ env, r rel) float64 { return float64(r.Census().Reducers) }),
		formula.Func1("is_summary(r)", "r is an aggregate that gives a `min` and a `max`, or a `bit_or` for each value of one column.", func(_ env, r rel) bool { return r.IsSummary() }),
		formula.Func1("leaves(r)", "How many tables, fragments and lists of values r reads.", func(_ env, r rel) float64 { return float64(r.Census().Leaves) }),
		formula.Func1("tables(r)", "The uses of tables and fragments within r.", func(_ env, r rel) rels { return tables(r, nil) }),
		formula.Func1("has_foreign_key(r)", "r is a table that has a foreign key.",
			func(_ env, r rel) bool { return r.Source != nil && len(r.Source.Table.ForeignKeys) > 0 }),
		formula.Func1("is_view(r)", "r is a view, read by its name.", func(_ env, r rel) bool { return r.Source != nil && r.Source.Table.IsView }),
		formula.Func1("inputs(r)", "The inputs of r.", func(_ env, r rel) rels { return r.Representative().Inputs }),
	}
}

// keepsMeaning reports whether a member is still its operator once cut down to its group's columns. A `distinct` that
// loses a column has repeats again, as has an aggregate that loses a key.
func keepsMeaning(member, group rel) bool {
	switch op := member.Op; {
	case op == algebra.Aggregate || op == algebra.GroupingSets:
		return member.Subs[0].Reads().SubsetOf(group.ColumnSet())
	case op != algebra.UnionAll && comparesWholeRows(op):
		return member.ColumnSet().SubsetOf(group.ColumnSet())
	}
	return true
}

func tables(r rel, found rels) rels {
	if r = r.Representative(); r.Source != nil {
		return append(found, r)
	}
	for _, input := range r.Inputs {
		found = tables(input, found)
	}
	return found
}

func includes(e env, r rel, name string) bool {
	r = r.Representative()
	return r.Op.Name == name || slices.ContainsFunc(r.Inputs, func(input rel) bool { return includes(e, input, name) })
}

func covers(e env, r rel, x scalar) bool {
	return !x.IsVolatile() && (x.Reads().SubsetOf(r.ColumnSet()) || x.Reads().Minus(r.ColumnSet()).SubsetOf(e.Root.Outer()))
}

// outputs passes over what is not an item.
func outputs(items list) list {
	return items.Filter(func(x scalar) bool { return x.Column != nil }).Outputs()
}

func isEqui(_ env, x scalar, l, r rel) bool {
	if x.Op != algebra.Eq || x.IsVolatile() {
		return false
	}
	a, b, left, right := x.Args[0].Reads(), x.Args[1].Reads(), l.ColumnSet(), r.ColumnSet()
	return (a.SubsetOf(left) && b.SubsetOf(right) || a.SubsetOf(right) && b.SubsetOf(left)) && !a.IsEmpty() && !b.IsEmpty()
}

func equated(e env, on list, r, other rel) list {
	columns, mine, theirs := e.NewList(len(on)), r.ColumnSet(), other.ColumnSet()
	for _, x := range on {
		a, b := x.EquatedColumns()
		if a != nil && !mine.Has(a) {
			a, b = b, a
		}
		if a != nil && mine.Has(a) && theirs.Has(b) {
			columns = append(columns, a.Ref())
		}
	}
	return columns
}

func correlatedNodeIs(e env, r rel, name string) bool {
	r = r.Representative()
	return !r.Outer().IsEmpty() &&
		(r.Op.Name == name || slices.ContainsFunc(r.Inputs, func(input rel) bool { return correlatedNodeIs(e, input, name) }))
}

func reducedBy(l rel, columns algebra.ColSet) bool {
	for l = l.Representative(); l.Op == algebra.SemiJoin || l.Op == algebra.Project; l = l.Inputs[0].Representative() {
		if l.Op == algebra.SemiJoin && keySource(l.Inputs[1]).ColumnSet().Intersects(columns) {
			return true
		}
	}
	return false
}

// keySource gives the rows that a summary sums up, whose columns it lacks itself. Any other reducer is its own source.
func keySource(r rel) rel {
	if !r.IsSummary() {
		return r
	}
	node := r.Representative()
	if below := node.Inputs[0].Representative(); len(node.Subs[0]) > 0 && below.Op == algebra.Project {
		return below.Inputs[0]
	}
	return node.Inputs[0]
}
