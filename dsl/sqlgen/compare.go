package sqlgen

import (
	"slices"
	"strings"
	"unicode"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

func (p *printer) comparison(x *algebra.Scalar, op string) expr {
	if x.Op != algebra.NotDistinct && p.file.States(dialect.Key{Name: op}) {
		if line, _ := p.lineFor(x, x.Args, 0); line != nil {
			return p.call(x)
		}
	}
	t := p.comparedAs(x)
	var sides []expr
	if p.native {
		sides = p.arguments(x, x.Args)
	} else {
		sides = []expr{p.comparand(x.Args[0], t), p.comparand(x.Args[1], t)}
	}
	line := p.comparer(x.Op, t)
	a, b := p.around(line, sides[0], t), p.around(p.onRight(line), sides[1], t)
	if x.Op == algebra.NotDistinct {
		return p.notDistinct(a, b)
	}
	e := infix(a, op, b, precCompare)
	for i, side := range sides {
		if x.Op == algebra.Eq && x.Args[1-i].Op == algebra.Const && side.seeks(x.Args[1-i]) {
			return p.chain([]expr{infix(atom(side.stored), op, sides[1-i], precCompare), e}, " AND ", precAnd)
		}
	}
	return e
}

// seeks reports whether e has a bare column that can be compared with some values, so that its index finds them.
func (e expr) seeks(values ...*algebra.Scalar) bool {
	return e.stored != "" && (!e.narrow || !slices.ContainsFunc(values, func(x *algebra.Scalar) bool {
		return x.Op != algebra.Const || strings.ContainsFunc(x.Value.Text, func(r rune) bool { return r > unicode.MaxASCII })
	}))
}

func (p *printer) notDistinct(a, b expr) expr {
	if p.has(dialect.DistinctFrom) {
		e := infix(a, "IS NOT DISTINCT FROM", b, precCompare)
		e.inverse = infix(a, "IS DISTINCT FROM", b, precCompare).text
		return e
	}
	text := p.form("not_distinct", a.at(precConcat), b.at(precConcat))
	if text == "" {
		return p.refuse("IS NOT DISTINCT FROM")
	}
	return expr{text: text, prec: precCompare}
}

// comparedAs gives the type in which a comparison is made, and refuses one that the dialect cannot make.
func (p *printer) comparedAs(x *algebra.Scalar) algebra.Type {
	a, b := x.Args[0].Type, x.Args[1].Type
	if p.native && !p.file.Withdraws {
		absent, found := p.absentAmong(x.Args...)
		if !found {
			return a
		} else if !sameBase(a, b) {
			p.refuse(describe(x, x.Args))
		}
		return absent
	}
	if p.file.States(dialect.Key{Name: x.Op.Symbol()}) {
		if line, _ := p.lineFor(x, x.Args, 0); line != nil && line.Withdrawn {
			p.refuse(describe(x, x.Args))
		}
	}
	if a == b && a.Kind != algebra.KindOther {
		return a
	}
	signature := x.Signature()
	if signature != nil {
		a, b = signature.Params[0], signature.Params[1]
	}
	t, ok := commonComparand(a, b)
	if line := p.comparer(x.Op, t); !p.native && (!ok || signature != nil && signature.Declared && line != nil && !line.Params[0].NamesType(t)) {
		p.refuse(describe(x, x.Args))
	}
	return t
}

// commonComparand gives the type in which an operator over two types compares them.
func commonComparand(a, b algebra.Type) (algebra.Type, bool) {
	switch {
	case a.IsNumber() && b.IsNumber() && a.Kind != b.Kind && max(a.Kind, b.Kind) == algebra.KindFloat:
		return algebra.Double, true
	case a == algebra.Timestamptz && b.IsPointInTime(), b == algebra.Timestamptz && a.IsPointInTime():
		return algebra.Timestamptz, true
	}
	return algebra.CommonType(a, b)
}

// comparand prints a side of a comparison that is made in type t.
func (p *printer) comparand(x *algebra.Scalar, t algebra.Type) expr {
	if x.Type.Kind == algebra.KindInt && t.Kind == algebra.KindInt {
		return p.scalar(x)
	}
	return p.scalar(p.converted(x, t))
}

// comparer gives the line through which values of a type are compared, or nil if they need none.
func (p *printer) comparer(op *algebra.Op, t algebra.Type) *dialect.Line {
	kind, doing := dialect.Order, "ordering"
	if op.Symbol() == "=" || op == algebra.Ne {
		kind, doing = dialect.Equal, "comparing"
	}
	if c := t.Collation(); p.lacksCollation(c) && (c.Nondeterministic || kind == dialect.Order) {
		p.refuse(doing + " text under the collation " + c.Name)
	}
	line := p.typeLine(kind, t)
	if line == nil && (!p.native || p.absent(t)) {
		p.refuse(doing + " values of type " + t.String())
	}
	return line
}

func (p *printer) lacksCollation(c algebra.Collation) bool {
	return c.Name != "" && !c.IsBytewise() && (!p.native || p.lacks(c.Name))
}

// onRight gives the line for the right side of a comparison. One COLLATE decides for both sides.
func (p *printer) onRight(line *dialect.Line) *dialect.Line {
	if line != nil && p.template(line).OnlyCollates() {
		return nil
	}
	return line
}

// equated gives e so that equal values of its type are equal to the database.
func (p *printer) equated(e expr, t algebra.Type) expr {
	return p.around(p.comparer(algebra.Eq, t), e, t)
}

// needsEquating reports whether the database would not know equal values of a type unless it is told.
func (p *printer) needsEquating(t algebra.Type) bool {
	line := p.typeLine(dialect.Equal, t)
	return line != nil && !p.template(line).IsIdentity()
}

// ordered gives e so that the database orders its values as we do.
func (p *printer) ordered(e expr, t algebra.Type) expr {
	if p.collatesC(t) {
		return p.collate(e, `"C"`)
	}
	return p.around(p.comparer(algebra.Lt, t), e, t)
}

func (p *printer) collatesC(t algebra.Type) bool {
	return p.CollateC && p.native && t.IsText() && t.Collation().Name == ""
}

func (p *printer) collate(e expr, name string) expr {
	p.seen |= hasCollate
	return expr{text: e.at(precAtom) + " COLLATE " + name, prec: precCollate, traits: e.traits | hasCollate}
}

func (p *printer) inList(x *algebra.Scalar) expr {
	if len(x.Args) == 1 {
		return truth(false)
	}
	subject, t := x.Args[0], algebra.Type{}
	for i, item := range x.Args[1:] {
		if i == 0 || item.Type != x.Args[i].Type || item.Op != x.Args[i].Op {
			t, _ = commonComparand(t, p.comparedAs(algebra.NewScalar(algebra.Eq, subject, item)))
		}
	}
	line := p.comparer(algebra.Eq, t)
	uniform := p.native && !slices.ContainsFunc(x.Args, func(item *algebra.Scalar) bool { return !sameBase(item.Type, subject.Type) })
	items := make([]expr, len(x.Args)-1)
	for i, item := range x.Args[1:] {
		if p.native && (keepsValue(item, subject) || uniform && p.takesType(item, subject)) {
			items[i] = p.bareLiteral(item)
		} else if p.native {
			items[i] = p.typed(item)
		} else {
			items[i] = p.comparand(item, t)
		}
		items[i] = p.around(p.onRight(line), items[i], t)
	}
	tested, list := p.comparand(subject, t), call("", items...)
	if p.native && !uniform {
		tested = p.typed(subject)
	}
	left := p.around(line, tested, t)
	e := infix(left, "IN", list, precCompare)
	if tested.seeks(x.Args[1:]...) && x.Args[1:].Reads().IsEmpty() && !x.IsVolatile() {
		return p.chain([]expr{infix(atom(tested.stored), "IN", list, precCompare), e}, " AND ", precAnd)
	}
	e.inverse = infix(left, "NOT IN", list, precCompare).text
	return e
}

// sortKey prints a key of ORDER BY, whose value is e.
func (p *printer) sortKey(e expr, key *algebra.Scalar) string {
	direction, ok := p.direction(key)
	text := p.ordered(e, key.Type).text + direction
	if ok {
		return text
	}
	p.mayRepeat(key, e)
	if key.Flags&algebra.NullsFirst != 0 {
		return postfix(e, "IS NOT NULL").text + ", " + text
	}
	return postfix(e, "IS NULL").text + ", " + text
}

// direction gives the words after a sort key. It is false if they do not put NULL in its place.
func (p *printer) direction(key *algebra.Scalar) (text string, ok bool) {
	if key.Flags&algebra.Descending != 0 {
		text = " DESC"
	}
	switch usual, known := p.usualNulls(key.Flags); {
	case known && usual == key.Flags&algebra.NullsFirst:
		return text, true
	case !p.has(dialect.NullsOrder):
		return text, false
	case key.Flags&algebra.NullsFirst != 0:
		return text + " NULLS FIRST", true
	}
	return text + " NULLS LAST", true
}

// usualNulls gives [algebra.NullsFirst] if that is where the database puts NULL in some direction, unasked.
func (p *printer) usualNulls(flags algebra.Flags) (usual algebra.Flags, known bool) {
	if descending := flags&algebra.Descending != 0; descending && p.has(dialect.NullsHigh) || !descending && p.has(dialect.NullsLow) {
		return algebra.NullsFirst, true
	}
	return 0, p.has(dialect.NullsHigh) || p.has(dialect.NullsLow) || p.has(dialect.NullsLast)
}

// orderOf gives the order of r. A column that is never NULL needs no second key, which would keep an index from serving.
func (p *printer) orderOf(r *algebra.Rel) algebra.List {
	if p.has(dialect.NullsOrder) {
		return r.Order()
	}
	order, _ := r.Order().Map(func(key *algebra.Scalar) *algebra.Scalar {
		if usual, known := p.usualNulls(key.Flags); known && key.Args[0].Op == algebra.Ref && r.NotNull().Has(key.Args[0].Column) {
			return algebra.NewSortKey(key.Args[0], key.Flags&^algebra.NullsFirst|usual)
		}
		return key
	})
	return order
}

// sortsByExpression reports whether a key needs more than the name or the position of an output can say.
func (p *printer) sortsByExpression(key *algebra.Scalar) bool {
	if _, ok := p.direction(key); !ok || p.collatesC(key.Type) {
		return true
	}
	line := p.typeLine(dialect.Order, key.Type)
	return line != nil && !p.template(line).IsIdentity() && (!p.template(line).OnlyCollates() || !p.has(dialect.CollatedPositions))
}
