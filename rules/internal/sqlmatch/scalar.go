package sqlmatch

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Match is one way in which a pattern fits. It is good only during the call that it is given to.
type Match struct {
	// Lists and Relations have what stands in each of the pattern's Holes. A value is a list of one.
	Lists     []algebra.List
	Relations []*algebra.Rel
	// Tables has the subject's use of each table that the pattern names, and Named the pattern's own.
	Tables, Named []*algebra.Source
	// Others has the arguments of an AND or an OR, with nil in the place of those that were matched; or is nil if all were.
	Others algebra.List
	// Context is the subject around a matched query, with Gap in its place. Outputs has Gap's column for each of the pattern's,
	// or nil where nothing reads it. The first Shown are of the select list, and the others sort keys.
	Context, Gap *algebra.Rel
	Outputs      algebra.List
	Shown        int
}

// matcher is the state of a search. Each method tries its continuation for each way to match, and undoes its bindings.
type matcher struct {
	Match
	*Pattern
	pattern, subject side
	// holder is the operator that has a matched expression.
	holder *algebra.Rel
	// united has the pattern's columns of set operations, each with the subject's.
	united [][2]*algebra.Column
	steps  int
}

// mostSteps bounds the backtracking at one place. Past it, there is no match.
const mostSteps = 1_000_000

func (p *Pattern) matcher() *matcher {
	m := &matcher{Pattern: p, pattern: side{isPattern: true}}
	m.Lists, m.Relations = make([]algebra.List, len(p.Holes)), make([]*algebra.Rel, len(p.Holes))
	return m
}

// Scalar offers each match of an expression that some operator holds, until one is taken. If partly, the pattern may be
// some of the arguments of an AND or an OR.
func (p *Pattern) Scalar(holder *algebra.Rel, x *algebra.Scalar, partly bool, take func(*Match) bool) bool {
	m := p.matcher()
	m.holder = holder
	m.pattern.flatten(p.Root, false)
	if op := p.Value.Op; !partly || op != x.Op || op != algebra.And && op != algebra.Or {
		return m.scalar(p.Value, x, func() bool { return take(&m.Match) })
	}
	return m.unordered(p.Value.Args, x.Args, x.Op, func(rest algebra.List) bool {
		first := slices.IndexFunc(x.Args, func(arg *algebra.Scalar) bool { return !slices.Contains(rest, arg) })
		if m.Others = nil; len(rest) > 0 {
			m.Others = slices.Insert(slices.Clone(rest), min(max(first, 0), len(rest)), nil)
		}
		return take(&m.Match)
	})
}

// MayMatch rules out most expressions before anything is allocated.
func (p *Pattern) MayMatch(x *algebra.Scalar) bool { return p.mayMatch(p.Value, x) }

func (p *Pattern) mayMatch(pattern, x *algebra.Scalar) bool {
	switch {
	case pattern.Op == algebra.Ref || x.Op == algebra.Ref && IsAggregate(pattern):
		return true
	case pattern.Op == algebra.Not && x.Op == algebra.Not:
		return p.mayMatch(pattern.Args[0], x.Args[0])
	case pattern.Op == algebra.Const:
		return x.Op == algebra.Const
	case pattern.Op.IsComparison() && x.Op.IsComparison():
		a, b := pattern.Args[0], pattern.Args[1]
		if fits := p.mayMatch(a, x.Args[0]) && p.mayMatch(b, x.Args[1]) || p.mayMatch(a, x.Args[1]) && p.mayMatch(b, x.Args[0]); !fits {
			return false
		}
	}
	return sameHead(pattern, x) || x.Op.IsComparison() && pattern.Op == x.Op.Mirrored()
}

// isOperator reports whether the binder makes a call of the same symbol where the operands have other types.
func isOperator(op *algebra.Op) bool {
	return op.Symbol() != "" && op != algebra.NotDistinct && op != algebra.In
}

func symbol(x *algebra.Scalar) string {
	switch {
	case isOperator(x.Op):
		return x.Op.Symbol()
	case x.Op == algebra.Call:
		return x.Name
	}
	return ""
}

func sameHead(p, x *algebra.Scalar) bool {
	switch {
	case p.Op == algebra.Call && x.Op == algebra.Cast: // as date(x)
		return x.Type.Entry().Name == p.Name
	case symbol(p) != "":
		return symbol(p) == symbol(x)
	case p.Op == algebra.Cast:
		return x.Op == p.Op && x.Type.String() == p.Type.String() && (p.Type.Collation() == x.Type.Collation() || p.Type.Collation() == algebra.Collation{})
	}
	return p.Op == x.Op && p.Name == x.Name && (p.Flags^x.Flags)&^algebra.Volatile == 0
}

func (m *matcher) scalar(p, x *algebra.Scalar, then func() bool) bool {
	if m.steps++; m.steps > mostSteps {
		return false
	}
	if IsAggregate(p) && x.Op == algebra.Ref && m.holder != nil {
		if r := Definer(m.holder, x.Column); r != nil && (r.Op == algebra.Aggregate || r.Op == algebra.GroupingSets) {
			x = r.Subs[1][slices.IndexFunc(r.Subs[1], func(item *algebra.Scalar) bool { return item.Column == x.Column })].Body()
		}
	}
	swapped := func() bool { return m.ordered(p.Args, algebra.List{x.Args[1], x.Args[0]}, then) }
	switch op := x.Op; {
	case p.Op == algebra.Ref:
		return m.column(p, x, then)
	case p.Op == algebra.Const:
		return op == algebra.Const && sameValue(p, x) && then()
	case op.IsComparison() && p.Op == op.Mirrored() && p.Op != op:
		return swapped()
	case !sameHead(p, x):
		return false
	case op == algebra.And || op == algebra.Or:
		return m.unordered(p.Args, x.Args, op, func(rest algebra.List) bool { return len(rest) == 0 && then() })
	case op == algebra.In:
		return m.scalar(p.Args[0], x.Args[0], func() bool { return m.exactly(p.Args[1:], x.Args[1:], nil, then) })
	case op.ID() >= algebra.Add.ID() && op.ID() <= algebra.Mod.ID():
		return m.operands(p.Args, x.Args, then) || (op == algebra.Add || op == algebra.Mul) && m.operands(p.Args, algebra.List{x.Args[1], x.Args[0]}, then)
	}
	return m.ordered(p.Args, x.Args, then) || (x.Op == algebra.Eq || x.Op == algebra.Ne || x.Op == algebra.NotDistinct) && swapped()
}

// operands minds the type of a number, since x / 2 is not x / 2.0.
func (m *matcher) operands(ps, xs algebra.List, then func() bool) bool {
	for i, p := range ps {
		if p.Op == algebra.Const && p.Type.IsNumber() && (len(xs) != len(ps) || xs[i].Type != p.Type || xs[i].Value != p.Value) {
			return false
		}
	}
	return m.ordered(ps, xs, then)
}

// sameValue reads a pattern's string as the subject's type, which the pattern could not know.
func sameValue(p, x *algebra.Scalar) bool {
	switch {
	case p.Value.Null || x.Value.Null:
		return p.Value.Null == x.Value.Null
	case p.Type.IsNumber():
		return x.Type.IsNumber() && algebra.CompareData(algebra.KindNumeric, p.Value, x.Value) == 0
	case p.Type.Kind != algebra.KindUnknown && p.Type.Kind != algebra.KindText:
		return p.Type.Entry() == x.Type.Entry() && p.Value == x.Value
	}
	value, err := algebra.ParseDatum(x.Type, p.Value.Text)
	return err == nil && value.Text == x.Value.Text
}

// bind fills a hole, or requires the same again.
func (m *matcher) bind(hole int, xs algebra.List, then func() bool) bool {
	if earlier := m.Lists[hole]; earlier != nil {
		return earlier.Equal(xs) && !xs.IsVolatile() && then()
	} else if m.Holes[hole].Name == "_" {
		return then()
	}
	m.Lists[hole] = append(algebra.List{}, xs...)
	defer func() { m.Lists[hole] = nil }()
	return then()
}

func (m *matcher) column(p, x *algebra.Scalar, then func() bool) bool {
	in, standsIn := m.standIns[p.Column]
	switch c := p.Column; {
	case standsIn && in.column == "":
		return m.bind(in.hole, algebra.List{x}, then)
	case x.Op != algebra.Ref:
		return false
	case standsIn:
		r := m.Relations[in.hole]
		return r != nil && x.Column.Name == in.column && r.ColumnSet().Has(x.Column) && then()
	case c.Source != nil:
		use := x.Column.Source
		return use != nil && use.Table == c.Source.Table && x.Column.Name == c.Name && m.table(c.Source, use, then)
	case m.pattern.subquery(c) != nil:
		q := m.subject.subquery(x.Column)
		if q == nil && m.holder != nil {
			q = Definer(m.holder, x.Column)
		}
		return q != nil && m.subquery(m.pattern.subquery(c), q, then)
	}
	return slices.Contains(m.united, [2]*algebra.Column{p.Column, x.Column}) && then()
}

// table pairs a use in the pattern with one in the subject.
func (m *matcher) table(p, use *algebra.Source, then func() bool) bool {
	if i := slices.Index(m.Named, p); i >= 0 {
		return m.Tables[i] == use && then()
	}
	named, tables := m.Named, m.Tables
	m.Named, m.Tables = append(slices.Clip(named), p), append(slices.Clip(tables), use)
	defer func() { m.Named, m.Tables = named, tables }()
	return then()
}

func (m *matcher) ordered(ps, xs algebra.List, then func() bool) bool {
	switch {
	case len(ps) == 0:
		return len(xs) == 0 && then()
	case !m.isList(ps[0]):
		return len(xs) > 0 && m.scalar(ps[0], xs[0], func() bool { return m.ordered(ps[1:], xs[1:], then) })
	}
	for n := len(xs); n >= 0; n-- {
		if m.list(ps[0], xs[:n], func() bool { return m.ordered(ps[1:], xs[n:], then) }) {
			return true
		}
	}
	return false
}

// list matches a list's hole, or the * over a relation's.
func (m *matcher) list(p *algebra.Scalar, xs algebra.List, then func() bool) bool {
	if p.Op == algebra.SortKey {
		p = p.Args[0]
	}
	in := m.standIns[p.Column]
	if in.column == allColumns {
		columns := m.Relations[in.hole].Columns()
		return len(xs) == len(columns) && !slices.ContainsFunc(columns, func(c *algebra.Scalar) bool { return !xs.Has(c) }) && then()
	}
	return m.bind(in.hole, xs, then)
}

// unordered pairs each of ps with one of xs, and gives the continuation the rest. A list's hole takes all that are left.
// So does the last hole for a value, if there is an operator to join them.
func (m *matcher) unordered(ps, xs algebra.List, joiner *algebra.Op, then func(rest algebra.List) bool) bool {
	if len(ps) == 0 {
		return then(xs)
	}
	isFree := func(p *algebra.Scalar) bool {
		return m.isList(p) || m.isHole(p) && m.Lists[m.standIns[p.Column].hole] == nil
	}
	next := slices.IndexFunc(ps, func(p *algebra.Scalar) bool { return !isFree(p) })
	if next < 0 {
		next = max(slices.IndexFunc(ps, func(p *algebra.Scalar) bool { return !m.isList(p) }), 0)
	}
	p, others := ps[next], without(ps, next)
	switch {
	case m.isList(p):
		return m.list(p, xs, func() bool { return m.unordered(others, nil, joiner, then) })
	case isFree(p) && len(others) == 0 && joiner != nil && len(xs) > 1:
		return m.scalar(p, algebra.NewScalar(joiner, xs...), func() bool { return then(nil) })
	}
	for i, x := range xs {
		if m.scalar(p, x, func() bool { return m.unordered(others, without(xs, i), joiner, then) }) {
			return true
		}
	}
	return false
}

func (m *matcher) exactly(ps, xs algebra.List, joiner *algebra.Op, then func() bool) bool {
	return m.unordered(ps, xs, joiner, func(rest algebra.List) bool { return len(rest) == 0 && then() })
}

func without[S ~[]E, E any](items S, i int) S { return slices.Concat(items[:i], items[i+1:]) }

// Definer finds the subquery or the aggregate that gives a column to an operator, within the operator's own block; or nil.
func Definer(holder *algebra.Rel, c *algebra.Column) *algebra.Rel {
	for r := holder; len(r.Inputs) > 0 && r.Inputs[0].ColumnSet().Has(c); {
		switch r = r.Inputs[0]; {
		case isSubquery(r.Op) && r.Subs[0][0].Column == c:
			return r
		case (r.Op == algebra.Aggregate || r.Op == algebra.GroupingSets) && r.Subs[1].Defined().Has(c):
			return r
		case !PassesRows(r.Op) || r.Op == algebra.Project && !r.Subs[0].Has(c.Ref()):
			return nil
		}
	}
	return nil
}

// PassesRows reports whether an operator may stand between a block's grouping and its select list.
func PassesRows(op *algebra.Op) bool {
	return isSubquery(op) || op == algebra.Select || op == algebra.Project || op == algebra.Window
}
