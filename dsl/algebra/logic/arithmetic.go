package logic

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

// maxDigits bounds the numbers that we compute with, and is the most that PostgreSQL gives a quotient's scale.
const maxDigits = 1000

// exact gives an integer or a finite numeric.
func (a operand) exact() (decimal.Decimal, bool) {
	if !isExact(a.Kind) || len(a.Text) > maxDigits {
		return decimal.Decimal{}, false
	}
	d, err := decimal.NewFromString(a.Text)
	return d, err == nil
}

// small gives an integer that fits in four bytes, as does its negative.
func (a operand) small() (int, bool) {
	n, err := strconv.ParseInt(a.Text, 10, 32)
	return int(n), err == nil && a.Kind == algebra.KindInt && n != math.MinInt32
}

func parse(t algebra.Type, text string) (algebra.Datum, bool) {
	d, err := algebra.ParseDatum(t, text)
	return d, err == nil
}

// number gives d at its own scale, unless it overflows t.
func number(t algebra.Type, d decimal.Decimal) (algebra.Datum, bool) {
	if !isExact(t.Kind) {
		return null, false
	}
	return parse(t, d.StringFixed(max(-d.Exponent(), 0)))
}

func negate(t algebra.Type, a operand) (algebra.Datum, bool) {
	if a.Kind == algebra.KindInterval {
		return arithmetic(algebra.Sub, t, operand{a.Type, algebra.Span{}.Datum()}, a)
	}
	d, ok := a.exact()
	if !ok {
		return null, false
	}
	return number(t, d.Neg())
}

func arithmetic(op *algebra.Op, t algebra.Type, a, b operand) (algebra.Datum, bool) {
	if !a.IsNumber() || !b.IsNumber() {
		return calendarArithmetic(op, t, a, b)
	}
	x, okX := a.exact()
	y, okY := b.exact()
	switch {
	case !okX || !okY:
		return null, false
	case op == algebra.Add:
		return number(t, x.Add(y))
	case op == algebra.Sub:
		return number(t, x.Sub(y))
	case op == algebra.Mul:
		return number(t, x.Mul(y))
	case y.IsZero():
		return null, false
	}
	quotient, remainder := x.QuoRem(y, 0)
	switch {
	case op == algebra.Mod:
		return number(t, remainder.Round(-min(x.Exponent(), y.Exponent())))
	case t.Kind == algebra.KindInt:
		return number(t, quotient)
	}
	return number(t, x.DivRound(y, quotientScale(x, y)))
}

// quotientScale is PostgreSQL's choice: 16 significant digits, by an estimate made in its base of 10,000.
func quotientScale(x, y decimal.Decimal) int32 {
	weightX, firstX := leadingGroup(x)
	weightY, firstY := leadingGroup(y)
	weight := weightX - weightY
	if firstX <= firstY {
		weight--
	}
	return min(max(16-4*weight, -x.Exponent(), -y.Exponent(), 0), maxDigits)
}

// leadingGroup gives the place and the value of the first digit of d in base 10,000.
func leadingGroup(d decimal.Decimal) (weight int32, digit int64) {
	if d.IsZero() {
		return 0, 0
	}
	weight = (int32(len(d.Abs().Coefficient().String())) + d.Exponent() - 1) >> 2
	return weight, d.Abs().Shift(-4 * weight).IntPart()
}

func calendarArithmetic(op *algebra.Op, t algebra.Type, a, b operand) (algebra.Datum, bool) {
	if op == algebra.Add && isMoment(b.Kind) || op == algebra.Mul && b.Kind == algebra.KindInterval {
		a, b = b, a
	}
	sign := int64(1)
	if op == algebra.Sub {
		sign = -1
	}
	n, isCount := b.small()
	step, isSpan := b.span()
	additive := op == algebra.Add || op == algebra.Sub
	if span, ok := a.span(); ok && t.Kind == algebra.KindInterval {
		switch {
		case additive && isSpan:
			return addSpans(span, step, sign).Datum(), true
		case op == algebra.Mul && isCount && max(n, -n) <= 1000:
			return addSpans(algebra.Span{}, span, int64(n)).Datum(), true
		}
	}
	at, ok := a.Time()
	if !ok || !additive || !isMoment(a.Kind) {
		return null, false
	}
	switch {
	case isCount && a.Kind == algebra.KindDate && t.Kind == algebra.KindDate:
		return algebra.MomentDatum(t.Kind, at.AddDate(0, 0, int(sign)*n))
	case isSpan && t.Kind == algebra.KindTimestamp:
		return algebra.MomentDatum(t.Kind, advance(at, addSpans(algebra.Span{}, step, sign)))
	case op == algebra.Sub && isMoment(b.Kind):
		from, ok := b.Time()
		micros := at.UnixMicro() - from.UnixMicro()
		if t.Kind == algebra.KindInt {
			return algebra.Int(micros / microsPerDay).Value, ok
		}
		return algebra.Span{Days: micros / microsPerDay, Microseconds: micros % microsPerDay}.Datum(), ok && t.Kind == algebra.KindInterval
	}
	return null, false
}

// span gives an interval that is small enough to be multiplied by 1,000 with no overflow.
func (a operand) span() (algebra.Span, bool) {
	if a.Kind != algebra.KindInterval {
		return algebra.Span{}, false
	}
	s, err := algebra.ParseSpan(a.Text)
	return s, err == nil && max(s.Months, -s.Months, s.Days, -s.Days) < 1<<21 && max(s.Microseconds, -s.Microseconds) < 1<<52
}

func addSpans(a, b algebra.Span, times int64) algebra.Span {
	return algebra.Span{Months: a.Months + times*b.Months, Days: a.Days + times*b.Days, Microseconds: a.Microseconds + times*b.Microseconds}
}

// advance adds the months first, stopping at the end of a month that is too short.
func advance(at time.Time, by algebra.Span) time.Time {
	moved := at.AddDate(0, int(by.Months), 0)
	if moved.Day() != at.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, int(by.Days)).Add(time.Duration(by.Microseconds) * time.Microsecond)
}

// convert is an explicit cast.
func convert(a operand, to algebra.Type) (algebra.Datum, bool) {
	switch {
	case a.Null || a.Type == to:
		return a.Datum, true
	case a.Kind == algebra.KindFloat || a.Kind == algebra.KindOther || a.Kind == algebra.KindUnknown ||
		to.Kind == algebra.KindOther || to.Kind == algebra.KindUnknown:
		return null, false
	case to.IsText():
		text := a.Text
		if runes := []rune(text); to.Size > 0 && len(runes) > int(to.Size) {
			text = string(runes[:to.Size])
		}
		return parse(to, text)
	case a.IsText():
		d, ok := parse(to, a.Text)
		// Other spellings of a date depend on the server's settings.
		return d, ok && (!isMoment(to.Kind) || strings.HasPrefix(a.Text, d.Text[:min(len(d.Text), len(time.DateOnly))]))
	case a.Kind == algebra.KindNumeric && to.Kind == algebra.KindInt:
		if d, ok := a.exact(); ok {
			return number(to, d.Round(0))
		}
	case a.IsNumber() && to.IsNumber(), isMoment(a.Kind) && isMoment(to.Kind):
		return parse(to, a.Text)
	case a.Kind == algebra.KindBool && to == algebra.Integer:
		return algebra.Int(int64(a.Number)).Value, true
	case a.Type == algebra.Integer && to.Kind == algebra.KindBool:
		return boolean(a.Number != 0), true
	}
	return null, false
}
