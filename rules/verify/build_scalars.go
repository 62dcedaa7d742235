package verify

import (
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
)

// anything stands for the type of an expression that may have any.
var anything = algebra.Type{}

// someType picks a type, mostly one that a column has.
func someType(g *gene, columns algebra.List) algebra.Type {
	if g.oneIn(5) || len(columns) == 0 {
		return among(g, algebra.Integer, algebra.Integer, algebra.Integer, algebra.Boolean, algebra.Boolean, algebra.Text, algebra.Numeric)
	}
	return among(g, columns...).Type
}

// fits reports whether values of two types can be compared.
func fits(a, b algebra.Type) bool { return sameKind(a, b) || a.IsNumber() && b.IsNumber() }

func sameKind(a, b algebra.Type) bool { return a.Kind == b.Kind && a.Name == b.Name }

// sameType reports whether two types differ at most in their lengths.
func sameType(a, b algebra.Type) bool {
	switch a.Kind {
	case algebra.KindInt, algebra.KindFloat:
		return a == b
	case algebra.KindText:
		return a.Kind == b.Kind && (a.Size == 0) == (b.Size == 0)
	}
	return sameKind(a, b)
}

// literal gives the constant that a pattern spells, or nil.
func literal(pattern *dsl.Tree) *algebra.Scalar {
	switch word := pattern.Word(); word {
	case "true", "false":
		return algebra.Bool(word == "true")
	case "null":
		return algebra.Null(algebra.Type{})
	}
	if len(pattern.Heads) > 0 || pattern.SQL != nil {
		return nil
	}
	n, _ := strconv.ParseInt(pattern.Number, 10, 64)
	return algebra.Int(n)
}

func ofKind(columns algebra.List, t algebra.Type) algebra.List {
	return columns.Filter(func(c *algebra.Scalar) bool { return sameKind(c.Type, t) })
}

// leaf gives a column of a kind, or a constant.
func (b *builder) leaf(g *gene, t algebra.Type, columns algebra.List) *algebra.Scalar {
	columns = ofKind(columns, t)
	switch shape := g.pick(36); {
	case shape < 24 && len(columns) > 0:
		return among(g, columns...)
	case shape == 32:
		return b.parameter(b.constant(g, t))
	case shape > 32:
		return algebra.Null(t)
	}
	return b.constant(g, t)
}

// parameter hides a value from the rule. It is put back before the trees run.
func (b *builder) parameter(value *algebra.Scalar) *algebra.Scalar {
	b.arguments = append(b.arguments, value)
	return algebra.Make(algebra.Scalar{Op: algebra.Param, Name: strconv.Itoa(len(b.arguments)), Type: value.Type})
}

// value gives an expression of any type.
func (b *builder) value(g *gene, columns algebra.List) *algebra.Scalar {
	if !g.oneIn(2) && len(columns) > 0 {
		return spelled(g, among(g, columns...))
	}
	t := someType(g, columns)
	if g.oneIn(4) && len(columns) > 0 { // select lists often flag or label rows by what was computed last
		test := b.comparison(g.part(0), columns[len(columns)-1:])
		return among(g, test, algebra.NewScalar(algebra.Case, test, b.constant(g, t), b.constant(g, t)))
	}
	return b.scalar(g.part(0), nil, t, columns, 1)
}

// spelled now and then gives the text of a number that has several spellings, and else x.
func spelled(g *gene, x *algebra.Scalar) *algebra.Scalar {
	if g.oneIn(2) && x.Type == algebra.Numeric {
		return algebra.NewCast(x, algebra.Text)
	}
	return x
}

// scalar builds an expression of a type that fits a pattern, which may be nil.
func (b *builder) scalar(g *gene, pattern *dsl.Tree, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	name := variable(pattern)
	x := b.scalars[name]
	switch {
	case x != nil:
	case name != "":
		x = b.anyScalar(g, t, columns, depth)
	case pattern.SQL != nil:
		x = b.sqlScalar(g, pattern.SQL.Text, columns)
	case literal(pattern) == nil:
		x = b.scalarNode(g, head(g, pattern), pattern, t, columns, depth)
	case literal(pattern).IsNullConst():
		x = algebra.Null(t)
	default:
		x = literal(pattern)
	}
	if x == nil {
		b.misfit, x = true, algebra.Null(t)
	}
	if name == "" && pattern.Label != nil {
		name = pattern.Label.Text
	}
	if name != "" && name != "_" {
		b.scalars[name] = x
	}
	b.misfit = b.misfit || t != anything && x.Type.Kind != t.Kind
	b.built = append(b.built, x)
	return x
}

// The operators that fill a pattern's names. One that cannot give the wanted type leaves a leaf.
var (
	booleanOperators = []*algebra.Op{
		algebra.Eq, algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.NotDistinct, algebra.IsNull,
		algebra.IsNull, algebra.IsTrue, algebra.In, algebra.Like, algebra.ILike, algebra.Not, algebra.Not,
		algebra.And, algebra.And, algebra.And, algebra.Or, algebra.Or, algebra.Or,
	}
	numberOperators = []*algebra.Op{algebra.Add, algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod, algebra.Neg}
	otherOperators  = []*algebra.Op{algebra.Coalesce, algebra.Coalesce, algebra.Case, algebra.Cast, algebra.Call}
)

func (b *builder) anyScalar(g *gene, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	shape := g.pick(8)
	if shape == 7 { // guards often look for the same thing in two places
		readable := columns.Reads()
		earlier := b.built.Filter(func(x *algebra.Scalar) bool {
			return sameKind(x.Type, t) && x.Reads().SubsetOf(readable) && !x.Contains(algebra.Agg)
		})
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
	case t.IsText():
		operators = []*algebra.Op{algebra.Concat}
	default:
		operators = numberOperators
	}
	op := among(g, operators...)
	if g.oneIn(4) && len(b.functions) > 0 {
		op = algebra.Call
	} else if hinted := b.hintedOperator(g, true); hinted != nil && hinted != algebra.Agg && overloadsOf(hinted, "") != nil {
		op = hinted
	}
	if x := b.scalarNode(g, op, nil, t, columns, depth-1); x != nil {
		return x
	}
	return b.leaf(g, t, columns)
}

// scalarNode builds a node of an operator, or gives nil if none has the type.
func (b *builder) scalarNode(g *gene, op *algebra.Op, pattern *dsl.Tree, t algebra.Type, columns algebra.List, depth int) *algebra.Scalar {
	if t == anything && op.Arity == 0 {
		t = someType(g, columns)
	}
	switch op {
	case algebra.WholeRow, algebra.Syntax, algebra.Locking:
		return nil
	case algebra.Ref:
		return b.leaf(g, t, columns)
	case algebra.Const:
		return b.leaf(g, t, nil)
	case algebra.Param:
		return b.parameter(b.constant(g, t))
	case algebra.Filtered:
		patterns := inputPatterns(pattern, 2)
		call := b.aggregateOver(g.part(0), patterns[0], columns, false)
		return algebra.NewScalar(op, call, b.scalar(g.part(1), patterns[1], algebra.Boolean, columns, depth))
	case algebra.Over:
		return b.windowCall(g, pattern, columns)
	case algebra.Agg:
		return b.aggregateOver(g, pattern, columns, false)
	case algebra.Call:
		return b.function(g, op, b.callable(g, algebra.ScalarFunction, scalarFunctions), pattern, t, columns, depth)
	}
	count := op.Arity
	switch op {
	case algebra.Case:
		count = among(g, 3, 3, 5)
	case algebra.And, algebra.Or, algebra.In, algebra.Coalesce:
		count = b.length(g, 2, 2, 3)
	}
	patterns := inputPatterns(pattern, count)
	o := b.choose(g, overloadsOf(op, ""), t, columns, func(*overload) []*dsl.Tree { return patterns })
	if o == nil {
		return nil
	}
	return o.apply(b.operands(g, o, patterns, columns, depth))
}

// choose picks an overload that gives a type and suits the patterns of its arguments; if it can, one that the columns
// can be arguments of.
func (b *builder) choose(g *gene, all []*overload, t algebra.Type, columns algebra.List, patterns func(*overload) []*dsl.Tree) *overload {
	favourite := someType(g, columns)
	if len(all) > 0 && favourite.Kind >= algebra.KindInterval {
		all = append(slices.Clip(all), overloadsFor(all[0].op, favourite)...)
	}
	var best []*overload
	bestScore := 0
	for _, o := range all {
		if t != anything && !sameKind(o.result, t) || !b.suits(o, patterns(o)) {
			continue
		}
		score := 1
		if slices.ContainsFunc(o.params, func(p algebra.Type) bool { return sameKind(p, favourite) }) {
			score++
		}
		if !slices.ContainsFunc(o.params, func(p algebra.Type) bool { return isRare(p) && len(ofKind(columns, p)) == 0 }) {
			score += 2
		}
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore {
			best = append(best, o)
		}
	}
	if len(best) == 0 {
		return nil
	}
	// The first is the plainest, and gets more than its share.
	return best[max(g.pick(len(best)+1)-1, 0)]
}

// isRare reports whether a type is worth an operand only where some column has it.
func isRare(t algebra.Type) bool {
	return t.Kind == algebra.KindFloat || t.Kind == algebra.KindChar || t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp || t.Kind == algebra.KindOther
}

func (b *builder) suits(o *overload, patterns []*dsl.Tree) bool {
	for i, pattern := range patterns {
		if !o.takes(len(patterns)) || !b.mayBe(pattern, o.param(i, len(patterns))) {
			return false
		}
	}
	return o.takes(len(patterns))
}

// mayBe reports whether what a pattern matches can have a type, as far as its top shows.
func (b *builder) mayBe(pattern *dsl.Tree, t algebra.Type) bool {
	if name := variable(pattern); name != "" {
		return b.scalars[name] == nil || b.scalars[name].Type.Kind == t.Kind
	} else if x := literal(pattern); x != nil {
		return x.IsNullConst() || x.Type.Kind == t.Kind
	}
	return pattern.SQL != nil || slices.ContainsFunc(pattern.Heads, func(head dsl.Name) bool {
		all := overloadsOf(algebra.Lookup(head.Text), "")
		return all == nil || slices.ContainsFunc(all, func(o *overload) bool { return o.result.Kind == t.Kind })
	})
}

// operands builds the arguments of an overload.
func (b *builder) operands(g *gene, o *overload, patterns []*dsl.Tree, columns algebra.List, depth int) algebra.List {
	args := make(algebra.List, len(patterns))
	for i, p := range patterns {
		part, t, name := g.part(i), o.param(i, len(args)), variable(p)
		switch isFree := name != "" && b.scalars[name] == nil; {
		case isFree && i == 1 && (o.op == algebra.Div || o.op == algebra.Mod) && (p == nil || part.oneIn(2)):
			args[i] = b.divisor(part, t, columns)
		case isFree && i == 1 && (o.op == algebra.Like || o.op == algebra.ILike) && part.oneIn(2):
			args[i] = algebra.String(among(part, "a%", "%", "_", "%b", "A%", "a_", "%a%", `\%`))
		case isFree && i == 0 && len(o.params) == 2 && t.IsText() && o.params[1].Kind >= algebra.KindDate:
			args[i] = algebra.String(among(part, "year", "month", "day", "quarter", "week"))
		case isFree && i > 0 && len(args) > 4 && o.op == algebra.In:
			args[i] = b.constant(part, t)
		default:
			args[i] = b.scalar(part, p, t, columns, depth)
			continue
		}
		if name != "_" {
			b.scalars[name] = args[i]
		}
	}
	return args
}

// divisor is never 0, since when a division by zero fails is up to the database. Rules cannot always tell that.
func (b *builder) divisor(g *gene, t algebra.Type, columns algebra.List) *algebra.Scalar {
	nonZero := among(g, constants(literalType(t), []string{"2", "1", "3", "-2"})...)
	if !g.oneIn(2) {
		return nonZero
	}
	x := b.scalar(g.part(0), nil, t, columns, 0)
	return algebra.NewScalar(algebra.Coalesce, algebra.NewCall("nullif", x, constants(nonZero.Type, []string{"0"})[0]), nonZero)
}
