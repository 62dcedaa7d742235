package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// A shipment that a plan uses twice is paid for once, which no choice between subplans can see. So the few that could be
// shared are tried in turn: the memo is priced with one taken as paid for, and if the plan that this gives is really
// cheaper, the discount stays (Roy and others, 2000). Discounts that stay hold later trials near that plan, so each is
// tried again without them.

// The trials end after this many, or this much [physical.Planner.Work]. A memo that is too large for that has none.
const (
	usualSharingTrials = 32
	sharingWork        = 500_000
	// leastWorth is the share of a plan's cost below which a shipment is not tried.
	leastWorth = 0.002
	// worthAlone puts the second trial of a shipment after the first trials of dearer ones.
	worthAlone = 0.25
)

// sharable is groups that have the same rows, and what shipping them would cost each of its users.
type sharable struct {
	groups   []*memo.Group
	discount physical.Discount
	// worth orders the trials.
	worth float64
	// alone says that no other discount is given with it.
	alone bool
}

// split gives the trial in which some uses divide the cost of shipping the same rows, wherever to.
func split(groups []*memo.Group, uses float64, cost pricing.Cost) sharable {
	return sharable{groups: groups, discount: physical.Discount{Site: pricing.NoSite, Share: 1 / uses}, worth: cost.Sum}
}

func (c sharable) is(other sharable) bool {
	return c.groups[0] == other.groups[0] && c.discount.Site == other.discount.Site && c.alone == other.alone
}

// with gives the discounts for its trial, where some are paid for already.
func (c sharable) with(paid physical.Discounts) physical.Discounts {
	discounts := physical.Discounts{}
	if !c.alone {
		maps.Copy(discounts, paid)
	}
	for _, g := range c.groups {
		discounts[g] = append(slices.Clip(discounts[g]), c.discount)
	}
	return discounts
}

func (s *search) share(best *found) *found {
	most := s.planner.Work + sharingWork
	if len(best.from.Transfers) == 0 {
		return best
	} else if len(s.memo.Groups)*len(s.catalog.Sites) > sharingWork {
		s.budget.Bound("sharing within 0 trials")
		return best
	}
	defer s.planner.SetDiscounts(s.root, nil)
	var done []sharable
	copied, twins := s.copiedGroups(), s.twinGroups()
	kept, seen := physical.Discounts{}, map[uint64]bool{best.Root.Rel.Hash(): true}
	queue := s.enqueue(s.twinSharables(best, twins), best, copied, twins)
	for len(queue) > 0 && !s.budget.Late() {
		candidate := queue[0]
		if queue = queue[1:]; candidate.worth < leastWorth*best.Cost || slices.ContainsFunc(done, candidate.is) {
			continue
		} else if !s.mayTry(len(done), best) || s.planner.Work > most {
			s.budget.Bound("sharing within %d trials", len(done))
			break
		}
		if done = append(done, candidate); !candidate.alone && len(kept) > 0 {
			queue = append(queue, sharable{candidate.groups, candidate.discount, candidate.worth * worthAlone, true})
		}
		s.planner.SetDiscounts(s.root, candidate.with(kept))
		x := s.extract(s.root)
		if x == nil || seen[x.Root.Rel.Hash()] {
			continue
		}
		seen[x.Root.Rel.Hash()] = true
		switch p := s.price(x); {
		case p.beats(best):
			best, kept = p, s.paidFor(p, twins)
			fallthrough
		case p.Saved > best.Saved: // one more shared shipment may make it the best
			queue = s.enqueue(queue, p, copied, twins)
		}
	}
	return best
}

// enqueue adds to some trials what a plan sends anyway and another use could have for nothing, and what it computes twice.
func (s *search) enqueue(queue []sharable, p *found, copied []bool, twins map[*memo.Group][]*memo.Group) []sharable {
	for _, t := range p.from.Transfers {
		g := s.memo.Group(t.Rows)
		groups := twins[g]
		if groups == nil && g.ID() < len(copied) && copied[g.ID()] {
			groups = []*memo.Group{g}
		}
		if groups != nil && !t.Fetched {
			queue = append(queue, sharable{groups: groups, discount: physical.Discount{Site: t.To}, worth: s.planner.Best(g).At(t.To).Cost.Sum})
		}
	}
	uses := map[*memo.Group]float64{}
	for _, g := range p.from.Computed {
		uses[g]++
	}
	for _, g := range p.from.Computed {
		if uses[g] > 1 && twins[g] == nil {
			_, least := s.planner.Best(g).Cheapest()
			queue = append(queue, split([]*memo.Group{g}, uses[g], least))
			uses[g] = 0
		}
	}
	slices.SortStableFunc(queue, func(a, b sharable) int { return cmp.Compare(b.worth, a.worth) })
	return queue
}

// paidFor gives the discounts for the shipments that a plan uses more than once. Shares are not kept: one within another
// would make it pay to send rows to and fro.
func (s *search) paidFor(p *found, twins map[*memo.Group][]*memo.Group) physical.Discounts {
	type arrival struct {
		rows *memo.Group
		site int
	}
	uses, paid := map[arrival]int{}, physical.Discounts{}
	for _, t := range p.from.Transfers {
		groups := []*memo.Group{s.memo.Group(t.Rows)}
		if twins[groups[0]] != nil {
			groups = twins[groups[0]]
		}
		at := arrival{groups[0], t.To}
		if uses[at]++; uses[at] == 2 && !t.Fetched {
			for _, g := range groups {
				paid[g] = append(paid[g], physical.Discount{Site: t.To})
			}
		}
	}
	return paid
}

// twinSharables gives what the query has twice, wherever it is sent.
func (s *search) twinSharables(p *found, twins map[*memo.Group][]*memo.Group) (all []sharable) {
	for _, g := range s.memo.Groups {
		if groups := twins[g]; groups != nil && groups[0] == g {
			if _, least := s.planner.Best(g).Cheapest(); least.Sum*float64(len(groups)) < 2*p.Cost {
				all = append(all, split(groups, float64(len(groups)), least))
			}
		}
	}
	return all
}

// copiedGroups marks, by ID, those that some expression reads through two of its inputs, and all below them.
func (s *search) copiedGroups() []bool {
	copied := make([]bool, len(s.memo.Groups))
	var mark func(g *memo.Group)
	mark = func(g *memo.Group) {
		if !copied[g.ID()] {
			copied[g.ID()] = true
			for _, e := range g.Exprs {
				for _, input := range e.Node.Inputs {
					mark(s.memo.Group(input))
				}
			}
		}
	}
	for _, g := range s.memo.Groups {
		for _, e := range g.Exprs {
			if e.Copies(g) {
				for _, input := range e.Node.Inputs {
					mark(s.memo.Group(input))
				}
			}
		}
	}
	return copied
}

// twinGroups gives for a group all that have its rows under other columns, itself too, if there are any.
func (s *search) twinGroups() map[*memo.Group][]*memo.Group {
	uses := map[*algebra.Table]int{}
	for source := range s.machine.Env().Scans {
		uses[source.Table]++
	}
	repeated := map[*algebra.Rel]bool{}
	var readsRepeated func(r *algebra.Rel) bool
	readsRepeated = func(r *algebra.Rel) bool {
		all, known := repeated[r]
		if node := r.Representative(); !known {
			all = node.Source != nil && uses[node.Source.Table] > 1 ||
				len(node.Inputs) > 0 && !slices.ContainsFunc(node.Inputs, func(input *algebra.Rel) bool { return !readsRepeated(input) })
			repeated[r] = all
		}
		return all
	}
	shapes, byShape, twins := algebra.NewShapes(), map[uint64][]*memo.Group{}, map[*memo.Group][]*memo.Group{}
	for _, g := range s.memo.Groups {
		if len(g.Exprs) > 0 && readsRepeated(&g.Ref) {
			byShape[shapes.Of(&g.Ref)] = append(byShape[shapes.Of(&g.Ref)], g)
		}
	}
	for _, groups := range byShape {
		for _, g := range groups {
			if len(groups) > 1 {
				twins[g] = groups
			}
		}
	}
	return twins
}
