package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

const (
	secondsPerDay = 86_400
	microsPerDay  = secondsPerDay * 1_000_000
	daysPerMonth  = 30
)

func calendarFunctions() []definition {
	return []definition{
		{"pg_extract", 2, inSingular(extract)},
		{"pg_date_trunc", 2, inSingular(truncate)},
		onText("pg_midnight", func(day string) driver.Value {
			if strings.HasSuffix(day, "infinity") {
				return day
			}
			return day + " 00:00:00"
		}),
		onText("pg_day", func(at string) driver.Value {
			day, _, _ := strings.Cut(at, " ")
			return day
		}),
		{"pg_date_bin", 3, bin},
		{"pg_round_time", 2, func(args []driver.Value) (driver.Value, error) {
			at, err := moment(args[0])
			return timestamp(at.Round(time.Duration(math.Pow10(9 - int(integer(args[1])))))), err
		}},
		{"pg_microseconds", 1, func(args []driver.Value) (driver.Value, error) {
			at, err := moment(args[0])
			return at.UnixMicro(), err
		}},
		{"pg_from_epoch", 1, func(args []driver.Value) (driver.Value, error) {
			const epoch = 946_684_800 // PostgreSQL rounds the time since 2000
			return stored(algebra.Timestamp, timestamp(time.UnixMicro(int64(math.RoundToEven((float(args[0])-epoch)*1e6))+epoch*1e6).UTC()))
		}},
		{"pg_make_date", 3, func(args []driver.Value) (driver.Value, error) {
			return stored(algebra.Date, spellDay(args))
		}},
		{"pg_make_timestamp", 6, func(args []driver.Value) (driver.Value, error) {
			return stored(algebra.Timestamp, fmt.Sprintf("%s %d:%d:%.7f", spellDay(args), integer(args[3]), integer(args[4]), float(args[5])))
		}},
		{"pg_timezone", 2, inZone(time.Time.In)},
		{"pg_from_zone", 2, inZone(fromWallClock)},
		{"pg_to_char", 2, formatMoment},
		{"pg_to_date", 2, scanning(algebra.Date)},
		{"pg_to_timestamp", 2, scanning(algebra.Timestamp)},
	}
}

// inSingular lets a function's first argument, a unit of time, be in the plural.
func inSingular(f function) function {
	return func(args []driver.Value) (driver.Value, error) {
		return f([]driver.Value{strings.TrimSuffix(text(args[0]), "s"), args[1]})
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

// spellDay writes a year, a month and a day. A negative one becomes 0, which no date has.
func spellDay(fields []driver.Value) string {
	return fmt.Sprintf("%04d-%02d-%02d", max(integer(fields[0]), 0), max(integer(fields[1]), 0), max(integer(fields[2]), 0))
}

func sinceMidnight(at time.Time) time.Duration { return at.Sub(at.Truncate(24 * time.Hour)) }

func isoWeekday(at time.Time) int { return (int(at.Weekday())+6)%7 + 1 }

func seconds(micros int64) string { return spell(decimal.New(micros, -6)) }

func unknownField(field driver.Value) error {
	return fmt.Errorf("unit %q is not supported", text(field))
}

func extract(args []driver.Value) (driver.Value, error) {
	at, err := moment(args[1])
	if err != nil {
		return nil, err
	}
	if text(args[0]) == "epoch" {
		if len(text(args[1])) == len(time.DateOnly) {
			return strconv.FormatInt(at.Unix(), 10), nil
		}
		return seconds(at.UnixMicro()), nil
	}
	if n, ok := logic.CalendarField(at, text(args[0])); ok {
		return strconv.Itoa(n), nil
	}
	return spanField(algebra.Span{Microseconds: sinceMidnight(at).Microseconds()}, args[0])
}

// unitLength gives a unit of date_trunc in months, or as a time.
func unitLength(unit string) (months int, clock time.Duration) {
	switch unit {
	case "decade":
		return 120, 0
	case "year":
		return 12, 0
	case "quarter":
		return 3, 0
	case "month":
		return 1, 0
	case "week":
		return 0, 7 * 24 * time.Hour
	case "day":
		return 0, 24 * time.Hour
	case "hour":
		return 0, time.Hour
	case "minute":
		return 0, time.Minute
	case "second":
		return 0, time.Second
	case "millisecond":
		return 0, time.Millisecond
	case "microsecond":
		return 0, time.Microsecond
	}
	return 0, 0
}

func truncate(args []driver.Value) (driver.Value, error) {
	at, err := moment(args[1])
	switch months, clock := unitLength(text(args[0])); {
	case months > 0:
		n := at.Year()*12 + int(at.Month()) - 1
		return timestamp(time.Date(0, time.Month(n-n%months+1), 1, 0, 0, 0, 0, time.UTC)), err
	case clock > 0:
		return timestamp(at.Truncate(clock)), err // Go's times start on a Monday, as weeks do
	}
	return nil, unknownField(args[0])
}

func bin(args []driver.Value) (driver.Value, error) {
	s, errSpan := algebra.ParseSpan(text(args[0]))
	at, errAt := moment(args[1])
	origin, errOrigin := moment(args[2])
	stride := s.Days*microsPerDay + s.Microseconds
	if s.Months != 0 || stride <= 0 {
		return nil, errors.New("the stride of date_bin must be positive, with no months or years")
	}
	past := ((at.UnixMicro()-origin.UnixMicro())%stride + stride) % stride
	return timestamp(time.UnixMicro(at.UnixMicro() - past).UTC()), errors.Join(errSpan, errAt, errOrigin)
}
