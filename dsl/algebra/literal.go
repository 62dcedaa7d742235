package algebra

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// The digits that PostgreSQL's numeric holds before and after the point.
const maxWholeDigits, maxFractionDigits = 131072, 16383

// ParseDatum reads a value in PostgreSQL's input syntax for a type. A date whose day and month could be taken for
// each other is refused. NaN, which PostgreSQL orders last, has the Number +Inf.
func ParseDatum(t Type, text string) (Datum, error) {
	switch t.Kind {
	case KindBool:
		return parseBool(text)
	case KindInt:
		return parseInt(t, text)
	case KindNumeric:
		return parseNumeric(t, text)
	case KindFloat:
		return parseFloat(t, text)
	case KindText, KindChar:
		return parseText(t, text)
	case KindDate, KindTimestamp:
		return parseMoment(t, text)
	case KindInterval:
		if d, ok := parseEndless(text); ok {
			return d, nil
		}
		span, err := ParseSpan(text)
		return span.Datum(), err
	default:
		return Datum{Text: settle(t, text)}, nil
	}
}

func invalidLiteral(t Type, text string) error {
	return fmt.Errorf("%.60q is not a valid %s", text, t)
}

func literalOutOfRange(t Type, text string) error {
	return fmt.Errorf("%.60q is out of range for %s", text, t)
}

func invalidNumber(t Type, text string) error {
	if _, err := strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
		return literalOutOfRange(t, text)
	}
	if strings.Contains(text, ",") {
		return fmt.Errorf("%w: write a number with no comma, and with a point before any fraction", invalidLiteral(t, text))
	}
	return invalidLiteral(t, text)
}

func parseBool(text string) (Datum, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1":
		return Datum{Text: "true", Number: 1}, nil
	case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0":
		return Datum{Text: "false"}, nil
	}
	return Datum{}, invalidLiteral(Boolean, text)
}

func parseInt(t Type, text string) (Datum, error) {
	s := strings.TrimSpace(text)
	n, err := strconv.ParseInt(s, 10, 8*int(cmp.Or(t.Size, 4)))
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Datum{}, literalOutOfRange(t, text)
	case err != nil:
		return Datum{}, invalidNumber(t, text)
	case s[0] == '+' || s[0] == '0' || s[0] == '-' && s[1] == '0':
		s = strconv.FormatInt(n, 10)
	}
	return Datum{Text: s, Number: float64(n)}, nil
}

func parseNonFinite(s string) (Datum, bool) {
	switch strings.ToLower(s) {
	case "nan":
		return Datum{Text: "NaN", Number: math.Inf(1)}, true
	case "inf", "+inf", "infinity", "+infinity":
		return Datum{Text: "Infinity", Number: math.Inf(1)}, true
	case "-inf", "-infinity":
		return Datum{Text: "-Infinity", Number: math.Inf(-1)}, true
	}
	return Datum{}, false
}

func onlyDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}

func parseNumeric(t Type, text string) (Datum, error) {
	s := strings.TrimSpace(text)
	if !isCanonicalNumeric(t, s) {
		if d, ok := parseNonFinite(s); ok {
			if t.Size > 0 && d.Text != "NaN" {
				return Datum{}, literalOutOfRange(t, text)
			}
			return d, nil
		}
		if len(s) > maxWholeDigits+maxFractionDigits {
			return Datum{}, literalOutOfRange(t, text)
		}
		d, err := decimal.NewFromString(s)
		if err != nil || strings.Contains(s, ".-") || strings.Contains(s, ".+") {
			return Datum{}, invalidNumber(t, text)
		}
		if d.Exponent() < -maxFractionDigits || int(d.Exponent())+d.NumDigits() > maxWholeDigits {
			return Datum{}, literalOutOfRange(t, text)
		}
		scale := -d.Exponent()
		if t.Size > 0 {
			d, scale = d.Round(t.Scale), t.Scale
			if d.Abs().Cmp(decimal.New(1, t.Size-t.Scale)) >= 0 {
				return Datum{}, literalOutOfRange(t, text)
			}
		}
		s = d.StringFixed(max(scale, 0))
	}
	number, _ := strconv.ParseFloat(s, 64) // past a float's range it is infinite, which still orders rightly
	return Datum{Text: s, Number: number}, nil
}

// isCanonicalNumeric reports whether s is already as PostgreSQL prints it, as most stored values are.
func isCanonicalNumeric(t Type, s string) bool {
	unsigned, negative := strings.CutPrefix(s, "-")
	whole, fraction, point := strings.Cut(unsigned, ".")
	if whole == "" || point && fraction == "" || len(s) > maxFractionDigits || !onlyDigits(whole) || !onlyDigits(fraction) {
		return false
	}
	if whole[0] == '0' && (negative || len(whole) > 1) {
		return false
	}
	return t.Size == 0 || len(fraction) == int(t.Scale) && len(whole) <= int(t.Size-t.Scale)
}

func parseFloat(t Type, text string) (Datum, error) {
	s := strings.TrimSpace(text)
	bits, exponentFrom := 64, 1e15
	if t.Size == 4 {
		bits, exponentFrom = 32, 1e6
	}
	f, err := strconv.ParseFloat(s, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Datum{}, literalOutOfRange(t, text)
	case err != nil || strings.Contains(s, "_"):
		return Datum{}, invalidNumber(t, text)
	case math.IsNaN(f) || math.IsInf(f, 0):
		d, _ := parseNonFinite(s)
		return d, nil
	case f == 0:
		if mantissa, _, _ := strings.Cut(strings.ToLower(s), "e"); strings.ContainsAny(mantissa, "123456789") {
			return Datum{}, literalOutOfRange(t, text)
		}
	case math.Abs(f) >= exponentFrom || math.Abs(f) < 1e-4 && (bits == 64 || float32(math.Abs(f)) != 1e-4):
		return Datum{Text: strconv.FormatFloat(f, 'e', -1, bits), Number: f}, nil
	}
	return Datum{Text: strconv.FormatFloat(f, 'f', -1, bits), Number: f}, nil
}

func parseText(t Type, text string) (Datum, error) {
	if strings.IndexByte(text, 0) >= 0 {
		return Datum{}, fmt.Errorf("%w: it has a zero byte", invalidLiteral(t, text))
	}
	if t.Kind == KindChar {
		text = strings.TrimRight(text, " ")
	}
	if t.Size > 0 && len(text) > int(t.Size) {
		if excess := utf8.RuneCountInString(text) - int(t.Size); excess > 0 {
			if len(text)-len(strings.TrimRight(text, " ")) < excess {
				return Datum{}, fmt.Errorf("%.60q is too long for %s", text, t)
			}
			text = text[:len(text)-excess]
		}
	}
	return Datum{Text: text}, nil
}
