package subplan

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Expander writes out nodes over groups as logical trees. It remembers each group's tree. Its zero value is not ready.
type Expander map[*algebra.Rel]*algebra.Rel

// Tree gives the tree that a node's estimate is derived from.
func (x Expander) Tree(r *algebra.Rel) *algebra.Rel {
	if x[r] == nil {
		x[r] = x.expand(r)
	}
	return x[r]
}

func (x Expander) expand(r *algebra.Rel) *algebra.Rel {
	switch {
	case r.Class != nil:
		tree := x.Tree(r.Representative())
		if tree.ColumnSet().Equal(r.ColumnSet()) {
			return tree
		}
		return algebra.New(algebra.Project, algebra.Subs{r.Columns()}, tree)
	case r.Op == algebra.Scan:
		return algebra.NewScan(r.Source, r.Fragment)
	case r.Op == algebra.Ship, r.Is(algebra.Sort):
		return x.Tree(r.Inputs[0])
	}
	op, inputs := r.Op.Logical(), make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = x.Tree(input)
	}
	var subs algebra.Subs
	copy(subs[:len(op.Subscripts)], r.Subs[:])
	return algebra.New(op, subs, inputs...)
}

// Global gives a tree with the same rows that reads tables in place of fragments, or nil if it finds none.
func Global(r *algebra.Rel) *algebra.Rel {
	if whole := reunited(r); whole != nil {
		return whole
	}
	if f := r.Fragment; f != nil {
		if f.Follows != nil || len(f.Columns) < len(f.Table.Columns) {
			return nil
		}
		return filtered(r.Source, r.Source.Bind(f.Where))
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		if inputs[i] = Global(input); inputs[i] == nil {
			return nil
		}
	}
	return r.With(r.Subs, inputs...)
}

func filtered(source *algebra.Source, on algebra.List) *algebra.Rel {
	if len(on) == 0 {
		return algebra.NewGlobal(source)
	}
	return algebra.New(algebra.Select, algebra.Subs{on}, algebra.NewGlobal(source))
}

// reunited gives the table for a union that reads all its fragments under the same conditions, or else nil.
func reunited(union *algebra.Rel) *algebra.Rel {
	if union.Op != algebra.UnionAll || onlySource(union) == nil {
		return nil
	}
	source := union.FirstLeaf().Source
	unread := slices.Clone(source.Table.Fragments)
	var on algebra.List
	for i, part := range union.Inputs {
		var own algebra.List
		for ; onlyDropsColumns(part) || part.Op == algebra.Select; part = part.Inputs[0] {
			if part.Op == algebra.Select {
				own = append(own, part.Subs[0]...)
			}
		}
		at := slices.Index(unread, part.Fragment)
		if at < 0 || len(part.Fragment.Columns) < len(source.Table.Columns) || i > 0 && !own.Equal(on) {
			return nil
		}
		on, unread = own, slices.Delete(unread, at, at+1)
	}
	if len(unread) > 0 {
		return nil
	}
	return algebra.New(algebra.Project, algebra.Subs{union.Columns()}, filtered(source, on))
}
