package verify

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

func anyType(g *gene) algebra.Type {
	return among(g, algebra.Integer, algebra.Integer, algebra.Integer, algebra.Integer, algebra.Boolean, algebra.Text, decimalType)
}

// fits reports whether values of two types can be compared.
func fits(a, b algebra.Type) bool { return a.Kind == b.Kind || a.IsNumber() && b.IsNumber() }

// literal gives the constant that a pattern spells, or nil.
func literal(pattern *dsl.Tree) *algebra.Scalar {
	switch word := pattern.Word(); word {
	case "true", "false":
		return algebra.Bool(word == "true")
	case "null":
		return algebra.Null(algebra.Type{})
	}
	if len(pattern.Heads) > 0 {
		return nil
	}
	n, _ := strconv.ParseInt(pattern.Number, 10, 64)
	return algebra.Int(n)
}

// leaf gives a column of a kind, or a constant.
func (b *builder) leaf(g *gene, t algebra.Type, columns algebra.List) *algebra.Scalar {
	columns = columns.Filter(func(c *algebra.Scalar) bool { return c.Type.Kind == t.Kind })
	switch shape := g.pick(12); {
	case shape < 8 && len(columns) > 0:
		return among(g, columns...)
	case shape == 11:
		return algebra.Null(t)
	}
	return constant(t, g.pick(domain))
}

// operand gives a column of a kind, or now and then an expression.
func (b *builder) operand(g *gene, t algebra.Type, columns algebra.List) *algebra.Scalar {
	if g.oneIn(5) {
		return b.scalar(g.part(0), nil, t, columns, 1)
	}
	return b.leaf(g, t, columns)
}

// value gives an expression of any type.
func (b *builder) value(g *gene, columns algebra.List) *algebra.Scalar {
	if !g.oneIn(2) && len(columns) > 0 {
		return among(g, columns...)
	}
	return b.scalar(g.part(0), nil, anyType(g), columns, 1)
}

var (
	booleanOperators = []*algebra.Op{
		algebra.Eq, algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.NotDistinct, algebra.IsNull,
		algebra.IsNull, algebra.IsTrue, algebra.In, algebra.Like, algebra.ILike, algebra.Not, algebra.Not,
		algebra.And, algebra.And, algebra.And, algebra.Or, algebra.Or, algebra.Or,
	}
	numberOperators = []*algebra.Op{algebra.Add, algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod, algebra.Neg}
	otherOperators  = []*algebra.Op{algebra.Coalesce, algebra.Coalesce, algebra.Case, algebra.Cast, algebra.Call}
)

// typeOf gives the type that a pattern's value must have, and false if it may have any.
func (b *builder) typeOf(g *gene, pattern *dsl.Tree) (algebra.Type, bool) {
	if x := b.scalars[variable(pattern)]; x != nil {
		return x.Type, true
	} else if variable(pattern) != "" {
		return algebra.Type{}, false
	} else if x := literal(pattern); x != nil {
		return x.Type, !x.IsNullConst()
	}
	switch op := head(g, pattern); {
	case slices.Contains(booleanOperators, op):
		return algebra.Boolean, true
	case slices.Contains(numberOperators, op):
		return among(g, algebra.Integer, algebra.Integer, decimalType), true
	case op == algebra.Concat:
		return algebra.Text, true
	}
	return algebra.Type{}, false
}

// commonType picks a type that suits all of some patterns.
func (b *builder) commonType(g *gene, patterns ...*dsl.Tree) algebra.Type {
	for _, pattern := range patterns {
		if t, demanded := b.typeOf(g, pattern); demanded {
			return t
		}
	}
	return anyType(g)
}

// scalar builds an expression of a type that fits a pattern, which may be nil.
func (b *builder) scalar(g *gene, pattern *dsl.Tree, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	name := variable(pattern)
	x := b.scalars[name]
	switch {
	case x != nil:
	case name != "":
		x = b.anyScalar(g, t, columns, depth)
	case literal(pattern) == nil:
		x = b.scalarNode(g, head(g, pattern), pattern, t, columns, depth)
	case literal(pattern).IsNullConst():
		x = algebra.Null(t)
	default:
		x = literal(pattern)
	}
	if name != "" && name != "_" {
		b.scalars[name] = x
	}
	b.misfit = b.misfit || !fits(x.Type, t)
	b.built = append(b.built, x)
	return x
}

func (b *builder) anyScalar(g *gene, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	shape := g.pick(8)
	if shape == 7 { // guards often look for the same thing in two places
		readable := columns.Reads()
		earlier := b.built.Filter(func(x *algebra.Scalar) bool { return x.Type.Kind == t.Kind && x.Reads().SubsetOf(readable) })
		if len(earlier) > 0 {
			return among(g, earlier...)
		}
	}
	operators := otherOperators
	switch {
	case t.Kind == algebra.KindBool && (shape == 1 || shape == 2):
		return b.test(g, columns)
	case depth <= 0 || shape < 3 || shape == 3 && t.Kind != algebra.KindBool:
		return b.leaf(g, t, columns)
	case g.oneIn(3) && t.Kind != algebra.KindBool || g.oneIn(8):
	case t.Kind == algebra.KindBool:
		operators = booleanOperators
	case t.IsNumber():
		operators = numberOperators
	default:
		operators = []*algebra.Op{algebra.Concat}
	}
	return b.scalarNode(g, among(g, operators...), nil, t, columns, depth-1)
}

func (b *builder) scalarNode(g *gene, op *algebra.Op, pattern *dsl.Tree, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	count := op.Arity
	switch op {
	case algebra.Ref:
		return b.leaf(g, t, columns)
	case algebra.Const:
		return b.leaf(g, t, nil)
	case algebra.Case:
		count = among(g, 3, 3, 5)
	case algebra.Call, algebra.Agg:
		count = among(g, 1, 1, 2)
	case algebra.And, algebra.Or, algebra.In, algebra.Coalesce:
		count = among(g, 2, 2, 3)
	}
	patterns := inputPatterns(pattern, count)
	operand := b.operandType(g, op, patterns, t)
	args := make(algebra.List, len(patterns))
	for i, p := range patterns {
		switch part := g.part(i); {
		case op == algebra.Case && i%2 == 0 && i < len(args)-1, op == algebra.Filtered && i == 1:
			args[i] = b.scalar(part, p, algebra.Boolean, columns, depth)
		case op == algebra.Filtered && variable(p) != "":
			args[i] = b.aggregateCall(part, columns, nil, true)
		case i == 1 && pattern == nil && (op == algebra.Div || op == algebra.Mod):
			args[i] = b.divisor(part, columns)
		case i == 1 && (op == algebra.Like || op == algebra.ILike) && variable(p) != "" && b.scalars[variable(p)] == nil && !part.oneIn(4):
			args[i] = algebra.String(among(part, "a", "a%", "%", "_", "%b", "A%", ""))
		default:
			args[i] = b.scalar(part, p, operand, columns, depth)
		}
	}
	return b.apply(g, op, args, t)
}

// divisor is never 0, since when a division by zero fails is up to the database. Rules cannot always tell that.
func (b *builder) divisor(g *gene, columns algebra.List) *algebra.Scalar {
	constant := algebra.Int(among[int64](g, 2, 1, 3))
	if g.oneIn(2) {
		return constant
	}
	x := b.scalar(g.part(0), nil, algebra.Integer, columns, 0)
	return algebra.NewScalar(algebra.Coalesce, algebra.NewCall("nullif", x, algebra.Int(0)), constant)
}

// operandType picks the type of an operator's arguments, given that of its result.
func (b *builder) operandType(g *gene, op *algebra.Op, patterns []*dsl.Tree, result algebra.Type) algebra.Type {
	switch {
	case op.IsComparison(), op == algebra.NotDistinct, op == algebra.In, op == algebra.IsNull:
		return b.commonType(g, patterns...)
	case op == algebra.Like, op == algebra.ILike, op == algebra.Concat:
		return algebra.Text
	case op == algebra.Cast && result.Kind == algebra.KindInt:
		return among(g, algebra.Integer, decimalType)
	case op == algebra.Cast && result.Kind != algebra.KindBool:
		return algebra.Integer
	case slices.Contains(booleanOperators, op):
		return algebra.Boolean
	case slices.Contains(numberOperators, op) && !result.IsNumber():
		return algebra.Integer
	}
	return result
}

// apply makes the node, picking the function where the operator is a call.
func (b *builder) apply(g *gene, op *algebra.Op, args algebra.List, t algebra.Type) *algebra.Scalar {
	switch {
	case op == algebra.Cast:
		return algebra.NewCast(args[0], t.Unbounded())
	case op == algebra.Agg && len(args) == 0:
		return algebra.NewAgg("count", 0)
	case op == algebra.Agg && len(args) == 1 && t.IsNumber():
		return algebra.NewAgg(among(g, "count", "sum", "min", "max", "avg"), among(g, 0, 0, algebra.DistinctArgs), args...)
	case op == algebra.Call && len(args) == 1 && t.IsNumber():
		return algebra.NewCall("abs", args...)
	case op == algebra.Call && len(args) == 1 && t.IsText():
		return algebra.NewCall("lower", args...)
	case op == algebra.Call && len(args) > 0:
		return algebra.NewCall(among(g, "least", "greatest"), args...)
	case op == algebra.Case && len(args)%2 == 1 && len(args) > 1, op == algebra.In && len(args) > 1,
		op == algebra.Coalesce, op == algebra.Concat, op == algebra.Filtered,
		op != algebra.In && slices.Contains(booleanOperators, op), slices.Contains(numberOperators, op):
		return algebra.NewScalar(op, args...)
	}
	b.misfit = true
	return algebra.Null(t)
}
