package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// candidate is the cheapest plan that does without some deliveries.
type candidate struct {
	*found
	banned map[delivery]bool
}

type transfer = physical.Transfer

// lister looks for alternatives.
type lister struct {
	*search
	contents map[*algebra.Rel]contents
}

// triesPerAlternative bounds how often the memo is priced again for each alternative that is asked for.
const triesPerAlternative = 30

// alternativesTo finds the next cheapest plans that follow another strategy. It bans one delivery of a known plan after
// another, and goes on from the cheapest plan that this gives (Lawler's method).
func (s *search) alternativesTo(best *found) []*found {
	defer func() { s.planner.Barred = nil }()
	return (&lister{s, map[*algebra.Rel]contents{}}).list(best)
}

func (s *lister) list(best *found) (plans []*found) {
	var listed []candidate
	queue, seen, tried := []candidate{{best, map[delivery]bool{}}}, map[string]bool{}, map[uint64]bool{}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		avoid := s.contrived(next, listed)
		if avoid == nil {
			avoid = next.from.Transfers
			if key := shipments(next.Plan); !seen[key] {
				seen[key], listed, plans = true, append(listed, next), append(plans, next.found)
			}
		}
		if len(plans) == s.options.Alternatives {
			break
		}
		for _, t := range avoid {
			banned := maps.Clone(next.banned)
			banned[s.deliveryOf(t)] = true
			var key uint64
			for ban := range banned {
				key += algebra.MixText(0, fmt.Sprint(ban))
			}
			if tried[key] || len(tried) >= triesPerAlternative*s.options.Alternatives || s.budget.Late() {
				continue
			}
			tried[key] = true
			s.planner.Barred = func(rows *algebra.Rel, site int, fetched bool) bool {
				return banned[s.deliveryOf(transfer{Rows: rows, To: site, Fetched: fetched})]
			}
			if p := s.cheapestPlan(s.root); p != nil {
				queue = append(queue, candidate{p, banned})
			}
		}
		slices.SortStableFunc(queue, func(a, b candidate) int { return cmp.Compare(a.Cost, b.Cost) })
	}
	slices.SortStableFunc(plans, func(a, b *found) int { return cmp.Compare(a.Cost, b.Cost) })
	return plans
}

// contrived gives the transfers that make a candidate no strategy of its own, or nil if it is one.
func (s *lister) contrived(c candidate, listed []candidate) []transfer {
	if len(listed) == 0 || c.beats(listed[0].found) {
		return nil
	}
	for _, other := range listed {
		if same := s.repeats(c, other); same != nil {
			return same
		}
	}
	for _, t := range c.from.Transfers {
		needed := slices.ContainsFunc(listed[0].from.Transfers, func(u transfer) bool { return s.deliveryOf(u) == s.deliveryOf(t) })
		if !needed && s.returns(t, c) {
			return []transfer{t}
		}
	}
	return nil
}

// repeats gives the transfers by which c does all that another plan does, or nil if it spares something: for each
// transfer of the other, c fetches the same fragments too, or ships no fewer bytes of them, to the same site or in a
// plan of more steps.
func (s *lister) repeats(c, other candidate) (same []transfer) {
	for _, theirs := range other.from.Transfers {
		wanted := s.contentsOf(theirs.Rows)
		var brought contents
		var bytes float64
		for _, t := range c.from.Transfers {
			alike := t.Fetched == theirs.Fetched && (t.To == theirs.To || t.From == theirs.From && (t.Fetched || len(c.from.Transfers) > len(other.from.Transfers)))
			if load := s.contentsOf(t.Rows); alike && load.condensed == wanted.condensed && load.within(wanted) {
				brought.fragments, same = slices.Concat(brought.fragments, load.fragments, load.reducers), append(same, t)
				bytes += s.pricer.Estimator.Of(t.Rows).Bytes()
			}
		}
		slices.Sort(brought.fragments)
		if !wanted.within(brought) || !theirs.Fetched && bytes < s.pricer.Estimator.Of(theirs.Rows).Bytes()*(1-pricing.Tolerance) {
			return nil
		}
	}
	return same
}

// returns reports whether a transfer takes rows back to a site that they left, other than to deliver or relay them.
func (s *lister) returns(t transfer, c candidate) bool {
	return t.To != s.network.Via && t.To != s.loader.At && slices.ContainsFunc(c.from.Transfers, func(out transfer) bool {
		return out.From == t.To && out.To == t.From && s.contentsOf(out.Rows).within(s.contentsOf(t.Rows))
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
