package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// delivery is a group's rows arriving at a site: by a shipment, or by a fetch that ends in them.
type delivery struct {
	signature uint64
	site      int
	fetched   bool
}

// candidate is the cheapest plan that does without some deliveries.
type candidate struct {
	plan   *plan.Plan
	banned map[delivery]bool
	uses   []delivery
}

// triesPerAlternative bounds how often the memo is priced again for each alternative that is asked for.
const triesPerAlternative = 30

// cheapestPlan prices the memo anew, and gives nil if it has no plan.
func (s *search) cheapestPlan(q *algebra.Query, root *group) *plan.Plan {
	s.epoch++
	s.deliveries = nil
	site := s.resultSite(root, q.Root.Order())
	if site == none {
		return nil
	}
	return s.finish(q, s.extractOrdered(root, q.Root.Order(), site, true))
}

// alternativesTo finds the next cheapest plans that ship something else, or somewhere else. It forbids one delivery of
// a known plan after another, and goes on from the cheapest plan that this gives (Lawler's method).
func (s *search) alternativesTo(best *plan.Plan, q *algebra.Query, root *group) (found []*plan.Plan) {
	defer func() { s.banned = nil }()
	queue, seen, tried := []candidate{{best, map[delivery]bool{}, s.deliveries}}, map[string]bool{}, map[uint64]bool{}
	for len(queue) > 0 && len(found) < s.options.Alternatives {
		next := queue[0]
		queue = queue[1:]
		if key := shipments(next.plan); !seen[key] {
			seen[key], found = true, append(found, next.plan)
		}
		for _, d := range next.uses {
			s.banned = maps.Clone(next.banned)
			s.banned[d] = true
			var key uint64
			for ban := range s.banned {
				key += algebra.MixText(ban.signature, fmt.Sprint(ban.site, ban.fetched))
			}
			if tried[key] || len(tried) >= triesPerAlternative*s.options.Alternatives || s.late() {
				continue
			}
			tried[key] = true
			if p := s.cheapestPlan(q, root); p != nil {
				queue = append(queue, candidate{p, s.banned, s.deliveries})
			}
		}
		slices.SortStableFunc(queue, func(a, b candidate) int { return cmp.Compare(a.plan.Cost, b.plan.Cost) })
	}
	slices.SortStableFunc(found, func(a, b *plan.Plan) int { return cmp.Compare(a.Cost, b.Cost) })
	return found
}

// shipments is the same for plans that send the same between the same sites.
func shipments(p *plan.Plan) string {
	var all []string
	for _, m := range p.Moves() {
		all = append(all, m.String())
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n")
}
