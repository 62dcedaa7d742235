package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// A limit that reads a share of its input pays startup + share * (cost - startup) for it, so the cheapest input need not be
// the best. That share, the row goal, is a required property beside the order. Formulas do not say how much of each input an
// operator reads before its own first row, so each input is tried both as its cheapest plan and as its best for the goal.
// In `limit(hash_join(a, b))` the goal then goes on to a, which streams, and b, which is hashed whole, stays the cheapest.

// cutTable has the winners for a row goal, in an order or in any.
type cutTable struct {
	order  algebra.List
	unread float64
	Table
}

// inputSet has a bit for an operator's first input, and one for all the others.
type inputSet uint8

// passOn gives a row goal to an input that is in the set, and none to another.
func (s inputSet) passOn(input int, unread float64) float64 {
	if s>>min(input, 1)&1 == 0 {
		return 0
	}
	return unread
}

// prefers reports whether an outcome is better for a goal than the winner at a position.
func (goal *Goal) prefers(o pricing.Outcome, i int) bool {
	return o.For(1 - goal.unread).Less(goal.Winners[i].For(1 - goal.unread))
}

// bestFor is [Planner.BestInOrder] for a consumer that leaves a share of the rows unread.
func (p *Planner) bestFor(g *memo.Group, order algebra.List, unread float64) *Table {
	s := p.solve(g)
	if unread == 0 || s.assumed || !slices.ContainsFunc(s.best.Winners, func(w Winner) bool { return w.Cost.Possible() }) {
		return p.BestInOrder(g, order)
	}
	for _, known := range s.cut {
		if known.unread == unread && known.order.Equal(order) {
			return &known.Table
		}
	}
	// A goal that is reached again while it is being priced has no plan yet, which breaks the cycle.
	cheapest := p.BestInOrder(g, order)
	known := &cutTable{slices.Clone(order), unread, p.blank(cheapest)}
	s.cut = append(s.cut, known)
	goal := Goal{Table: p.blank(cheapest), Group: g, order: known.order, unread: unread}
	copy(goal.Winners, cheapest.Winners)
	if len(order) > 0 {
		mark := p.env.Borrow()
		if sort := p.sortOf(&goal); p.pricer.Pipelines(sort) {
			p.offerSort(&goal, sort, p.bestFor(g, nil, unread), 1)
		}
		p.env.Return(mark)
	}
	if len(order) == 0 || g.Site == "" {
		p.offerAll(&goal, s)
	}
	for i, w := range cheapest.Winners {
		if !w.Cost.Possible() || g.Site != "" && g.Site != p.names[goal.Site(i)] {
			goal.Winners[i] = w
		}
	}
	known.Table = goal.Table
	return &known.Table
}

// unreadBelow gives the row goal for an input of a group's operator: the one that is passed on, and a limit's own.
func (p *Planner) unreadBelow(node *algebra.Rel, of *memo.Group, unread float64) float64 {
	if share := p.pricer.Share(node, p.pricer.Estimator.Of(&of.Ref)); share < 1 {
		return 1 - share*(1-unread)
	}
	return unread
}

// offerOverInputs is [Planner.offer] for a method whose formulas read what its inputs cost.
func (p *Planner) offerOverInputs(goal *Goal, m, lasting *method) {
	total := p.borrow(len(goal.Winners))
	defer p.release(total)
	p.Work += len(total)
	// Unless rows go unread, what the method costs over the cheapest inputs is a bound.
	saves := p.pricer.FirstRows && (m.node.Op.Meaning() != nil || p.pricer.MayStopEarly(m.node))
	if goal.unread == 0 && !saves && !p.price(goal, m, total) {
		return
	}
	p.offerOver(goal, m, lasting, 0, total)
	if goal.unread == 0 || m.rule != nil && !p.pricer.Pipelines(m.node) {
		return
	}
	var paid inputSet
	for j := range m.node.Inputs {
		if j != m.node.Op.Fetches() && j != m.node.Op.Probes() {
			paid |= 1 << min(j, 1)
		}
	}
	for early := inputSet(1); early <= paid; early++ {
		if early&^paid == 0 {
			p.offerOver(goal, m, lasting, early, total)
		}
	}
}

// offerOver offers a method with some of its inputs chosen for the row goal. Total is room for a cost at each site.
func (p *Planner) offerOver(goal *Goal, m, lasting *method, early inputSet, total []pricing.Cost) {
	var tableRoom [2]*Table
	tables, ok := p.inputTables(goal, m, early, tableRoom[:0])
	if !ok {
		return
	}
	if !m.own.Priced() && m.rule != nil {
		m.own = p.pricer.Operator(m.node, p.outOf(goal))
	}
	p.start(goal, m, total)
	for i := range total {
		for _, t := range tables {
			if t != nil {
				total[i] = total[i].Beside(t.At(goal.Site(i)).Cost)
			}
		}
	}
	fetches := m.node.Op.Fetches() >= 0
	if fetches && goal.unread == 0 {
		p.priceFetch(goal, m, total)
	} else if fetches { // a dearer plan may win, so there is nothing to beat
		p.priceFetch(&Goal{Table: p.blank(&goal.Table), Group: goal.Group}, m, total)
	}
	inputs := make([]pricing.Outcome, len(tables))
	for i, below := range total {
		if !below.Possible() {
			continue
		}
		for j, t := range tables {
			if t != nil {
				inputs[j] = t.At(goal.Site(i)).Outcome
			}
		}
		var o pricing.Outcome
		if m.rule == nil {
			o = inputs[0]
		} else {
			o.Cost, o.Rest = p.pricer.Over(&m.own, m.node, p.outOf(goal), goal.Site(i), inputs)
			o.Cost = below.Then(o.Cost)
		}
		if goal.prefers(o, i) {
			goal.Winners[i], goal.Improved = Winner{Outcome: o, method: lasting, from: nowhere, Tag: goal.Tag, early: early}, true
			if fetches {
				goal.Winners[i].from = p.sources[i]
			}
		}
	}
}

// inputTables adds to some tables the winners for each input of a method, or nil for one that is probed or fetched. It is
// false if an input has no plan.
func (p *Planner) inputTables(goal *Goal, m *method, early inputSet, tables []*Table) (_ []*Table, ok bool) {
	for j := range m.node.Inputs {
		if j == m.node.Op.Fetches() || j == m.node.Op.Probes() {
			tables = append(tables, nil)
			continue
		}
		g, order := p.inputGoal(m.node, j, goal.order)
		if g == nil {
			return nil, false
		} else if _, least := p.Best(g).Cheapest(); !least.Possible() {
			return nil, false
		}
		tables = append(tables, p.bestFor(g, order, p.unreadBelow(m.node, goal.Group, early.passOn(j, goal.unread))))
	}
	return tables, true
}
