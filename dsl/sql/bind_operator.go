package sql

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

func comparison(symbol string) *algebra.Op {
	switch symbol {
	case "=":
		return algebra.Eq
	case "<>":
		return algebra.Ne
	case "<":
		return algebra.Lt
	case "<=":
		return algebra.Le
	case ">":
		return algebra.Gt
	case ">=":
		return algebra.Ge
	}
	return nil
}

func (b *binder) noOperator(symbol string, l, r *algebra.Scalar, at int32) {
	err := b.errorAt(at, "operator does not exist: %s %s %s", l.Type, symbol, r.Type)
	err.Hint = "CAST one side to a type that fits the other"
	b.raise(err)
}

// comparable gives two operands as a comparison sees them.
func (b *binder) comparable(op *algebra.Op, l, r *algebra.Scalar, at int32) (left, right *algebra.Scalar) {
	l, r = b.adopt(l, r.Type), b.adopt(r, l.Type)
	if _, ok := algebra.CommonType(l.Type, r.Type); !ok && !opaque(l.Type) && !opaque(r.Type) {
		symbol := "="
		for _, candidate := range []string{"<>", "<", "<=", ">", ">="} {
			if comparison(candidate) == op {
				symbol = candidate
			}
		}
		b.noOperator(symbol, l, r, at)
	}
	if !l.Type.IsText() || !r.Type.IsText() || l.Type.Kind == r.Type.Kind {
		return l, r
	}
	// Against char, trailing blanks count in a text and not in a varchar.
	t := algebra.Type{Kind: algebra.KindChar}
	if l.Type == algebra.Text || r.Type == algebra.Text {
		t = algebra.Text
	}
	return b.convert(l, t), b.convert(r, t)
}

func (b *binder) compare(op *algebra.Op, l, r *algebra.Scalar, at int32) *algebra.Scalar {
	l, r = b.comparable(op, l, r, at)
	return algebra.NewScalar(op, l, r)
}

func (b *binder) compareRows(op *algebra.Op, l, r algebra.List, at int32) *algebra.Scalar {
	if len(l) != len(r) {
		b.fail(at, "cannot compare a row of %d with a row of %d", len(l), len(r))
	}
	last := len(l) - 1
	switch op {
	case algebra.Eq, algebra.NotDistinct, algebra.Ne:
		tests := make(algebra.List, len(l))
		for i := range l {
			tests[i] = b.compare(op, l[i], r[i], at)
		}
		if op == algebra.Ne {
			return algebra.NewScalar(algebra.Or, tests...)
		}
		return algebra.NewScalar(algebra.And, tests...)
	}
	strict := algebra.Lt
	if op == algebra.Gt || op == algebra.Ge {
		strict = algebra.Gt
	}
	test := b.compare(op, l[last], r[last], at)
	for i := last - 1; i >= 0; i-- {
		b.repeatable(at, "a row comparison", l[i], r[i])
		tie := algebra.NewScalar(algebra.And, b.compare(algebra.Eq, l[i], r[i], at), test)
		test = algebra.NewScalar(algebra.Or, b.compare(strict, l[i], r[i], at), tie)
	}
	return test
}

// test applies the operator of ANY or ALL.
func (b *binder) test(symbol string, l, r algebra.List, at int32) *algebra.Scalar {
	if op := comparison(symbol); op != nil {
		return b.compareRows(op, l, r, at)
	}
	if len(l) != 1 || len(r) != 1 {
		b.fail(at, "operator %s does not compare rows", symbol)
	}
	x := b.infix(symbol, l[0], r[0], at)
	if x.Type.Kind != algebra.KindBool && x.Type.Kind != algebra.KindUnknown {
		b.fail(at, "the operator of ANY or ALL must give a boolean, not %s", x.Type)
	}
	return x
}

func (b *binder) prefix(symbol string, x *algebra.Scalar, at int32) *algebra.Scalar {
	if symbol != "-" && symbol != "+" {
		b.refuse(at, "the prefix operator %s", symbol)
	}
	x = b.adopt(x, algebra.Double)
	if !x.Type.IsNumber() && x.Type.Kind != algebra.KindInterval && !opaque(x.Type) {
		b.fail(at, "operator does not exist: %s %s", symbol, x.Type)
	}
	if symbol == "+" {
		return x
	}
	return algebra.NewScalar(algebra.Neg, x)
}

func (b *binder) infix(symbol string, l, r *algebra.Scalar, at int32) *algebra.Scalar {
	if op := comparison(symbol); op != nil {
		return b.compare(op, l, r, at)
	}
	switch symbol {
	case "+":
		return b.arithmetic(algebra.Add, symbol, l, r, at)
	case "-":
		return b.arithmetic(algebra.Sub, symbol, l, r, at)
	case "*":
		return b.arithmetic(algebra.Mul, symbol, l, r, at)
	case "/":
		return b.arithmetic(algebra.Div, symbol, l, r, at)
	case "%":
		return b.arithmetic(algebra.Mod, symbol, l, r, at)
	case "^":
		return algebra.NewCall("power", b.arguments("power", algebra.List{l, r}, at)...)
	case "||":
		return b.concatenation(l, r, at)
	case "~~":
		return b.like(algebra.Like, l, r, at)
	case "~~*":
		return b.like(algebra.ILike, l, r, at)
	case "!~~", "!~~*":
		return not(b.infix(symbol[1:], l, r, at))
	}
	if strings.Contains(symbol, ".") {
		b.refuse(at, "an operator qualified by a schema")
	}
	if opaque(l.Type) && !untyped(l) {
		return algebra.NewCall(symbol, l, settle(r))
	}
	return algebra.NewCall(symbol, b.arguments(symbol, algebra.List{l, r}, at)...)
}

func (b *binder) arithmetic(op *algebra.Op, symbol string, l, r *algebra.Scalar, at int32) *algebra.Scalar {
	if untyped(l) && untyped(r) {
		b.fail(at, "the types on both sides of %s are unknown; CAST one of them", symbol)
	}
	l, r = b.adopt(l, partnerType(op, r.Type)), b.adopt(r, partnerType(op, l.Type))
	lt, rt := l.Type, r.Type
	additive := op == algebra.Add || op == algebra.Sub
	shifts := func(moment, by algebra.Type) bool {
		return isMoment(moment) && by == algebra.Interval || moment == algebra.Date && by.Kind == algebra.KindInt
	}
	switch {
	case lt.IsNumber() && rt.IsNumber():
		if op == algebra.Mod && max(lt.Kind, rt.Kind) == algebra.KindFloat {
			b.noOperator(symbol, l, r, at)
		}
	case op == algebra.Sub && isMoment(lt) && isMoment(rt) && (opaque(lt) || opaque(rt)):
		return withType(op, algebra.Interval, l, r)
	case op == algebra.Add && lt == algebra.Interval && rt == algebra.Timestamptz:
		return withType(op, rt, l, r)
	case op == algebra.Sub && isMoment(lt) && isMoment(rt),
		additive && (shifts(lt, rt) || lt == algebra.Interval && rt == lt),
		op == algebra.Add && shifts(rt, lt),
		(op == algebra.Mul || op == algebra.Div) && lt == algebra.Interval && rt.IsNumber(),
		op == algebra.Mul && lt.IsNumber() && rt == algebra.Interval:
	case opaque(lt) || opaque(rt):
		return withType(op, algebra.Type{}, l, r)
	default:
		b.noOperator(symbol, l, r, at)
	}
	return algebra.NewScalar(op, l, r)
}

// partnerType gives the type that an untyped operand takes from the other one.
func partnerType(op *algebra.Op, other algebra.Type) algebra.Type {
	switch {
	case op == algebra.Add && (isMoment(other) && other != algebra.Date || other == algebra.TimeOfDay):
		return algebra.Interval
	case op == algebra.Sub && other.Name == "jsonb":
		return algebra.Text
	case op == algebra.Add && other == algebra.Date:
		return algebra.Integer
	case (op == algebra.Mul || op == algebra.Div) && other == algebra.Interval:
		return algebra.Double
	}
	return other
}

func (b *binder) concatenation(l, r *algebra.Scalar, at int32) *algebra.Scalar {
	joinsAsText := func(t algebra.Type) bool {
		return t.Kind != algebra.KindOther || t.Name != "jsonb" && t.Name != "bytea" && t.Name != "tsvector" && !isArray(t)
	}
	if !joinsAsText(l.Type) || !joinsAsText(r.Type) {
		return algebra.NewCall("||", b.adopt(l, r.Type), b.adopt(r, l.Type))
	}
	args := algebra.List{b.adopt(l, algebra.Text), b.adopt(r, algebra.Text)}
	if lt, rt := args[0].Type, args[1].Type; !lt.IsText() && !rt.IsText() && !opaque(lt) && !opaque(rt) {
		b.noOperator("||", l, r, at)
	}
	for i, x := range args {
		if !x.Type.IsText() {
			args[i] = b.convert(x, algebra.Text)
		}
	}
	return algebra.NewScalar(algebra.Concat, args...)
}

func (b *binder) like(op *algebra.Op, x, pattern *algebra.Scalar, at int32) *algebra.Scalar {
	x, pattern = b.adopt(x, algebra.Text), b.adopt(pattern, algebra.Text)
	if !x.Type.IsText() && !opaque(x.Type) || !pattern.Type.IsText() && !opaque(pattern.Type) {
		b.noOperator(strings.ToUpper(op.Name), x, pattern, at)
	}
	if args := pattern.Args; pattern.Op == algebra.Call && pattern.Name == "like_escape" && hasValue(args[0]) && hasValue(args[1]) {
		pattern = algebra.String(b.withBackslashes(args[0].Value.Text, args[1].Value.Text, at))
	}
	return algebra.NewScalar(op, x, pattern)
}

func hasValue(x *algebra.Scalar) bool { return x.Op == algebra.Const && !x.Value.Null }

// withBackslashes rewrites a LIKE pattern from its own escape character to the standard one.
func (b *binder) withBackslashes(pattern, escape string, at int32) string {
	if len([]rune(escape)) > 1 {
		b.fail(at, "ESCAPE must be empty or one character")
	}
	var out strings.Builder
	escaped := false
	for _, r := range pattern {
		if !escaped && string(r) == escape {
			out.WriteByte('\\')
			escaped = true
			continue
		}
		if !escaped && r == '\\' {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		escaped = false
	}
	return out.String()
}

func (b *binder) sortFlags(n *ast.SortBy) algebra.Flags {
	var flags algebra.Flags
	switch n.SortbyDir {
	case ast.SortByDir_SORTBY_USING:
		b.refuse(n.Location, "ORDER BY … USING")
	case ast.SortByDir_SORTBY_DESC:
		flags = algebra.Descending | algebra.NullsFirst
	}
	switch n.SortbyNulls {
	case ast.SortByNulls_SORTBY_NULLS_FIRST:
		flags |= algebra.NullsFirst
	case ast.SortByNulls_SORTBY_NULLS_LAST:
		flags &^= algebra.NullsFirst
	}
	return flags
}

func (b *binder) sortKey(node *ast.Node, s *scope) *algebra.Scalar {
	n := node.GetSortBy()
	return algebra.NewSortKey(settle(b.expr(n.Node, s)), b.sortFlags(n))
}
