package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// The algebra knows nothing of arrays. Under ANY and ALL, one that is written out is read as the list of its elements.
// Their other uses are calls that only a PostgreSQL site can run.

func arrayOf(t algebra.Type) algebra.Type {
	if t.Kind == algebra.KindUnknown || isArray(t) {
		return t
	}
	return algebra.Type{Kind: algebra.KindOther, Name: unsized(t).String() + "[]"}
}

func isArray(t algebra.Type) bool { return strings.HasSuffix(t.Name, "[]") }

// elementType gives the type of the elements of x, which must be an array if its type is known.
func (b *binder) elementType(x *algebra.Scalar, at int32) algebra.Type {
	if !isArray(x.Type) && (x.Type.Kind != algebra.KindUnknown || untyped(x)) {
		b.fail(at, "expected an array, not a value of type %s", settle(x).Type)
	}
	var t algebra.Type
	if isArray(x.Type) {
		t, _ = ParseType(strings.TrimSuffix(x.Type.Name, "[]"))
	}
	return t
}

func arrayCall(name string, t algebra.Type, args ...*algebra.Scalar) *algebra.Scalar {
	return algebra.Make(algebra.Scalar{Op: algebra.Call, Name: name, Args: args, Type: t})
}

func (b *binder) array(n *ast.A_ArrayExpr, s *scope) *algebra.Scalar {
	if len(n.Elements) == 0 {
		b.refuse(n.Location, "ARRAY[] with no elements")
	}
	items := b.exprs(n.Elements, s)
	return arrayCall("array", arrayOf(b.unify(items, "ARRAY", n.Location)), items...)
}

func (b *binder) subscript(n *ast.A_Indirection, s *scope) *algebra.Scalar {
	index := n.Indirection[0].GetAIndices()
	if index == nil || index.IsSlice || len(n.Indirection) > 1 {
		b.refuse(locate(n), "a slice, a field or several subscripts")
	}
	x := b.expr(n.Arg, s)
	return arrayCall("[]", b.elementType(x, locate(n)), x, b.adopt(b.expr(index.Uidx, s), algebra.Integer))
}

// elements gives those of ARRAY[…] or of '{…}', either of which may be cast. It is false for any other expression.
func (b *binder) elements(array *ast.Node) (items []*ast.Node, ok bool) {
	switch n := array.GetNode().(type) {
	case *ast.Node_AArrayExpr:
		return slices.Clone(n.AArrayExpr.Elements), true
	case *ast.Node_AConst:
		if text := n.AConst.GetSval(); text != nil {
			return b.literalElements(text.Sval, n.AConst.Location), true
		}
	case *ast.Node_TypeCast: // pg_dump writes IN as = ANY ((ARRAY[…])::text[])
		to := n.TypeCast.TypeName
		items, ok = b.elements(n.TypeCast.Arg)
		element := &ast.TypeName{Names: to.Names, Typmods: to.Typmods, Location: to.Location}
		for i, item := range items {
			items[i] = &ast.Node{Node: &ast.Node_TypeCast{TypeCast: &ast.TypeCast{Arg: item, TypeName: element}}}
		}
		return items, ok && len(to.ArrayBounds) == 1
	}
	return nil, false
}

// arrayElement matches a quoted or a bare element, and what ends it.
var arrayElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*(?:"((?:\\.|[^"\\])*)"|([^"\\{},\s](?:[^"\\{},]*[^"\\{},\s])?))\s*(,|\}$)`)
})

var backslashed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\(.)`) })

func (b *binder) literalElements(text string, at int32) (items []*ast.Node) {
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "{")
	for closed := opened && strings.TrimSpace(rest) == "}"; !closed; {
		m := arrayElement().FindStringSubmatch(rest)
		if m == nil || !opened {
			b.fail(at, `expected an array of one dimension, such as '{1,2}' or '{"a b",c}'`)
		}
		value := &ast.A_Const{Location: at, Isnull: strings.EqualFold(m[2], "NULL")}
		if !value.Isnull {
			value.Val = &ast.A_Const_Sval{Sval: &ast.String{Sval: backslashed().ReplaceAllString(m[1], "$1") + m[2]}}
		}
		items = append(items, &ast.Node{Node: &ast.Node_AConst{AConst: value}})
		rest, closed = rest[len(m[0]):], m[3] == "}"
	}
	return items
}

// elementValues binds the elements of an array that is read as a list.
func (b *binder) elementValues(items []*ast.Node, s *scope, at int32) algebra.List {
	values := b.exprs(items, s)
	if slices.ContainsFunc(values, func(x *algebra.Scalar) bool { return isArray(x.Type) }) {
		b.refuse(at, "reading an array of several dimensions as a list")
	}
	return values
}

func mayEndInBlank(x *algebra.Scalar) bool {
	return x.Op != algebra.Const || strings.HasSuffix(x.Value.Text, " ")
}

// overArray binds x op ANY (array), and the same with ALL.
func (b *binder) overArray(n *ast.A_Expr, s *scope) *algebra.Scalar {
	symbol, at, all := builtinName(n.Name), n.Location, n.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL
	if sub := n.Rexpr.GetSubLink(); sub.GetSubLinkType() == ast.SubLinkType_ARRAY_SUBLINK {
		link := &ast.SubLink{SubLinkType: ast.SubLinkType_ANY_SUBLINK, Testexpr: n.Lexpr, OperName: n.Name, Subselect: sub.Subselect, Location: at}
		if all {
			link.SubLinkType = ast.SubLinkType_ALL_SUBLINK
		}
		return b.subquery(link, s)
	}
	items, ok := b.elements(n.Rexpr)
	x := b.expr(n.Lexpr, s)
	if !ok {
		return b.overUnknownArray(x, symbol, all, b.expr(n.Rexpr, s), at)
	}
	values := b.elementValues(items, s, at)
	// Unlike the items of IN, those of ARRAY[…] find their type without x, which decides whether trailing blanks count.
	if x.Type.IsText() && n.Rexpr.GetAArrayExpr() != nil && slices.ContainsFunc(values, mayEndInBlank) {
		b.unify(values, "ARRAY", at)
	}
	// IN would round the items to a real, which an array's are not.
	if listable := len(items) > 0 && (x.Type.Kind != algebra.KindFloat || x.Type.Size != 4); listable {
		switch {
		case symbol == "=" && !all:
			return b.inValues(slices.Insert(values, 0, x), items, at)
		case symbol == "<>" && all:
			return not(b.inValues(slices.Insert(values, 0, x), items, at))
		}
	}
	b.repeatable(at, "ANY or ALL", x)
	tests := make(algebra.List, len(values))
	for i, item := range values {
		tests[i] = b.test(symbol, algebra.List{x}, algebra.List{item}, at)
	}
	if all {
		return algebra.NewScalar(algebra.And, tests...)
	}
	return algebra.NewScalar(algebra.Or, tests...)
}

// overUnknownArray is ANY or ALL over an array whose elements only the site will see.
func (b *binder) overUnknownArray(x *algebra.Scalar, symbol string, all bool, array *algebra.Scalar, at int32) *algebra.Scalar {
	if comparison(symbol) != algebra.Eq && comparison(symbol) != algebra.Ne {
		b.refuse(at, "%s with ANY or ALL over an array that is not written out", symbol)
	}
	if untyped(array) {
		x = settle(x)
		array = b.adopt(array, arrayOf(x.Type))
	}
	x, quantifier := b.adopt(x, b.elementType(array, at)), " ANY"
	if all {
		quantifier = " ALL"
	}
	return arrayCall(symbol+quantifier, algebra.Boolean, x, array)
}
