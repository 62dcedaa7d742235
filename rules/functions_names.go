package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// nameFunctions tell of the user's own tables and columns, and of sort keys.
func nameFunctions() []formula.Function {
	tableName := func(e env, use *algebra.Source) string {
		if use == nil {
			e.Missing = true
			return ""
		}
		return use.Table.Name
	}
	hasFlag := func(flag algebra.Flags) func(env, scalar) bool {
		return func(e env, key scalar) bool {
			e.Missing = e.Missing || key.Op != algebra.SortKey
			return key.Flags&flag != 0
		}
	}
	return []formula.Function{
		formula.Func1("table_name(r)", "The name of the table that r is, or is a fragment of. Another relation has none.",
			func(e env, r rel) string { return tableName(e, r.Representative().Source) }),
		formula.Func1("table_name(x)", "The name of the table that a column is stored in. Anything else has none.",
			func(e env, x scalar) string { return tableName(e, sourceOf(x)) }),
		formula.Func1("column_name(x)", "The name of a column, or of the one that an item defines. Anything else has none.", func(e env, x scalar) string {
			if x.Column == nil {
				e.Missing = true
				return ""
			}
			return x.Column.Name
		}),
		formula.Func2("has_column(r, name)", "r has a column of this name.", func(_ env, r rel, name string) bool {
			return slices.ContainsFunc(r.Columns(), func(c scalar) bool { return c.Column.Name == name })
		}),
		formula.Func1("leads_index(x)", "x is a stored column that some index begins with.", func(_ env, x scalar) bool {
			use := sourceOf(x)
			return use != nil && slices.ContainsFunc(use.Table.Fragments, func(f *algebra.Fragment) bool {
				return slices.ContainsFunc(f.Indexes, func(index *algebra.Index) bool { return index.Columns[0] == use.Position(x.Column) })
			})
		}),
		formula.Func2("is_indexed_expression(t, x)", "Some index of the table t holds the expression x.", func(_ env, t rel, x scalar) bool {
			return t.Source != nil && slices.ContainsFunc(t.Source.Table.SpecialIndexes, func(index algebra.SpecialIndex) bool {
				return t.Source.Bind(index.Keys).Has(x)
			})
		}),
		formula.Func1("is_descending(key)", "A sort key is DESC.", hasFlag(algebra.Descending)),
		formula.Func1("nulls_first(key)", "A sort key puts NULL first.", hasFlag(algebra.NullsFirst)),
	}
}

func sourceOf(x scalar) *algebra.Source {
	if x.Op != algebra.Ref {
		return nil
	}
	return x.Column.Source
}
