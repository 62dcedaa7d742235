package sql

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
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

// unsized drops the length or precision that would cut or round a value, and the collation.
func unsized(t algebra.Type) algebra.Type {
	switch {
	case t.Kind == algebra.KindText && t.Size != 0:
		return algebra.Varchar
	case t.IsText() || t.Kind == algebra.KindNumeric:
		return algebra.Type{Kind: t.Kind}
	}
	return t.Plain()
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
	if labels := t.Labels(); labels != nil && !slices.Contains(labels, text) {
		err = fmt.Errorf("%.60q is not a value of the enum %s", text, t)
	}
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
	if untyped(x) && x.Op == algebra.Const && (t.Kind == algebra.KindText || t.Kind == algebra.KindChar && strings.HasSuffix(x.Value.Text, " ")) {
		x = settle(x) // a constant of type char has no trailing blanks
	}
	switch x = b.adopt(x, t); {
	case x.Type.Kind == t.Kind && (t.Kind != algebra.KindOther || x.Type.Entry() == t.Entry()),
		x.Type.Kind == algebra.KindUnknown || t.Kind == algebra.KindUnknown:
		return x
	case x.Op == algebra.Const && x.Type.Kind == algebra.KindInt && t.Kind == algebra.KindNumeric:
		return algebra.NewConst(algebra.Numeric, x.Value)
	}
	return algebra.NewCast(x, unsized(t))
}

// commonType gives the type that all of some expressions convert to.
func (b *binder) commonType(xs algebra.List, construct string, at func(i int) int32) algebra.Type {
	if i := slices.IndexFunc(xs, isUndeclared); i >= 0 {
		return xs[i].Type
	}
	table := b.declared.signatures()
	entry, misfit := table.Common(entriesOf(xs))
	common := cmp.Or(sameEntry(entry, xs), algebra.TypeOfEntry(table, entry))
	if misfit >= 0 {
		b.fail(at(misfit), "%s types %s and %s cannot be matched", construct, common, xs[misfit].Type)
	}
	var collation algebra.Collation
	for _, x := range xs {
		if collation = cmp.Or(collation, x.Type.Collation()); x.Type.Plain() != common && (!untyped(x) || !x.IsNullConst()) {
			common = unsized(common)
		}
	}
	return common.Collated(collation)
}

// sameEntry gives the type of the first expression that has an entry's, with its length and its spelling; or none.
func sameEntry(entry *signature.Type, xs algebra.List) algebra.Type {
	if i := slices.IndexFunc(xs, func(x *algebra.Scalar) bool { return x.Type.Entry() == entry }); i >= 0 {
		return xs[i].Type.Plain()
	}
	return algebra.Type{}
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
	bits := n.GetBsval().GetBsval()
	return special(strings.ToUpper(bits[:1])+"'"+bits[1:]+"'", algebra.TypeOfEntry(nil, signature.Builtin("bit")), 0)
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
	if array := n.Arg.GetAArrayExpr(); array != nil && n.TypeName.ArrayBounds != nil {
		return b.castTo(b.arrayAs(array, n.TypeName, s), n.TypeName, n.Location)
	}
	return b.castTo(b.expr(n.Arg, s), n.TypeName, max(n.TypeName.Location, n.Location))
}

func (b *binder) castTo(x *algebra.Scalar, name *ast.TypeName, at int32) *algebra.Scalar {
	t := b.typeNamed(name, at)
	if base := b.declared.baseOf(t); base != t { // the domain's own cast checks its constraints
		return algebra.NewCast(algebra.NewCast(b.adopt(x, base), t), base)
	}
	isLiteral := untyped(x) && x.Op == algebra.Const
	switch modifiers := name.Typmods; {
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
	case isLiteral && t.Kind == algebra.KindOther && len(modifiers) > 0: // only the database knows how they round or cut it
		return algebra.NewCast(settle(x), t)
	case isLiteral && t.Kind == algebra.KindChar && t.Size <= 0:
		return b.convert(x, t) // which keeps its blanks
	case isLiteral, x.Op == algebra.Const && x.Type == algebra.Varchar && t == algebra.Text:
		text := x.Value.Text
		if runes := []rune(text); t.IsText() && t.Size > 0 && len(runes) > int(t.Size) {
			text = string(runes[:t.Size])
		}
		return b.parseLiteral(x, text, t)
	}
	if x = b.adopt(x, t); x.Type == t && (x.Op == algebra.Param || x.Op == algebra.Const) {
		return x
	}
	if !b.castable(x, t) {
		b.fail(at, "cannot cast type %s to %s", x.Type, t)
	}
	return algebra.NewCast(x, t)
}

func (b *binder) castable(x *algebra.Scalar, to algebra.Type) bool {
	table := b.declared.signatures()
	return untyped(x) || isUndeclared(x) || !to.IsDeclared() || table.IsOpen() || table.Cast(x.Type.Entry(), to.Entry()) != signature.Never
}

func (b *binder) collate(n *ast.CollateClause, s *scope) *algebra.Scalar {
	x, collation := settle(b.expr(n.Arg, s)), b.declared.collationNamed(n.Collname)
	switch {
	case x.Type.IsDeclared() && !x.Type.Entry().Facts.Has(signature.CollatedType):
		b.fail(n.Location, "type %s has no collation", x.Type)
	case collation.Name == "" && x.Type != x.Type.Plain(), x.Type.Kind == algebra.KindUnknown:
		b.refuse(n.Location, "this COLLATE")
	case collation.Name == "":
		return x
	}
	return algebra.NewCast(x, x.Type.Collated(collation))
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
