package search

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// resource is a site, as its number twice, or the link between two sites, the lower number first.
type resource [2]int

func between(a, b int) resource { return resource{min(a, b), max(a, b)} }

// loads adds up what a plan has each site and each link do.
func (s *search) loads(n *plan.Node, into map[resource]float64) map[resource]float64 {
	if n.Shared {
		return into
	}
	at := between(s.numbers[n.Site], s.numbers[n.Site])
	for _, input := range n.Inputs {
		if s.loads(input, into); input.Site != n.Site {
			at = between(s.numbers[input.Site], s.numbers[n.Site])
		}
	}
	into[at] += n.Own
	return into
}

func busiest(loads map[resource]float64) float64 {
	return slices.Max(slices.Collect(maps.Values(loads)))
}

// toll is what the search adds for each unit of cost at a resource, to stand in for the busiest one's load.
func (s *search) toll(at resource) float64 { return s.model.Objective.Busiest * (1 + s.tolls[at]) }

// balancingRounds is how often balance prices the memo.
const balancingRounds = 12

// balance looks for the plan whose busiest site or link has the least to do. That does not add up over subplans, so it
// prices the memo again and again, raising the toll on whatever was busiest, and keeps the best plan that it meets.
func (s *search) balance(best *plan.Plan, q *algebra.Query, root *group) *plan.Plan {
	s.giveUp("the load of the busiest site or link is lowered by trial, not minimized")
	transfers := s.transfers
	for p, round := best, 0; round < balancingRounds && !s.late(); round++ {
		loads := s.loads(p.Root, map[resource]float64{})
		most := busiest(loads)
		if most == 0 {
			break
		}
		for at, load := range loads {
			s.tolls[at] = (1+s.tolls[at])*(1+load/most) - 1
		}
		if p = s.cheapestPlan(q, root); p.Cost < best.Cost*(1-tolerance) {
			best, transfers = p, s.transfers
		}
	}
	s.transfers = transfers
	return best
}
