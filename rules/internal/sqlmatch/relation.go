package sqlmatch

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// Whole offers each match of all of a relation, until one is taken. Its columns may be fewer than the pattern's.
func (p *Pattern) Whole(columns *algebra.Columns, r *algebra.Rel, take func(*Match) bool) bool {
	m := p.matcher()
	return m.inputs(p.Root, r, false, func() bool { return m.surround(columns, identity(r), block{}, func() bool { return take(&m.Match) }) })
}

// Part offers each match within the block that an operator begins, until one is taken.
func (p *Pattern) Part(columns *algebra.Columns, r *algebra.Rel, take func(*Match) bool) bool {
	within := func(consumer *algebra.Rel) bool {
		m := p.matcher()
		return m.block(p.Root, consumer.Inputs[0], false, true, func(rest block) bool {
			return m.surround(columns, consumer, rest, func() bool { return take(&m.Match) })
		})
	}
	return r.Op != algebra.Project && within(identity(r)) || (r.Op == algebra.Project || r.Op == algebra.Aggregate) && within(r)
}

func identity(r *algebra.Rel) *algebra.Rel {
	return algebra.New(algebra.Project, algebra.Subs{r.Columns()}, r)
}

// inputs matches two blocks with nothing left over.
func (m *matcher) inputs(p, r *algebra.Rel, padded bool, then func() bool) bool {
	return m.block(p, r, padded, false, func(block) bool { return then() })
}

// block matches the blocks that two trees begin. If partly, the continuation is given what the pattern leaves over.
func (m *matcher) block(p, r *algebra.Rel, padded, partly bool, then func(rest block) bool) bool {
	pattern, subject := m.pattern, m.subject
	defer func() { m.pattern, m.subject = pattern, subject }()
	want := m.pattern.flatten(p, padded)
	var holes []int
	want.leaves = slices.DeleteFunc(want.leaves, func(leaf *algebra.Rel) bool {
		hole, isHole := m.relations[leaf]
		if isHole {
			holes = append(holes, hole)
		}
		return isHole
	})
	if len(holes) == 1 && len(want.leaves)+len(want.conjuncts)+len(want.subqueries) == 0 { // it keeps its author's shape
		for m.subject.seesThrough(r, padded) {
			m.subject.define(r.Subs[0])
			r = r.Inputs[0]
		}
		return m.relation(holes[0], r, func() bool { return then(block{}) })
	}
	have := m.subject.flatten(r, padded)
	return m.leaves(want.leaves, have.leaves, func(rest []*algebra.Rel) bool {
		return m.holes(holes, rest, func(rest []*algebra.Rel) bool {
			if len(rest) > 0 && len(holes) == 0 && !partly {
				return false
			}
			return m.unordered(m.pattern.expandAll(want.conjuncts), m.subject.expandAll(have.conjuncts), algebra.And, func(conjuncts algebra.List) bool {
				left := block{rest, conjuncts, have.subqueries}
				if len(holes) == 0 {
					return (partly || len(conjuncts) == 0) && then(left)
				}
				return m.absorb(holes[len(holes)-1], left, partly, then)
			})
		})
	})
}

func (m *matcher) leaves(ps, rs []*algebra.Rel, then func(rest []*algebra.Rel) bool) bool {
	if len(ps) == 0 {
		return then(rs)
	}
	for i, r := range rs {
		if m.leaf(ps[0], r, func() bool { return m.leaves(ps[1:], without(rs, i), then) }) {
			return true
		}
	}
	return false
}

// holes gives each a leaf, and the last all the others, for now without their conditions.
func (m *matcher) holes(holes []int, rs []*algebra.Rel, then func(rest []*algebra.Rel) bool) bool {
	switch {
	case len(holes) == 0:
		return then(rs)
	case len(holes) == 1:
		return len(rs) > 0 && m.relation(holes[0], block{leaves: rs}.assemble(nil), func() bool { return then(rs) })
	}
	for i, r := range rs {
		if m.relation(holes[0], r, func() bool { return m.holes(holes[1:], without(rs, i), then) }) {
			return true
		}
	}
	return false
}

func (m *matcher) relation(hole int, r *algebra.Rel, then func() bool) bool {
	earlier := m.Relations[hole]
	m.Relations[hole] = r
	defer func() { m.Relations[hole] = earlier }()
	return r != nil && then()
}

// absorb gives a relation's hole the conjuncts and subqueries that read none of the block's other tables.
func (m *matcher) absorb(hole int, left block, partly bool, then func(rest block) bool) bool {
	own, rest := block{leaves: left.leaves}, block{}
	reach := m.Relations[hole].ColumnSet()
	var others algebra.ColSet
	for i, r := range m.Relations {
		if r != nil && i != hole {
			others = others.Union(r.ColumnSet())
		}
	}
	for _, use := range m.Tables {
		others = others.Union(algebra.Refs(use.Columns).Defined())
	}
	for _, q := range left.subqueries {
		reads := q.Inputs[1].Outer().Union(q.Subs[1].Reads())
		if mark := q.Subs[0].Defined(); reads.Intersects(others.Intersection(q.Inputs[0].ColumnSet())) {
			rest.subqueries, others = append(rest.subqueries, q), others.Union(mark)
		} else {
			own.subqueries, reach = append(own.subqueries, q), reach.Union(mark)
		}
	}
	for _, x := range left.conjuncts {
		if x.Reads().Intersects(others) && (partly || !x.Reads().Intersects(reach)) || HasAggregate(x) {
			rest.conjuncts = append(rest.conjuncts, x)
		} else {
			own.conjuncts = append(own.conjuncts, x)
		}
	}
	return (partly || len(rest.conjuncts) == 0) && m.relation(hole, own.assemble(m.subject.expand), func() bool { return then(rest) })
}

func (m *matcher) leaf(p, r *algebra.Rel, then func() bool) bool {
	if m.steps++; p.Op != r.Op || len(p.Inputs) != len(r.Inputs) || m.steps > mostSteps {
		return false
	}
	sub := func(i int) (ps, xs algebra.List) {
		return m.pattern.expandAll(p.Subs[i]), m.subject.expandAll(r.Subs[i])
	}
	switch p.Op {
	case algebra.Global:
		return p.Source.Table == r.Source.Table && !r.Source.Only && m.table(p.Source, r.Source, then)
	case algebra.Values:
		return len(r.Subs[0]) == 0 && len(r.Subs[1]) == 1 && then()
	case algebra.LeftJoin, algebra.FullJoin:
		return m.inputs(p.Inputs[0], r.Inputs[0], p.Op == algebra.FullJoin, func() bool {
			return m.inputs(p.Inputs[1], r.Inputs[1], true, func() bool { ps, xs := sub(0); return m.exactly(ps, xs, algebra.And, then) })
		})
	}
	if p.Op.IsSetOperator() {
		return m.arms(p, r, 0, then)
	}
	return m.inputs(p.Inputs[0], r.Inputs[0], false, func() bool {
		ps, xs := sub(0)
		switch p.Op {
		case algebra.Distinct:
			return m.exactly(m.pattern.expandAll(p.Columns()), m.subject.expandAll(r.Columns()), nil, then)
		case algebra.Aggregate:
			m.pattern.define(p.Subs[1])
			m.subject.define(r.Subs[1])
			return !r.Subs[1].IsVolatile() && m.exactly(ps, xs, nil, then)
		}
		return m.ordered(ps, xs, func() bool { ps, xs := sub(1); return m.ordered(ps, xs, then) })
	})
}

// arms matches those of a set operation from one on. Each defines the same columns, so none's definitions outlast it.
func (m *matcher) arms(p, r *algebra.Rel, i int, then func() bool) bool {
	if i == len(p.Inputs) {
		united := m.united
		defer func() { m.united = united }()
		for j, c := range p.Columns() {
			m.united = append(slices.Clip(m.united), [2]*algebra.Column{c.Column, r.Columns()[j].Column})
		}
		return then()
	}
	pattern, subject := m.pattern, m.subject
	return len(p.Columns()) == len(r.Columns()) && m.inputs(p.Inputs[i], r.Inputs[i], false, func() bool {
		return m.ordered(m.pattern.expandAll(p.Columns()), m.subject.expandAll(r.Columns()), func() bool {
			inPattern, inSubject := m.pattern, m.subject
			m.pattern, m.subject = pattern, subject
			defer func() { m.pattern, m.subject = inPattern, inSubject }()
			return m.arms(p, r, i+1, then)
		})
	})
}

func (m *matcher) subquery(p, q *algebra.Rel, then func() bool) bool {
	return p.Op == q.Op && m.inputs(p.Inputs[1], q.Inputs[1], false, func() bool {
		if p.Op == algebra.ApplyScalar {
			return m.scalar(m.pattern.expand(p.Subs[0][0].Body()), m.subject.expand(q.Subs[0][0].Body()), then)
		}
		ps, xs := m.pattern.expandAll(p.Subs[1]), m.subject.expandAll(q.Subs[1])
		if p.Op == algebra.ApplyAny && len(ps) == 1 && len(xs) == 1 && ps[0].Op.IsComparison() { // only its right side is the subquery's
			return sameHead(ps[0], xs[0]) && m.ordered(ps[0].Args, xs[0].Args, then)
		}
		return m.exactly(ps, xs, algebra.And, then)
	})
}
