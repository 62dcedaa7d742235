package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// An SQLite site's time zone is UTC. So a timestamptz is stored as a timestamp with "+00" after it, and computes as one.

func isMoment(t algebra.Type) bool {
	return t.Kind == algebra.KindDate || t.Kind == algebra.KindTimestamp || t == algebra.Timestamptz
}

// zoneless gives a timestamptz as a timestamp, and anything else as it is.
func zoneless(x *algebra.Scalar) *algebra.Scalar {
	if x.Type == algebra.Timestamptz {
		return algebra.NewCast(x, algebra.Timestamp)
	}
	return x
}

// withoutZones gives the operation on timestamps that does the work of one on timestamptz.
func withoutZones(x *algebra.Scalar) *algebra.Scalar {
	node := *x
	node.Args, _ = x.Args.Map(zoneless)
	if x.Type != algebra.Timestamptz {
		return algebra.Make(node)
	}
	node.Type = algebra.Timestamp
	return algebra.NewCast(algebra.Make(node), x.Type)
}

// respelled prints a text as the value of a type that is carried by name.
func (p *printer) respelled(e expr, t algebra.Type) expr {
	return call("pg_respell", p.quote(t.Name), e)
}

// sqliteClockCast prints the casts from and to timestamptz and time.
func (p *printer) sqliteClockCast(x *algebra.Scalar, to algebra.Type) (expr, bool) {
	switch from := x.Type; {
	case from == algebra.Timestamptz && to.Kind == algebra.KindTimestamp:
		return call("replace", p.scalar(x), p.quote("+00"), p.quote("")), true
	case from == algebra.Timestamptz && (to.Kind == algebra.KindDate || to == algebra.TimeOfDay || isPreciseTimestamp(to)):
		return p.sqliteCast(zoneless(x), to), true
	case to == algebra.Timestamptz && isMoment(from):
		return p.respelled(p.scalar(x), to), true
	case from.Kind == algebra.KindTimestamp && to == algebra.TimeOfDay:
		return call("nullif", call("substr", p.scalar(x), atom("12")), p.quote("")), true // infinity has no time
	case from == algebra.TimeOfDay && to.Kind == algebra.KindInterval:
		return p.scalar(x), true
	}
	return expr{}, false
}

// sqliteCalendar prints extract, date_part and date_trunc.
func (p *printer) sqliteCalendar(x *algebra.Scalar) expr {
	if x.Args[0].Op != algebra.Const || len(x.Args) != 2 {
		return p.refuse(x.Name + " with a time zone, or of a field that is not a literal,")
	}
	field, value := strings.TrimSuffix(strings.ToLower(x.Args[0].Value.Text), "s"), zoneless(x.Args[1])
	truncates := x.Name == "date_trunc"
	if value.Type == algebra.Date && x.Name != "extract" {
		value = algebra.NewCast(value, algebra.Timestamp)
	}
	clock := []string{"hour", "minute", "second", "millisecond", "microsecond"}
	calendar := []string{"decade", "year", "quarter", "month", "day"}
	var function string
	var known []string
	switch kind := value.Type.Kind; {
	case truncates && kind == algebra.KindInterval:
		function, known = "interval_trunc", slices.Concat(calendar, clock)
	case truncates && kind == algebra.KindTimestamp:
		function, known = "pg_date_trunc", slices.Concat(calendar, clock, []string{"week"})
	case truncates:
	case kind == algebra.KindInterval:
		function, known = "interval_extract", slices.Concat(calendar, clock, []string{"epoch"})
	case value.Type == algebra.TimeOfDay:
		function, known = "interval_extract", append(clock, "epoch")
	case isMoment(value.Type):
		function, known = "pg_extract", append(calendar, "epoch", "century", "isoyear", "week", "dow", "isodow", "doy")
		if kind == algebra.KindTimestamp {
			known = append(known, clock...)
		}
	}
	if !slices.Contains(known, field) {
		return p.refuse(x.Name + " of " + x.Args[0].Value.Text + " from " + x.Args[1].Type.String())
	}
	e := call(function, p.quote(field), p.scalar(value))
	switch {
	case x.Type == algebra.Timestamptz:
		return p.respelled(e, x.Type)
	case x.Type.Kind == algebra.KindFloat:
		return cast(e, "REAL")
	}
	return e
}

// sqliteMomentCall prints the other functions that take or give a date or a timestamp.
func (p *printer) sqliteMomentCall(x *algebra.Scalar) expr {
	name := "pg_" + x.Name
	args, _ := x.Args.Map(zoneless)
	switch {
	case slices.ContainsFunc(args, isOpaque):
		return p.refuse("the function " + x.Name + " over a type that is carried by name")
	case x.Name == "age" && len(args) == 1:
		args = algebra.List{algebra.NewCall("current_date"), args[0]}
	case x.Name == "to_timestamp" && len(args) == 1:
		name = "pg_from_epoch"
	case x.Name == "timezone" && !args[0].Type.IsText():
		return p.refuse("a time zone that is an interval")
	case x.Name == "timezone" && x.Args[1].Type == algebra.Timestamp:
		name = "pg_from_zone"
	case x.Name == "to_char" && (args[0].Type.Kind == algebra.KindInt || args[0].Type.Kind == algebra.KindNumeric):
		name = "dec_to_char"
	case x.Name == "to_char" && !isMoment(args[0].Type):
		return p.refuse("to_char of " + args[0].Type.String())
	}
	e := call(name, p.scalars(args)...)
	if x.Type == algebra.Timestamptz {
		return p.respelled(e, x.Type)
	}
	return e
}

var frameInterval = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`INTERVAL '[^']*'`) })

// sqliteRange prints the order and the frame of a RANGE with an offset, which SQLite has for its own numbers only. A
// moment is counted in microseconds.
func (p *printer) sqliteRange(key *algebra.Scalar, frame string) string {
	value := p.scalar(zoneless(key.Args[0]))
	switch {
	case numberSize(key.Type) > 0:
	case isMoment(key.Type):
		value = call("pg_microseconds", value)
		frame = frameInterval().ReplaceAllStringFunc(frame, func(offset string) string {
			span, err := algebra.ParseSpan(strings.Trim(strings.TrimPrefix(offset, "INTERVAL "), "'"))
			if err != nil || span.Months != 0 || span.Days < 0 || span.Days > 1e7 || span.Microseconds < 0 || span.Microseconds > 1e18 {
				return p.refuse("a RANGE frame with the offset " + offset).text
			}
			return strconv.FormatInt(span.Days*86_400_000_000+span.Microseconds, 10)
		})
	default:
		p.refuse("a RANGE frame with an offset over " + key.Type.String())
	}
	return "ORDER BY " + value.text + p.direction(key) + " " + withoutMarks(frame)
}
