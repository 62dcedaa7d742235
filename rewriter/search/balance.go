package search

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// balancingRounds is how often balance prices the memo.
const balancingRounds = 12

// balance looks for the plan whose busiest site or link has the least to do. That does not add up over subplans, so it
// prices the memo again and again, raising the penalty on whatever was busiest, and keeps the best plan that it meets.
func (s *search) balance(best *found) *found {
	s.budget.GiveUp("the load of the busiest site or link is lowered by trial, not minimized")
	penalties := s.pricer.Penalties
	// No penalties favour a plan that spreads its work over all sites, but the shortest path does.
	s.pricer.Objective, s.pricer.Penalties = costfns.Objective{Response: 1}, nil
	spread := s.cheapestPlan(s.root)
	s.pricer.Objective, s.pricer.Penalties = s.model.Objective, penalties
	for p, round := best, 0; round < balancingRounds && !s.budget.Late(); round++ {
		loads, most := s.pricer.Loads(p.Root)
		if most == 0 {
			break
		}
		for at, load := range loads {
			s.pricer.Penalties[at] = (1+s.pricer.Penalties[at])*(1+load/most) - 1
		}
		if p = s.cheapestPlan(s.root); p.beats(best) {
			best = p
		}
	}
	if spread.beats(best) {
		return spread
	}
	return best
}

func (p *found) beats(other *found) bool {
	return p != nil && p.Cost < other.Cost*(1-pricing.Tolerance)
}
