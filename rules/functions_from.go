package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// fromFunctions look into the joins of a query block.
func fromFunctions() []formula.Function {
	return []formula.Function{
		formula.Func1("nodes(r)", "r and every operator within it.", func(_ env, r rel) rels { return slices.Collect(r.All()) }),
		formula.Func1("from_clause(r)", "r, the selections and joins directly below it, and what they join. A subquery in FROM is one item, and any other is left out.",
			func(_ env, r rel) rels { return fromClause(r, false, nil) }),
		formula.Func3("repeaters(r, x, keys)", "The tables whose keys let them repeat, among r's rows that agree on the keys, a row that x is computed from. "+
			"One that comes earlier and only looks that row up is not among them.", repeaters),
	}
}

// fromClause appends the nodes from the top down, and from left to right.
func fromClause(r rel, throughProjections bool, into rels) rels {
	into = append(into, r)
	inputs := r.Inputs
	switch r.Op {
	case algebra.Select, algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.Apply, algebra.ApplyLeft:
	case algebra.SemiJoin, algebra.AntiJoin, algebra.ApplySemi, algebra.ApplyAnti, algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny:
		inputs = inputs[:1]
	default:
		if r.Op != algebra.Project || !throughProjections {
			return into
		}
	}
	for _, input := range inputs {
		into = fromClause(input, throughProjections, into)
	}
	return into
}

// dependencies are the functional dependencies among some joined relations.
type dependencies struct {
	leaves                 rels
	conjuncts, definitions list
	columns                algebra.ColSet
}

func dependenciesOf(r rel) (d dependencies) {
	nodes := fromClause(r, true, nil)
	for i, node := range nodes {
		switch {
		case len(node.Inputs) == 0 || i+1 == len(nodes) || nodes[i+1] != node.Inputs[0]:
			d.leaves = append(d.leaves, node)
		case node.Op == algebra.Project:
			d.definitions = append(d.definitions, node.Subs[0].Filter(func(item scalar) bool { return item.Op == algebra.As })...)
		case node.Op.Subscripts[0].Role == algebra.Predicate:
			d.conjuncts = append(d.conjuncts, node.Subs[0]...)
		}
		d.columns = d.columns.Union(node.ColumnSet())
	}
	return d
}

// closure gives the columns that some columns determine. Those of an outer query are constants.
func (d dependencies) closure(known algebra.ColSet) algebra.ColSet {
	equate := func(a, b scalar) {
		for a.Op == algebra.Cast {
			a = a.Args[0]
		}
		if a.Op == algebra.Ref && !b.Reads().Minus(known).Intersects(d.columns) {
			known = known.Union(a.Reads())
		}
	}
	for !d.columns.SubsetOf(known) {
		start := known
		for _, x := range d.conjuncts {
			if x.Op == algebra.Eq || x.Op == algebra.NotDistinct {
				equate(x.Args[0], x.Args[1])
				equate(x.Args[1], x.Args[0])
			}
		}
		for _, item := range d.definitions {
			equate(item.Column.Ref(), item.Body())
			equate(item.Body(), item.Column.Ref())
		}
		for _, leaf := range d.leaves {
			if leaf.HasKey(known) || hasUniqueIndex(leaf, known) {
				known = known.Union(leaf.ColumnSet())
			}
		}
		if known.SubsetOf(start) {
			break
		}
	}
	return known
}

// hasUniqueIndex also finds the keys that may be NULL, which an equality never matches twice.
func hasUniqueIndex(r rel, columns algebra.ColSet) bool {
	return r.Source != nil && slices.ContainsFunc(r.Source.Table.Fragments, func(f *algebra.Fragment) bool {
		return slices.ContainsFunc(f.Indexes, func(index *algebra.Index) bool {
			return index.Unique && !slices.ContainsFunc(index.Columns, func(i int) bool { return !columns.Has(r.Source.Columns[i]) })
		})
	})
}

func repeaters(_ env, r rel, x scalar, keys list) (found rels) {
	d, read := dependenciesOf(r), x.Body().Reads()
	for _, item := range d.definitions {
		if read.Has(item.Column) {
			read = read.Union(item.Body().Reads())
		}
	}
	first := slices.IndexFunc(d.leaves, func(leaf rel) bool { return leaf.ColumnSet().Intersects(read) })
	if first < 0 {
		return nil
	}
	var rows algebra.ColSet
	for _, leaf := range d.leaves {
		if leaf.ColumnSet().Intersects(read) {
			rows = rows.Union(leaf.ColumnSet())
		}
	}
	known := rows.Union(keys.Reads())
	for _, leaf := range d.leaves[:first] {
		if rows.SubsetOf(d.closure(leaf.ColumnSet().Union(keys.Reads()))) {
			known = known.Union(leaf.ColumnSet())
		}
	}
	known = d.closure(known)
	// To group by a category's name is to group by the category, though no key may say so.
	named := known
	for _, leaf := range d.leaves {
		if leaf.ColumnSet().Intersects(keys.Reads()) && !d.joins(leaf, known) {
			named = named.Union(leaf.ColumnSet())
		}
	}
	known = d.closure(named)
	for _, leaf := range d.leaves {
		if use := leaf.Source; use != nil && len(use.Table.Keys)+len(use.Table.ForeignKeys) > 0 && !leaf.ColumnSet().SubsetOf(known) && d.joins(leaf, known) {
			found = append(found, leaf)
		}
	}
	return found
}

// joins reports whether an equality ties a leaf to some columns of the others.
func (d dependencies) joins(leaf rel, columns algebra.ColSet) bool {
	return slices.ContainsFunc(d.conjuncts, func(c scalar) bool {
		return c.Op == algebra.Eq && c.Reads().Intersects(leaf.ColumnSet()) && c.Reads().Minus(leaf.ColumnSet()).Intersects(columns)
	})
}
