package rules

import "github.com/planwright/planwright/dsl/algebra"

func inline(_ env, xs, items list) list {
	var definitions map[*algebra.Column]scalar
	for _, item := range items {
		if item.Op == algebra.As {
			if definitions == nil {
				definitions = map[*algebra.Column]scalar{}
			}
			definitions[item.Column] = convert(item.Body(), item.Type)
		}
	}
	if definitions == nil {
		return xs
	}
	inlined, _ := xs.Map(func(x scalar) scalar { return x.Substitute(func(c *algebra.Column) scalar { return definitions[c] }) })
	return inlined
}

func factored(_ env, xs, items list) list {
	columns := make(map[uint64]scalar, len(items))
	for _, item := range items {
		if item.Op == algebra.As {
			columns[item.Body().Hash()] = item
		}
	}
	var replace func(x scalar) scalar
	replace = func(x scalar) scalar {
		if item := columns[x.Hash()]; item != nil && item.Body().Equal(x) {
			return item.Column.Ref()
		} else if args, changed := x.Args.Map(replace); changed {
			return x.WithArgs(args)
		}
		return x
	}
	shorter, _ := xs.Map(replace)
	return shorter
}

// termsOver gives an expression the same column wherever it is computed, so that the search finds each place once.
func termsOver(e env, r rel, xs list) (items list) {
	var find func(xs list)
	find = func(xs list) {
		for _, x := range xs {
			if x.Op == algebra.Ref || !x.Reads().Intersects(r.ColumnSet()) {
				continue
			}
			if !isRowValue(x) || x.IsVolatile() || !x.Reads().SubsetOf(r.ColumnSet()) {
				find(x.Args)
			} else if c := e.Columns.Derived(algebra.MixText(x.Hash(), "term"), "", "term", x.Type); !r.ColumnSet().Has(c) {
				items = append(items, algebra.Define(c, x))
			}
		}
	}
	find(xs)
	return unique(items)
}

// isRowValue reports whether x is a value that one row decides, and that can be stored in a column.
func isRowValue(x scalar) bool {
	switch x.Op {
	case algebra.As, algebra.Agg, algebra.Filtered, algebra.Over, algebra.SortKey, algebra.Tuple, algebra.IndexRef:
		return false
	}
	return x.Type.Kind != algebra.KindUnknown && x.Type.Kind != algebra.KindOther
}
