package rewriter

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// separate gives new identities to the columns that one input of a join hides and the other has too. A plan repeats
// subtrees, as for a semijoin's keys, and reordering its joins would bring both copies of a column together. It also
// gives all the columns that stand in the new tree.
func separate(columns *algebra.Columns, r *algebra.Rel) (*algebra.Rel, algebra.ColSet) {
	all, inputs, within := r.ColumnSet(), slices.Clone(r.Inputs), make([]algebra.ColSet, len(r.Inputs))
	for i, input := range inputs {
		inputs[i], within[i] = separate(columns, input)
	}
	for i, input := range slices.Backward(inputs) {
		if len(inputs) == 2 && !r.Op.IsSetOperator() {
			hidden := within[i].Intersection(within[1-i]).Minus(input.ColumnSet()).Minus(input.Outer())
			fresh := renaming{map[*algebra.Column]*algebra.Column{}, map[*algebra.Source]*algebra.Source{}}
			within[i] = within[i].Minus(hidden)
			for id := range hidden.IDs() {
				old := columns.Get(id)
				fresh.columns[old] = columns.New(old.Qualifier, old.Name, old.Type)
				within[i] = within[i].Union(fresh.columns[old].Ref().Reads())
			}
			if !hidden.IsEmpty() {
				inputs[i] = fresh.tree(input)
			}
		}
		all = all.Union(within[i])
	}
	if slices.Equal(inputs, r.Inputs) {
		return r, all
	}
	return r.With(r.Subs, inputs...), all
}

// renaming replaces columns throughout a tree. Fragments that were read for one use of a table still are.
type renaming struct {
	columns map[*algebra.Column]*algebra.Column
	sources map[*algebra.Source]*algebra.Source
}

func (n renaming) tree(r *algebra.Rel) *algebra.Rel {
	renamed := &algebra.Rel{Op: r.Op, Source: n.source(r.Source), Fragment: r.Fragment}
	for i, sub := range r.Subs {
		renamed.Subs[i], _ = sub.Map(n.scalar)
	}
	for _, input := range r.Inputs {
		renamed.Inputs = append(renamed.Inputs, n.tree(input))
	}
	return renamed
}

func (n renaming) source(s *algebra.Source) *algebra.Source {
	if s == nil || !slices.ContainsFunc(s.Columns, func(c *algebra.Column) bool { return n.columns[c] != nil }) {
		return s
	}
	if n.sources[s] == nil {
		twin := &algebra.Source{Table: s.Table, Alias: s.Alias, Columns: slices.Clone(s.Columns)}
		for i, c := range s.Columns {
			if fresh := n.columns[c]; fresh != nil {
				twin.Columns[i] = fresh
			}
		}
		n.sources[s] = twin
	}
	return n.sources[s]
}

func (n renaming) scalar(x *algebra.Scalar) *algebra.Scalar {
	fresh := n.columns[x.Column]
	switch args, changed := x.Args.Map(n.scalar); {
	case fresh != nil && x.Op == algebra.Ref:
		return fresh.Ref()
	case fresh != nil:
		return algebra.Define(fresh, args[0])
	case changed:
		return x.WithArgs(args)
	}
	return x
}
