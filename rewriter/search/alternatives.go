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

// candidate is the cheapest plan that does without some deliveries.
type candidate struct {
	plan   *plan.Plan
	banned map[delivery]bool
	uses   []transfer
}

// triesPerAlternative bounds how often the memo is priced again for each alternative that is asked for.
const triesPerAlternative = 30

// cheapestPlan prices the memo anew, and gives nil if it has no plan.
func (s *search) cheapestPlan(q *algebra.Query, root *group) *plan.Plan {
	s.epoch++
	s.transfers = nil
	site := s.resultSite(root, q.Root.Order())
	for _, spared := range [...]int32{smallCopy, 0} {
		if site == none || !s.tooLarge(root, q.Root.Order(), site) {
			break
		}
		s.dropCopies(spared)
		s.epoch++
		site = s.resultSite(root, q.Root.Order())
	}
	if site == none {
		return nil
	}
	return s.finish(q, s.extractAnswer(root, q.Root.Order(), site))
}

// alternativesTo finds the next cheapest plans that follow another strategy. It bans one delivery of a known plan after
// another, and goes on from the cheapest plan that this gives (Lawler's method).
func (s *search) alternativesTo(best *plan.Plan, q *algebra.Query, root *group) (found []*plan.Plan) {
	defer func() { s.banned = nil }()
	s.cargoes = map[*algebra.Rel]cargo{}
	var listed []candidate
	queue, seen, tried := []candidate{{best, map[delivery]bool{}, s.transfers}}, map[string]bool{}, map[uint64]bool{}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		avoid := s.contrived(next, listed)
		if avoid == nil {
			avoid = next.uses
			if key := shipments(next.plan); !seen[key] {
				seen[key], listed, found = true, append(listed, next), append(found, next.plan)
			}
		}
		if len(found) == s.options.Alternatives {
			break
		}
		for _, t := range avoid {
			s.banned = maps.Clone(next.banned)
			s.banned[s.deliveryOf(t)] = true
			var key uint64
			for ban := range s.banned {
				key += algebra.MixText(0, fmt.Sprint(ban))
			}
			if tried[key] || len(tried) >= triesPerAlternative*s.options.Alternatives || s.late() {
				continue
			}
			tried[key] = true
			if p := s.cheapestPlan(q, root); p != nil {
				queue = append(queue, candidate{p, s.banned, s.transfers})
			}
		}
		slices.SortStableFunc(queue, func(a, b candidate) int { return cmp.Compare(a.plan.Cost, b.plan.Cost) })
	}
	slices.SortStableFunc(found, func(a, b *plan.Plan) int { return cmp.Compare(a.Cost, b.Cost) })
	return found
}

// contrived gives the transfers that make a candidate no strategy of its own, or nil if it is one.
func (s *search) contrived(c candidate, listed []candidate) []transfer {
	if len(listed) == 0 || c.plan.Cost < listed[0].plan.Cost*(1-tolerance) {
		return nil
	}
	for _, other := range listed {
		if same := s.repeats(c, other); same != nil {
			return same
		}
	}
	for _, t := range c.uses {
		needed := slices.ContainsFunc(listed[0].uses, func(u transfer) bool { return s.deliveryOf(u) == s.deliveryOf(t) })
		if !needed && s.returns(t, c) {
			return []transfer{t}
		}
	}
	return nil
}

// repeats gives the transfers by which c does all that another plan does, or nil if it spares something: for each
// transfer of the other, c fetches the same fragments too, or ships no fewer bytes of them, to the same site or in a
// plan of more steps.
func (s *search) repeats(c, other candidate) (same []transfer) {
	for _, theirs := range other.uses {
		wanted := s.cargoOf(theirs.rows)
		var brought cargo
		var bytes float64
		for _, t := range c.uses {
			alike := t.fetched == theirs.fetched && (t.to == theirs.to || t.from == theirs.from && (t.fetched || len(c.uses) > len(other.uses)))
			if load := s.cargoOf(t.rows); alike && load.condensed == wanted.condensed && load.within(wanted) {
				brought.fragments, same = slices.Concat(brought.fragments, load.fragments, load.lenders), append(same, t)
				bytes += s.estimator.Of(t.rows).Bytes()
			}
		}
		slices.Sort(brought.fragments)
		if !wanted.within(brought) || !theirs.fetched && bytes < s.estimator.Of(theirs.rows).Bytes()*(1-tolerance) {
			return nil
		}
	}
	return same
}

// returns reports whether a transfer takes rows back to a site that they left, other than to deliver or relay them.
func (s *search) returns(t transfer, c candidate) bool {
	return t.to != s.via && s.sites[t.to].Name != s.options.At && slices.ContainsFunc(c.uses, func(out transfer) bool {
		return out.from == t.to && out.to == t.from && s.cargoOf(out.rows).within(s.cargoOf(t.rows))
	})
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
