package sqlitefn

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

var errSpanRange = errors.New("interval out of range")

func spanFunctions() []definition {
	return []definition{
		{"interval_extract", 2, inSingular(extractFromSpan)},
		{"interval_trunc", 2, inSingular(truncateSpan)},
		{"interval_mul", 2, scaling(func(n, factor float64) float64 { return n * factor })},
		{"interval_div", 2, scaling(func(n, divisor float64) float64 { return n / divisor })},
		{"pg_age", 2, age},
		{"pg_make_interval", 0, makeSpan},
		justifying("hours", true, false), justifying("days", false, true), justifying("interval", true, true),
	}
}

func extractFromSpan(args []driver.Value) (driver.Value, error) {
	s, err := algebra.ParseSpan(text(args[1]))
	if err != nil {
		return nil, err
	}
	return spanField(s, args[0])
}

func spanField(s algebra.Span, field driver.Value) (driver.Value, error) {
	var n int64
	switch text(field) {
	case "decade":
		n = s.Months / 120
	case "year":
		n = s.Months / 12
	case "quarter":
		n = s.Months%12/3 + 1
	case "month":
		n = s.Months % 12
	case "day":
		n = s.Days
	case "hour":
		n = s.Microseconds / 3600e6
	case "minute":
		n = s.Microseconds / 60e6 % 60
	case "second":
		return seconds(s.Microseconds % 60e6), nil
	case "millisecond":
		return spell(decimal.New(s.Microseconds%60e6, -3)), nil
	case "microsecond":
		n = s.Microseconds % 60e6
	case "epoch":
		const microsPerYear = 365.25 * microsPerDay
		return seconds(s.Months/12*microsPerYear + (s.Months%12*daysPerMonth+s.Days)*microsPerDay + s.Microseconds), nil
	default:
		return nil, unknownField(field)
	}
	return strconv.FormatInt(n, 10), nil
}

func truncateSpan(args []driver.Value) (driver.Value, error) {
	s, err := algebra.ParseSpan(text(args[1]))
	switch months, clock := unitLength(text(args[0])); {
	case months > 0:
		s = algebra.Span{Months: s.Months - s.Months%int64(months)}
	case clock == 24*time.Hour:
		s.Microseconds = 0
	case clock > 0:
		s.Microseconds -= s.Microseconds % clock.Microseconds()
	default:
		return nil, unknownField(args[0])
	}
	return s.Datum().Text, err
}

// age subtracts field by field, and borrows the days of the earlier moment's month.
func age(args []driver.Value) (driver.Value, error) {
	later, errLater := moment(args[0])
	earlier, errEarlier := moment(args[1])
	sign := int64(1)
	if later.Before(earlier) {
		later, earlier, sign = earlier, later, -1
	}
	months := (later.Year()-earlier.Year())*12 + int(later.Month()-earlier.Month())
	days, clock := later.Day()-earlier.Day(), sinceMidnight(later)-sinceMidnight(earlier)
	if clock < 0 {
		days, clock = days-1, clock+24*time.Hour
	}
	if days < 0 {
		months, days = months-1, days+time.Date(earlier.Year(), earlier.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
	}
	s := algebra.Span{Months: sign * int64(months), Days: sign * int64(days), Microseconds: sign * clock.Microseconds()}
	return s.Datum().Text, errors.Join(errLater, errEarlier)
}

func makeSpan(args []driver.Value) (driver.Value, error) {
	var fields [7]float64 // years, months, weeks, days, hours, minutes, seconds
	for i := range min(len(args), len(fields)) {
		fields[i] = float(args[i])
	}
	months, days := fields[0]*12+fields[1], fields[2]*7+fields[3]
	minutes, micros := fields[4]*60+fields[5], math.RoundToEven(fields[6]*1e6)
	if !(max(math.Abs(months), math.Abs(days)) <= math.MaxInt32 && math.Abs(minutes*60e6)+math.Abs(micros) < math.MaxInt64) {
		return nil, errSpanRange
	}
	return algebra.Span{Months: int64(months), Days: int64(days), Microseconds: int64(minutes)*60e6 + int64(micros)}.Datum().Text, nil
}

// justifying defines a function that carries hours into days, days into months, or both, and leaves one sign.
func justifying(name string, hours, days bool) definition {
	return definition{"pg_justify_" + name, 1, func(args []driver.Value) (driver.Value, error) {
		s, err := algebra.ParseSpan(text(args[0]))
		if hours && days {
			s.Months, s.Days = 0, s.Days+s.Months*daysPerMonth
		}
		if hours {
			s.Days, s.Microseconds = carry(s.Days, s.Microseconds, microsPerDay)
		}
		if days {
			s.Months, s.Days = carry(s.Months, s.Days, daysPerMonth)
		}
		return s.Datum().Text, err
	}}
}

func carry(large, small, ratio int64) (whole, rest int64) {
	whole, rest = large+small/ratio, small%ratio
	switch {
	case whole > 0 && rest < 0:
		return whole - 1, rest + ratio
	case whole < 0 && rest > 0:
		return whole + 1, rest - ratio
	}
	return whole, rest
}

func interpolateSpans(low, high string, fraction float64) (driver.Value, error) {
	a, errLow := algebra.ParseSpan(low)
	b, errHigh := algebra.ParseSpan(high)
	gap := algebra.Span{Months: b.Months - a.Months, Days: b.Days - a.Days, Microseconds: b.Microseconds - a.Microseconds}
	scaled, errScale := scaleSpan(gap, func(n float64) float64 { return n * fraction })
	part, errPart := algebra.ParseSpan(text(scaled))
	sum := algebra.Span{Months: a.Months + part.Months, Days: a.Days + part.Days, Microseconds: a.Microseconds + part.Microseconds}
	return sum.Datum().Text, cmp.Or(errLow, errHigh, errScale, errPart)
}

func scaling(by func(n, factor float64) float64) function {
	return func(args []driver.Value) (driver.Value, error) {
		s, err := algebra.ParseSpan(text(args[0]))
		if err != nil {
			return nil, err
		}
		return scaleSpan(s, func(n float64) float64 { return by(n, float(args[1])) })
	}
}

// scaleSpan scales each part of an interval. As in PostgreSQL, a fraction passes down to the next smaller part.
func scaleSpan(s algebra.Span, scale func(float64) float64) (driver.Value, error) {
	toMicros := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	months, monthFraction := math.Modf(scale(float64(s.Months)))
	days, dayFraction := math.Modf(scale(float64(s.Days)))
	moreDays, moreFraction := math.Modf(toMicros(monthFraction * daysPerMonth))
	rest := toMicros((dayFraction + moreFraction) * secondsPerDay)
	carried := math.Trunc(rest / secondsPerDay)
	days += moreDays + carried
	micros := math.RoundToEven(scale(float64(s.Microseconds)) + (rest-carried*secondsPerDay)*1e6)
	if math.IsInf(scale(1), 0) {
		return nil, errDivisionByZero
	}
	if !(max(math.Abs(months), math.Abs(days)) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64) {
		return nil, errSpanRange
	}
	return algebra.Span{Months: int64(months), Days: int64(days), Microseconds: int64(micros)}.Datum().Text, nil
}
