package sqlgen

import (
	"math"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// literal prints a constant so that it has its type wherever it stands.
func (p *printer) literal(x *algebra.Scalar) expr {
	if p.Dialect == SQLite {
		return p.sqliteLiteral(x)
	}
	e, t, text := p.bareLiteral(x), x.Type, x.Value.Text
	typed := false
	switch t.Kind {
	case algebra.KindUnknown:
		return e
	case algebra.KindInt:
		typed = t.Size != 2 && (t.Size == 8) == (math.Abs(x.Value.Number+0.5) > 1<<31)
	case algebra.KindNumeric:
		typed = strings.Contains(text, ".")
	case algebra.KindBool, algebra.KindText, algebra.KindDate, algebra.KindTimestamp, algebra.KindInterval:
		typed = true
	}
	if typed && !x.Value.Null {
		return e
	}
	return cast(e, t.String())
}

// bareLiteral prints a constant for a place that gives it its type.
func (p *printer) bareLiteral(x *algebra.Scalar) expr {
	text := x.Value.Text
	switch kind := x.Type.Kind; {
	case x.Value.Null:
		return atom("NULL")
	case kind == algebra.KindBool:
		return truth(x.IsTrue())
	case x.Type.IsNumber() && isNumeral(text) && text != "-0":
		return numeral(text)
	case kind == algebra.KindDate, kind == algebra.KindTimestamp, kind == algebra.KindInterval:
		return atom(strings.ToUpper(x.Type.String()) + " " + p.quote(text).text)
	}
	return p.quote(text)
}

func (p *printer) sqliteLiteral(x *algebra.Scalar) expr {
	text := x.Value.Text
	switch kind := x.Type.Kind; {
	case x.Value.Null, kind == algebra.KindBool, kind == algebra.KindInt:
		return p.bareLiteral(x)
	case isPreciseTimestamp(x.Type):
		return p.sqliteCast(algebra.NewCast(algebra.String(text), algebra.Timestamp), x.Type)
	case isJSONB(x.Type):
		return p.respelled(p.quote(text), x.Type)
	case kind == algebra.KindOther:
		text, err := algebra.Respell(x.Type, text)
		if err != nil {
			return p.fail("%w", err)
		}
		return p.quote(text)
	case kind != algebra.KindFloat:
		return p.quote(text)
	case strings.HasSuffix(text, "Infinity"):
		return numeral(strings.Replace(text, "Infinity", "9e999", 1))
	case !isNumeral(text):
		return p.refuse("the float " + text)
	case x.Type.Size == 4:
		return call("pg_real", numeral(text))
	case !strings.ContainsAny(text, ".eE"):
		text += ".0"
	}
	return numeral(text)
}

func truth(b bool) expr {
	if b {
		return atom("TRUE")
	}
	return atom("FALSE")
}

func isNumeral(text string) bool {
	return text != "" && strings.Trim(text, "0123456789.eE+-") == "" && !strings.Contains(text, "--")
}

func numeral(text string) expr {
	if text[0] == '-' {
		return expr{text: text, prec: precSign, name: unnamed}
	}
	return expr{text: text, prec: precAtom, name: unnamed}
}

var escapeString = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`)

// quote prints a text. For PostgreSQL one with a backslash is an escape string, which reads the same whatever
// standard_conforming_strings is.
func (p *printer) quote(text string) expr {
	text = withoutMarks(text)
	if p.Dialect == PostgreSQL && strings.ContainsAny(text, "\\\n\r") {
		return atom("E'" + escapeString.Replace(text) + "'")
	}
	return atom("'" + strings.ReplaceAll(text, "'", "''") + "'")
}

// beside prints an operand. A constant or a parameter goes without a cast if the other operand decides its type.
func (p *printer) beside(x, other *algebra.Scalar) expr {
	if p.Dialect == SQLite || x.Op != algebra.Const && x.Op != algebra.Param {
		return p.scalar(x)
	}
	t, u := x.Type, other.Type
	switch {
	case other.Op == algebra.Const || other.Op == algebra.Param:
	case x.Op == algebra.Param:
		if t == u {
			return atom("$" + x.Name)
		}
	case t.Kind == algebra.KindText && u.Kind == algebra.KindChar && strings.HasSuffix(x.Value.Text, " "):
		return cast(p.bareLiteral(x), "text")
	case t.Kind == algebra.KindInt && u.IsNumber() && (u.Kind != t.Kind || u.Size >= t.Size && t.Size > 2),
		t.Kind == u.Kind && (t.Kind == algebra.KindNumeric || t.IsText() || t == algebra.Double && t == u):
		return p.bareLiteral(x)
	}
	return p.scalar(x)
}
