package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// operatorFor finds among some operators the one that has a symbol, or gives nil.
func operatorFor(symbol string, ops ...*algebra.Op) *algebra.Op {
	if i := slices.IndexFunc(ops, func(op *algebra.Op) bool { return op.Symbol() == symbol }); i >= 0 {
		return ops[i]
	}
	return nil
}

func comparison(symbol string) *algebra.Op {
	return operatorFor(symbol, algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge)
}

// operatorName leaves off the schema, which pg_dump writes before the operators of extensions.
func (b *binder) operatorName(parts []*ast.Node, at int32) string {
	if len(parts) > 1 && len(b.declared.signatures().Overloads(builtinName(parts))) == 0 {
		b.refuse(at, "an operator that is qualified by a schema, and that nobody declared,")
	}
	return lastName(parts)
}

// compare gives a comparison. One that belongs to no total order is a call, of which rules assume nothing.
func (b *binder) compare(op *algebra.Op, l, r *algebra.Scalar, at int32) *algebra.Scalar {
	args := algebra.List{l, r}
	if i := slices.IndexFunc(args, (*algebra.Scalar).IsNullConst); op == algebra.NotDistinct && i >= 0 && isRow(args[1-i].Type) {
		return special(operand+" IS NOT DISTINCT FROM NULL", algebra.Boolean, 0, args[1-i])
	} else if op == algebra.NotDistinct && i >= 0 && args[1-i].Type.Kind == algebra.KindOther {
		return algebra.NewScalar(algebra.IsNull, args[1-i]) // its type need have no equality
	}
	if isUndeclared(l) && l.Type.Kind == algebra.KindOther || isUndeclared(r) && r.Type.Kind == algebra.KindOther {
		args = algebra.List{b.adopt(l, r.Type), b.adopt(r, l.Type)}
	}
	call := b.resolve(op.Symbol(), false, args, at)
	if call == nil {
		return algebra.NewScalar(op, args...)
	}
	if !call.BTree && op != algebra.NotDistinct {
		return b.applied(op.Symbol(), call, args, at)
	}
	// Numbers and moments of two types compare by value. For the others it matters which type is converted.
	for i, x := range args {
		if t := algebra.TypeOfEntry(call.Table, call.Args[i]); !t.IsNumber() && !t.IsPointInTime() || x.Type.Kind == algebra.KindOther {
			args[i] = b.convert(x, t)
		}
	}
	return algebra.NewScalar(op, args...)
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

// computes reports whether an operator is the arithmetic of numbers, moments and intervals, which the algebra has.
func computes(call *signature.Call, args algebra.List) bool {
	return isBuiltin(call) && !slices.ContainsFunc(args, func(x *algebra.Scalar) bool {
		return x.Type.Kind == algebra.KindOther && x.Type.Entry().Category != signature.DateCategory
	})
}

func (b *binder) prefix(symbol string, x *algebra.Scalar, at int32) *algebra.Scalar {
	args := algebra.List{x}
	switch call := b.resolve(symbol, false, args, at); {
	case symbol == "+" && computes(call, args):
		return args[0]
	case symbol == "-" && computes(call, args):
		return withType(algebra.Neg, cmp.Or(sameEntry(call.Result, args), algebra.TypeOfEntry(call.Table, call.Result)), args...)
	default:
		return b.applied(symbol, call, args, at)
	}
}

func (b *binder) infix(symbol string, l, r *algebra.Scalar, at int32) *algebra.Scalar {
	if op := comparison(symbol); op != nil {
		return b.compare(op, l, r, at)
	}
	args := algebra.List{l, r}
	call := b.resolve(symbol, false, args, at)
	arithmetic := operatorFor(symbol, algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod)
	like := operatorFor(strings.TrimPrefix(symbol, "!"), algebra.Like, algebra.ILike)
	switch {
	case call == nil && b.isOpen() && like != nil && symbol[0] == '!':
		return not(b.like(like, args[0], args[1], at))
	case call == nil && b.isOpen() && symbol == "^":
		return algebra.NewResolved(algebra.Call, "power", 0, nil, args)
	case !isBuiltin(call):
	case arithmetic != nil && computes(call, args):
		return withType(arithmetic, algebra.TypeOfEntry(call.Table, call.Result), args...)
	case symbol == "^":
		return algebra.NewCall("power", args...)
	case symbol == "||" && call.Result == algebra.Text.Entry():
		for i, x := range args {
			if !x.Type.IsText() {
				args[i] = b.convert(x, algebra.Text)
			}
		}
		return algebra.NewScalar(algebra.Concat, args...)
	case like != nil && args[0].Type.IsText() && args[1].Type.IsText() && symbol[0] == '!':
		return not(b.like(like, args[0], args[1], at))
	case like != nil && args[0].Type.IsText() && args[1].Type.IsText():
		return b.like(like, args[0], args[1], at)
	}
	return b.applied(symbol, call, args, at)
}

func (b *binder) like(op *algebra.Op, x, pattern *algebra.Scalar, at int32) *algebra.Scalar {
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
