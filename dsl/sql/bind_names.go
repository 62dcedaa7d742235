package sql

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
)

const unnamed = "?column?"

// outputName names a select item as PostgreSQL does. A weak name gives way to that of an enclosing cast or CASE.
func outputName(node *ast.Node) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		if fields := n.ColumnRef.Fields; !isStar(n.ColumnRef) {
			return lastName(fields), true
		} else if len(fields) > 1 {
			return lastName(fields[:len(fields)-1]), true
		}
	case *ast.Node_FuncCall:
		return lastName(n.FuncCall.Funcname), true
	case *ast.Node_AExpr:
		if n.AExpr.Kind == ast.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *ast.Node_TypeCast:
		if name, strong = outputName(n.TypeCast.Arg); strong {
			return name, true
		}
		return lastName(n.TypeCast.TypeName.Names), false
	case *ast.Node_CollateClause:
		return outputName(n.CollateClause.Arg)
	case *ast.Node_CaseExpr:
		if name, strong = outputName(n.CaseExpr.Defresult); strong {
			return name, true
		}
		return "case", false
	case *ast.Node_AArrayExpr:
		return "array", true
	case *ast.Node_AIndirection:
		for _, step := range slices.Backward(n.AIndirection.Indirection) {
			if step.GetString_() != nil {
				return step.GetString_().Sval, true
			}
		}
		return outputName(n.AIndirection.Arg)
	case *ast.Node_RowExpr:
		return "row", true
	case *ast.Node_MergeSupportFunc:
		return "merge_action", true
	case *ast.Node_GroupingFunc:
		return "grouping", true
	case *ast.Node_CoalesceExpr:
		return "coalesce", true
	case *ast.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), true
	case *ast.Node_SqlvalueFunction:
		return strings.ToLower(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_")), true
	case *ast.Node_SubLink:
		switch n.SubLink.SubLinkType {
		case ast.SubLinkType_EXISTS_SUBLINK:
			return "exists", true
		case ast.SubLinkType_ARRAY_SUBLINK:
			return "array", true
		case ast.SubLinkType_EXPR_SUBLINK:
			return firstOutputName(n.SubLink.Subselect.GetSelectStmt()), true
		}
	}
	return unnamed, false
}

// nameOfStar stands for the name of (SELECT * …), which is known only once that is bound.
const nameOfStar = ""

func firstOutputName(q *ast.SelectStmt) string {
	for q.Larg != nil {
		q = q.Larg
	}
	if len(q.TargetList) == 0 {
		return "column1"
	}
	item := q.TargetList[0].GetResTarget()
	if isStar(item.Val.GetColumnRef()) {
		return nameOfStar
	}
	if item.Name != "" {
		return item.Name
	}
	name, _ := outputName(item.Val)
	return name
}

func lastName(parts []*ast.Node) string { return parts[len(parts)-1].GetString_().GetSval() }

func namesTable(q *ast.SelectStmt, name string) bool {
	return someNode(q, func(node proto.Message) bool {
		table, isTable := node.(*ast.RangeVar)
		return isTable && table.Relname == name && table.Schemaname == ""
	})
}

func writtenAs(t target, node *ast.Node) bool {
	return sameSyntax(t.node, node)
}

// describe names a construct that the binder has no case for.
func describe(node *ast.Node) string {
	kind := "this expression"
	for child := range children(node) {
		kind = reflect.TypeOf(child).Elem().Name()
	}
	switch {
	case kind == "CurrentOfExpr":
		return "WHERE CURRENT OF"
	case kind == "NamedArgExpr":
		return "a named argument"
	case kind == "SetToDefault":
		return "DEFAULT"
	case kind == "RangeTableSample":
		return "TABLESAMPLE"
	case kind == "RangeTableFunc", strings.HasPrefix(kind, "Xml"):
		return "XML syntax"
	case strings.HasPrefix(kind, "Json"):
		return "SQL/JSON syntax"
	}
	return kind
}
