package sqlgen

import (
	"math"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// literal prints a constant so that it has its type wherever it stands.
func (p *printer) literal(x *algebra.Scalar) expr {
	t := x.Type
	switch {
	case p.native:
		e := p.nativeLiteral(x)
		if c := t.Collation(); c.Name != "" && !p.lacksCollation(c) {
			return p.collate(e, c.Name)
		}
		return e
	case x.Value.Null:
		return p.around(p.typeLine(dialect.Null, t), atom("NULL"), t)
	case t.Kind == algebra.KindOther && unsized(t).Kind != t.Kind: // a timestamp(0), whose text has yet to be rounded
		exact := p.scalar(algebra.NewCast(algebra.String(x.Value.Text), unsized(t)))
		return p.scalar(algebra.NewCast(p.bind(exact, unsized(t)), t))
	case t.Kind == algebra.KindOther:
		text, err := algebra.Respell(t, x.Value.Text)
		if err != nil {
			return p.fail("%w", err)
		}
		x = algebra.NewConst(t, algebra.Datum{Text: text})
	}
	line := p.find(dialect.Call{Key: dialect.Key{Kind: dialect.Literal}, Args: algebra.List{x}})
	switch {
	case line != nil && !line.Withdrawn:
		return p.fill(line, &filling{args: algebra.List{x}, printed: []expr{p.quote(x.Value.Text)}, result: t})
	case line != nil:
	case t.Kind == algebra.KindBool || t.Kind == algebra.KindInt:
		return p.bareLiteral(x)
	case t.IsText() || t.Kind == algebra.KindUnknown || p.typeLine(dialect.Type, t) == nil:
		return p.quote(x.Value.Text)
	}
	return p.refuse("the " + t.String() + " " + PostgreSQL.Literal(x.Value.Text))
}

func (p *printer) nativeLiteral(x *algebra.Scalar) expr {
	e, t, text := p.bareLiteral(x), x.Type, x.Value.Text
	typed := false
	switch t.Kind {
	case algebra.KindUnknown:
		return e
	case algebra.KindInt:
		typed = t.Size != 2 && (t.Size == 8) == (math.Abs(x.Value.Number+0.5) > 1<<31)
	case algebra.KindNumeric:
		typed = strings.Contains(text, ".")
	case algebra.KindText:
		typed = t.Size == 0
	case algebra.KindBool, algebra.KindDate, algebra.KindTimestamp, algebra.KindInterval:
		typed = true
	}
	if typed && !x.Value.Null {
		return e
	}
	return cast(e, p.typeName(t))
}

// bareLiteral prints a constant or a parameter for a place that gives it its type.
func (p *printer) bareLiteral(x *algebra.Scalar) expr {
	text := x.Value.Text
	switch kind := x.Type.Kind; {
	case x.Op == algebra.Param:
		return atom("$" + x.Name)
	case x.Value.Null:
		return atom("NULL")
	case kind == algebra.KindBool:
		return truth(x.IsTrue())
	case x.Type.IsNumber() && dialect.IsNumeral(text) && text != "-0":
		return numeral(text)
	case kind == algebra.KindDate, kind == algebra.KindTimestamp, kind == algebra.KindInterval:
		return atom(strings.ToUpper(x.Type.String()) + " " + p.quote(text).text)
	}
	return p.quote(text)
}

func (p *printer) parameter(x *algebra.Scalar) expr {
	line := p.valueLine(dialect.Parameter, x)
	switch {
	case line != nil:
		return atom(p.fill(line, &filling{args: algebra.List{x}, result: unsized(x.Type)}).text)
	case !p.native:
		return p.refuse("a parameter")
	case p.columnName != nil || x.Type.Kind == algebra.KindUnknown:
		return p.bareLiteral(x)
	}
	return cast(p.bareLiteral(x), p.typeName(unsized(x.Type)))
}

func truth(b bool) expr {
	if b {
		return atom("TRUE")
	}
	return atom("FALSE")
}

func numeral(text string) expr {
	if text[0] == '-' {
		return expr{text: text, prec: precSign, name: unnamed}
	}
	return expr{text: text, prec: precAtom, name: unnamed}
}

func (p *printer) quote(text string) expr { return atom(p.Dialect.Literal(text)) }
