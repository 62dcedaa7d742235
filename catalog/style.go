package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// csvStyle says how a data file spells what could be read in more than one way. Its zero value is PostgreSQL's way.
type csvStyle struct {
	// nulls are the texts that stand for NULL, in quotes or not.
	nulls        []string
	decimalComma bool
	dateOrder    string
}

const dayFirst, monthFirst = "dmy", "mdy"

// readStyle gives a style with the changes that a `csv` key asks for.
func (f *findings) readStyle(n *node, style csvStyle) csvStyle {
	f.allow(n, "null", "decimal", "dates")
	if nulls := n.get("null"); nulls != nil {
		style.nulls = nil
		for _, item := range each(nulls) {
			// YAML takes a bare NULL for no value, and keeps its text.
			if item.kind == scalarNode || item.text != "" || f.isText(item) {
				style.nulls = append(style.nulls, item.text)
			}
		}
	}
	if mark := n.get("decimal"); f.isOneOf(mark, ".", ",") {
		style.decimalComma = mark.text == ","
	}
	if order := n.get("dates"); f.isOneOf(order, dayFirst, monthFirst) {
		style.dateOrder = order.text
	}
	return style
}

func (f *findings) isOneOf(n *node, a, b string) bool {
	if !f.isText(n) {
		return false
	}
	if n.text != a && n.text != b {
		f.fail(n, "expected %q or %q, not %q", a, b, n.text)
		return false
	}
	return true
}

var (
	// commaNumber has a comma before its fraction, and perhaps points or spaces between thousands.
	commaNumber = lazyPattern(`^[+-]?(?:\d*|[1-9]\d?\d?(?:[. \x{a0}\x{202f}]\d{3})+)(?:,\d+)?(?:[eE][+-]?\d+)?$`)
	// yearLast is a date in numbers that ends with its year, and then perhaps a time.
	yearLast = lazyPattern(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b(.*)$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var toDecimalPoint = strings.NewReplacer(",", ".", ".", "", " ", "", "\u00a0", "", "\u202f", "")

func isNumber(t algebra.Type) bool {
	return t.Kind == algebra.KindInt || t.Kind == algebra.KindNumeric || t.Kind == algebra.KindFloat
}

func isMoment(t algebra.Type) bool {
	return t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp
}

// parse reads a value that is not NULL.
func (s *csvStyle) parse(t algebra.Type, text string) (algebra.Datum, error) {
	switch {
	case s.decimalComma && isNumber(t):
		if text = strings.TrimSpace(text); commaNumber().MatchString(text) {
			text = toDecimalPoint.Replace(text)
		} else if strings.ContainsAny(text, ".,") {
			return algebra.Datum{}, errors.New("the catalog says that numbers have a decimal comma, as in 1.234,5")
		}
	case s.dateOrder != "" && isMoment(t):
		if parts := yearLast().FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
			return s.parseYearLast(t, parts)
		}
	}
	if t.Kind == algebra.KindInt {
		text = withoutZeroFraction(text)
	}
	return algebra.ParseDatum(t, text)
}

func (s *csvStyle) parseYearLast(t algebra.Type, parts []string) (algebra.Datum, error) {
	month, day, year, clock := parts[1], parts[2], parts[3], parts[4]
	if s.dateOrder == dayFirst {
		month, day = day, month
	}
	value, err := algebra.ParseDatum(t, year+"-"+month+"-"+day+clock)
	if err != nil {
		err = fmt.Errorf("%.60q is not a valid %s in the order %s", parts[0], t, s.dateOrder)
	}
	return value, err
}

// withoutZeroFraction undoes what tools that keep numbers in floating point do to a whole one. Three zeros stay,
// since they may be thousands.
func withoutZeroFraction(text string) string {
	if whole, fraction, _ := strings.Cut(text, "."); whole != "" && (fraction == "0" || fraction == "00") {
		return whole
	}
	return text
}

// hint names the setting under which a value that was refused would be read, if there is one.
func (s *csvStyle) hint(t algebra.Type, text string) string {
	const say = "say so in the catalog with csv: "
	switch text = strings.TrimSpace(text); {
	case slices.Contains([]string{"null", `\n`, "na", "n/a", "#n/a", "none", "nan", "-"}, strings.ToLower(text)):
		return "if it stands for NULL, " + say + "{null: '" + text + "'}"
	case isNumber(t) && !s.decimalComma && t.Kind != algebra.KindInt && strings.Contains(text, ",") && commaNumber().MatchString(text):
		return "if the comma is a decimal comma, " + say + `{decimal: ","}`
	case isMoment(t) && s.dateOrder == "" && yearLast().MatchString(text):
		return "or say which comes first in the catalog, with csv: {dates: dmy} or {dates: mdy}"
	}
	return ""
}
