package logic

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

type expr = *algebra.Scalar

var (
	columns    algebra.Columns
	moneyType  = algebra.Type{Kind: algebra.KindNumeric, Size: 6, Scale: 2}
	paddedType = algebra.Type{Kind: algebra.KindChar, Size: 3}
	realType   = algebra.Type{Kind: algebra.KindFloat, Size: 4}
	uuidType   = algebra.UUID

	a, b, c  = column("a", algebra.Integer), column("b", algebra.Integer), column("c", algebra.Integer)
	p, q     = column("p", algebra.Boolean), column("q", algebra.Boolean)
	s, u     = column("s", algebra.Text), column("u", algebra.Text)
	id1, id2 = column("id1", uuidType), column("id2", uuidType)
	m, n     = column("m", moneyType), column("n", algebra.Numeric)
	d, ts    = column("d", algebra.Date), column("ts", algebra.Timestamp)
	z        = column("z", algebra.Timestamptz)
	f, ch    = column("f", algebra.Double), column("ch", paddedType)

	eq, ne, lt, le, gt, ge   = op(algebra.Eq), op(algebra.Ne), op(algebra.Lt), op(algebra.Le), op(algebra.Gt), op(algebra.Ge)
	and, or, not, in, like   = op(algebra.And), op(algebra.Or), op(algebra.Not), op(algebra.In), op(algebra.Like)
	add, sub, mul, div, mod  = op(algebra.Add), op(algebra.Sub), op(algebra.Mul), op(algebra.Div), op(algebra.Mod)
	isNull, same, isTrueTest = op(algebra.IsNull), op(algebra.NotDistinct), op(algebra.IsTrue)

	str, nullInt = algebra.String, algebra.Null(algebra.Integer)
	coin         = lt(algebra.NewCall("random"), num("0.5"))
)

func column(name string, t algebra.Type) expr { return columns.New("", name, t).Ref() }

func op(o *algebra.Op) func(...expr) expr {
	return func(args ...expr) expr { return algebra.NewScalar(o, args...) }
}

func lit(t algebra.Type, text string) expr {
	value, err := algebra.ParseDatum(t, text)
	if err != nil {
		panic(err)
	}
	return algebra.NewConst(t, value)
}

func whole(i int) expr         { return algebra.Int(int64(i)) }
func num(text string) expr     { return lit(algebra.Numeric, text) }
func day(text string) expr     { return lit(algebra.Date, text) }
func instant(text string) expr { return lit(algebra.Timestamptz, text) }
func span(text string) expr    { return lit(algebra.Interval, text) }

func owner(key expr) expr {
	return algebra.Make(algebra.Scalar{Op: algebra.Owner, Name: "emp", Args: algebra.List{key}, Type: algebra.Text})
}

func show(x expr) string {
	switch {
	case x.Op == algebra.Ref:
		return x.Column.Name
	case x.IsNullConst():
		return "null"
	case x.Op == algebra.Const:
		return fmt.Sprintf("%q", x.Value.Text)
	}
	var args []string
	for _, arg := range x.Args {
		args = append(args, show(arg))
	}
	return x.Op.Name + x.Name + "(" + strings.Join(args, ", ") + ")"
}

func times(count int, item func(i int) expr) algebra.List {
	list := make(algebra.List, count)
	for i := range list {
		list[i] = item(i)
	}
	return list
}
