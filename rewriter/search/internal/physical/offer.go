package physical

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// offerAll offers a goal the methods for its group's expressions.
func (p *Planner) offerAll(goal *Goal, s *group) {
	for i := range s.exprs {
		e := &s.exprs[i]
		if p.leavesOut(e) {
			continue
		} else if isEnforced(e.Node.Op) {
			p.offerEach(goal, e.methods, nil)
			continue
		}
		var inputs [2]*Input
		plainIsHopeless := false
		for n, rule := range p.implement.For(e.Node.Op) {
			switch f := FamilyOf(rule); {
			case e.declined>>n&1 != 0 || !mayKeepOrder(rule, goal.order):
			case p.bounds(rule, e.Node) && (f == plain && plainIsHopeless || !p.worthFiring(goal, f, e.Node, &inputs)):
				plainIsHopeless = plainIsHopeless || f == plain
			default:
				p.fire(goal.Group, e, n, rule)
				p.offerEach(goal, e.methods, rule)
			}
		}
	}
}

func (p *Planner) leavesOut(e *expression) bool { return p.Underived && e.Rule != nil }

// offerEach offers those of a list of methods that a rule gave.
func (p *Planner) offerEach(goal *Goal, m *method, rule *rules.Rule) {
	for ; m != nil; m = m.next {
		if m.rule == rule && (len(goal.order) == 0 || p.mayDeliver(m.node, goal.order)) && (p.Veto == nil || !p.Veto(m.choice(goal.Group))) {
			p.offer(goal, m, m)
		}
	}
}

// offer prices a method at each of a goal's sites. Where it is the cheapest so far, the winner is `lasting`.
func (p *Planner) offer(goal *Goal, m, lasting *method) {
	if p.pricer.NeedsInputs(m.node) {
		p.offerOverInputs(goal, m, lasting)
		return
	}
	total := p.borrow(len(goal.Winners))
	if p.Work += len(total); p.price(goal, m, total) {
		for i, c := range total {
			if c.Less(goal.Winners[i].Cost) {
				goal.Winners[i], goal.Improved = Winner{Outcome: pricing.Outcome{Cost: c}, method: lasting, from: nowhere, Tag: goal.Tag}, true
				if m.node.Op.Fetches() >= 0 {
					goal.Winners[i].from = p.sources[i]
				}
			}
		}
	}
	p.release(total)
}

// price sets total to a method's cost with its inputs. It gives up as soon as that can win nowhere.
func (p *Planner) price(goal *Goal, m *method, total []pricing.Cost) bool {
	// Inputs in any order are no dearer than in a given one, so they bound the cost before any sort is priced.
	needsOrder, promising := p.priceInputs(goal, m, false, total)
	if !promising {
		return false
	}
	if !m.own.Priced() && m.rule != nil {
		m.own = p.pricer.Operator(m.node, p.outOf(goal))
	}
	if needsOrder {
		if !p.addOwn(goal, &m.own, total) {
			return false
		}
		p.priceInputs(goal, m, true, total)
	}
	if m.node.Op.Fetches() >= 0 {
		p.priceFetch(goal, m, total)
	}
	return p.addOwn(goal, &m.own, total)
}

func (p *Planner) addOwn(goal *Goal, op *pricing.Operator, total []pricing.Cost) (promising bool) {
	own, varies := p.pricer.At(op, goal.Site(0)), p.pricer.Varies(op)
	for i := range total {
		if varies {
			own = p.pricer.At(op, goal.Site(i))
		}
		total[i] = total[i].Then(own)
		promising = promising || total[i].Less(goal.Winners[i].Cost)
	}
	return promising
}

// priceInputs sets total to the cost of having a method's inputs at each site where it can run.
func (p *Planner) priceInputs(goal *Goal, m *method, inOrder bool, total []pricing.Cost) (needsOrder, promising bool) {
	p.start(goal, m, total)
	for j := range m.node.Inputs {
		if j == m.node.Op.Fetches() || j == m.node.Op.Probes() {
			continue
		}
		g, order := p.inputGoal(m.node, j, goal.order)
		if g == nil {
			return false, false
		}
		below := p.Best(g)
		if needsOrder = needsOrder || len(order) > 0; inOrder {
			below = p.BestInOrder(g, order)
		}
		below.addTo(total, &goal.Table)
	}
	for i := range total {
		promising = promising || total[i].Less(goal.Winners[i].Cost)
	}
	return needsOrder, promising
}

// start sets total to zero at each site where a method can run.
func (p *Planner) start(goal *Goal, m *method, total []pricing.Cost) {
	if clear(total); m.node.Op == algebra.Sort || p.allowsAll(&m.ability) {
		return
	}
	for i := range total {
		if !p.allows(&m.ability, goal.Site(i)) {
			total[i] = pricing.Impossible
		}
	}
}

// borrow gives room for some costs, until it is released.
func (p *Planner) borrow(n int) []pricing.Cost {
	if last := len(p.spare) - 1; last >= 0 {
		costs := p.spare[last]
		p.spare = p.spare[:last]
		return costs[:n]
	}
	return make([]pricing.Cost, n, len(p.pricer.Sites))
}

func (p *Planner) release(costs []pricing.Cost) { p.spare = append(p.spare, costs) }
