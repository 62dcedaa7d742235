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
			return someOf(g, own, among(g, 1, 2))
		}
		return someOf(g, own, among(g, 1, 0, 0, 1, 1, 2, 2, 3))
	case algebra.Defines:
		return b.definedColumns(g, node.Op, at.like)
	case algebra.SortKeys:
		return sortKeys(g, own, g.oneIn(2))
	case algebra.Count:
		if absent := g.oneIn(8); i == 0 && absent || i == 1 && !g.oneIn(3) {
			return nil
		}
		return algebra.List{algebra.Int(among[int64](g, 1, 1, 2, 2, 3, 0))}
	}
	return b.tuples(g, node, at.outer)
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

func (b *builder) definedColumns(g *gene, op *algebra.Op, like *algebra.Rel) algebra.List {
	switch {
	case op.IsDependent():
		return algebra.List{b.newColumn(algebra.Boolean).Ref()}
	case like != nil:
		return like.Columns()
	case g.oneIn(2):
		return algebra.List{b.newColumn(algebra.Integer).Ref(), b.newColumn(anyType(g)).Ref()}
	}
	return algebra.List{b.newColumn(algebra.Integer).Ref()}
}

// tuples builds the rows of VALUES, or grouping sets.
func (b *builder) tuples(g *gene, node *algebra.Rel, outer algebra.List) (tuples algebra.List) {
	for i := range among(g, 1, 2, 2, 3) {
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
		n := among(g, 1, 1, 1, 2, 2, 3, 0)
		if len(node.Subs[0]) == 0 {
			n = max(n, 1)
		}
		items = b.aggregates(g, n, own, at.outer)
		if node.Op == algebra.GroupingSets && g.oneIn(3) && len(node.Subs[0]) > 0 {
			items = append(items, b.define(algebra.NewAgg("grouping", 0, among(g, node.Subs[0]...))))
		}
		return items
	case algebra.Window:
		for i := range among(g, 1, 1, 2) {
			items = append(items, b.define(b.windowCall(g.part(i), own)))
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
	kept, added := among(g, 1, 1, 1, 2, 2, 3, len(own), 0), among(g, 0, 0, 0, 1, 1, 2)
	if items = someOf(g, own, kept); len(items) == 0 {
		added = max(added, 1)
	}
	for i := range added {
		part := g.part(i)
		items = append(items, b.define(b.value(part, visible(part, own, at.outer))))
	}
	return items
}

func (b *builder) aggregates(g *gene, n int, own, outer algebra.List) (items algebra.List) {
	for i := range n {
		part := g.part(i)
		call := b.aggregateCall(part, own, outer, true)
		if part.oneIn(10) {
			call = algebra.NewScalar(algebra.Filtered, call, comparison(part.part(1), own))
		}
		items = append(items, b.define(call))
	}
	return items
}

func (b *builder) aggregateCall(g *gene, own, outer algebra.List, mayBeDistinct bool) *algebra.Scalar {
	name := among(g, "", "count", "count", "sum", "sum", "min", "min", "max", "max", "avg", "bool_and", "bool_or")
	var flags algebra.Flags
	if g.oneIn(6) && mayBeDistinct {
		flags = algebra.DistinctArgs
	}
	var arg *algebra.Scalar
	if part := g.part(0); name == "bool_and" || name == "bool_or" {
		arg = comparison(part, own)
	} else if arg = b.operand(part, algebra.Integer, own); g.oneIn(8) && len(outer) > 0 {
		arg = algebra.NewScalar(algebra.Add, arg, b.leaf(g, algebra.Integer, outer))
	}
	// In SQL, an aggregate over outer columns alone belongs to the outer query.
	if name == "" || !arg.Reads().Intersects(own.Reads()) {
		return algebra.NewAgg("count", 0)
	}
	return algebra.NewAgg(name, flags, arg)
}

func (b *builder) windowCall(g *gene, own algebra.List) *algebra.Scalar {
	var call *algebra.Scalar
	var order algebra.List
	switch name := among(g, "", "", "", "rank", "dense_rank", "row_number"); name {
	case "":
		if call = b.aggregateCall(g.part(0), own, nil, false); g.oneIn(2) {
			order = sortKeys(g.part(1), own, false)
		}
	default:
		call, order = algebra.NewAgg(name, 0), sortKeys(g.part(1), own, name == "row_number")
	}
	partition := someOf(g, own, among(g, 0, 1, 1, 1, 2))
	return algebra.NewScalar(algebra.Over, call, algebra.NewScalar(algebra.Tuple, partition...), algebra.NewScalar(algebra.Tuple, order...))
}
