package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// A shipment that a plan uses twice is paid for once, which no choice between subplans can see. So the few that could be
// shared are tried in turn: the memo is priced with one taken as paid for, and the plan that this gives is kept if it is
// really cheaper (Roy and others, 2000). Each plan that is better, or that shares something, suggests the next trials.

// The trials end after this many, or this much [physical.Planner.Work]. A memo that is too large for that has none.
const (
	usualSharingTrials = 128
	sharingWork        = 750_000
	// leastWorth is the share of a plan's cost below which a shipment is not tried.
	leastWorth = 0.002
	// repeatWorth puts the repeats of a trial after the first trials of dearer shipments.
	repeatWorth = 0.25
)

// trial is some groups, and what shipping them is to cost each of its users.
type trial struct {
	groups   []*memo.Group
	discount physical.Discount
	others   others
	// worth orders the trials.
	worth float64
}

// others says how a trial prices the shipments that the best plan shares already. Each way finds plans that the other two
// miss, so a trial is repeated with all three.
type others uint8

const (
	othersDivided others = iota // among their uses
	othersFree
	othersInFull
)

// arrival is some rows at a site. Of twins, the first stands for all.
type arrival struct {
	rows *memo.Group
	site int
}

// sharer looks for what to share.
type sharer struct {
	*search
	copied []bool
	twins  map[*memo.Group][]*memo.Group
	queue  []trial
	// shared has the arrivals that the best plan of a trial uses more than once, and uses how often.
	shared []arrival
	uses   map[arrival]int
	// The last resorts: losers has the plans that share less than the best, and have yet to suggest trials.
	losers         []*found
	triedAllCopies bool
}

func (s *search) share(best *found) *found {
	if len(best.from.Transfers) == 0 && !keepsSeveral(s.query.Root) {
		return best
	} else if len(s.memo.Groups)*len(s.catalog.Sites) > sharingWork {
		s.budget.Bound("sharing within 0 trials")
		return best
	}
	defer s.planner.SetDiscounts(nil)
	return (&sharer{search: s, copied: s.copiedGroups(), twins: s.twinGroups()}).improve(best)
}

func (s *sharer) improve(best *found) *found {
	type key struct {
		arrival
		others
		groups int
	}
	most, done, seen := s.planner.Work+sharingWork, map[key]bool{}, map[uint64]bool{best.Root.Rel.Hash(): true}
	s.suggestTwins(best)
	s.suggest(best)
	for (len(s.queue) > 0 || s.suggestAllCopies(best) || s.suggestFromLosers()) && !s.budget.Late() {
		t := s.queue[0]
		id := key{arrival{t.groups[0], t.discount.Site}, t.others, len(t.groups)}
		if s.queue = s.queue[1:]; t.worth < leastWorth*best.Cost || done[id] {
			continue
		} else if !s.mayTry(len(done), best) || s.planner.Work > most {
			s.budget.Bound("sharing within %d trials", len(done))
			break
		}
		if done[id] = true; t.others < othersInFull && s.shared != nil {
			s.queue = append(s.queue, trial{t.groups, t.discount, t.others + 1, t.worth * repeatWorth})
		}
		s.planner.SetDiscounts(s.discounts(t))
		x := s.extract(s.root)
		if x == nil || seen[x.Root.Rel.Hash()] {
			continue
		}
		seen[x.Root.Rel.Hash()] = true
		if p := s.price(x); p.beats(best) {
			best = p
			s.noteShared(p)
			s.suggest(p)
		} else if p.Saved > best.Saved { // one more shared shipment may make it the best
			s.suggest(p)
		} else if p.Saved > 0 {
			s.losers = append(s.losers, p)
		}
	}
	return best
}

func (s *sharer) discounts(t trial) physical.Discounts {
	discounts := physical.Discounts{}
	give := func(groups []*memo.Group, d physical.Discount) {
		for _, g := range groups {
			discounts[g] = append(discounts[g], d)
		}
	}
	for _, a := range s.shared {
		switch t.others {
		case othersDivided:
			give(s.alike(a.rows), physical.Discount{Site: a.site, Share: 1 / float64(s.uses[a])})
		case othersFree:
			give(s.alike(a.rows), physical.Discount{Site: a.site})
		}
	}
	give(t.groups, t.discount)
	return discounts
}

// alike gives a group and its twins.
func (s *sharer) alike(g *memo.Group) []*memo.Group {
	if twins := s.twins[g]; twins != nil {
		return twins
	}
	return []*memo.Group{g}
}

func (s *sharer) noteShared(p *found) {
	s.shared, s.uses = nil, map[arrival]int{}
	for _, t := range p.from.Transfers {
		if a := (arrival{s.alike(s.memo.Group(t.Rows))[0], t.To}); !t.Fetched {
			if s.uses[a]++; s.uses[a] == 2 {
				s.shared = append(s.shared, a)
			}
		}
	}
}

// suggest queues what a plan sends anyway and another use could have for nothing, and what it computes twice.
func (s *sharer) suggest(p *found) {
	bySite := map[int]trial{}
	for _, t := range p.from.Transfers {
		if g := s.memo.Group(t.Rows); !t.Fetched && (s.twins[g] != nil || g.ID() < len(s.copied) && s.copied[g.ID()]) {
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
	slices.SortStableFunc(s.queue, func(a, b trial) int { return cmp.Compare(b.worth, a.worth) })
}

func (s *sharer) suggestFromLosers() (queued bool) {
	for _, p := range s.losers {
		s.suggest(p)
	}
	s.losers = nil
	return len(s.queue) > 0
}

// suggestAllCopies queues one more trial, once sharing has paid: two uses divide the cost of all that rules have copied. That
// finds rows which are worth computing only because they are shared, and which no plan so far has sent.
func (s *sharer) suggestAllCopies(best *found) (queued bool) {
	if s.triedAllCopies || best.Saved == 0 {
		return false
	}
	copies := slices.DeleteFunc(slices.Clone(s.memo.Groups[:len(s.copied)]), func(g *memo.Group) bool { return !s.copied[g.ID()] })
	if s.triedAllCopies = true; len(copies) > 0 {
		s.queue = append(s.queue, trial{copies, physical.Discount{Site: pricing.NoSite, Share: 0.5}, othersInFull, best.Cost})
	}
	return len(s.queue) > 0
}

// suggestTwins queues what the query has twice, wherever it is sent.
func (s *sharer) suggestTwins(p *found) {
	for _, g := range s.memo.Groups {
		if groups := s.twins[g]; groups != nil && groups[0] == g {
			if t := s.divided(g, len(groups)); t.worth < p.Cost {
				s.queue = append(s.queue, t)
			}
		}
	}
}

// divided gives the trial in which some uses divide the cost of shipping a group, wherever to. It is worth the least that
// the rows cost at a site other than their cheapest, unless a statement keeps them and they are shared there too.
func (s *sharer) divided(g *memo.Group, uses int) trial {
	t, worth, kept := s.planner.Best(g), math.Inf(1), g.Ref.Representative().IsSelfContained()
	home, _ := t.Cheapest()
	for i, w := range t.Winners {
		if t.Site(i) != home || kept {
			worth = min(worth, w.Cost.Sum)
		}
	}
	return trial{groups: s.alike(g), discount: physical.Discount{Site: pricing.NoSite, Share: 1 / float64(uses), Kept: kept}, worth: worth}
}
