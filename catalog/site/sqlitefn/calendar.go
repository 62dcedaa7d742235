package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

const (
	secondsPerDay = 86_400
	microsPerDay  = secondsPerDay * 1_000_000
	daysPerMonth  = 30
)

func calendarFunctions() []definition {
	return []definition{
		{"pg_seconds", 2, extractSeconds},
		{"pg_date_trunc", 2, truncate},
		{"pg_round_time", 2, func(args []driver.Value) (driver.Value, error) {
			at, err := moment(args[0])
			return timestamp(at.Round(time.Duration(math.Pow10(9 - int(integer(args[1])))))), err
		}},
		{"interval_extract", 2, extractFromSpan},
		{"interval_mul", 2, scaling(func(n, factor float64) float64 { return n * factor })},
		{"interval_div", 2, scaling(func(n, divisor float64) float64 { return n / divisor })},
	}
}

func moment(v driver.Value) (time.Time, error) {
	at, ok := algebra.Datum{Text: text(v)}.Time()
	if !ok {
		return at, fmt.Errorf("an SQLite site cannot compute with the date %.40q", text(v))
	}
	return at, nil
}

func timestamp(at time.Time) string { return at.Format("2006-01-02 15:04:05.999999") }

func seconds(micros int64) string { return spell(decimal.New(micros, -6)) }

func unknownField(field driver.Value) error {
	return fmt.Errorf("unit %q is not supported", text(field))
}

// extractSeconds gives the two fields that are counted in seconds; pg_eval gives the others.
func extractSeconds(args []driver.Value) (driver.Value, error) {
	at, err := moment(args[1])
	switch {
	case text(args[0]) == "second":
		return seconds(at.Sub(at.Truncate(time.Minute)).Microseconds()), err
	case len(text(args[1])) == len(time.DateOnly):
		return strconv.FormatInt(at.Unix(), 10), err
	}
	return seconds(at.UnixMicro()), err
}

func truncate(args []driver.Value) (driver.Value, error) {
	at, err := moment(args[1])
	year, month, day := at.Date()
	switch text(args[0]) {
	case "year":
		month, day = time.January, 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "month":
		day = 1
	case "week":
		day -= (int(at.Weekday()) + 6) % 7 // back to Monday
	case "day":
	case "hour":
		return timestamp(at.Truncate(time.Hour)), err
	case "minute":
		return timestamp(at.Truncate(time.Minute)), err
	case "second":
		return timestamp(at.Truncate(time.Second)), err
	default:
		return nil, unknownField(args[0])
	}
	return timestamp(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)), err
}

func extractFromSpan(args []driver.Value) (driver.Value, error) {
	s, err := algebra.ParseSpan(text(args[1]))
	var n int64
	switch text(args[0]) {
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
		return seconds(s.Microseconds % 60e6), err
	case "epoch":
		const microsPerYear = 365.25 * microsPerDay
		return seconds(s.Months/12*microsPerYear + (s.Months%12*daysPerMonth+s.Days)*microsPerDay + s.Microseconds), err
	default:
		return nil, unknownField(args[0])
	}
	return strconv.FormatInt(n, 10), err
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
		return nil, errors.New("interval out of range")
	}
	return algebra.Span{Months: int64(months), Days: int64(days), Microseconds: int64(micros)}.Datum().Text, nil
}
