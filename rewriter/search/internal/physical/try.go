package physical

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// The join enumerator prices many more joins than the memo should hold. It tries them on a goal of its own, which keeps
// nothing but their costs.

// NewGoal gives a goal for all sites, to which the caller offers expressions that are in no group.
func (p *Planner) NewGoal() Goal {
	return Goal{Table: Table{Winners: p.noWinners(len(p.pricer.Sites))}}
}

// Try offers a goal the methods that some rules give for a node over groups. It keeps nothing but their costs.
func (p *Planner) Try(goal *Goal, implementing []*rules.Rule, node *algebra.Rel) {
	mark := p.env.Borrow()
	for _, rule := range implementing {
		var own pricing.Operator
		if rule.KeepsOperands() && !p.promises(goal, rule.Method(), node, &own) {
			continue
		}
		for _, physical := range p.machine.FireAll(rule, node, p.env.NewInputs(4)) {
			if m, ok := p.newMethod(goal.Group, rule, node, physical); ok {
				m.own = own
				p.offer(goal, &m, nil)
			}
		}
	}
	p.env.Return(mark)
}

// promises prices a method before its rule is asked, which takes longer, and reports whether it may win. Where the rule
// would decline, the formula need not be defined; then own stays as it is.
func (p *Planner) promises(goal *Goal, op *algebra.Op, logical *algebra.Rel, own *pricing.Operator) (promising bool) {
	if op.Fetches() >= 0 || op.Probes() >= 0 {
		return true
	}
	out := p.outOf(goal) // a fault in the estimate is not to be recovered
	var undefined error
	promising = true
	defer formula.Recover(&undefined)
	node := p.env.NewRel()
	node.Op, node.Subs, node.Inputs = op, logical.Subs, logical.Inputs
	*own = p.pricer.Operator(node, out)
	total := p.borrow(len(goal.Winners))
	clear(total)
	for _, input := range node.Inputs {
		p.Best(p.memo.Group(input)).addTo(total, &goal.Table)
	}
	promising = p.addOwn(goal, own, total)
	p.release(total)
	return promising
}

// Implementing gives the rules that may give methods for an operator.
func (p *Planner) Implementing(op *algebra.Op) []*rules.Rule { return p.implement.For(op) }

// Ship applies the enforcer of sites to a goal.
func (p *Planner) Ship(goal *Goal) {
	if len(goal.Winners) > 1 && p.shippable(&goal.Group.Ref) {
		p.enforceSites(goal)
	}
}

// Assume takes a goal's costs for its group's, until [Planner.Reprice]. No plan can be extracted from them.
func (p *Planner) Assume(goal *Goal) *Input {
	goal.dropLimits()
	s := p.groups.At(goal.Group)
	s.settle(p.round, goal.Table)
	s.assumed, s.homes = true, siteSet{}
	for site := 0; p.listsFew() && site < len(goal.Winners); site++ {
		s.homes.Add(site)
	}
	return &s.Input
}

// Input prices a group.
func (p *Planner) Input(g *memo.Group) *Input { return &p.solve(g).Input }

// Lookup is the methods for a join whose rules ask nothing about its left input, so that they serve for any.
type Lookup struct{ expression }

// NewLookup fires such rules.
func (p *Planner) NewLookup(g *memo.Group, implementing []*rules.Rule, join *algebra.Rel) *Lookup {
	l := &Lookup{expression{Expr: &memo.Expr{Node: join}}}
	for n, rule := range implementing {
		p.fire(g, &l.expression, n, rule)
	}
	return l
}

// TryLookup is [Planner.Try] for a lookup's methods over a left input.
func (p *Planner) TryLookup(goal *Goal, l *Lookup, left *memo.Group) {
	for m := l.methods; m != nil; m = m.next {
		if m.node.Inputs[0] = &left.Ref; !p.pricer.Holds(&m.own, m.node, p.outOf(goal)) {
			m.own = pricing.Operator{}
		}
		p.offer(goal, m, nil)
	}
}

// outOf estimates a goal's rows when they are first needed. Many goals are given up before that.
func (p *Planner) outOf(goal *Goal) *costfns.Estimate {
	if goal.out == nil {
		goal.out = p.pricer.Estimator.Of(&goal.Group.Ref)
	}
	return goal.out
}
