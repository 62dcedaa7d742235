package algebra

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Datum is a value of some type.
type Datum struct {
	Null bool
	// Text is the value as PostgreSQL prints it, but "true" and "false" in full and char(n) without its padding.
	Text string
	// Number places the value on a line: a number itself, rounded to a float; 0 or 1 for a boolean; days since 1970
	// for a date or a timestamp. It is 0 for other types.
	Number float64
}

// CompareData orders two values that are not NULL, of a kind that has an order. All numbers compare with each other
// exactly, as do dates with timestamps; text orders by bytes.
func CompareData(kind Kind, a, b Datum) int {
	if kind == KindText || kind == KindChar || kind == KindOther || kind == KindUnknown {
		return strings.Compare(a.Text, b.Text)
	}
	// Within a day, a Number may have lost microseconds.
	if (kind == KindDate || kind == KindTimestamp) && math.Abs(a.Number-b.Number) < 1 {
		return compareMoments(a.Text, b.Text)
	}
	if order := cmp.Compare(a.Number, b.Number); order != 0 || a.Text == b.Text {
		return order
	}
	if kind == KindInt || kind == KindNumeric {
		x, errX := decimal.NewFromString(a.Text)
		y, errY := decimal.NewFromString(b.Text)
		if errX == nil && errY == nil {
			return x.Cmp(y)
		}
	}
	return 0
}

// NewConst gives a literal.
func NewConst(t Type, value Datum) *Scalar { return Make(Scalar{Op: Const, Type: t, Value: value}) }

// Null gives the NULL of a type.
func Null(t Type) *Scalar { return NewConst(t, Datum{Null: true}) }

// Bool gives TRUE or FALSE.
func Bool(b bool) *Scalar {
	if b {
		return NewConst(Boolean, Datum{Text: "true", Number: 1})
	}
	return NewConst(Boolean, Datum{Text: "false"})
}

// Int gives an integer literal, a bigint if it needs to be.
func Int(n int64) *Scalar {
	t := Integer
	if int64(int32(n)) != n {
		t = Bigint
	}
	return NewConst(t, Datum{Text: strconv.FormatInt(n, 10), Number: float64(n)})
}

// String gives a text literal.
func String(text string) *Scalar { return NewConst(Text, Datum{Text: text}) }

// IsNullConst reports whether s is the literal NULL.
func (s *Scalar) IsNullConst() bool { return s.Op == Const && s.Value.Null }

// IsTrue reports whether s is the literal TRUE.
func (s *Scalar) IsTrue() bool {
	return s.Op == Const && s.Type.Kind == KindBool && s.Value.Text == "true"
}
