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
	beforeChrist    = " BC"
	// PostgreSQL's calendar begins on 4714-11-24 BC, this many days from 1970.
	firstDay                        = -2440588
	lastTimestampYear, lastDateYear = 294276, 5874897
)

// MomentDatum gives the date or the timestamp of a time in UTC. It is false outside the years 1 to 9999.
func MomentDatum(kind Kind, at time.Time) (Datum, bool) {
	if year := at.Year(); year < 1 || year > 9999 {
		return Datum{}, false
	}
	return anyMoment(kind, at)
}

// anyMoment is [MomentDatum] for all the years that PostgreSQL has.
func anyMoment(kind Kind, at time.Time) (Datum, bool) {
	days := float64(at.Unix()) / secondsPerDay
	layout, number, lastYear := timestampLayout, days+float64(at.Nanosecond())/(secondsPerDay*1e9), lastTimestampYear
	if kind == KindDate {
		layout, number, lastYear = time.DateOnly, math.Floor(days), lastDateYear
	}
	year := at.Year()
	if year > 0 {
		return Datum{Text: at.Format(layout), Number: number}, year <= lastYear
	}
	return Datum{Text: fmt.Sprintf("%04d%s%s", 1-year, at.Format(layout[len("2006"):]), beforeChrist), Number: number}, days >= firstDay
}

// compareMoments orders the texts of dates and timestamps.
func compareMoments(a, b string) int {
	yearA, restA := splitYear(a)
	yearB, restB := splitYear(b)
	return cmp.Or(cmp.Compare(yearA, yearB), strings.Compare(restA, restB))
}

// splitYear gives a year that is negative before Christ, and a rest that orders as text.
func splitYear(text string) (year int, rest string) {
	switch text {
	case "infinity":
		return math.MaxInt, ""
	case "-infinity":
		return math.MinInt, ""
	}
	text, early := strings.CutSuffix(text, beforeChrist)
	digits, rest, _ := strings.Cut(strings.TrimSuffix(text, " 00:00:00"), "-")
	if early {
		return -digitsValue(digits), rest
	}
	return digitsValue(digits), rest
}

// cutEra takes BC or AD out of a text in lower case.
func cutEra(s string) (rest string, early bool) {
	if before, after, found := strings.Cut(s, " bc"); found {
		return before + after, true
	}
	return strings.Replace(s, " ad", "", 1), false
}

// Time gives a date or a timestamp as a time in UTC. It is false outside the years 1 to 9999.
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
	return regexp.MustCompile(`(?:t|,? +)(\d\d?):(\d\d?)(?::(\d\d?)(\.\d*)?)? *(am|pm)? *(z|utc|gmt|([+-])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?)?$`)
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
	if d, ok := parseEndless(s); ok {
		return d, nil
	}
	at, _, err := parseWallClock(t, text)
	if err != nil {
		return Datum{}, err
	}
	d, ok := anyMoment(t.Kind, at)
	if !ok {
		return Datum{}, literalOutOfRange(t, text)
	}
	return d, nil
}

// parseEndless reads the two values that dates, timestamps and intervals have beyond all others.
func parseEndless(text string) (Datum, bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "infinity", "+infinity":
		return Datum{Text: "infinity", Number: math.Inf(1)}, true
	case "-infinity":
		return Datum{Text: "-infinity", Number: math.Inf(-1)}, true
	}
	return Datum{}, false
}

// parseWallClock reads a day and a time of day as if in UTC. The zone is its sign, hours, minutes and seconds; it is
// nil if none is written.
func parseWallClock(t Type, text string) (at time.Time, zone []string, err error) {
	s, early := cutEra(strings.ToLower(strings.TrimSpace(text)))
	switch s {
	case "epoch":
		s = "1970-01-01"
	case "now", "today", "tomorrow", "yesterday":
		return at, nil, fmt.Errorf("%q depends on when it is read: write the date, or use current_date", text)
	}
	var clock time.Duration
	if match := clockPattern().FindStringSubmatch(s); match != nil {
		var ok bool
		if clock, ok = timeOfDay(match[1:]); !ok {
			return at, nil, fmt.Errorf("%w: there is no such time of day", invalidLiteral(t, text))
		}
		if s = s[:len(s)-len(match[0])]; match[6] != "" {
			zone = match[7:]
		}
	}
	at, cause := parseDay(s, early)
	if cause != "" {
		return at, nil, fmt.Errorf("%w: %s", invalidLiteral(t, text), cause)
	}
	if t.Kind != KindDate {
		at = at.Add(clock)
	}
	return at, zone, nil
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
func parseDay(s string, early bool) (at time.Time, cause string) {
	const useISO = "write it as YYYY-MM-DD"
	if len(s) == 8 && onlyDigits(s) {
		s = s[:4] + "-" + s[4:6] + "-" + s[6:]
	}
	var numbers []string
	month := 0
	for _, field := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("-/., ", r) }) {
		switch {
		case onlyDigits(field) && len(field) <= 7:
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
	if year == 0 {
		return at, "there is no year 0"
	} else if early {
		year = 1 - year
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
