package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// suggest queues what a plan sends anyway and another use could have for nothing, and what it computes twice.
func (s *sharer) suggest(p *found) {
	bySite := map[int]trial{}
	for _, t := range p.from.Transfers {
		if g := s.memo.Group(t.Rows); !t.Fetched && (s.twins[g] != nil || s.isCopied(g)) {
			one, all := trial{groups: s.alike(g), discount: physical.Discount{Site: t.To}, worth: s.planner.Best(g).At(t.To).Cost.Sum}, bySite[t.To]
			if s.queue = append(s.queue, one); !slices.Contains(all.groups, g) {
				bySite[t.To] = trial{groups: slices.Concat(all.groups, one.groups), discount: one.discount, worth: max(all.worth, one.worth)}
			}
		}
	}
	// What is made of several shipments, as a union is, can be used again for nothing only if all of them are paid for.
	for _, site := range slices.Sorted(maps.Keys(bySite)) {
		s.queue = append(s.queue, bySite[site])
	}
	uses := map[*memo.Group]int{}
	for _, g := range p.from.Computed {
		uses[g]++
	}
	for _, g := range p.from.Computed {
		if uses[g] > 1 && s.twins[g] == nil {
			s.queue, uses[g] = append(s.queue, s.divided(g, uses[g])), 0
		}
	}
	s.sortQueue()
}

func (s *sharer) sortQueue() {
	slices.SortStableFunc(s.queue, func(a, b trial) int { return cmp.Compare(b.worth, a.worth) })
}

// suggestLastResorts refills an empty queue.
func (s *sharer) suggestLastResorts(best *found) (queued bool) {
	if !s.promising(best) {
		return false
	}
	if s.operandsOf != best {
		s.suggestOperands(best)
	}
	if len(s.queue) == 0 && !s.triedAllCopies {
		s.suggestAllCopies(best)
	}
	if len(s.queue) == 0 {
		for _, p := range s.losers {
			s.suggest(p)
		}
		s.losers = nil
	}
	return len(s.queue) > 0
}

// suggestOperands queues what rules would copy if a plan's groups were computed in other ways, as the other input of a join
// is for each fragment.
func (s *sharer) suggestOperands(p *found) {
	s.operandsOf = p
	seen := map[*memo.Group]bool{}
	for _, g := range p.from.Computed {
		for _, e := range g.Exprs {
			if e.Origin == nil || !e.Copies(g) {
				continue
			}
			for _, input := range e.Origin.Node.Inputs {
				if operand := s.memo.Group(input); s.isCopied(operand) && !seen[operand] {
					seen[operand] = true
					s.suggestDivided(operand, max(len(e.Node.Inputs), 2), p)
				}
			}
		}
	}
	s.sortQueue()
}

func (s *sharer) isCopied(g *memo.Group) bool { return g.ID() < len(s.copied) && s.copied[g.ID()] }

// suggestAllCopies queues the trial in which two uses divide the cost of all that rules have copied. That finds rows which are
// worth computing only because they are shared, and which no plan so far has sent.
func (s *sharer) suggestAllCopies(best *found) {
	copies := slices.DeleteFunc(slices.Clone(s.memo.Groups), func(g *memo.Group) bool { return !s.isCopied(g) })
	if s.triedAllCopies = true; len(copies) > 0 {
		s.queue = append(s.queue, trial{copies, physical.Discount{Site: pricing.NoSite, Share: 0.5}, othersInFull, best.Cost})
	}
}

// promising reports whether the best plan earns repeated trials and the last resorts: the first plan shares something,
// shipping is a free way to keep rows for another use, or the model says so.
func (s *sharer) promising(p *found) bool {
	if s.first.Saved > 0 {
		return true
	}
	var avoidable float64
	for n := range p.Root.All() {
		if n.Rel.Op == algebra.Ship && n.Own == 0 {
			return true
		} else if n.Rel.Op == algebra.Ship {
			avoidable += max(n.Cost-n.Inputs[0].Cost-s.planner.LeastHop().Sum, 0)
		}
	}
	return p.Cost > 0 && s.pricer.Estimator.SharingPromises(1-p.Cost/s.first.Cost, avoidable/p.Cost)
}

// suggestTwins queues what the query has twice, wherever it is sent.
func (s *sharer) suggestTwins(p *found) {
	for _, g := range s.memo.Groups {
		if groups := s.twins[g]; groups != nil && groups[0] == g {
			s.suggestDivided(g, len(groups), p)
		}
	}
}

// suggestDivided queues [sharer.divided], unless the rows alone cost more than a plan.
func (s *sharer) suggestDivided(g *memo.Group, uses int, p *found) {
	if t := s.divided(g, uses); t.worth < p.Cost {
		s.queue = append(s.queue, t)
	}
}

// divided gives the trial in which some uses divide the cost of shipping a group, wherever to. It is worth the least that
// the rows cost at a site other than their cheapest, unless a statement keeps them, which saves what they cost there.
func (s *sharer) divided(g *memo.Group, uses int) trial {
	t, worth, kept := s.planner.Best(g), math.Inf(1), g.Ref.Representative().IsSelfContained()
	home, _ := t.Cheapest()
	for i, w := range t.Winners {
		if t.Site(i) != home || kept && w.Cost.Sum > 0 {
			worth = min(worth, w.Cost.Sum)
		}
	}
	return trial{groups: s.alike(g), discount: physical.Discount{Site: pricing.NoSite, Share: 1 / float64(uses), Kept: kept}, worth: worth}
}
