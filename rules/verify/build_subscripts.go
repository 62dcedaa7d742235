package verify

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl/algebra"
)

// subscript builds the i-th subscript of a node that has its inputs and its earlier subscripts.
func (b *builder) subscript(g *gene, node *algebra.Rel, i int, at place) algebra.List {
	var own algebra.List
	for _, input := range node.Inputs {
		own = slices.Concat(own, input.Columns())
	}
	switch node.Op.Subscripts[i].Role {
	case algebra.Predicate, algebra.Test:
		return b.conjuncts(g, node, at.outer)
	case algebra.Items:
		return b.items(g, node, own, at)
	case algebra.Reads:
		if node.Op == algebra.GroupingSets {
			return someOf(g, own, b.length(g, 1, 2, 1, 2, 0))
		}
		return someOf(g, own, b.length(g, 1, 0, 0, 1, 1, 2, 2, 3))
	case algebra.Defines:
		return b.definedColumns(g, node.Op, at)
	case algebra.SortKeys:
		return sortKeys(g, own, g.oneIn(2))
	case algebra.Count:
		if absent := g.oneIn(8); i == 0 && absent || i == 1 && !g.oneIn(3) {
			return nil
		}
		return algebra.List{b.count(g)}
	}
	return b.tuples(g, node, at.outer)
}

// count builds a limit's count or offset.
func (b *builder) count(g *gene) *algebra.Scalar {
	n := algebra.Int(among[int64](g, 1, 1, 2, 2, 3, 0))
	if g.oneIn(2) && len(b.numbers) > 0 {
		n = algebra.Int(max(int64(among(g, b.numbers...)), 0))
	}
	if g.oneIn(12) {
		return b.parameter(n)
	}
	return n
}

// someOf picks n different items, or all if there are fewer.
func someOf(g *gene, items algebra.List, n int) algebra.List {
	rest, picked := slices.Clone(items), algebra.List{}
	for len(picked) < n && len(rest) > 0 {
		i := g.pick(len(rest))
		picked = append(picked, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	return picked
}

func sortKeys(g *gene, columns algebra.List, total bool) algebra.List {
	n := among(g, 1, 1, 2)
	if total {
		n = len(columns)
	}
	keys := someOf(g, columns, n)
	for i, key := range keys {
		keys[i] = algebra.NewSortKey(key, among(g, 0, 0, algebra.Descending|algebra.NullsFirst, algebra.NullsFirst, algebra.Descending))
	}
	return keys
}

func (b *builder) newColumn(t algebra.Type) *algebra.Column {
	b.defined++
	return b.columns.New("", "x"+strconv.Itoa(b.defined), t)
}

func (b *builder) define(x *algebra.Scalar) *algebra.Scalar {
	return algebra.Define(b.newColumn(x.Type), x)
}

func (b *builder) definedColumns(g *gene, op *algebra.Op, at place) algebra.List {
	switch {
	case op.IsDependent():
		return algebra.List{b.newColumn(algebra.Boolean).Ref()}
	case at.like != nil:
		return at.like.Columns()
	case g.oneIn(2):
		return algebra.List{b.newColumn(algebra.Integer).Ref(), b.newColumn(someType(g, at.outer).Unbounded()).Ref()}
	}
	return algebra.List{b.newColumn(algebra.Integer).Ref()}
}

// tuples builds the rows of VALUES, or grouping sets.
func (b *builder) tuples(g *gene, node *algebra.Rel, outer algebra.List) (tuples algebra.List) {
	for i := range b.length(g, 1, 2, 2, 3) {
		var cells algebra.List
		if part := g.part(i); node.Op == algebra.GroupingSets {
			if cells = node.Subs[0]; i > 0 {
				cells = someOf(part, cells, part.pick(len(cells)+1))
			}
		} else {
			for _, c := range node.Subs[0] {
				cells = append(cells, exactly(b.leaf(part, c.Type, outer), c.Type))
			}
		}
		tuples = append(tuples, algebra.NewScalar(algebra.Tuple, cells...))
	}
	return tuples
}

// exactly gives x the very type t.
func exactly(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
	if x.Type == t {
		return x
	}
	return algebra.NewCast(x, t)
}

// visible gives the columns that an expression may read: now and then, those of the enclosing queries too.
func visible(g *gene, own, outer algebra.List) algebra.List {
	if g.oneIn(4) {
		return slices.Concat(own, outer)
	}
	return own
}

// conform gives items that put out the wanted columns from those of an input.
func (b *builder) conform(g *gene, wanted algebra.List, input *algebra.Rel, outer algebra.List) algebra.List {
	items := slices.Clone(wanted)
	for i, c := range wanted {
		if part := g.part(i); !input.ColumnSet().Has(c.Column) {
			items[i] = algebra.Define(c.Column, exactly(b.leaf(part, c.Type, visible(part, input.Columns(), outer)), c.Type))
		}
	}
	return items
}

func (b *builder) items(g *gene, node *algebra.Rel, own algebra.List, at place) (items algebra.List) {
	switch node.Op {
	case algebra.Aggregate, algebra.GroupingSets:
		n := b.length(g, 1, 1, 1, 2, 2, 3, 0)
		if len(node.Subs[0]) == 0 && at.pattern == nil {
			n = max(n, 1)
		}
		items = b.aggregates(g, n, own, at.outer)
		if node.Op == algebra.GroupingSets && g.oneIn(3) && len(node.Subs[0]) > 0 {
			items = append(items, b.define(algebra.NewAgg("grouping", 0, among(g, node.Subs[0]...))))
		}
		return items
	case algebra.Window:
		for i := range b.length(g, 1, 1, 2) {
			items = append(items, b.define(b.windowCall(g.part(i), nil, own)))
		}
		return items
	case algebra.ApplyScalar:
		from := visible(g, node.Inputs[1].Columns(), slices.Concat(node.Inputs[0].Columns(), at.outer))
		return algebra.List{b.define(b.value(g.part(0), from))}
	}
	if at.like != nil {
		return b.conform(g, at.like.Columns(), node.Inputs[0], at.outer)
	}
	// Half of the projections over two inputs read only one of them.
	if below := node.Inputs[0]; len(below.Inputs) == 2 && g.oneIn(2) {
		if side := own.Within(among(g, below.Inputs...).ColumnSet()); len(side) > 0 {
			own = side
		}
	}
	kept, added := among(g, 1, 1, 1, 2, 2, 3, len(own), 0), b.length(g, 0, 0, 0, 1, 1, 2)
	if items = someOf(g, own, kept); len(items) == 0 {
		added = max(added, 1)
	}
	// A projection may pass on a column of an enclosing query as it is.
	if g.oneIn(4) && at.top && len(at.outer) > 0 && len(items) > 0 {
		if c := among(g, at.outer...); !items.Has(c) {
			items[len(items)-1] = c
		}
	}
	for i := range added {
		part := g.part(i)
		items = append(items, b.define(b.value(part, visible(part, own, at.outer))))
	}
	return items
}
