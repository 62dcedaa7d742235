package sql

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// SQL gives a derived table no order, but PostgreSQL keeps that of its ORDER BY through filters and select lists, and
// queries rely on it: for their result, for a LIMIT, for aggregates such as string_agg, and for row_number() OVER ().

// exposingOrder gives r with the columns that a derived table under it is sorted by, or nil if there is none.
func exposingOrder(r *algebra.Rel) *algebra.Rel {
	if r.Order() != nil {
		return r
	}
	if r.Op != algebra.Project && r.Op != algebra.Select && r.Op != algebra.ProjectSet {
		return nil
	}
	input, subs := exposingOrder(r.Inputs[0]), r.Subs
	if input == nil {
		return nil
	}
	if r.Op == algebra.Project {
		subs[0] = slices.Concat(subs[0], input.Columns().Within(input.Order().Reads().Minus(r.ColumnSet())))
	}
	return r.With(subs, input)
}

// inOrder gives an aggregate item an order of input, if it depends on one and has none.
func inOrder(item *algebra.Scalar, order algebra.List) *algebra.Scalar {
	if item.Op != algebra.Agg {
		return item.WithArgs(slices.Concat(algebra.List{inOrder(item.Args[0], order)}, item.Args[1:]))
	}
	if called := item.Signature(); called == nil || called.Volatile || item.Flags != algebra.Volatile {
		return item
	}
	return item.WithFlags(0, slices.Concat(item.Args, order))
}

// sortedInput passes the order of r, if it has one, to the aggregates that depend on it.
func sortedInput(aggregates algebra.List, r *algebra.Rel) (algebra.List, *algebra.Rel) {
	if !aggregates.IsVolatile() {
		return aggregates, r
	}
	sorted := exposingOrder(r)
	if sorted == nil {
		return aggregates, r
	}
	aggregates, _ = aggregates.Map(func(item *algebra.Scalar) *algebra.Scalar { return inOrder(item, sorted.Order()) })
	return aggregates, sorted
}

// countsRows reports whether a window function without keys goes by the places of rows, and not by their peers.
func countsRows(item *algebra.Scalar) bool {
	over := item.Body()
	return over.GoesByPlace() && len(over.Args[1].Args)+len(over.Args[2].Args) == 0 && !strings.Contains(over.Name, "EXCLUDE")
}

// sortedWindows passes the order of r, if it has one, to the window functions that count rows in it.
func sortedWindows(items algebra.List, r *algebra.Rel) (algebra.List, *algebra.Rel) {
	sorted := exposingOrder(r)
	if sorted == nil || !slices.ContainsFunc(items, countsRows) {
		return items, r
	}
	items, _ = items.Map(func(item *algebra.Scalar) *algebra.Scalar {
		if over := item.Body(); countsRows(item) {
			return algebra.Define(item.Column, withKeys(over, nil, sorted.Order()))
		}
		return item
	})
	return items, sorted
}
