package sqlitefn

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// piece is a field of a template of to_char or to_date, or a text that stands for itself.
type piece struct{ prefix, field, suffix, literal string }

// templatePiece knows all of PostgreSQL's fields, so that one that we lack is not taken for text.
var templatePiece = sync.OnceValue(func() *regexp.Regexp {
	const fields = `A\.D\.|A\.M\.|AD|AM|B\.C\.|BC|CC|DAY|DDD|DD|DY|D|FX|FF[1-6]|HH24|HH12|HH|IDDD|ID|IW|IYYY|IYY|IY|I|J|` +
		`MI|MM|MONTH|MON|MS|OF|P\.M\.|PM|Q|RM|SSSSS|SSSS|SS|TZH|TZM|TZ|US|WW|W|Y,YYY|YYYY|YYY|YY|Y`
	return regexp.MustCompile(`(?s)(FM|fm|TM|tm)?(?:(Day|Dy|Month|Mon|` + fields + "|" + strings.ToLower(fields) + `)(TH|th|SP)?|` +
		`"((?:\\.|[^"])*)"?|\\(")|(.)|$)`)
})

var backslashed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\(.)`) })

var readTemplate = memoize(func(template string) ([]piece, error) {
	var pieces []piece
	for _, m := range templatePiece().FindAllStringSubmatch(template, -1) {
		pieces = append(pieces, piece{strings.ToUpper(m[1]), m[2], m[3], backslashed().ReplaceAllString(m[4], "$1") + m[5] + m[6]})
	}
	return pieces, nil
})

func (p piece) refusal() error {
	return fmt.Errorf("an SQLite site cannot use %s%s%s in a template", p.prefix, p.field, p.suffix)
}

// formatMoment is to_char of a date or a timestamp.
func formatMoment(args []driver.Value) (driver.Value, error) {
	at, err := moment(args[0])
	pieces, _ := readTemplate(text(args[1]))
	if err != nil || text(args[1]) == "" {
		return nil, err
	}
	var out strings.Builder
	for _, p := range pieces {
		word, width := templateWord(at, p.field)
		n, digits := templateNumber(at, strings.ToUpper(p.field))
		if p.prefix == "FM" {
			width = 0
		}
		switch {
		case p.field == "":
			out.WriteString(p.literal)
		case p.prefix == "TM" || word == "" && digits == 0:
			return nil, p.refusal()
		case word != "":
			fmt.Fprintf(&out, "%-*s", width, word)
		case p.prefix == "FM" && !isFraction(p.field):
			out.WriteString(strconv.Itoa(n) + ordinal(n, p.suffix))
		default:
			fmt.Fprintf(&out, "%0*d%s", digits, n, ordinal(n, p.suffix))
		}
	}
	return out.String(), nil
}

func isFraction(field string) bool {
	field = strings.ToUpper(field)
	return field == "MS" || field == "US" || strings.HasPrefix(field, "FF")
}

// templateWord gives a field that is a word, in the field's own letter case, and the width that it is padded to.
func templateWord(at time.Time, field string) (word string, width int) {
	switch strings.ToUpper(field) {
	case "MONTH":
		word, width = at.Month().String(), len("September")
	case "DAY":
		word, width = at.Weekday().String(), len("Wednesday")
	case "MON":
		word = at.Format("Jan")
	case "DY":
		word = at.Format("Mon")
	case "AM", "PM":
		word = at.Format("PM")
	}
	switch field {
	case strings.ToUpper(field):
		return strings.ToUpper(word), width
	case strings.ToLower(field):
		return strings.ToLower(word), width
	}
	return word, width
}

// templateNumber gives a field that is a number, and its least digits, which are 0 for any other field.
func templateNumber(at time.Time, field string) (n, digits int) {
	isoYear, isoWeek := at.ISOWeek()
	switch field {
	case "YYYY":
		return at.Year(), 4
	case "YY":
		return at.Year() % 100, 2
	case "IYYY":
		return isoYear, 4
	case "IY":
		return isoYear % 100, 2
	case "Q":
		return (int(at.Month()) + 2) / 3, 1
	case "MM":
		return int(at.Month()), 2
	case "WW":
		return (at.YearDay() + 6) / 7, 2
	case "IW":
		return isoWeek, 2
	case "W":
		return (at.Day() + 6) / 7, 1
	case "DDD":
		return at.YearDay(), 3
	case "DD":
		return at.Day(), 2
	case "D":
		return int(at.Weekday()) + 1, 1
	case "ID":
		return isoWeekday(at), 1
	case "HH24":
		return at.Hour(), 2
	case "HH12", "HH":
		return (at.Hour()+11)%12 + 1, 2
	case "MI":
		return at.Minute(), 2
	case "SS":
		return at.Second(), 2
	case "MS", "FF3":
		return at.Nanosecond() / 1e6, 3
	case "US", "FF6":
		return at.Nanosecond() / 1e3, 6
	}
	return 0, 0
}

// ordinal gives the ending that the suffix TH asks for.
func ordinal(n int, suffix string) string {
	ending := "th"
	if n%100/10 != 1 && n%10 <= 3 {
		ending = [...]string{"th", "st", "nd", "rd"}[n%10]
	}
	switch suffix {
	case "th":
		return ending
	case "TH":
		return strings.ToUpper(ending)
	}
	return ""
}

// scanLayout turns a template of to_date into a layout for package time, which is stricter about what it reads.
var scanLayout = memoize(func(template string) (string, error) {
	layouts := map[string]string{
		"YYYY": "2006", "MM": "01", "MON": "Jan", "MONTH": "January", "DD": "02", "HH24": "15", "MI": "04", "SS": "05", "US": "000000",
	}
	pieces, _ := readTemplate(template)
	layout, used := "", map[string]bool{}
	for _, p := range pieces {
		field := strings.ToUpper(p.field)
		switch {
		case field == "" && strings.Trim(p.literal, " -/:,.T") == "":
			layout += p.literal
		case layouts[field] == "" || used[field] || p.prefix != "" || p.suffix != "" || field == "US" && !strings.HasSuffix(layout, "05."):
			return "", fmt.Errorf("an SQLite site cannot read dates by the template %.40q", template)
		default:
			layout, used[field] = layout+layouts[field], true
		}
	}
	return layout, nil
})

// scanning defines to_date or to_timestamp, for texts that match their template to the letter.
func scanning(t algebra.Type) function {
	return func(args []driver.Value) (driver.Value, error) {
		layout, err := scanLayout(text(args[1]))
		if err != nil {
			return nil, err
		}
		at, err := time.Parse(layout, text(args[0]))
		if err != nil || at.Nanosecond() != 0 && !strings.Contains(layout, "05.000000") {
			return nil, fmt.Errorf("%.40q is no date that matches %.40q to the letter, as an SQLite site needs", text(args[0]), text(args[1]))
		}
		return stored(t, timestamp(at))
	}
}
