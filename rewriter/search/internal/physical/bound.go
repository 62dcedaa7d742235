package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// No operator has a negative cost, so a method costs at least what its inputs do. Where that is too much at every site, its
// rule is not fired; and an input that has no winners yet is priced only if a bound from its own inputs leaves a chance.

// Input is what is known of the cost of one.
type Input struct {
	// Table is nil until it has been priced. No site's cost is below Least.
	Table *Table
	Least pricing.Cost
	// Indexed says that it is one stored fragment with an index, which may be probed and so not be paid for.
	Indexed bool
	// lacking has a bit for each of the first 64 sites that cannot probe it, since they have no copy.
	lacking uint64
}

// IsIndexed gives [Input.Indexed].
func IsIndexed(input *algebra.Rel) bool {
	scan := input.Stored()
	return scan != nil && len(scan.Fragment.Indexes) > 0
}

// Family says which input of a method is probed and which is fetched, or -1. The others are paid for at its own site.
type Family struct{ Probes, Fetches int }

// FamilyOf gives that of a rule's methods, in terms of its pattern if it [rules.Rule.KeepsInputs].
func FamilyOf(rule *rules.Rule) Family {
	if method := rule.Method(); method != nil && method.Meaning() == nil {
		return Family{method.Probes(), method.Fetches()}
	}
	return plain
}

var plain = Family{-1, -1}

// MayWin reports whether the inputs that a family of methods has to pay for leave it a chance at some site of a goal.
func (p *Planner) MayWin(goal *Goal, f Family, inputs *[2]*Input) bool {
	var anywhere, trips pricing.Cost
	if f.Probes >= 0 && !inputs[f.Probes].Indexed || f.Fetches >= 0 && len(p.pricer.Sites) == 1 {
		return false
	} else if f.Fetches >= 0 {
		trips = p.leastHop.Then(p.leastHop)
	}
	var lacking uint64
	paid, least := [2]*Table{&p.free, &p.free}, trips.Sum
	for position, input := range inputs {
		switch {
		case input == nil || position == f.Probes && position == f.Fetches:
			continue
		case position == f.Probes:
			lacking = input.lacking
			continue
		case position == f.Fetches || input.Table == nil:
			anywhere = anywhere.Beside(input.Least)
		default:
			paid[position] = input.Table
		}
		least += input.Least.Sum
	}
	for i := range goal.Winners {
		beat := &goal.Winners[i].Cost
		if beat.IsBelow(least) {
			continue
		}
		if site := goal.Site(i); lacking>>site&1 == 0 && anywhere.Beside(paid[0].At(site).Cost).Beside(paid[1].At(site).Cost).Then(trips).Less(*beat) {
			return true
		}
	}
	return false
}

// bounds reports whether [Planner.MayWin] can judge a rule's methods for an operator. A limit's cost may be negative.
func (p *Planner) bounds(rule *rules.Rule, node *algebra.Rel) bool {
	return !p.pricer.FirstRows && rule.KeepsInputs() && len(node.Inputs) > 0 && len(node.Inputs) <= 2
}

// worthFiring is [Planner.MayWin] for an operator of the memo. It prices the inputs where it takes that to tell.
func (p *Planner) worthFiring(goal *Goal, f Family, node *algebra.Rel, inputs *[2]*Input) bool {
	open := false
	for i, input := range node.Inputs {
		if inputs[i] == nil {
			inputs[i] = &p.bounded(p.memo.Group(input)).Input
		}
		open = open || inputs[i].Table == nil && i != f.Probes
	}
	if f.Probes >= 0 && !inputs[f.Probes].Indexed {
		return false
	} else if !open {
		return p.MayWin(goal, f, inputs)
	}
	p.shipSoFar(goal)
	for p.MayWin(goal, f, inputs) {
		var oldest *memo.Group // what a rule has made of it takes longer to price
		for i, input := range node.Inputs {
			if g := p.memo.Group(input); inputs[i].Table == nil && i != f.Probes && (oldest == nil || g.ID() < oldest.ID()) {
				oldest = g
			}
		}
		if oldest == nil {
			return true
		}
		p.solve(oldest)
	}
	return false
}

// shipSoFar lowers what there is to beat, at the sites to which the winners so far are better shipped.
func (p *Planner) shipSoFar(goal *Goal) {
	if goal.Improved && goal.shipsEarly {
		p.enforceSites(goal)
		goal.Improved = false
	}
}

// bounded gives a group whose [Input] is up to date.
func (p *Planner) bounded(g *memo.Group) *group {
	s := p.groups.At(g)
	if s.boundRound == p.round {
		return s
	}
	p.prepare(g)
	// A group that is reached again from below has the bound zero.
	if s.boundRound, s.Table, s.Least = p.round, nil, (pricing.Cost{}); len(p.discounts[g]) > 0 {
		return s
	}
	least := pricing.Unreached
	for i := range s.exprs {
		if !p.leavesOut(&s.exprs[i]) {
			least = least.Floor(p.leastOf(s.exprs[i].Node))
		}
	}
	s.Least = least
	return s
}

// leastOf adds up the inputs that every method for an operator pays for.
func (p *Planner) leastOf(node *algebra.Rel) (least pricing.Cost) {
	implementing := p.implement.For(node.Op)
	if slices.ContainsFunc(implementing, func(rule *rules.Rule) bool { return !rule.KeepsInputs() }) {
		return least
	}
	for i, input := range node.Inputs {
		s := p.bounded(p.memo.Group(input))
		if !s.Indexed || !slices.ContainsFunc(implementing, func(rule *rules.Rule) bool { return FamilyOf(rule).Probes == i }) {
			least = least.Beside(s.Least)
		}
	}
	return least
}
