package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protoreflect"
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

// locate gives the offset at which a node starts, or -1. It walks the whole node, so it is for mistakes only.
func locate(node protoreflect.ProtoMessage) int32 {
	first := int32(-1)
	var visit func(m protoreflect.Message)
	visit = func(m protoreflect.Message) {
		for f, value := range m.Range {
			switch {
			case f.Name() == "location":
				if at := int32(value.Int()); at >= 0 && (first < 0 || at < first) {
					first = at
				}
			case f.Message() == nil:
			case f.IsList():
				visit(value.List().Get(0).Message())
			default:
				visit(value.Message())
			}
		}
	}
	visit(node.ProtoReflect())
	return first
}

// someNode reports whether a test holds for some part of a statement. It walks all of it.
func someNode(node protoreflect.ProtoMessage, test func(protoreflect.ProtoMessage) bool) bool {
	if test(node) {
		return true
	}
	for f, value := range node.ProtoReflect().Range {
		for i := 0; f.Message() != nil && f.IsList() && i < value.List().Len(); i++ {
			if someNode(value.List().Get(i).Message().Interface(), test) {
				return true
			}
		}
		if f.Message() != nil && !f.IsList() && someNode(value.Message().Interface(), test) {
			return true
		}
	}
	return false
}

func namesTable(q *ast.SelectStmt, name string) bool {
	return someNode(q, func(node protoreflect.ProtoMessage) bool {
		table, isTable := node.(*ast.RangeVar)
		return isTable && table.Relname == name && table.Schemaname == ""
	})
}

func writtenAs(t target, node *ast.Node) bool {
	return sameSyntax(t.node.ProtoReflect(), node.ProtoReflect())
}

// sameSyntax reports whether two nodes of one type differ in their places alone.
func sameSyntax(a, b protoreflect.Message) bool {
	fieldsMatch := func(a, b protoreflect.Message, deep bool) bool {
		same := true
		a.Range(func(f protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			if name := string(f.Name()); name != "location" && !strings.Contains(name, "list_") {
				same = b.Has(f) && (!deep || sameValue(f, value, b.Get(f)))
			}
			return same
		})
		return same
	}
	return fieldsMatch(b, a, false) && fieldsMatch(a, b, true)
}

func sameValue(f protoreflect.FieldDescriptor, a, b protoreflect.Value) bool {
	switch {
	case f.Message() == nil:
		return a.Equal(b)
	case !f.IsList():
		return sameSyntax(a.Message(), b.Message())
	}
	same := a.List().Len() == b.List().Len()
	for i := 0; same && i < a.List().Len(); i++ {
		same = sameSyntax(a.List().Get(i).Message(), b.List().Get(i).Message())
	}
	return same
}

// describe names a construct that the binder has no case for.
func describe(node *ast.Node) string {
	kind := "this expression"
	for f := range node.ProtoReflect().Range {
		kind = string(f.Message().Name())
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
