package verify

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// sides is the columns that a condition may read, by where they come from. A filter has no right side.
type sides struct{ left, right, outer algebra.List }

// conjuncts builds the condition of a filter or a join.
func (b *builder) conjuncts(g *gene, node *algebra.Rel, outer algebra.List) (list algebra.List) {
	from := sides{left: node.Inputs[0].Columns(), outer: outer}
	n := b.length(g, 1, 1, 1, 1, 2, 2, 3)
	if len(node.Inputs) == 2 {
		from.right = node.Inputs[1].Columns()
		if g.oneIn(8) || node.Op.IsDependent() && g.oneIn(4) {
			n = 0
		}
	}
	if node.Op == algebra.Divide {
		return b.pairing(g, from)
	}
	if node.Op == algebra.ApplyAny {
		n = max(n, 1)
	}
	for i := range n {
		if part := g.part(i); part.oneIn(16) && i > 0 {
			list = append(list, list[0])
		} else if part.oneIn(12) {
			// A conjunct that reads no column passes every guard on columns, even over an aggregate without keys.
			list = append(list, algebra.NewScalar(algebra.Lt, algebra.Int(1), algebra.Int(among[int64](part, 0, 0, 2))))
		} else {
			list = append(list, b.conjunct(part, from, 1))
		}
	}
	if merged := mergedColumn(node.Inputs[0]); merged != nil && n > 0 && len(from.right) > 0 && g.oneIn(2) {
		list[0] = b.link(g.part(0), algebra.Eq, algebra.List{merged}, from.right)
	}
	return list
}

// mergedColumn gives what USING would make of a full join's first conjunct, or nil.
func mergedColumn(r *algebra.Rel) *algebra.Scalar {
	if r.Op != algebra.FullJoin || len(r.Subs[0]) == 0 {
		return nil
	} else if x, y := r.Subs[0][0].EquatedColumns(); x != nil && x.Type == y.Type {
		return algebra.NewScalar(algebra.Coalesce, x.Ref(), y.Ref())
	}
	return nil
}

// pairing builds the condition of a division, which leaves some left column unread.
func (b *builder) pairing(g *gene, from sides) algebra.List {
	on := algebra.List{b.link(g.part(0), algebra.Eq, from.left, from.right)}
	b.misfit = b.misfit || !on.Reads().Intersects(from.right.Reads()) || from.left.Reads().SubsetOf(on.Reads())
	return on
}

var comparisons = []*algebra.Op{algebra.Eq, algebra.Eq, algebra.Eq, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.Ne}

// conjunct builds a condition of a shape that queries often have, or now and then of any shape.
func (b *builder) conjunct(g *gene, from sides, depth int) *algebra.Scalar {
	own := slices.Concat(from.left, from.right)
	shape, side := g.pick(16), among(g, from.left, from.right)
	if len(side) == 0 {
		side = own
	}
	if g.oneIn(3) && len(from.outer) > 0 {
		if shape >= 13 {
			return b.comparison(g, from.outer)
		}
		return b.link(g, among(g, comparisons...), side, from.outer)
	}
	if op := b.hintedOperator(g, true); op != nil && op != algebra.Agg && op != algebra.Or && op != algebra.Eq && overloadsOf(op, "") != nil {
		if x := b.scalarNode(g.part(0), op, nil, algebra.Boolean, among(g, side, own), depth); x != nil {
			return x
		}
	}
	switch {
	case shape < 6 && from.right != nil:
		return b.link(g, algebra.Eq, from.left, from.right)
	case shape < 8 && from.right != nil:
		return b.link(g, among(g, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.Ne, algebra.NotDistinct), from.left, from.right)
	case shape == 8 && from.right != nil:
		return b.link(g, among(g, comparisons...), side, side)
	case shape < 2:
		return b.comparison(g, side)
	case shape < 4:
		return b.link(g, among(g, comparisons...), own, own)
	case shape < 12:
		return b.test(g, side)
	case shape < 14 && depth > 0:
		arms := make(algebra.List, b.length(g, 2, 2, 2, 3))
		for i := range arms {
			arm := g.part(i)
			if arms[i] = b.conjunct(arm.part(0), from, 0); arm.oneIn(3) {
				arms[i] = algebra.NewScalar(algebra.And, arms[i], b.conjunct(arm.part(1), from, 0))
			}
		}
		if g.oneIn(6) {
			return algebra.NewScalar(among(g, algebra.Eq, algebra.Ne, algebra.NotDistinct, algebra.Coalesce), arms[0], arms[1])
		}
		return algebra.NewScalar(algebra.Or, arms...)
	}
	return b.scalar(g.part(0), nil, algebra.Boolean, among(g, side, own), 2)
}

// link compares a column of one list with one of another; a foreign key and its target are a likely pair, and so are
// numbers that have several spellings.
func (b *builder) link(g *gene, op *algebra.Op, left, right algebra.List) *algebra.Scalar {
	var pairs, keys [][2]*algebra.Scalar
	for _, x := range left {
		for _, y := range right {
			if x != y && fits(x.Type, y.Type) {
				pairs = append(pairs, [2]*algebra.Scalar{x, y})
			}
		}
	}
	for _, pair := range pairs {
		if b.isForeignKey(pair[0].Column, pair[1].Column) || b.isForeignKey(pair[1].Column, pair[0].Column) ||
			hasSpellings(pair[0]) && hasSpellings(pair[1]) {
			keys = append(keys, pair)
		}
	}
	if g.oneIn(2) && len(keys) > 0 {
		pairs = keys
	}
	if len(pairs) == 0 {
		return b.comparison(g, left)
	}
	pair := among(g, pairs...)
	switch i := g.pick(2); {
	case g.oneIn(2) && hasSpellings(pair[0]) && hasSpellings(pair[1]):
		pair = [2]*algebra.Scalar{algebra.NewCast(pair[0], algebra.Text), algebra.NewCast(pair[1], algebra.Text)}
	case g.oneIn(2) && hasSpellings(pair[i]):
		pair[i] = algebra.NewCall("length", algebra.NewCast(pair[i], algebra.Text))
	case g.oneIn(8):
		pair[i] = b.blurred(g, pair[i])
	}
	if g.oneIn(2) {
		return algebra.NewScalar(op, pair[1], pair[0])
	}
	return algebra.NewScalar(op, pair[0], pair[1])
}

// blurred gives an expression that has one value for several of a column's, or one for NULL.
func (b *builder) blurred(g *gene, c *algebra.Scalar) *algebra.Scalar {
	if g.oneIn(2) && c.Type.Kind == algebra.KindInt {
		return algebra.NewScalar(among(g, algebra.Div, algebra.Mod), c, algebra.Int(2))
	}
	return algebra.NewScalar(algebra.Coalesce, c, b.constant(g, c.Type))
}

func (b *builder) isForeignKey(from, to *algebra.Column) bool {
	for _, child := range b.sources {
		for _, key := range child.Table.ForeignKeys {
			if child.Columns[key.Columns[0]] == from && slices.ContainsFunc(b.sources, func(parent *algebra.Source) bool {
				return parent.Table == key.Target && parent.Columns[key.TargetColumns[0]] == to
			}) {
				return true
			}
		}
	}
	return false
}

// comparison compares a column with a constant.
func (b *builder) comparison(g *gene, columns algebra.List) *algebra.Scalar {
	if len(columns) == 0 {
		return algebra.Bool(false)
	}
	c := among(g, columns...)
	op, value := among(g, comparisons...), b.constant(g, c.Type)
	if text := spelled(g, c); text != c {
		return algebra.NewScalar(op, text, algebra.String(value.Value.Text))
	} else if g.oneIn(8) {
		return algebra.NewScalar(op, value, c)
	}
	return algebra.NewScalar(op, c, value)
}

// test builds a condition on one column, which may well be true of NULL.
func (b *builder) test(g *gene, columns algebra.List) *algebra.Scalar {
	if len(columns) == 0 {
		return algebra.Bool(false)
	}
	c := among(g, columns...)
	var x *algebra.Scalar
	switch shape := g.pick(8); {
	case c.Type.Kind == algebra.KindBool && shape < 6:
		x = c
	case shape < 4:
		return b.comparison(g, algebra.List{c})
	case shape == 4:
		x = algebra.NewScalar(algebra.In, c, b.constant(g, c.Type), b.leaf(g, c.Type, nil))
	default:
		x = algebra.NewScalar(algebra.IsNull, c)
	}
	if g.oneIn(3) {
		return algebra.NewScalar(algebra.Not, x)
	}
	return x
}
