package logic

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

var null = algebra.Datum{Null: true}

func boolean(b bool) algebra.Datum {
	if b {
		return algebra.Datum{Text: "true", Number: 1}
	}
	return algebra.Datum{Text: "false"}
}

func isTrue(d algebra.Datum) bool { return !d.Null && d.Text == "true" }

// Fold gives the constant that a node over constants comes to, or that a NULL argument forces. Otherwise it gives x.
func Fold(x *algebra.Scalar) *algebra.Scalar {
	constants, hasNull := 0, false
	for _, arg := range x.Args {
		if arg.Op == algebra.Const {
			constants++
			hasNull = hasNull || arg.Value.Null
		}
	}
	switch {
	case hasNull && (isStrict(x) || x.Op == algebra.In && len(x.Args) > 1 && x.Args[0].IsNullConst()):
		return algebra.Null(x.Type)
	case constants == 0 || constants < len(x.Args) || x.OwnDependence()&algebra.OnOwnCollation != 0:
		return x
	case x.Op == algebra.Cast && x.Type.Kind == algebra.KindChar && x.Type.Size == 0 && strings.HasSuffix(x.Args[0].Value.Text, " "):
		// The value keeps its blanks, which a constant of this type cannot.
		return x
	}
	if value, ok := Eval(x, nil); ok && (value.Null || x.Type.Kind != algebra.KindUnknown) {
		return algebra.NewConst(x.Type, value)
	}
	return x
}

// isStrict reports whether x is NULL whenever one of its arguments is.
func isStrict(x *algebra.Scalar) bool {
	if x.Op == algebra.Concat { // arrays append NULL, and a value of unknown type may be one
		return !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool {
			return arg.Type.Kind == algebra.KindOther || arg.Type.Kind == algebra.KindUnknown && arg.Op != algebra.Const
		})
	}
	return x.Op != algebra.As && x.Flags&algebra.Volatile == 0 && x.IsStrict()
}

// Eval computes x on a row, which may be nil if x reads no column. It is false where PostgreSQL would raise an
// error, and where we cannot be sure of its answer.
func Eval(x *algebra.Scalar, row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool) {
	switch x.Op {
	case algebra.Const:
		return x.Value, true
	case algebra.Ref:
		if row == nil {
			return null, false
		}
		return row(x.Column), true
	case algebra.And, algebra.Or:
		return evalConnective(x, row)
	case algebra.Case:
		return evalCase(x, row)
	case algebra.Coalesce:
		for _, arg := range x.Args {
			if value, ok := evalAs(arg, x.Type, row); !ok || !value.Null {
				return value, ok
			}
		}
		return null, true
	}
	if len(x.Args) == 0 || x.Flags&algebra.Volatile != 0 {
		return null, false
	}
	args, hasNull := make([]operand, 0, 8), false
	for _, arg := range x.Args {
		value, ok := Eval(arg, row)
		if !ok {
			return null, false
		}
		args, hasNull = append(args, operand{arg.Type, value}), hasNull || value.Null
	}
	if hasNull && isStrict(x) {
		return null, true
	}
	return apply(x, args)
}

// operand is a value with its type.
type operand struct {
	algebra.Type
	algebra.Datum
}

func apply(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	a, b := args[0], args[len(args)-1]
	switch x.Op {
	case algebra.Not:
		return boolean(!isTrue(a.Datum)), true
	case algebra.IsNull:
		return boolean(a.Null), a.Null || a.Kind != algebra.KindOther || a.Labels() != nil || algebra.IsSettled(a.Type, a.Text) // a record of NULLs is NULL too
	case algebra.IsTrue:
		return boolean(isTrue(a.Datum)), true
	case algebra.NotDistinct:
		if a.Null || b.Null {
			return boolean(a.Null == b.Null), true
		}
		order, ok := compareOperands(a, b)
		return boolean(order == 0), ok
	case algebra.In:
		return evalIn(a, args[1:])
	case algebra.Like, algebra.ILike:
		return evalLike(x.Op, a, b)
	case algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod:
		return arithmetic(x.Op, x.Type, a, b)
	case algebra.Neg:
		return negate(x.Type, a)
	case algebra.Concat:
		left, okLeft := convert(a, algebra.Text)
		right, okRight := convert(b, algebra.Text)
		return algebra.Datum{Text: left.Text + right.Text}, okLeft && okRight && (a.IsText() || b.IsText()) && isStrict(x)
	case algebra.Cast:
		return convert(a, x.Type)
	case algebra.Call:
		return call(x, slices.Clone(args))
	}
	if !x.Op.IsComparison() {
		return null, false
	}
	order, ok := compareOperands(a, b)
	return boolean(holds(x.Op, order)), ok
}

func evalAs(x *algebra.Scalar, t algebra.Type, row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool) {
	value, ok := Eval(x, row)
	if !ok {
		return null, false
	}
	return convert(operand{x.Type, value}, t)
}

func evalConnective(x *algebra.Scalar, row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool) {
	decisive := x.Op == algebra.Or
	result, known := boolean(!decisive), true
	for _, arg := range x.Args {
		switch value, ok := Eval(arg, row); {
		case !ok:
			known = false
		case value.Null:
			result = null
		case isTrue(value) == decisive:
			return value, true
		}
	}
	return result, known
}

func evalCase(x *algebra.Scalar, row func(*algebra.Column) algebra.Datum) (algebra.Datum, bool) {
	arms := x.Args
	for ; len(arms) > 1; arms = arms[2:] {
		condition, ok := Eval(arms[0], row)
		if !ok {
			return null, false
		}
		if isTrue(condition) {
			return evalAs(arms[1], x.Type, row)
		}
	}
	return evalAs(arms[0], x.Type, row)
}

func evalIn(a operand, items []operand) (algebra.Datum, bool) {
	result := boolean(false)
	for _, item := range items {
		if a.Null || item.Null {
			result = null
			continue
		}
		order, ok := compareOperands(a, item)
		if !ok || !listsAsEquality(a.Type, item.Type) {
			return null, false
		}
		if order == 0 {
			return boolean(true), true
		}
	}
	return result, true
}

// listsAsEquality reports whether an item of an IN list is compared as = would compare it. The items are first
// brought to a common type, which may round them.
func listsAsEquality(subject, item algebra.Type) bool {
	return subject == item || subject == algebra.Double && item.Kind != algebra.KindFloat ||
		subject.Kind != algebra.KindFloat && item.Kind != algebra.KindFloat && (item.Kind != algebra.KindChar || subject.Kind == algebra.KindChar)
}
