package algebra

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	secondsPerDay   = 86400
	timestampLayout = "2006-01-02 15:04:05.999999"
)

// MomentDatum gives the date or the timestamp of a time in UTC. It is false outside the years 1 to 9999.
func MomentDatum(kind Kind, at time.Time) (Datum, bool) {
	if year := at.Year(); year < 1 || year > 9999 {
		return Datum{}, false
	}
	days := float64(at.Unix()) / secondsPerDay
	if kind == KindDate {
		return Datum{Text: at.Format(time.DateOnly), Number: math.Floor(days)}, true
	}
	return Datum{Text: at.Format(timestampLayout), Number: days + float64(at.Nanosecond())/(secondsPerDay*1e9)}, true
}

// Time gives a date or a timestamp as a time in UTC. It is false for infinity.
func (d Datum) Time() (time.Time, bool) {
	layout := time.DateTime
	if len(d.Text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, d.Text)
	return at, err == nil
}

// clockPattern finds the time of day that ends a timestamp. Its zone counts only in a timestamptz.
var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:t|,? +)(\d\d?):(\d\d?)(?::(\d\d?)(\.\d*)?)? *(am|pm)? *(z|utc|gmt|([+-])(\d\d?)(?::?(\d\d))?)?$`)
})

func parseMoment(t Type, text string) (Datum, error) {
	s := strings.TrimSpace(text)
	if at, ok := (Datum{Text: s}).Time(); ok && at.Nanosecond()%1000 == 0 && at.Year() > 0 {
		if t.Kind == KindDate && len(s) == len(time.DateOnly) {
			return Datum{Text: s, Number: float64(at.Unix() / secondsPerDay)}, nil
		}
		d, _ := MomentDatum(t.Kind, at)
		return d, nil
	}
	switch s = strings.ToLower(s); s {
	case "infinity":
		return Datum{Text: s, Number: math.Inf(1)}, nil
	case "-infinity":
		return Datum{Text: s, Number: math.Inf(-1)}, nil
	case "epoch":
		s = "1970-01-01"
	case "now", "today", "tomorrow", "yesterday":
		return Datum{}, fmt.Errorf("%q depends on when it is read: write the date, or use current_date", text)
	}
	var clock time.Duration
	if match := clockPattern().FindStringSubmatch(s); match != nil {
		var ok bool
		if clock, ok = timeOfDay(match[1:]); !ok {
			return Datum{}, fmt.Errorf("%w: there is no such time of day", invalidLiteral(t, text))
		}
		s = s[:len(s)-len(match[0])]
	}
	at, cause := parseDay(s)
	if cause != "" {
		return Datum{}, fmt.Errorf("%w: %s", invalidLiteral(t, text), cause)
	}
	if t.Kind != KindDate {
		at = at.Add(clock)
	}
	d, ok := MomentDatum(t.Kind, at)
	if !ok {
		return Datum{}, fmt.Errorf("%w: years run from 1 to 9999", literalOutOfRange(t, text))
	}
	return d, nil
}

// digitsValue reads a run of digits; none is 0.
func digitsValue(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// timeOfDay takes the hour, minute, second, fraction and half of the day.
func timeOfDay(fields []string) (time.Duration, bool) {
	hour, minute, second := digitsValue(fields[0]), digitsValue(fields[1]), digitsValue(fields[2])
	fraction, _ := strconv.ParseFloat("0"+fields[3], 64)
	if half := fields[4]; half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	clock := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(math.RoundToEven(fraction*1e6))*time.Microsecond
	return clock, minute < 60 && second <= 60 && clock <= 24*time.Hour
}

// parseDay reads a day of the calendar in lower case, or says why it cannot.
func parseDay(s string) (at time.Time, cause string) {
	const useISO = "write it as YYYY-MM-DD"
	if len(s) == 8 && onlyDigits(s) {
		s = s[:4] + "-" + s[4:6] + "-" + s[6:]
	}
	var numbers []string
	month := 0
	for _, field := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("-/., ", r) }) {
		switch {
		case onlyDigits(field) && len(field) <= 6:
			numbers = append(numbers, field)
		case month == 0 && monthNamed(field) > 0:
			month = monthNamed(field)
		case !isWeekday(field):
			return at, useISO
		}
	}
	if len(numbers)+min(month, 1) != 3 {
		return at, useISO
	}
	last := len(numbers) - 1
	var year, day int
	switch {
	case len(numbers[0]) >= 4:
		year, month, day = digitsValue(numbers[0]), cmp.Or(month, digitsValue(numbers[1])), digitsValue(numbers[last])
	case len(numbers[last]) < 4:
		return at, "it is ambiguous without a year of four digits; " + useISO
	case month > 0:
		year, day = digitsValue(numbers[1]), digitsValue(numbers[0])
	default:
		a, b := digitsValue(numbers[0]), digitsValue(numbers[1])
		year, month, day = digitsValue(numbers[2]), min(a, b), max(a, b)
		if day <= 12 && day != month {
			return at, "it is ambiguous, as either the day or the month may come first; " + useISO
		}
	}
	at = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if at.Day() != day || int(at.Month()) != month {
		return at, "there is no such day"
	}
	return at, ""
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for day := range time.Weekday(7) {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}
