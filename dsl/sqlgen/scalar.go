package sqlgen

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Expression prints a scalar on one line, as PostgreSQL spells it. The caller says how columns are written.
func Expression(x *algebra.Scalar, name func(*algebra.Column) string) string {
	p := printer{columnName: name}
	return layout(p.scalar(x).text, true)
}

// scalar prints x in the current scope, and adds its traits to p.seen.
func (p *printer) scalar(x *algebra.Scalar) expr {
	switch x.Op {
	case algebra.Ref:
		return p.column(x.Column)
	case algebra.Const:
		return p.literal(x)
	case algebra.Call:
		if fixed := atInstant(x, p.Now); fixed != nil {
			return p.scalar(fixed)
		}
	}
	before := p.seen
	p.seen = 0
	e := p.operation(x)
	if x.Op != algebra.SortKey {
		e = p.shieldCollation(e, x.Type)
	}
	if x.IsVolatile() {
		p.seen |= hasVolatile
	}
	p.seen |= before
	if e.prec < precCollate && e.name == "" {
		e.name = unnamed
	}
	return e
}

func (p *printer) scalars(xs algebra.List) []expr {
	es := make([]expr, len(xs))
	for i, x := range xs {
		es[i] = p.scalar(x)
	}
	return es
}

func symbol(op *algebra.Op) string {
	switch op {
	case algebra.Add:
		return "+"
	case algebra.Sub:
		return "-"
	case algebra.Mul:
		return "*"
	case algebra.Div:
		return "/"
	case algebra.Mod:
		return "%"
	case algebra.NotDistinct:
		return "IS NOT DISTINCT FROM"
	}
	return [...]string{"=", "<>", "<", "<=", ">", ">="}[op.ID()-algebra.Eq.ID()]
}

func (p *printer) operation(x *algebra.Scalar) expr {
	if p.Dialect == SQLite && x.Size() > chainLength {
		if e, ok := p.regrouped(x); ok {
			return e
		}
	}
	switch x.Op {
	case algebra.Param:
		return p.parameter(x)
	case algebra.And:
		return p.connective(p.scalars(x.Args), "AND", precAnd)
	case algebra.Or:
		return p.connective(p.scalars(x.Args), "OR", precOr)
	case algebra.Not:
		return p.negation(x.Args[0])
	case algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.NotDistinct:
		return p.comparison(x, symbol(x.Op))
	case algebra.IsNull:
		return postfix(p.scalar(x.Args[0]), "IS NULL")
	case algebra.IsTrue:
		return postfix(p.scalar(x.Args[0]), "IS TRUE")
	case algebra.In:
		return p.inList(x, "")
	case algebra.Like, algebra.ILike:
		return p.like(x, "")
	case algebra.Add, algebra.Sub, algebra.Mul, algebra.Div, algebra.Mod:
		if p.Dialect == SQLite {
			return p.sqliteArithmetic(x)
		}
		return arithmetic(x.Op, p.beside(x.Args[0], x.Args[1]), p.beside(x.Args[1], x.Args[0]))
	case algebra.Neg:
		if p.Dialect == SQLite && (sqliteCollation(x.Type) != "" || x.Args[0].Type.Kind == algebra.KindOther) {
			return p.evaluated(x)
		}
		return expr{text: "-" + p.scalar(x.Args[0]).at(precAtom), prec: precSign}
	case algebra.Concat:
		return p.concatenation(x)
	case algebra.Case:
		return p.cases(x)
	case algebra.Coalesce:
		if len(x.Args) == 1 {
			return p.as(x.Args[0], x.Type)
		}
		return named("coalesce", p.allAs(x.Args, x.Type)...)
	case algebra.Cast:
		if p.Dialect == SQLite {
			return p.sqliteCast(x.Args[0], x.Type)
		}
		return cast(p.scalar(x.Args[0]), x.Type.String())
	case algebra.Call:
		if p.Dialect == SQLite {
			return p.sqliteCall(x)
		}
		return p.function(x)
	case algebra.Agg, algebra.Filtered, algebra.Over:
		return p.aggregation(x, "")
	case algebra.SortKey:
		return atom(p.ordered(p.scalar(x.Args[0]), x.Args[0].Type).text + p.direction(x))
	case algebra.Tuple:
		return call("", p.scalars(x.Args)...)
	}
	if p.columnName == nil {
		return p.refuse("the operator " + x.Op.Name)
	}
	switch x.Op {
	case algebra.As:
		return atom(p.scalar(x.Args[0]).text + " AS " + p.columnName(x.Column))
	case algebra.IndexRef:
		return atom(QuoteName(x.Name))
	}
	return call(x.Op.Name, append([]expr{p.quote(x.Name)}, p.scalars(x.Args)...)...)
}

func (p *printer) parameter(x *algebra.Scalar) expr {
	switch {
	case p.Dialect == SQLite:
		return atom("?" + x.Name)
	case p.columnName != nil || x.Type.Kind == algebra.KindUnknown:
		return atom("$" + x.Name)
	}
	return cast(atom("$"+x.Name), algebra.Type{Kind: x.Type.Kind, Name: x.Type.Name, Size: numberSize(x.Type)}.String())
}

// numberSize gives the size of a type if that is no limit to which a cast would cut a value.
func numberSize(t algebra.Type) int32 {
	if t.Kind == algebra.KindInt || t.Kind == algebra.KindFloat {
		return t.Size
	}
	return 0
}

func arithmetic(op *algebra.Op, a, b expr) expr {
	if op == algebra.Add || op == algebra.Sub {
		return infix(a, symbol(op), b, precAdd)
	}
	return infix(a, symbol(op), b, precMul)
}

func (p *printer) negation(x *algebra.Scalar) expr {
	switch x.Op {
	case algebra.IsNull:
		return postfix(p.scalar(x.Args[0]), "IS NOT NULL")
	case algebra.IsTrue:
		return postfix(p.scalar(x.Args[0]), "IS NOT TRUE")
	case algebra.NotDistinct:
		return p.comparison(x, "IS DISTINCT FROM")
	case algebra.In:
		return p.inList(x, "NOT ")
	case algebra.Like, algebra.ILike:
		return p.like(x, "NOT ")
	}
	e := p.scalar(x)
	if e.not != "" {
		return expr{text: e.not, prec: precNot}
	}
	return expr{text: "NOT " + e.at(precOther), prec: precNot}
}

// comparedAs gives the type in which values are compared with each other.
func comparedAs(xs ...*algebra.Scalar) algebra.Type {
	var t algebra.Type
	for _, x := range xs {
		if t.IsNumber() && x.Type.IsNumber() && t.Kind != x.Type.Kind && max(t.Kind, x.Type.Kind) == algebra.KindFloat {
			t = algebra.Double
			continue
		}
		if x.Type == algebra.Timestamptz {
			return x.Type
		}
		if isPreciseTimestamp(x.Type) {
			t = algebra.Timestamp
		}
		t, _ = algebra.CommonType(t, x.Type)
	}
	return t
}

// operand prints x for a comparison with other in type t.
func (p *printer) operand(x, other *algebra.Scalar, t algebra.Type) expr {
	if p.Dialect == PostgreSQL {
		return p.beside(x, other)
	}
	return p.sqliteOperand(x, other, t)
}

func (p *printer) comparison(x *algebra.Scalar, op string) expr {
	t := comparedAs(x.Args...)
	a, b := p.operand(x.Args[0], x.Args[1], t), p.operand(x.Args[1], x.Args[0], t)
	return infix(p.compared(a, x.Op, t), op, b, precCompare)
}

// compared gives the left operand of a comparison the collation that it needs.
func (p *printer) compared(e expr, op *algebra.Op, t algebra.Type) expr {
	if op == algebra.Eq || op == algebra.Ne || op == algebra.NotDistinct {
		return p.equated(e, t)
	}
	return p.ordered(e, t)
}

// equated gives e so that equal values of its type are equal to the database.
func (p *printer) equated(e expr, t algebra.Type) expr {
	if name := sqliteCollation(t); p.Dialect == SQLite && name != "" {
		return p.collate(e, name)
	}
	return e
}

// ordered gives e so that the database orders its values as we do.
func (p *printer) ordered(e expr, t algebra.Type) expr {
	if p.CollateC && p.Dialect == PostgreSQL && t.IsText() {
		return p.collate(e, `"C"`)
	}
	if p.Dialect == SQLite && t.Kind == algebra.KindOther && !ordersAsText(t) {
		return p.refuse("ordering values of type " + t.String())
	}
	return p.equated(e, t)
}

func (p *printer) collate(e expr, name string) expr {
	p.seen |= hasCollate
	return expr{text: e.at(precAtom) + " COLLATE " + name, prec: precCollate, traits: e.traits | hasCollate}
}

func (p *printer) direction(key *algebra.Scalar) string {
	descending, nullsFirst := key.Flags&algebra.Descending != 0, key.Flags&algebra.NullsFirst != 0
	text := ""
	if descending {
		text = " DESC"
	}
	switch {
	case nullsFirst == (descending == (p.Dialect == PostgreSQL)):
		return text
	case nullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

func (p *printer) inList(x *algebra.Scalar, not string) expr {
	if len(x.Args) == 1 {
		return truth(not != "")
	}
	t := comparedAs(x.Args...)
	items := make([]expr, len(x.Args)-1)
	for i, item := range x.Args[1:] {
		items[i] = p.operand(item, x.Args[0], t)
	}
	return infix(p.equated(p.operand(x.Args[0], x.Args[0], t), t), not+"IN", call("", items...), precCompare)
}

func (p *printer) like(x *algebra.Scalar, not string) expr {
	if p.Dialect == SQLite {
		return p.sqliteLike(x, not)
	}
	subject, pattern := p.scalar(x.Args[0]), p.scalar(x.Args[1])
	if x.Op == algebra.ILike {
		return infix(p.ordered(subject, algebra.Text), not+"ILIKE", pattern, precCompare)
	}
	return infix(subject, not+"LIKE", pattern, precCompare)
}

func (p *printer) concatenation(x *algebra.Scalar) expr {
	var sides [2]string
	for i, arg := range x.Args {
		e := p.textOf(arg)
		if sides[i] = e.text; i > 0 || arg.Op != algebra.Concat {
			sides[i] = e.at(precAtom)
		}
	}
	return expr{text: sides[0] + " || " + sides[1], prec: precOther}
}

func (p *printer) cases(x *algebra.Scalar) expr {
	var out strings.Builder
	last := len(x.Args) - 1
	if last == 0 {
		return p.as(x.Args[0], x.Type)
	}
	separator := " "
	if last > 4 {
		separator = newline
	}
	out.WriteString("CASE" + indent)
	for i := 0; i < last; i += 2 {
		out.WriteString(separator + "WHEN " + p.scalar(x.Args[i]).text + " THEN " + p.as(x.Args[i+1], x.Type).text)
	}
	if !x.Args[last].IsNullConst() || x.Args[1].Type != x.Type {
		out.WriteString(separator + "ELSE " + p.as(x.Args[last], x.Type).text)
	}
	out.WriteString(outdent + separator + "END")
	return atom(out.String())
}

// as prints x where PostgreSQL would convert it to type t unasked. SQLite has to be asked.
func (p *printer) as(x *algebra.Scalar, t algebra.Type) expr {
	if p.Dialect == SQLite && (widens(x.Type, t) || t == algebra.Timestamptz && isMoment(x.Type) && x.Type != t) {
		return p.sqliteCast(x, algebra.Type{Kind: t.Kind, Name: t.Name, Size: numberSize(t)})
	}
	return p.scalar(x)
}

func (p *printer) allAs(xs algebra.List, t algebra.Type) []expr {
	es := make([]expr, len(xs))
	for i, x := range xs {
		es[i] = p.as(x, t)
	}
	return es
}

// widens reports whether values of one type change their kind on the way to another.
func widens(from, to algebra.Type) bool {
	return from.Kind != to.Kind && from.IsNumber() && to.IsNumber() ||
		from.Kind == algebra.KindDate && to.Kind == algebra.KindTimestamp
}
