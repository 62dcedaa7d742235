package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// The algebra knows nothing of arrays. Under ANY and ALL, one that is written out is read as the list of its elements.
// Their other uses are calls that only a PostgreSQL site can run.

func isArray(t algebra.Type) bool { return t.Entry().Form == signature.Array }

// elementType gives the type of the elements of x, which must be an array if its type is known.
func (b *binder) elementType(x *algebra.Scalar, at int32) algebra.Type {
	if !isArray(x.Type) && (x.Type.Kind != algebra.KindUnknown || untyped(x)) {
		b.fail(at, "expected an array, not a value of type %s", settle(x).Type)
	}
	return b.declared.baseOf(algebra.TypeOfEntry(b.declared.signatures(), x.Type.Entry().Element))
}

func (b *binder) array(n *ast.A_ArrayExpr, s *scope) *algebra.Scalar {
	if len(n.Elements) == 0 {
		b.fail(n.Location, "an empty array needs a type, as in ARRAY[]::integer[]")
	}
	return b.arrayOf(b.exprs(n.Elements, s), n.Location)
}

// arrayAs binds an ARRAY[…] that is cast, whose items take their type from the cast.
func (b *binder) arrayAs(n *ast.A_ArrayExpr, to *ast.TypeName, s *scope) *algebra.Scalar {
	if len(n.Elements) == 0 {
		return algebra.NewConst(algebra.Type{}, algebra.Datum{Text: "{}"})
	}
	items := make(algebra.List, len(n.Elements))
	for i, node := range n.Elements {
		if inner := node.GetAArrayExpr(); inner != nil {
			items[i] = b.castTo(b.arrayAs(inner, to, s), to, n.Location)
		} else if items[i] = b.expr(node, s); !isArray(items[i].Type) {
			items[i] = b.castTo(items[i], &ast.TypeName{Names: to.Names, Typmods: to.Typmods}, n.Location)
		}
	}
	return b.arrayOf(items, n.Location)
}

func (b *binder) arrayOf(items algebra.List, at int32) *algebra.Scalar {
	if t := b.unify(items, "ARRAY", at); isArray(t) {
		return special("ARRAY["+holes(len(items))+"]", t, 0, items...)
	}
	return b.apply("array", at, items...)
}

// arraySubquery is ARRAY(SELECT …): an aggregate of the rows, in their order.
func (b *binder) arraySubquery(n *ast.SubLink, s *scope) *algebra.Scalar {
	r := b.inner(n, 1, s)
	args := algebra.List{r.outputs[0].column.Ref()}
	all := algebra.NewResolved(algebra.Agg, "array_agg", 0, b.resolve("array_agg", false, args, n.Location), args)
	gathered := b.newColumn("", "array_agg", all.Type)
	aggregates, input := sortedInput(algebra.List{algebra.Define(gathered, all)}, r.rel)
	value := withType(algebra.Coalesce, all.Type, gathered.Ref(), algebra.NewConst(all.Type, algebra.Datum{Text: "{}"}))
	right := algebra.New(algebra.Aggregate, algebra.Subs{nil, aggregates}, input)
	item := algebra.Define(b.newColumn("", "array", all.Type), value)
	return b.hoist(s, subquery{op: algebra.ApplyScalar, subs: algebra.Subs{{item}}, right: right, at: n.Location})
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
	symbol, at, all := b.operatorName(n.Name, n.Location), n.Location, n.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL
	// To PostgreSQL's planner the two forms differ.
	if sub := n.Rexpr.GetSubLink(); sub.GetSubLinkType() == ast.SubLinkType_ARRAY_SUBLINK && b.keep == KeepNeeded {
		link := &ast.SubLink{SubLinkType: ast.SubLinkType_ANY_SUBLINK, Testexpr: n.Lexpr, OperName: n.Name, Subselect: sub.Subselect, Location: at}
		if all {
			link.SubLinkType = ast.SubLinkType_ALL_SUBLINK
		}
		return b.subquery(link, s)
	}
	items, ok := b.elements(n.Rexpr)
	x := b.expr(n.Lexpr, s)
	if !ok || len(items) == 0 && b.keep != KeepNeeded {
		return b.overUnknownArray(x, symbol, all, b.expr(n.Rexpr, s), at)
	}
	values := b.elementValues(items, s, at)
	// Unlike the items of IN, those of ARRAY[…] find their type without x, which decides whether blanks and case count.
	if n.Rexpr.GetAArrayExpr() != nil && (x.Type.Kind == algebra.KindOther || x.Type.IsText() && slices.ContainsFunc(values, mayEndInBlank)) {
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
	element := algebra.Null(algebra.Type{})
	if !untyped(array) {
		element = algebra.Null(b.elementType(array, at))
	}
	operands, isEquality := algebra.List{x, element}, symbol == "=" || symbol == "<>"
	if isEquality {
		operands = b.compare(comparison(symbol), x, element, at).Args
	} else {
		b.resolve(symbol, false, operands, at)
	}
	if element = operands[1]; element.Type.Kind != algebra.KindUnknown {
		array = b.adopt(array, algebra.TypeOfEntry(b.declared.signatures(), element.Type.Entry().Array()))
	}
	quantifier := " ANY"
	if all {
		quantifier = " ALL"
	}
	if !isEquality {
		return special(operand+" "+symbol+quantifier+" ("+algebra.Hole+")", algebra.Boolean, 0, operands[0], array)
	}
	return b.apply(symbol+quantifier, at, operands[0], array)
}
