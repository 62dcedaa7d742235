package logic

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/planwright/planwright/dsl/algebra"
)

// function computes a call x over arguments that are not NULL.
type function func(x *algebra.Scalar, args []operand) (algebra.Datum, bool)

// strictFunction gives nil for a function that we do not evaluate, or that NULL arguments do not make NULL.
func strictFunction(name string) function {
	switch name {
	case "abs", "sign", "ceil", "ceiling", "floor", "round", "trunc":
		return callNumeric
	case "mod", "divide_exactly":
		return callDivision
	case "upper", "lower", "length", "char_length", "character_length", "btrim", "ltrim", "rtrim", "replace", "strpos", "starts_with":
		return callText
	case "substring", "substr", "left", "right":
		return callSlice
	case "extract", "date_part":
		return callExtract
	case "date_trunc":
		return callTruncate
	case "to_char":
		return callFormat
	case "split_part":
		return callSplit
	}
	return nil
}

func call(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	switch f, called := strictFunction(x.Name), x.Signature(); {
	case called == nil || called.Declared:
	case f != nil:
		return f(x, args)
	case x.Name == "nullif" && len(args) == 2:
		if args[1].Kind == algebra.KindFloat && x.Type.Kind != algebra.KindFloat { // the comparison rounds the result
			return null, false
		}
		if !args[0].Null && !args[1].Null {
			if order, ok := compareOperands(args[0], args[1]); !ok || order == 0 {
				return null, ok
			}
		}
		return convert(args[0], x.Type)
	case x.Name == "least":
		return extreme(algebra.Lt, x.Type, args)
	case x.Name == "greatest":
		return extreme(algebra.Gt, x.Type, args)
	}
	return null, false
}

func extreme(beats *algebra.Op, t algebra.Type, args []operand) (algebra.Datum, bool) {
	best := null
	for _, arg := range args {
		value, ok := convert(arg, t)
		if !ok || arg.Kind == algebra.KindChar && t.Kind != arg.Kind || t.Kind == algebra.KindOther || t.Kind == algebra.KindUnknown {
			return null, false
		}
		if best.Null || !value.Null && holds(beats, compareValues(t.Kind, &value, &best)) {
			best = value
		}
	}
	return best, true
}

func callDivision(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	switch {
	case len(args) != 2:
		return null, false
	case x.Name == "mod":
		return arithmetic(algebra.Mod, x.Type, args[0], args[1])
	}
	quotient, ok := arithmetic(algebra.Div, x.Type, args[0], args[1])
	return quotient, ok && x.Type.Kind == algebra.KindNumeric
}

func callNumeric(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	d, ok := args[0].exact()
	digits := 0
	if ok && len(args) > 1 {
		digits, ok = args[1].small()
	}
	if !ok || max(digits, -digits) > maxDigits {
		return null, false
	}
	switch places := int32(digits); x.Name {
	case "abs":
		d = d.Abs()
	case "sign":
		d = decimal.NewFromInt(int64(d.Sign()))
	case "floor":
		d = d.Floor()
	case "round":
		d = d.Round(places)
	case "trunc":
		d = d.RoundDown(places).Round(places)
	default:
		d = d.Ceil()
	}
	return number(x.Type, d)
}

func callText(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	if slices.ContainsFunc(args, func(a operand) bool { return !a.IsText() }) {
		return null, false
	}
	s, other := args[0].Text, " "
	if len(args) > 1 {
		other = args[1].Text
	}
	ok := x.Type.Kind == algebra.KindText
	switch x.Name {
	case "upper":
		s, ok = strings.ToUpper(s), ok && isASCII(s)
	case "lower":
		s, ok = strings.ToLower(s), ok && isASCII(s)
	case "btrim":
		s = strings.Trim(s, other)
	case "ltrim":
		s = strings.TrimLeft(s, other)
	case "rtrim":
		s = strings.TrimRight(s, other)
	case "replace":
		const maxLength = 1 << 20
		if len(args) != 3 || len(s)*len(args[2].Text) > maxLength {
			return null, false
		}
		if other != "" {
			s = strings.ReplaceAll(s, other, args[2].Text)
		}
	case "starts_with":
		return boolean(strings.HasPrefix(s, other)), len(args) == 2
	case "strpos":
		position := 0
		if before, _, found := strings.Cut(s, other); found {
			position = utf8.RuneCountInString(before) + 1
		}
		return algebra.Int(int64(position)).Value, len(args) == 2
	default:
		return algebra.Int(int64(utf8.RuneCountInString(s))).Value, len(args) == 1
	}
	return algebra.Datum{Text: s}, ok
}

func callSlice(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	if len(args) < 2 || !args[0].IsText() || x.Type.Kind != algebra.KindText {
		return null, false
	}
	runes := []rune(args[0].Text)
	n, ok := args[1].small()
	from, to := 0, len(runes)
	switch {
	case x.Name == "left" && n < 0:
		to += n
	case x.Name == "left":
		to = n
	case x.Name == "right" && n < 0:
		from = -n
	case x.Name == "right":
		from = to - n
	case len(args) == 2:
		from = n - 1
	default:
		count, isCount := args[2].small()
		from, to, ok = n-1, n-1+count, ok && isCount && count >= 0
	}
	from = min(max(from, 0), len(runes))
	return algebra.Datum{Text: string(runes[from:min(max(to, from), len(runes))])}, ok
}

func callSplit(_ *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	if len(args) != 3 || args[0].Kind != algebra.KindText || args[1].Kind != algebra.KindText || args[1].Text == "" || args[2].Number < 1 {
		return null, false
	}
	parts := append(strings.Split(args[0].Text, args[1].Text), "")
	return algebra.Datum{Text: parts[min(int(args[2].Number), len(parts))-1]}, true
}

// fieldAndMoment reads the arguments of extract and date_trunc.
func fieldAndMoment(args []operand) (field string, at time.Time, ok bool) {
	if len(args) != 2 || !isMoment(args[1].Kind) {
		return "", at, false
	}
	at, ok = args[1].Time()
	return strings.ToLower(args[0].Text), at, ok
}

func callExtract(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	field, at, ok := fieldAndMoment(args)
	if !ok {
		return null, false
	}
	n, ok := CalendarField(at, field)
	switch hasClock := args[1].Kind == algebra.KindTimestamp; field {
	case "hour":
		n, ok = at.Hour(), hasClock
	case "minute":
		n, ok = at.Minute(), hasClock
	}
	value, converted := convert(operand{algebra.Integer, algebra.Int(int64(n)).Value}, x.Type)
	return value, ok && converted
}

// CalendarField gives a field of a date, by its name in EXTRACT.
func CalendarField(at time.Time, field string) (n int, ok bool) {
	switch field {
	case "century":
		n = (at.Year() + 99) / 100
	case "decade":
		n = at.Year() / 10
	case "year":
		n = at.Year()
	case "isoyear":
		n, _ = at.ISOWeek()
	case "quarter":
		n = (int(at.Month()) + 2) / 3
	case "month":
		n = int(at.Month())
	case "week":
		_, n = at.ISOWeek()
	case "day":
		n = at.Day()
	case "dow":
		n = int(at.Weekday())
	case "isodow":
		n = (int(at.Weekday())+6)%7 + 1
	case "doy":
		n = at.YearDay()
	default:
		return 0, false
	}
	return n, true
}

func callTruncate(x *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	field, at, ok := fieldAndMoment(args)
	if !ok || args[1].Kind != algebra.KindTimestamp || x.Type.Kind != algebra.KindTimestamp { // a date gains a zone
		return null, false
	}
	year, month, day := at.Date()
	switch field {
	case "year":
		month, day = 1, 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "month":
		day = 1
	case "week":
		day -= (int(at.Weekday()) + 6) % 7
	case "day":
	case "hour":
		return algebra.MomentDatum(x.Type.Kind, at.Truncate(time.Hour))
	case "minute":
		return algebra.MomentDatum(x.Type.Kind, at.Truncate(time.Minute))
	default:
		return null, false
	}
	return algebra.MomentDatum(x.Type.Kind, time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// timeLayouts has the patterns of to_char that are plain numbers, as package time spells them.
var timeLayouts = map[string]string{"YYYY": "2006", "MM": "01", "DD": "02", "HH24": "15", "MI": "04", "SS": "05"}

// callFormat takes only those patterns, each after a separator.
func callFormat(_ *algebra.Scalar, args []operand) (algebra.Datum, bool) {
	at, ok := args[0].Time()
	if !ok || len(args) != 2 || args[0].Kind != algebra.KindTimestamp {
		return null, false
	}
	var text strings.Builder
	for format := args[1].Text; format != ""; {
		end := strings.IndexAny(format+" ", "-/: ")
		layout, known := timeLayouts[format[:end]]
		if !known {
			return null, false
		}
		next := min(end+1, len(format))
		text.WriteString(at.Format(layout) + format[end:next])
		format = format[next:]
	}
	return algebra.Datum{Text: text.String()}, text.Len() > 0
}
