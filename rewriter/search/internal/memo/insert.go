package memo

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Inserter gives the group of a tree, which keeps at least the needed columns.
type Inserter func(r *algebra.Rel, needed algebra.ColSet) *Group

// Insert is the [Inserter] that takes a tree as it is written.
func (m *Memo) Insert(r *algebra.Rel, needed algebra.ColSet) *Group {
	return m.InsertOver(r, needed, m.Insert)
}

// InsertOver inserts the top of a tree, and leaves its inputs to another [Inserter].
func (m *Memo) InsertOver(r *algebra.Rel, needed algebra.ColSet, below Inserter) *Group {
	if r.Class != nil {
		return m.Group(r)
	}
	if needed = m.Kept(r, needed); m.Absorbs(r, needed) {
		return m.exactly(below(r.Inputs[0], needed), needed)
	}
	return m.insertNode(m.overGroups(r, needed, below), r.Columns().Within(needed))
}

func (m *Memo) insertNode(node *algebra.Rel, columns algebra.List) *Group {
	g := m.GroupOf(node, columns, false)
	m.Add(g, node)
	return g
}

// Top gives a replacement for one of g's expressions as a node over groups, with all below it inserted.
func (m *Memo) Top(g *Group, r *algebra.Rel, d Derivation) *algebra.Rel {
	needed := g.Ref.ColumnSet()
	for r.Class == nil && m.Absorbs(r, needed) {
		r = r.Inputs[0]
	}
	if r.Class != nil {
		r = algebra.New(algebra.Project, algebra.Subs{g.Ref.Columns()}, r)
	}
	m.derivation = d
	node := m.overGroups(r, needed, m.Insert)
	m.derivation = Derivation{}
	return node
}

// InsertInto adds a replacement to the group of the expression that it was made from, as [Memo.Add] does.
func (m *Memo) InsertInto(g *Group, r *algebra.Rel, d Derivation) *Expr {
	node, before := m.Top(g, r, d), len(g.Exprs)
	added := m.Add(g, node)
	if len(g.Exprs) > before {
		added.Derivation = d
		// Whoever builds this node later shall find g.
		if hash := m.identify(node).hash(g.Ref.Columns()); hash != g.class.Hash && m.find(hash, node, g.Ref.Columns()) == nil {
			m.register(hash, node, g)
		}
	}
	return added
}

// Kept gives the columns that the group of a tree keeps, if some are needed.
func (m *Memo) Kept(r *algebra.Rel, needed algebra.ColSet) algebra.ColSet {
	if !m.Projective {
		return r.ColumnSet()
	}
	return needed.Intersection(r.ColumnSet())
}

// Absorbs reports whether r only drops columns, which a group does by itself.
func (m *Memo) Absorbs(r *algebra.Rel, needed algebra.ColSet) bool {
	return m.Projective && r.Op == algebra.Project && !slices.ContainsFunc(r.Subs[0], func(item *algebra.Scalar) bool {
		return needed.Has(item.Column) && (item.Op != algebra.Ref || !r.Inputs[0].ColumnSet().Has(item.Column))
	})
}

// exactly gives a group with the rows of g and no more than the needed columns.
func (m *Memo) exactly(g *Group, needed algebra.ColSet) *Group {
	if g.Ref.ColumnSet().SubsetOf(needed) {
		return g
	}
	columns := g.Ref.Columns().Within(needed)
	return m.insertNode(m.Apply(algebra.Project, algebra.Subs{columns}, &g.Ref), columns)
}

func (m *Memo) overGroups(r *algebra.Rel, needed algebra.ColSet, below Inserter) *algebra.Rel {
	if len(r.Inputs) == 0 {
		return r
	}
	subs, inputs := r.Subs, make([]*algebra.Rel, 0, 2)
	if r.Op == algebra.Project && m.Projective {
		subs[0] = r.Subs[0].Filter(func(item *algebra.Scalar) bool { return needed.Has(item.Column) })
		needed = subs[0].Reads()
	} else {
		needed = NeededBelow(r, needed)
	}
	for _, input := range r.Inputs {
		g := below(input, needed)
		if r.Op == algebra.UnionAll && m.Projective {
			g = m.exactly(g, needed)
		}
		inputs = append(inputs, &g.Ref)
	}
	if len(subs[0]) == len(r.Subs[0]) && slices.Equal(inputs, r.Inputs) {
		return r
	}
	return m.With(r, subs, inputs...)
}

// NeededBelow gives the columns that an operator's inputs must have for it to give some.
func NeededBelow(r *algebra.Rel, needed algebra.ColSet) algebra.ColSet {
	switch op := r.Op.Logical(); {
	case op == algebra.Project:
		return r.Reads()
	case op == algebra.Limit:
		needed = needed.Union(r.Inputs[0].Order().Reads())
	case op.IsDependent():
		needed = needed.Union(r.Inputs[1].Outer())
	case ComparesRows(op):
		for _, input := range r.Inputs {
			needed = needed.Union(input.ColumnSet())
		}
	}
	return needed.Union(r.Reads())
}

// ComparesRows reports whether every column of an operator's inputs bears on which rows it gives.
func ComparesRows(op *algebra.Op) bool {
	op = op.Logical()
	return op == algebra.Distinct || op == algebra.Divide || op.IsSetOperator() && op != algebra.UnionAll
}
