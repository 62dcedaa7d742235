package logic

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

// line is the ordered domain of a type. Terms on one line may share a set of values.
type line struct {
	kind algebra.Kind // KindInt stands for every number with a fixed scale
	// scale is the digits after the point, on a line of KindInt.
	scale int8
}

// maxWholeDigits is how many digits a float64 is sure to hold.
const maxWholeDigits = 15

func lineOf(t *algebra.Type) line {
	if t.Kind == algebra.KindNumeric && t.Size > 0 && t.Scale >= 0 && t.Scale <= 8 {
		return line{kind: algebra.KindInt, scale: int8(t.Scale)}
	}
	return line{kind: t.Kind}
}

// isDiscrete reports whether the values are numbered by integers, with nothing between them.
func (l line) isDiscrete() bool {
	return l.kind == algebra.KindInt || l.kind == algebra.KindDate || l.kind == algebra.KindBool
}

// cut is a place between values. On a discrete line it is just below the value numbered n. On any other it is just
// below value if n is 0, and just above if n is 1.
type cut struct {
	value *algebra.Datum
	n     int64
}

func (c cut) next() cut { return cut{c.value, c.n + 1} }

func (l line) compare(a, b cut) int {
	if a.value != b.value {
		if order := compareValues(l.kind, a.value, b.value); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.n, b.n)
}

// isPoint reports whether exactly one value lies between two cuts.
func (l line) isPoint(from, to cut) bool { return l.compare(from.next(), to) == 0 }

// around gives the cuts below and above a constant on a term's line: the same one, if it falls between the values of
// the line. It is false if a comparison with the constant may not follow the line's order.
func around(term, constant *algebra.Type, value *algebra.Datum) (below, above cut, ok bool) {
	l := lineOf(term)
	switch kind := constant.Kind; l.kind {
	case algebra.KindInt:
		if !isExact(kind) {
			return below, above, false
		}
		return l.aroundNumber(value)
	case algebra.KindBool:
		below.n = int64(value.Number)
		return below, below.next(), kind == l.kind
	case algebra.KindDate:
		if !isMoment(kind) || math.IsInf(value.Number, 0) {
			return below, above, false
		}
		if kind == algebra.KindDate || strings.HasSuffix(value.Text, " 00:00:00") {
			below.n = int64(value.Number)
			return below, below.next(), true
		}
		at, ok := value.Time()
		below.n = at.Truncate(24*time.Hour).Unix()/86400 + 1
		return below, below, ok
	case algebra.KindNumeric:
		ok = isExact(kind)
	case algebra.KindFloat:
		ok = isExact(kind) || kind == l.kind
	case algebra.KindTimestamp:
		ok = isMoment(kind)
	case algebra.KindChar:
		ok = (kind == l.kind || kind == algebra.KindText) && !strings.HasSuffix(value.Text, " ")
	case algebra.KindText, algebra.KindInterval:
		ok = kind == l.kind
	case algebra.KindOther:
		ok = *term == *constant && algebra.IsSettled(*constant, value.Text)
	}
	return cut{value, 0}, cut{value, 1}, ok
}

func (l line) aroundNumber(value *algebra.Datum) (below, above cut, ok bool) {
	_, fraction, _ := strings.Cut(value.Text, ".")
	if len(fraction) <= int(l.scale) && len(value.Text)+int(l.scale) <= maxWholeDigits && !math.IsInf(value.Number, 0) {
		below.n = int64(math.Round(value.Number * math.Pow10(int(l.scale))))
		return below, below.next(), true
	}
	d, err := decimal.NewFromString(value.Text)
	if err != nil {
		return below, above, false
	}
	d = d.Shift(int32(l.scale))
	if d.Abs().GreaterThan(decimal.New(9, 18)) { // leaves room to step with no overflow
		return below, above, false
	}
	return cut{n: d.Ceil().IntPart()}, cut{n: d.Floor().IntPart() + 1}, true
}

// valueAt gives the value just above a discrete cut, or beside any other, as a value of type t.
func (l line) valueAt(c cut, t algebra.Type) (algebra.Datum, bool) {
	switch l.kind {
	case algebra.KindBool:
		return boolean(c.n == 1), c.n == 0 || c.n == 1
	case algebra.KindDate:
		return algebra.MomentDatum(l.kind, time.Unix(c.n*86400, 0).UTC())
	case algebra.KindInt:
		if l.scale == 0 {
			return parse(t, strconv.FormatInt(c.n, 10))
		}
		return number(t, decimal.New(c.n, -int32(l.scale)))
	}
	value, ok := parse(t, c.value.Text)
	return value, ok && compareValues(l.kind, &value, c.value) == 0
}
