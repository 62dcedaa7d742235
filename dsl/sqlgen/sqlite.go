package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// shieldCollation stops a COLLATE inside an expression from deciding how the text that it gives compares, which in
// SQLite it would.
func (p *printer) shieldCollation(e expr, t algebra.Type) expr {
	if p.Dialect == SQLite && p.seen&hasCollate != 0 && t.Kind >= algebra.KindText && t.Kind != algebra.KindInterval {
		return p.collate(e, "BINARY")
	}
	return e
}

// evaluated hands an operation to pg_eval, with a signature such as 'add(date; interval) timestamp'.
func (p *printer) evaluated(x *algebra.Scalar) expr {
	if x.Op != algebra.Cast && slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool { return arg.Type == algebra.Timestamptz }) {
		return p.scalar(withoutZones(x))
	}
	name := x.Op.Name
	if x.Op == algebra.Call {
		name = x.Name
	}
	types, opaque := make([]string, len(x.Args)), x.Type.Kind == algebra.KindOther
	for i, arg := range x.Args {
		if arg.IsNullConst() && x.Op != algebra.Call {
			return atom("NULL")
		}
		types[i] = arg.Type.String()
		opaque = opaque || arg.Type.Kind == algebra.KindOther
	}
	signature := name + "(" + strings.Join(types, "; ") + ") " + x.Type.String()
	if opaque {
		return p.refuse(signature)
	}
	return call("pg_eval", append([]expr{p.quote(signature)}, p.scalars(x.Args)...)...)
}

func (p *printer) sqliteArithmetic(x *algebra.Scalar) expr {
	a, b := x.Args[0], x.Args[1]
	if x.Type.Kind != algebra.KindInt || !a.Type.IsNumber() {
		if folded := logic.Fold(x); folded != x {
			return p.literal(folded)
		}
	}
	switch {
	case x.Type.Kind == algebra.KindInterval && (x.Op == algebra.Div || x.Op == algebra.Mul):
		if a.Type.IsNumber() {
			a, b = b, a
		}
		return call("interval_"+x.Op.Name, p.scalar(a), p.scalar(b))
	case !a.Type.IsNumber() || !b.Type.IsNumber():
		return p.evaluated(x)
	case x.Type.Kind == algebra.KindNumeric:
		return call("dec_"+x.Op.Name, p.scalar(a), p.scalar(b))
	}
	var e expr
	if (x.Op == algebra.Div || x.Op == algebra.Mod) && (b.Op != algebra.Const || b.Value.Number == 0) {
		e = call("pg_"+x.Op.Name, p.as(a, x.Type), p.as(b, x.Type)) // SQLite's own gives NULL for a zero divisor
	} else {
		e = arithmetic(x.Op, p.as(a, x.Type), p.as(b, x.Type))
	}
	return rounded(e, x.Type)
}

// regrouped prints a long run of || or of integer + and - in groups, to stay within SQLite's limit on depth.
func (p *printer) regrouped(x *algebra.Scalar) (expr, bool) {
	var run algebra.List
	continues := isIntegerSum
	if x.Op == algebra.Concat {
		continues = func(x *algebra.Scalar) bool { return x.Op == algebra.Concat }
	}
	for ; continues(x); x = x.Args[0] {
		run = append(run, x)
	}
	if len(run) <= chainLength {
		return expr{}, false
	}
	term, separator, prec := p.scalar, " + ", precAdd
	if run[0].Op == algebra.Concat {
		term, separator, prec = func(x *algebra.Scalar) expr { return atom(p.textOf(x).at(precAtom)) }, " || ", precOther
	}
	terms := []expr{term(x)}
	for _, step := range slices.Backward(run) {
		if step.Op == algebra.Sub {
			terms = append(terms, term(algebra.NewScalar(algebra.Neg, step.Args[1])))
		} else {
			terms = append(terms, term(step.Args[1]))
		}
	}
	return p.chain(terms, separator, prec), true
}

func isIntegerSum(x *algebra.Scalar) bool {
	return (x.Op == algebra.Add || x.Op == algebra.Sub) && x.Type.Kind == algebra.KindInt && x.Args[0].Type.IsNumber()
}

// rounded gives a float the precision of its type.
func rounded(e expr, t algebra.Type) expr {
	if t.Kind == algebra.KindFloat && t.Size == 4 {
		return call("pg_real", e)
	}
	return e
}

func (p *printer) sqliteCast(x *algebra.Scalar, to algebra.Type) expr {
	from, node := x.Type, algebra.NewCast(x, to)
	if folded := logic.Fold(node); folded != node {
		return p.literal(folded)
	}
	if e, ok := p.sqliteClockCast(x, to); ok {
		return e
	}
	unlimited := to.Size == 0
	switch {
	case from.IsText() && isRespelled(to):
		return p.respelled(p.scalar(x), to)
	case isRespelled(from) && to == algebra.Text && !isJSONB(from):
		return p.scalar(x)
	case isRespelled(from) && to.IsText() && to != algebra.Text:
		return p.sqliteCast(algebra.NewCast(x, algebra.Text), to)
	case from == to,
		from.Kind == to.Kind && (unlimited && to.Kind != algebra.KindOther || numberSize(to) >= from.Size && numberSize(to) > 0),
		to == algebra.Text && from.Kind >= algebra.KindChar && from.Kind <= algebra.KindTimestamp:
		return p.scalar(x)
	case to == algebra.Text && sqliteCollation(from) != "":
		return expr{text: p.scalar(x).at(precAtom) + " || ''", prec: precOther} // a cast would keep the collation
	case isPreciseTimestamp(from) && to.Kind == algebra.KindTimestamp:
		return p.scalar(x)
	case isPreciseTimestamp(to) && (from.Kind == algebra.KindTimestamp || from.Kind == algebra.KindDate || isPreciseTimestamp(from)):
		return call("pg_round_time", p.as(x, algebra.Timestamp), atom(to.Name[len("timestamp("):len(to.Name)-1]))
	case from.Kind == algebra.KindInt && (to == algebra.Numeric || to == algebra.Text):
		return cast(p.scalar(x), "TEXT")
	case from.Kind == algebra.KindNumeric && to.Kind == algebra.KindFloat:
		return rounded(call("pg_double", p.scalar(x)), to) // a cast would read NaN as 0
	case from.IsNumber() && to.Kind == algebra.KindFloat:
		return rounded(cast(p.scalar(x), "REAL"), to)
	case from.Kind == algebra.KindDate && to.Kind == algebra.KindTimestamp:
		return expr{text: p.scalar(x).at(precAtom) + " || ' 00:00:00'", prec: precOther}
	case to.Kind == algebra.KindDate && from.Kind == algebra.KindTimestamp:
		return call("substr", p.scalar(x), atom("1"), atom("10"))
	}
	return p.evaluated(node)
}

// isPreciseTimestamp reports whether t is timestamp(0) or its kin, which are carried by name.
func isPreciseTimestamp(t algebra.Type) bool {
	return len(t.Name) == len("timestamp(0)") && strings.HasPrefix(t.Name, "timestamp(")
}

// isRespelled reports whether a type is carried by name, but stored as PostgreSQL prints it.
func isRespelled(t algebra.Type) bool {
	return t == algebra.Timestamptz || t == algebra.TimeOfDay || t == algebra.UUID || isJSONB(t)
}

func isJSONB(t algebra.Type) bool { return t.Name == "jsonb" }

// isOpaque reports whether nothing is known of how x's values are spelled.
func isOpaque(x *algebra.Scalar) bool {
	return (x.Type.Kind == algebra.KindOther || x.Type.Kind == algebra.KindUnknown) && !x.IsNullConst()
}

// ordersAsText reports whether the values of a type that is carried by name are in the order of their texts.
func ordersAsText(t algebra.Type) bool { return isRespelled(t) && !isJSONB(t) || isPreciseTimestamp(t) }

// isSpelledFreely reports whether people seldom write a type's constants as its values are stored.
func isSpelledFreely(t algebra.Type) bool {
	return strings.HasPrefix(t.Name, "time") || strings.HasSuffix(t.Name, "[]") || t.Name == "money"
}

// sqliteOperand prints x for a comparison with other in type t. A type that is carried by name compares as text, which
// is refused where two spellings may mean one value.
func (p *printer) sqliteOperand(x, other *algebra.Scalar, t algebra.Type) expr {
	if x.Type.Kind == algebra.KindOther && !x.IsNullConst() && !isPreciseTimestamp(x.Type) {
		if other.Type.Kind != algebra.KindUnknown && other.Type != x.Type && (!isMoment(x.Type) || !isMoment(other.Type)) {
			return p.refuse("a comparison of " + x.Type.String() + " with " + other.Type.String())
		}
		if x.Op == algebra.Const && !ordersAsText(x.Type) && isSpelledFreely(x.Type) {
			return p.refuse("a comparison with a constant of type " + x.Type.String())
		}
	}
	return p.as(x, t)
}

// textOf prints an operand of ||.
func (p *printer) textOf(x *algebra.Scalar) expr {
	if p.Dialect == SQLite && !x.Type.IsText() {
		return p.sqliteCast(x, algebra.Text)
	}
	return p.scalar(x)
}

// padded prints a text with the blanks that a char(n) has in PostgreSQL.
func (p *printer) padded(x *algebra.Scalar) expr {
	if x.Type.Kind == algebra.KindChar && x.Type.Size > 0 {
		return call("pg_rpad", p.scalar(x), atom(strconv.Itoa(int(x.Type.Size))))
	}
	if x.Type.Kind == algebra.KindChar && (x.Op == algebra.Case || x.Op == algebra.Coalesce) {
		return p.scalar(withBlanks(x))
	}
	return p.scalar(x)
}

// withBlanks gives a char as a text with its blanks. Each arm of a choice has its own number of them.
func withBlanks(x *algebra.Scalar) *algebra.Scalar {
	switch {
	case x.Type.Kind != algebra.KindChar:
		return x
	case x.Type.Size > 0:
		return algebra.NewCall("rpad", algebra.NewCast(x, algebra.Text), algebra.Int(int64(x.Type.Size)))
	case x.Op == algebra.Const:
		return algebra.NewConst(algebra.Text, x.Value)
	case x.Op == algebra.Case || x.Op == algebra.Coalesce:
		args, _ := x.Args.Map(withBlanks)
		return algebra.NewScalar(x.Op, args...)
	}
	return algebra.NewCast(x, algebra.Text)
}

// sqliteLike prints LIKE as GLOB, which heeds letter case.
func (p *printer) sqliteLike(x *algebra.Scalar, not string) expr {
	p.mustKnowArguments(x)
	subject, pattern := p.padded(x.Args[0]), call("pg_glob", p.scalar(x.Args[1]))
	if written := x.Args[1]; written.Op == algebra.Const && !written.Value.Null {
		if glob, ok := Glob(written.Value.Text); ok {
			pattern = p.quote(glob)
			if strings.HasSuffix(glob, "*") && !strings.ContainsAny(glob, "? ") {
				subject = p.scalar(x.Args[0]) // no padding can make a difference
			}
		}
	}
	if x.Op == algebra.ILike {
		subject, pattern = call("lower", subject), call("lower", pattern)
	}
	return infix(subject, not+"GLOB", pattern, precCompare)
}

// Glob turns a LIKE pattern into one for SQLite's GLOB. It is false if the pattern ends in its escape character.
func Glob(pattern string) (string, bool) {
	var glob strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case r == '\\' && !escaped:
			escaped = true
			continue
		case r == '%' && !escaped:
			glob.WriteByte('*')
		case r == '_' && !escaped:
			glob.WriteByte('?')
		case r == '*' || r == '?' || r == '[':
			glob.WriteString("[" + string(r) + "]")
		default:
			glob.WriteRune(r)
		}
		escaped = false
	}
	return glob.String(), !escaped
}
