package sqlgen

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

const (
	innerJoin = "JOIN"
	crossJoin = "CROSS JOIN"
	leftJoin  = "LEFT JOIN"
	fullJoin  = "FULL JOIN"
)

func (p *printer) join(r *algebra.Rel, need algebra.ColSet) *block {
	op, on := r.Op.Logical(), r.Subs[0]
	if op == algebra.FullJoin && !p.has(dialect.FullJoin) {
		return p.build(p.unionOfSides(r), need)
	}
	need = need.Union(on.Reads())
	leftNeed, lateral := need, false
	if op.IsDependent() {
		leftNeed = need.Union(r.Inputs[1].Outer())
		lateral = r.Inputs[1].Outer().Intersects(r.Inputs[0].ColumnSet())
	}
	if lateral && !p.has(dialect.Lateral) && p.form("pack_rows") == "" && r.Inputs[1].HasKey(algebra.ColSet{}) {
		return p.build(p.asSubqueries(r, need), need)
	}
	keyword := ""
	switch op {
	case algebra.LeftJoin, algebra.ApplyLeft:
		keyword = leftJoin
	case algebra.FullJoin:
		keyword = fullJoin
	}

	left := p.build(r.Inputs[0], leftNeed)
	if !left.simple() || left.sampled || left.computes(leftNeed, expr.heavy) || keyword != "" && left.from == nil ||
		keyword == fullJoin && (left.filtered() || left.computes(need, anything)) {
		left = p.wrap(left, leftNeed)
	}
	maxTables := p.file.Limit(dialect.Tables)
	if left.tables >= maxTables {
		left = p.materialize(left, leftNeed)
	}
	var right *block
	if lateral {
		right = p.lateral(left, r.Inputs[1], need)
	} else {
		right = p.build(r.Inputs[1], need)
		if keyword != fullJoin && left.from != nil && !right.simple() && p.rerunsMultiply(r.Inputs[1]) {
			left, right = p.computeFirst(left, right, need)
		}
		right = p.joinable(right, keyword, need)
	}
	if left.tables+right.tables > maxTables {
		right = p.materialize(right, need)
	}
	var bridge []expr
	if keyword == fullJoin && !p.has(dialect.FullJoinOnAnything) && !hasEquality(r) {
		// PostgreSQL runs a full join by hashing or merging only, so it is given an equality that always holds.
		var a, b expr
		left, a = p.wrapWith(left, need, "one", atom("1"))
		right, b = p.wrapWith(right, need, "one", atom("1"))
		bridge = []expr{infix(a, "=", b, precCompare)}
	}

	if keyword != "" {
		left.spellJoins()
	} else if p.FixedOrder && left.from != nil {
		keyword = cmp.Or(p.form("ordered_join"), innerJoin)
	}
	var owner *source // of the conditions
	if len(right.from) > 0 {
		right.from[0].join = keyword
		if last := right.from[len(right.from)-1]; len(right.from) == 1 || last.join == "" {
			owner = last
		}
	}
	if keyword == leftJoin {
		for i := range right.where {
			right.where[i].source = owner
		}
	}
	left.absorb(right)
	for _, e := range bridge {
		left.where = append(left.where, condition{e, owner})
	}
	first := len(left.where)
	for _, x := range on {
		// Equal columns that were shipped as one make two equalities the same.
		e := p.in(left, x)
		if a, _ := x.EquatedColumns(); a == nil || !slices.ContainsFunc(left.where[first:], func(c condition) bool { return c.text == e.text }) {
			left.where = append(left.where, condition{e, owner})
		}
	}
	left.sampled = on.IsVolatile() || lateral && callsVolatile(r.Inputs[1])
	return left
}

// unionOfSides spells out a full join as a left join, and the right rows that have no match.
func (p *printer) unionOfSides(r *algebra.Rel) *algebra.Rel {
	left, right := r.Inputs[0], r.Inputs[1]
	p.mustRepeat(r, "FULL JOIN")
	items := slices.Clone(right.Columns())
	for _, c := range left.Columns() {
		items = append(items, algebra.Define(c.Column, algebra.Null(c.Type)))
	}
	unmatched := algebra.New(algebra.Project, algebra.Subs{items}, algebra.New(algebra.AntiJoin, algebra.Subs{r.Subs[0]}, right, left))
	return algebra.New(algebra.UnionAll, algebra.Subs{}, algebra.New(algebra.LeftJoin, algebra.Subs{r.Subs[0]}, left, right), unmatched)
}

// asSubqueries spells out a dependent join with at most one row as a scalar subquery for each column that is needed.
func (p *printer) asSubqueries(r *algebra.Rel, need algebra.ColSet) *algebra.Rel {
	joined, right, uses := r.Inputs[0], r.Inputs[1], 0
	if len(r.Subs[0]) > 0 {
		right = algebra.New(algebra.Select, algebra.Subs{r.Subs[0]}, right)
	}
	if !r.Is(algebra.ApplyLeft) && !isTotal(right) {
		joined, uses = algebra.New(algebra.ApplySemi, algebra.Subs{}, joined, right), 1
	}
	for _, c := range right.Columns() {
		if need.Has(c.Column) {
			joined, uses = algebra.New(algebra.ApplyScalar, algebra.Subs{{algebra.Define(c.Column, c)}}, joined, right), uses+1
		}
	}
	if uses > 1 {
		p.mustRepeat(right, "LATERAL")
	}
	return joined
}

// isTotal reports whether r is an aggregate without groups, which always has its one row.
func isTotal(r *algebra.Rel) bool {
	if r = r.Representative(); r.Is(algebra.Project) {
		return isTotal(r.Inputs[0])
	}
	return r.Is(algebra.Aggregate) && len(r.Subs[0]) == 0
}

// joinable makes a block fit to follow another in FROM. After keywords it has to be one item.
func (p *printer) joinable(b *block, keyword string, need algebra.ColSet) *block {
	// An expression would be computed for the padded rows too, where it has to be NULL.
	padded := keyword != ""
	if !b.simple() || b.sampled || b.computes(need, expr.heavy) || padded && (b.from == nil || b.computes(need, anything)) ||
		keyword == fullJoin && b.filtered() {
		return p.wrap(b, need)
	}
	hasFull := slices.ContainsFunc(b.from, func(s *source) bool { return s.join == fullJoin })
	switch {
	case len(b.from) <= 1 || !padded && !hasFull && !p.FixedOrder:
		return b
	case !p.has(dialect.NestedJoins) && p.FixedOrder:
		return p.materialize(b, need)
	case !p.has(dialect.NestedJoins):
		return p.wrap(b, need)
	}
	b.spellJoins()
	b.limitGrowth(nil)
	from, where := p.fromClause(b)
	joined := &source{text: nested(from[0])}
	for _, s := range b.from {
		s.within = joined
	}
	b.from, b.where = []*source{joined}, nil
	for _, e := range where {
		b.where = append(b.where, condition{expr: e})
	}
	return b
}

func (p *printer) materialize(b *block, need algebra.ColSet) *block {
	p.fence(b)
	return p.wrap(b, need)
}

// filtered reports whether the block has a condition that no ON can hold.
func (b *block) filtered() bool {
	return slices.ContainsFunc(b.where, func(c condition) bool { return c.source == nil || c.source == b.from[0] })
}

// spellJoins replaces commas with JOIN, since an ON cannot see past a comma.
func (b *block) spellJoins() {
	for _, s := range b.from[1:] {
		if s.join == "" {
			s.join = innerJoin
		}
	}
}

func (b *block) absorb(other *block) {
	if len(other.scope) > len(b.scope) {
		b.scope, other.scope = other.scope, b.scope
	}
	for c, e := range other.scope {
		b.scope[c] = e
	}
	b.columns = append(b.columns, other.columns...)
	b.from = append(b.from, other.from...)
	b.where = append(b.where, other.where...)
	b.aliases = append(b.aliases, other.aliases...)
	b.tables += other.tables
	b.computed = append(b.computed, other.computed...)
	b.subqueryCopies = max(b.subqueryCopies, other.subqueryCopies)
}

// hasEquality reports whether a join has a condition that PostgreSQL is sure to hash on.
func hasEquality(r *algebra.Rel) bool {
	left, right := r.Inputs[0].ColumnSet(), r.Inputs[1].ColumnSet()
	return slices.ContainsFunc(r.Subs[0], func(x *algebra.Scalar) bool {
		a, b := x.EquatedColumns()
		return a != nil && (left.Has(a) && right.Has(b) || left.Has(b) && right.Has(a))
	})
}

// lateral gives the table that r is for each row of left.
func (p *printer) lateral(left *block, r *algebra.Rel, need algebra.ColSet) *block {
	p.outer = append(p.outer, left.scope)
	b := p.build(r, need)
	if p.has(dialect.Lateral) {
		if p.outer = p.outer[:len(p.outer)-1]; r.Representative().Op != algebra.FunctionScan {
			b.computed = append(b.computed, left.computed...)
			b = p.wrap(b, need)
		}
		b.from[0].text = "LATERAL " + b.from[0].text
		return b
	}
	if p.form("pack_rows") == "" {
		p.refuse("LATERAL")
	}
	b = p.wrap(b, need)
	p.outer = p.outer[:len(p.outer)-1]
	// Only a table-valued function can see its left. The rows go there as one value.
	return p.unpack(b, p.selectValues(b, p.pack(b)))
}
