package sqlgen

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// Expression prints a scalar on one line, as PostgreSQL spells it. The caller says how columns are written.
func Expression(x *algebra.Scalar, name func(*algebra.Column) string) string {
	p := Options{}.printer()
	p.columnName, p.aliases = name, map[string]int{}
	return layout(p.scalar(x).text, true)
}

// scalar prints x in the current scope, and adds its traits to p.seen.
func (p *printer) scalar(x *algebra.Scalar) expr {
	if e, written := p.asWritten(x); written {
		return e
	}
	switch {
	case x.Op == algebra.Ref:
		return p.column(x.Column)
	case p.err != nil && p.columnName == nil:
		return atom("NULL")
	case x.Op == algebra.Const:
		return p.literal(x)
	case x.Op == algebra.Call && !p.Now.IsZero():
		if fixed := p.atInstant(x); fixed != nil {
			return p.scalar(fixed)
		}
	}
	p.mustHaveCollation(x)
	before := p.seen
	p.seen = 0
	e := p.operation(x)
	if p.seen&hasCollate != 0 && x.Op != algebra.SortKey && x.Op != algebra.Tuple {
		// A COLLATE within an expression must not decide how the text that it gives compares.
		e = p.around(p.typeLine(dialect.Reset, x.Type), e, x.Type)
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

func (p *printer) mustHaveCollation(x *algebra.Scalar) {
	if x.DependsOn()&algebra.OnOwnCollation == 0 || x.OwnDependence()&algebra.OnOwnCollation == 0 {
		return
	}
	for _, arg := range x.Args {
		if c := arg.Type.Collation(); p.lacksCollation(c) {
			p.refuse("the collation " + c.Name)
		}
	}
}

func (p *printer) scalars(xs algebra.List) []expr {
	es := make([]expr, len(xs))
	for i, x := range xs {
		es[i] = p.scalar(x)
	}
	return es
}

func (p *printer) operation(x *algebra.Scalar) expr {
	switch x.Op {
	case algebra.Param:
		return p.parameter(x)
	case algebra.And, algebra.Or:
		return p.junction(x)
	case algebra.Not:
		return negation(p.scalar(x.Args[0]))
	case algebra.Eq, algebra.Ne, algebra.Lt, algebra.Le, algebra.Gt, algebra.Ge, algebra.NotDistinct:
		return p.comparison(x, x.Op.Symbol())
	case algebra.IsNull:
		return test(p.scalar(x.Args[0]), "NULL")
	case algebra.IsTrue:
		return p.isTrue(p.scalar(x.Args[0]))
	case algebra.In:
		return p.inList(x)
	case algebra.Add, algebra.Sub, algebra.Concat:
		return p.call(p.balanced(x))
	case algebra.Mul, algebra.Div, algebra.Mod, algebra.Neg, algebra.Like, algebra.ILike, algebra.Call:
		return p.call(x)
	case algebra.Case:
		return p.cases(x)
	case algebra.Coalesce:
		if len(x.Args) == 1 {
			return p.scalar(p.converted(x.Args[0], x.Type))
		}
		return named("coalesce", p.choices(x.Args, x.Type)...)
	case algebra.Cast:
		return p.cast(x)
	case algebra.Agg, algebra.Filtered, algebra.Over:
		return p.aggregation(x)
	case algebra.SortKey:
		return atom(p.sortKey(p.scalar(x.Args[0]), x))
	case algebra.Syntax:
		return p.syntax(x)
	case algebra.WholeRow:
		return p.wholeRow(x)
	case algebra.Tuple:
		return call("", p.scalars(x.Args)...)
	}
	if p.columnName == nil {
		return p.refuse("the operator " + x.Op.Name)
	}
	switch x.Op {
	case algebra.As:
		return atom(p.scalar(x.Args[0]).text + " AS " + p.columnName(x.Column))
	case algebra.Locking:
		return atom(strings.Replace(x.Name, algebra.Hole, " OF "+commas(p.scalars(x.Args)), 1))
	case algebra.IndexRef:
		return atom(QuoteName(x.Name))
	}
	return call(x.Op.Name, append([]expr{p.quote(x.Name)}, p.scalars(x.Args)...)...)
}

func test(e expr, value string) expr {
	tested := postfix(e, "IS "+value)
	tested.inverse = postfix(e, "IS NOT "+value).text
	return tested
}

func (p *printer) isTrue(e expr) expr {
	if p.has(dialect.IsTrue) {
		return test(e, "TRUE")
	}
	return call("coalesce", e, truth(false))
}

func negation(e expr) expr {
	switch {
	case e.inverse != "":
		return expr{text: e.inverse, prec: precCompare}
	case e.not != "":
		return expr{text: e.not, prec: precNot}
	}
	return expr{text: "NOT " + e.at(precConcat), prec: precNot}
}

// junction prints AND and OR. PostgreSQL stops at the first term that decides, so a term may guard a later one.
func (p *printer) junction(x *algebra.Scalar) expr {
	word, prec := "AND", precAnd
	if x.Op == algebra.Or {
		word, prec = "OR", precOr
	}
	terms := p.scalars(x.Args)
	whole := p.connective(terms, word, prec)
	if p.has(dialect.ShortCircuit) {
		return whole
	}
	guards := len(terms) - 1
	for guards > 0 && !x.Args[guards].MayFail() {
		guards--
	}
	if guards == 0 || x.Args[:guards].IsVolatile() {
		return whole
	}
	text := "CASE"
	for i, term := range terms[:guards] {
		if p.mayRepeat(x.Args[i], term); x.Op == algebra.And {
			term = negation(term)
		}
		text += " WHEN " + term.text + " THEN " + truth(x.Op == algebra.Or).text
	}
	return atom(text + " ELSE " + whole.text + " END")
}

// balanced regroups a long run of || or of integer + and -, to stay within a limit on depth.
func (p *printer) balanced(x *algebra.Scalar) *algebra.Scalar {
	if x.Size() <= p.chainLength() {
		return x
	}
	op, continues := algebra.Add, func(x *algebra.Scalar) bool {
		return (x.Op == algebra.Add || x.Op == algebra.Sub) && x.Type.Kind == algebra.KindInt && x.Args[0].Type.IsNumber()
	}
	if x.Op == algebra.Concat {
		op, continues = x.Op, func(x *algebra.Scalar) bool { return x.Op == algebra.Concat }
	}
	var terms algebra.List
	first := x
	for ; continues(first); first = first.Args[0] {
		term := first.Args[1]
		if first.Op == algebra.Sub {
			term = algebra.NewScalar(algebra.Neg, conversion(term, x.Type))
		}
		terms = append(terms, conversion(term, x.Type))
	}
	if len(terms) <= p.chainLength() {
		return x
	}
	terms = append(terms, conversion(first, x.Type))
	slices.Reverse(terms)
	var join func(algebra.List) *algebra.Scalar
	join = func(terms algebra.List) *algebra.Scalar {
		if len(terms) == 1 {
			return terms[0]
		}
		return algebra.NewScalar(op, join(terms[:len(terms)/2]), join(terms[len(terms)/2:]))
	}
	return join(terms)
}

func (p *printer) cases(x *algebra.Scalar) expr {
	last := len(x.Args) - 1
	if last == 0 {
		return p.scalar(p.converted(x.Args[0], x.Type))
	}
	var results algebra.List
	for i := 1; i < last; i += 2 {
		results = append(results, x.Args[i])
	}
	if !x.Args[last].IsNullConst() || x.Args[1].Type != x.Type {
		results = append(results, x.Args[last])
	}
	separator := " "
	if last > 4 {
		separator = newline
	}
	var out strings.Builder
	out.WriteString("CASE" + indent)
	for i, result := range p.choices(results, x.Type) {
		if 2*i < last {
			out.WriteString(separator + "WHEN " + p.scalar(x.Args[2*i]).text + " THEN " + result.text)
		} else {
			out.WriteString(separator + "ELSE " + result.text)
		}
	}
	out.WriteString(outdent + separator + "END")
	return atom(out.String())
}

// choices prints the values of which CASE or COALESCE picks one, whose type is t.
func (p *printer) choices(xs algebra.List, t algebra.Type) []expr {
	es := make([]expr, len(xs))
	decider := slices.IndexFunc(xs, func(x *algebra.Scalar) bool { return !isLiteral(x) })
	uniform := !slices.ContainsFunc(xs, func(x *algebra.Scalar) bool { return !isLiteral(x) && !sameBase(x.Type, t) })
	for i, x := range xs {
		switch {
		case !p.native:
			es[i] = p.scalar(conversion(x, t))
		case uniform && decider >= 0 && !x.IsNullConst() && p.takesType(x, xs[decider]):
			es[i] = p.bareLiteral(x)
		case uniform && t.Kind == algebra.KindText:
			es[i] = p.scalar(x)
		default:
			es[i] = p.typed(x)
		}
	}
	return es
}
