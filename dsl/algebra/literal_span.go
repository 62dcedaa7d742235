package algebra

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/shopspring/decimal"
)

const microsPerDay = secondsPerDay * 1_000_000

// Span is the value of an interval. Its parts are kept apart because a month has no fixed length.
type Span struct{ Months, Days, Microseconds int64 }

// Datum gives the interval as PostgreSQL prints it.
func (s Span) Datum() Datum {
	var parts []string
	plus := "" // a positive part that follows a negative one shows its sign
	for i, n := range [...]int64{s.Months / 12, s.Months % 12, s.Days} {
		if n == 0 {
			continue
		}
		unit := [...]string{"year", "mon", "day"}[i]
		if n != 1 {
			unit += "s"
		}
		if n < 0 {
			parts, plus = append(parts, fmt.Sprintf("%d %s", n, unit)), "+"
		} else {
			parts, plus = append(parts, fmt.Sprintf("%s%d %s", plus, n, unit)), ""
		}
	}
	if n := s.Microseconds; n != 0 || len(parts) == 0 {
		sign := plus
		if n < 0 {
			sign, n = "-", -n
		}
		fraction := strings.TrimRight(fmt.Sprintf(".%06d", n%1e6), ".0")
		parts = append(parts, fmt.Sprintf("%s%02d:%02d:%02d%s", sign, n/3600e6, n/60e6%60, n/1e6%60, fraction))
	}
	days := s.Months*30 + s.Days + s.Microseconds/microsPerDay
	rest := s.Microseconds % microsPerDay
	if rest < 0 { // so that equal intervals round alike
		days, rest = days-1, rest+microsPerDay
	}
	return Datum{Text: strings.Join(parts, " "), Number: float64(days) + float64(rest)/microsPerDay}
}

// spanField matches a time of day, years and months as in 1-6, or a quantity with its unit.
var spanField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([+-]?) *(?:(\d+):([0-5]?\d)(?::([0-5]?\d(?:\.\d*)?))?|(\d+)-(1[01]|0?\d)(?: |$)|(\d+\.?\d*|\.\d+) *([a-z]*))[ ,]*`)
})

// ParseSpan reads an interval in PostgreSQL's, SQL's or ISO 8601's spelling, and so the Text of an interval's Datum.
func ParseSpan(text string) (Span, error) {
	s := strings.ToLower(strings.Join(strings.Fields(text), " "))
	s, ago := strings.CutSuffix(strings.TrimLeft(s, "@ "), " ago")
	if iso, ok := strings.CutPrefix(s, "p"); ok {
		date, clock, _ := strings.Cut(iso, "t")
		s = strings.ReplaceAll(date, "m", "mon") + clock
	}
	if s == "" || len(s) > 256 {
		return Span{}, invalidLiteral(Interval, text)
	}
	var sum spanSum
	for s != "" {
		m := spanField().FindStringSubmatch(s)
		if m == nil {
			return Span{}, invalidLiteral(Interval, text)
		}
		s = s[len(m[0]):]
		sign := m[1]
		var ok bool
		switch {
		case m[2] != "":
			ok = sum.add(sign+m[2], "h") && sum.add(sign+m[3], "m") && sum.add(sign+"0"+m[4], "s")
		case m[5] != "":
			ok = sum.add(sign+m[5], "y") && sum.add(sign+m[6], "mon")
		case m[8] != "":
			ok = sum.add(sign+m[7], m[8])
		case s == "":
			ok = sum.add(sign+m[7], "s")
		default:
			ok = strings.Contains(s, ":") && sum.add(sign+m[7], "d")
		}
		if !ok {
			return Span{}, invalidLiteral(Interval, text)
		}
	}
	if decimal.Max(sum.months.Abs(), sum.days.Abs()).GreaterThan(decimal.NewFromInt(math.MaxInt32)) ||
		sum.micros.Abs().GreaterThan(decimal.NewFromInt(math.MaxInt64)) {
		return Span{}, literalOutOfRange(Interval, text)
	}
	if ago {
		return Span{-sum.months.IntPart(), -sum.days.IntPart(), -sum.micros.IntPart()}, nil
	}
	return Span{sum.months.IntPart(), sum.days.IntPart(), sum.micros.IntPart()}, nil
}

// spanSum adds up the fields of an interval with no overflow.
type spanSum struct {
	months, days, micros decimal.Decimal
	seen                 map[Span]bool
}

// add takes in one field. Fractions spill into the smaller parts, but those of years round to months.
func (s *spanSum) add(quantity, unitName string) bool {
	unit := spanUnit(unitName)
	q, err := decimal.NewFromString(quantity)
	if err != nil || unit == (Span{}) || s.seen[unit] {
		return false
	}
	if s.seen == nil {
		s.seen = map[Span]bool{}
	}
	s.seen[unit] = true
	times := func(d decimal.Decimal, n int64) decimal.Decimal { return d.Mul(decimal.NewFromInt(n)) }
	months := times(q, unit.Months)
	if unit.Months > 1 {
		months = months.RoundBank(0)
	}
	days := times(q, unit.Days).Add(times(months.Sub(months.Truncate(0)), 30))
	micros := times(q, unit.Microseconds).Add(times(days.Sub(days.Truncate(0)), microsPerDay))
	s.months, s.days, s.micros = s.months.Add(months.Truncate(0)), s.days.Add(days.Truncate(0)), s.micros.Add(micros.RoundBank(0))
	return true
}

func spanUnit(name string) Span {
	switch name {
	case "millennium", "millennia", "millenniums", "mil", "mils":
		return Span{Months: 12000}
	case "century", "centuries", "cent", "c":
		return Span{Months: 1200}
	case "decade", "decades", "dec", "decs":
		return Span{Months: 120}
	case "year", "years", "yr", "yrs", "y":
		return Span{Months: 12}
	case "month", "months", "mon", "mons":
		return Span{Months: 1}
	case "week", "weeks", "w":
		return Span{Days: 7}
	case "day", "days", "d":
		return Span{Days: 1}
	case "hour", "hours", "hr", "hrs", "h":
		return Span{Microseconds: 3600e6}
	case "minute", "minutes", "min", "mins", "m":
		return Span{Microseconds: 60e6}
	case "second", "seconds", "sec", "secs", "s":
		return Span{Microseconds: 1e6}
	case "millisecond", "milliseconds", "msec", "msecs", "ms":
		return Span{Microseconds: 1e3}
	case "microsecond", "microseconds", "usec", "usecs", "us":
		return Span{Microseconds: 1}
	}
	return Span{}
}
