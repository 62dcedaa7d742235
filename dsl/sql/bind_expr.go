package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// expr binds an expression. The result may be untyped.
func (b *binder) expr(node *ast.Node, s *scope) *algebra.Scalar {
	b.grow(func() int32 { return locate(node) })
	x := b.exprByKind(node, s)
	b.noteExpression(node, x, s)
	if x.Size() > maxExpressionSize {
		b.fail(locate(node), "the expression is larger than the limit of %d nodes once written out", maxExpressionSize)
	}
	return x
}

func (b *binder) exprByKind(node *ast.Node, s *scope) *algebra.Scalar {
	switch n := node.Node.(type) {
	case *ast.Node_ColumnRef:
		if x := b.holeValue(n.ColumnRef); x != nil {
			return b.placed(x, s)
		}
		x := b.columnRef(n.ColumnRef, s)
		if s.clause.aggregates {
			s.mention(x, n.ColumnRef.Location)
		}
		return x
	case *ast.Node_AConst:
		return b.constant(n.AConst)
	case *ast.Node_ParamRef:
		return b.parameter(n.ParamRef)
	case *ast.Node_TypeCast:
		return b.cast(n.TypeCast, s)
	case *ast.Node_CollateClause:
		return b.collate(n.CollateClause, s)
	case *ast.Node_AExpr:
		return b.operation(n.AExpr, s)
	case *ast.Node_BoolExpr:
		return b.connective(n.BoolExpr, s)
	case *ast.Node_NullTest:
		return b.nullTest(n.NullTest, s)
	case *ast.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest, s)
	case *ast.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr, s)
	case *ast.Node_CoalesceExpr:
		return b.coalesce(n.CoalesceExpr, s)
	case *ast.Node_MinMaxExpr:
		name, _ := outputName(node)
		args := b.exprs(n.MinMaxExpr.Args, s)
		b.unify(args, strings.ToUpper(name), n.MinMaxExpr.Location)
		return b.apply(name, n.MinMaxExpr.Location, args...)
	case *ast.Node_SqlvalueFunction:
		name, _ := outputName(node)
		if _, known := algebra.LookupFunction(name); !known {
			b.refuse(n.SqlvalueFunction.Location, "%s", strings.ToUpper(strings.Replace(name, "_n", " with a precision", 1)))
		}
		return algebra.NewCall(name)
	case *ast.Node_AArrayExpr:
		return b.array(n.AArrayExpr, s)
	case *ast.Node_AIndirection:
		return b.indirection(n.AIndirection, s)
	case *ast.Node_RowExpr:
		return b.rowValue(n.RowExpr, s)
	case *ast.Node_MergeSupportFunc:
		return special("merge_action()", algebra.Text, algebra.Volatile)
	case *ast.Node_FuncCall:
		return b.call(n.FuncCall, s)
	case *ast.Node_GroupingFunc:
		return b.groupingCall(n.GroupingFunc, s)
	case *ast.Node_SubLink:
		return b.subquery(n.SubLink, s)
	}
	b.refuse(locate(node), "%s", describe(node))
	return nil
}

func (b *binder) exprs(nodes []*ast.Node, s *scope) algebra.List {
	xs := make(algebra.List, len(nodes))
	for i, node := range nodes {
		xs[i] = b.expr(node, s)
	}
	return xs
}

// row binds the fields of a row value. Any other expression is a row of one.
func (b *binder) row(node *ast.Node, s *scope) algebra.List {
	if r := node.GetRowExpr(); r != nil && len(r.Args) > 0 {
		return b.exprs(r.Args, s)
	}
	return algebra.List{b.expr(node, s)}
}

func (b *binder) condition(node *ast.Node, s *scope) *algebra.Scalar {
	x := b.adopt(b.expr(node, s), algebra.Boolean)
	if x.Type.Kind != algebra.KindBool && x.Type.Kind != algebra.KindUnknown {
		b.fail(locate(node), "a condition must be of type boolean, not %s", x.Type)
	}
	return x
}

func not(x *algebra.Scalar) *algebra.Scalar { return algebra.NewScalar(algebra.Not, x) }

func withType(op *algebra.Op, t algebra.Type, args ...*algebra.Scalar) *algebra.Scalar {
	return algebra.Make(algebra.Scalar{Op: op, Args: args, Type: t})
}

// repeatable refuses a construct that would evaluate a volatile operand more often than SQL does.
func (b *binder) repeatable(at int32, construct string, operands ...*algebra.Scalar) {
	if algebra.List(operands).IsVolatile() && !b.isOpen() {
		b.refuse(at, "%s over a volatile or unknown function", construct)
	}
}

func (b *binder) connective(n *ast.BoolExpr, s *scope) *algebra.Scalar {
	defer s.clause.forget(len(s.clause.reached))
	args := make(algebra.List, len(n.Args))
	for i, arg := range n.Args {
		if args[i] = b.condition(arg, s); n.Boolop == ast.BoolExprType_OR_EXPR {
			s.clause.assume(notTrue(args[i]))
		}
	}
	switch n.Boolop {
	case ast.BoolExprType_AND_EXPR:
		return algebra.NewScalar(algebra.And, args...)
	case ast.BoolExprType_OR_EXPR:
		return algebra.NewScalar(algebra.Or, args...)
	}
	return not(args[0])
}

func (b *binder) nullTest(n *ast.NullTest, s *scope) *algebra.Scalar {
	tests := b.row(n.Arg, s)
	if n.Arg.GetRowExpr() == nil && isRow(tests[0].Type) { // it tests the fields, so neither form is the other's negation
		return special(operand+" "+strings.ReplaceAll(n.Nulltesttype.String(), "_", " "), algebra.Boolean, 0, tests[0])
	}
	for i, x := range tests {
		if tests[i] = algebra.NewScalar(algebra.IsNull, settle(x)); n.Nulltesttype == ast.NullTestType_IS_NOT_NULL {
			tests[i] = not(tests[i])
		}
	}
	return algebra.NewScalar(algebra.And, tests...)
}

func (b *binder) booleanTest(n *ast.BooleanTest, s *scope) *algebra.Scalar {
	x, op := b.condition(n.Arg, s), algebra.IsTrue
	switch n.Booltesttype {
	case ast.BoolTestType_IS_FALSE, ast.BoolTestType_IS_NOT_FALSE:
		x = not(x)
	case ast.BoolTestType_IS_UNKNOWN, ast.BoolTestType_IS_NOT_UNKNOWN:
		op = algebra.IsNull
	}
	switch n.Booltesttype {
	case ast.BoolTestType_IS_TRUE, ast.BoolTestType_IS_FALSE, ast.BoolTestType_IS_UNKNOWN:
		return algebra.NewScalar(op, x)
	}
	return not(algebra.NewScalar(op, x))
}

func (b *binder) caseExpr(n *ast.CaseExpr, s *scope) *algebra.Scalar {
	var subject *algebra.Scalar
	if n.Arg != nil {
		if subject = settle(b.expr(n.Arg, s)); len(n.Args) > 1 {
			b.repeatable(n.Location, "CASE x WHEN", subject)
		}
	}
	// PostgreSQL looks at ELSE first when it chooses the type.
	results := algebra.List{algebra.Null(algebra.Type{})}
	var conditions algebra.List
	defer s.clause.forget(len(s.clause.reached))
	for _, node := range n.Args {
		arm := node.GetCaseWhen()
		if subject == nil {
			conditions = append(conditions, b.condition(arm.Expr, s))
		} else {
			conditions = append(conditions, b.compare(algebra.Eq, subject, b.expr(arm.Expr, s), arm.Location))
		}
		taken, before := conditions[len(conditions)-1], len(s.clause.reached)
		s.clause.assume(taken)
		results = append(results, b.expr(arm.Result, s))
		s.clause.forget(before)
		s.clause.assume(notTrue(taken))
	}
	if n.Defresult != nil {
		results[0] = b.expr(n.Defresult, s)
	}
	t := b.unify(results, "CASE", n.Location)
	args := make(algebra.List, 0, 2*len(results))
	for i, condition := range conditions {
		args = append(args, condition, results[i+1])
	}
	return withType(algebra.Case, t, append(args, results[0])...)
}

func (b *binder) operation(n *ast.A_Expr, s *scope) *algebra.Scalar {
	symbol, at := b.operatorName(n.Name, n.Location), n.Location
	switch n.Kind {
	case ast.A_Expr_Kind_AEXPR_IN:
		in := b.inList(b.row(n.Lexpr, s), n.Rexpr.GetList().GetItems(), s, at)
		if symbol == "<>" {
			return not(in)
		}
		return in
	case ast.A_Expr_Kind_AEXPR_OP_ANY, ast.A_Expr_Kind_AEXPR_OP_ALL:
		return b.overArray(n, s)
	case ast.A_Expr_Kind_AEXPR_DISTINCT:
		return not(b.compareRows(algebra.NotDistinct, b.row(n.Lexpr, s), b.row(n.Rexpr, s), at))
	case ast.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.compareRows(algebra.NotDistinct, b.row(n.Lexpr, s), b.row(n.Rexpr, s), at)
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		test := b.compare(algebra.Eq, b.expr(n.Lexpr, s), b.expr(n.Rexpr, s), at)
		value := settle(test.Args[0])
		if equal := test.Signature(); equal != nil && equal.Params[0].Entry() != value.Type.Entry() {
			value = algebra.NewCast(value, equal.Params[0]) // the result is the operand as = takes it
		}
		return algebra.NewCall("nullif", value, test.Args[1])
	case ast.A_Expr_Kind_AEXPR_BETWEEN, ast.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return b.between(n, s)
	case ast.A_Expr_Kind_AEXPR_NOT_BETWEEN, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return not(b.between(n, s))
	}
	if n.Lexpr == nil {
		return b.prefix(symbol, b.expr(n.Rexpr, s), at)
	}
	if op := comparison(symbol); op != nil && n.Lexpr.GetRowExpr() != nil && (n.Rexpr.GetRowExpr() != nil || n.Rexpr.GetSubLink() != nil) {
		if sub := n.Rexpr.GetSubLink(); sub.GetSubLinkType() == ast.SubLinkType_EXPR_SUBLINK {
			left := b.row(n.Lexpr, s)
			return b.compareRows(op, left, b.rowSubquery(sub, len(left), s), at)
		}
		return b.compareRows(op, b.row(n.Lexpr, s), b.row(n.Rexpr, s), at)
	}
	return b.infix(symbol, b.expr(n.Lexpr, s), b.expr(n.Rexpr, s), at)
}

func (b *binder) between(n *ast.A_Expr, s *scope) *algebra.Scalar {
	x, bounds, at := b.row(n.Lexpr, s), n.Rexpr.GetList().GetItems(), n.Location
	low, high := b.row(bounds[0], s), b.row(bounds[1], s)
	b.repeatable(at, "BETWEEN", x...)
	within := func(low, high algebra.List) *algebra.Scalar {
		return algebra.NewScalar(algebra.And, b.compareRows(algebra.Ge, x, low, at), b.compareRows(algebra.Le, x, high, at))
	}
	if n.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return within(low, high)
	}
	b.repeatable(at, "BETWEEN SYMMETRIC", slices.Concat(low, high)...)
	return algebra.NewScalar(algebra.Or, within(low, high), within(high, low))
}

func (b *binder) inList(left algebra.List, items []*ast.Node, s *scope, at int32) *algebra.Scalar {
	if len(left) > 1 {
		b.repeatable(at, "a row IN a list", left...)
		tests := make(algebra.List, len(items))
		for i, item := range items {
			tests[i] = b.compareRows(algebra.Eq, left, b.row(item, s), at)
		}
		return algebra.NewScalar(algebra.Or, tests...)
	}
	return b.inValues(append(left, b.exprs(items, s)...), items, at)
}

// inValues tests whether the first of args is among the others, which were bound from items.
func (b *binder) inValues(args algebra.List, items []*ast.Node, at int32) *algebra.Scalar {
	t := b.commonType(args, "IN", func(i int) int32 { return locate(items[max(i-1, 0)]) })
	if args[0].Type.IsText() {
		t = args[0].Type
	}
	if t.Kind == algebra.KindText {
		t = algebra.Text
	}
	x := b.adopt(args[0], t)
	args[0] = x
	tests, uniform := make(algebra.List, len(items)), true
	for i := 1; i < len(args); i++ {
		item := b.adopt(args[i], t)
		// A list of constants is converted to its common type, which for a real loses digits that = would keep.
		if x.Type.Kind == algebra.KindFloat && x.Type.Size == 4 && len(items) > 1 && item.Op == algebra.Const {
			item = b.convert(item, t)
		}
		test := b.compare(algebra.Eq, x, item, at)
		tests[i-1], args[i], uniform = test, test.Args[1], uniform && test.Op == algebra.Eq && test.Args[0] == x
	}
	if uniform {
		return algebra.NewScalar(algebra.In, args...)
	}
	b.repeatable(at, "IN with items of several types", x)
	return algebra.NewScalar(algebra.Or, tests...)
}
