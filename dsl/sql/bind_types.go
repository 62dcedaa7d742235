package sql

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// literal remembers where a string was written, in case it does not fit the type that it is given.
type literal struct {
	x  *algebra.Scalar
	at int32
}

// untyped reports whether x is a string, a NULL or a parameter that has yet to take a type from its context.
func untyped(x *algebra.Scalar) bool {
	return x.Type.Kind == algebra.KindUnknown && (x.Op == algebra.Const || x.Op == algebra.Param)
}

// settle makes text of what no context has typed.
func settle(x *algebra.Scalar) *algebra.Scalar {
	if !untyped(x) {
		return x
	}
	node := *x
	node.Type = algebra.Text
	return algebra.Make(node)
}

// unsized drops the length or precision that would cut or round a value.
func unsized(t algebra.Type) algebra.Type {
	if t.IsText() || t.Kind == algebra.KindNumeric {
		return algebra.Type{Kind: t.Kind}
	}
	return t
}

// opaque reports whether too little is known of a type to say that a use of it is wrong.
func opaque(t algebra.Type) bool { return t.Kind == algebra.KindUnknown || t.Kind == algebra.KindOther }

func isMoment(t algebra.Type) bool {
	return t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp || t == algebra.Timestamptz
}

// adopt gives an untyped expression the type of its context. Others stay as they are.
func (b *binder) adopt(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
	switch {
	case !untyped(x):
		return x
	case t.Kind == algebra.KindUnknown:
		return settle(x)
	case x.Op == algebra.Param:
		number, _ := strconv.Atoi(x.Name)
		if b.params[number-1].Kind == algebra.KindUnknown {
			b.params[number-1] = unsized(t)
		}
		return algebra.Make(algebra.Scalar{Op: algebra.Param, Name: x.Name, Type: unsized(t)})
	}
	return b.parseLiteral(x, x.Value.Text, unsized(t))
}

func (b *binder) parseLiteral(x *algebra.Scalar, text string, t algebra.Type) *algebra.Scalar {
	if x.Value.Null {
		return algebra.Null(t)
	}
	value, err := algebra.ParseDatum(t, text)
	if err != nil {
		at := int32(-1)
		for _, l := range b.literals {
			if l.x == x {
				at = l.at
			}
		}
		b.fail(at, "%v", err)
	}
	return algebra.NewConst(t, value)
}

// convert gives x the kind of a type, as PostgreSQL does without being asked.
func (b *binder) convert(x *algebra.Scalar, t algebra.Type) *algebra.Scalar {
	switch x = b.adopt(x, t); {
	case x.Type.Kind == t.Kind || x.Type.Kind == algebra.KindUnknown || t.Kind == algebra.KindUnknown:
		return x
	case x.Op == algebra.Const && x.Type.Kind == algebra.KindInt && t.Kind == algebra.KindNumeric:
		return algebra.NewConst(algebra.Numeric, x.Value)
	}
	return algebra.NewCast(x, unsized(t))
}

// commonType gives the type that all of some expressions convert to.
func (b *binder) commonType(xs algebra.List, construct string, at func(i int) int32) algebra.Type {
	var common algebra.Type
	hasUntyped, hasOpaque := false, false
	for i, x := range xs {
		hasUntyped = hasUntyped || untyped(x) && !x.IsNullConst()
		hasOpaque = hasOpaque || !untyped(x) && x.Type.Kind == algebra.KindUnknown
		next, ok := algebra.CommonType(common, x.Type)
		switch {
		case common.Kind == algebra.KindChar && x.Type.Kind == algebra.KindText && x.Type.Size > 0:
			next = unsized(common) // unlike text, varchar is not preferred to char
		case ok || common.Kind == algebra.KindOther:
		case x.Type.Kind == algebra.KindOther:
			next = x.Type
		default:
			b.fail(at(i), "%s types %s and %s cannot be matched", construct, common, x.Type)
		}
		common = next
	}
	switch {
	case hasOpaque:
		return algebra.Type{}
	case common.Kind == algebra.KindUnknown:
		return algebra.Text
	case hasUntyped:
		return unsized(common)
	}
	return common
}

// unify converts expressions, in place, to their common type.
func (b *binder) unify(xs algebra.List, construct string, at int32) algebra.Type {
	t := b.commonType(xs, construct, func(int) int32 { return at })
	for i, x := range xs {
		if xs[i] = b.convert(x, t); x.IsNullConst() {
			xs[i] = algebra.Null(t)
		}
	}
	return t
}

func (b *binder) constant(n *ast.A_Const) *algebra.Scalar {
	switch v := n.Val.(type) {
	case nil:
		return algebra.Null(algebra.Type{})
	case *ast.A_Const_Ival:
		return algebra.Int(int64(v.Ival.GetIval()))
	case *ast.A_Const_Boolval:
		return algebra.Bool(v.Boolval.GetBoolval())
	case *ast.A_Const_Sval:
		x := algebra.NewConst(algebra.Type{}, algebra.Datum{Text: v.Sval.GetSval()})
		b.literals = append(b.literals, literal{x, n.Location})
		return x
	case *ast.A_Const_Fval:
		text, base := strings.ReplaceAll(v.Fval.Fval, "_", ""), 10
		if strings.ContainsAny(text, "xXoObB") {
			base = 0
		}
		if whole, err := strconv.ParseInt(text, base, 64); err == nil {
			return algebra.Int(whole)
		}
		value, err := algebra.ParseDatum(algebra.Numeric, text)
		if err != nil {
			b.fail(n.Location, "%v", err)
		}
		return algebra.NewConst(algebra.Numeric, value)
	}
	b.refuse(n.Location, "a bit string")
	return nil
}

func (b *binder) parameter(n *ast.ParamRef) *algebra.Scalar {
	switch {
	case b.noParams || len(b.views) > 0:
		b.fail(n.Location, "a parameter is not allowed here")
	case n.Number < 1 || n.Number > maxParameter:
		b.fail(n.Location, "parameters are numbered from $1 to $%d", maxParameter)
	}
	for len(b.params) < int(n.Number) {
		b.params = append(b.params, algebra.Type{})
	}
	return algebra.Make(algebra.Scalar{Op: algebra.Param, Name: strconv.Itoa(int(n.Number)), Type: b.params[n.Number-1]})
}

func (b *binder) cast(n *ast.TypeCast, s *scope) *algebra.Scalar {
	x, at := b.expr(n.Arg, s), max(n.TypeName.Location, n.Location)
	t, err := typeNamed(n.TypeName)
	if err != nil {
		b.fail(at, "%v", err)
	}
	isLiteral := untyped(x) && x.Op == algebra.Const
	switch modifiers := n.TypeName.Typmods; {
	case x.IsNullConst():
		return algebra.Null(t)
	case t.Kind == algebra.KindInterval && len(modifiers) > 0:
		if !isLiteral {
			b.refuse(at, "a cast to an interval with fields or a precision")
		}
		return b.parseLiteral(x, b.intervalText(x.Value.Text, modifiers, at), t)
	case (t == algebra.Timestamp || t == algebra.Timestamptz) && len(modifiers) > 0:
		if x = b.adopt(x, t); x.Type != algebra.Date && (x.Op != algebra.Const || strings.Contains(x.Value.Text, ".")) {
			digits := modifiers[0].GetAConst().GetIval().GetIval()
			rounded := algebra.Type{Kind: algebra.KindOther, Name: spellType(t.String(), []int32{digits})}
			return algebra.NewCast(algebra.NewCast(x, rounded), t)
		}
	case isLiteral:
		text := x.Value.Text
		if runes := []rune(text); t.IsText() && t.Size > 0 && len(runes) > int(t.Size) {
			text = string(runes[:t.Size])
		}
		return b.parseLiteral(x, text, t)
	}
	if x = b.adopt(x, t); x.Type == t && (x.Op == algebra.Param || x.Op == algebra.Const) {
		return x
	}
	if !castable(x.Type, t) {
		b.fail(at, "cannot cast type %s to %s", x.Type, t)
	}
	return algebra.NewCast(x, t)
}

func castable(from, to algebra.Type) bool {
	_, related := algebra.CommonType(from, to)
	return related || opaque(from) || opaque(to) || from.IsText() || to.IsText() ||
		from == algebra.Boolean && to == algebra.Integer || from == algebra.Integer && to == algebra.Boolean
}

var intervalFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?(?:(\d+(?:\.\d*)?)|(\d+-\d+)|((?:\d+ +)?\d+:\d+(:\d+(?:\.\d*)?)?))$`)
})

// intervalText spells INTERVAL '3' MONTH and its kin so that they can be read without their fields.
func (b *binder) intervalText(text string, modifiers []*ast.Node, at int32) string {
	// The bits of PostgreSQL's INTERVAL_MASK.
	const month, year, day, hour, minute, second = 1 << 1, 1 << 2, 1 << 3, 1 << 10, 1 << 11, 1 << 12
	mask := modifiers[0].GetAConst().GetIval().GetIval()
	var last string
	for _, f := range []struct {
		bit  int32
		unit string
	}{{year, "year"}, {month, "month"}, {day, "day"}, {hour, "hour"}, {minute, "minute"}, {second, "second"}} {
		if mask&f.bit != 0 {
			last = f.unit
		}
	}
	text = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(text), " "+last+"s"), " "+last)
	form := intervalFields().FindStringSubmatch(text)
	switch rounds := len(modifiers) > 1 && strings.Contains(text, "."); {
	case form == nil || rounds:
	case form[1] != "":
		if number, _ := strconv.ParseFloat(text, 64); last == "second" || number == math.Trunc(number) {
			return text + " " + last
		}
	case form[2] != "" && last != "year", last == "second" && form[4] != "", last == "minute" && form[3] != "" && form[4] == "":
		return text
	}
	b.refuse(at, "an interval that its fields or precision may cut short")
	return ""
}
