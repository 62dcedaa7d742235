package search

import (
	"fmt"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
)

// A shipment that a plan uses twice is paid for once, which no choice between subplans can see. So the few that could be
// shared are tried in turn: the memo is priced with one taken as paid for, and the plan that this gives is kept if it is
// really cheaper (Roy and others, 2000). Each plan that is better, or that shares something, suggests the next trials.

const (
	// workPerTrial is the [physical.Planner.Work] that each trial which the model allows adds to what all may do. A memo
	// that is too large for that has none.
	workPerTrial = 6_000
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
	// first is the best plan before any trial.
	first *found
	// The last resorts: losers has the plans that lost, and have yet to suggest trials.
	losers         []*found
	operandsOf     *found
	triedAllCopies bool
}

func (s *search) share(best *found) *found {
	if len(best.from.Transfers) == 0 && !keepsSeveral(s.query.Root) {
		return best
	} else if len(s.memo.Groups)*len(s.catalog.Sites) > s.sharingTrials*workPerTrial {
		s.budget.Bound("sharing", "0 trials")
		return best
	}
	defer s.planner.SetDiscounts(nil)
	return (&sharer{search: s, first: best, copied: s.copiedGroups(), twins: s.twinGroups()}).improve(best)
}

func (s *sharer) improve(best *found) *found {
	type key struct {
		arrival
		others
		groups int
	}
	most, done, seen := s.planner.Work+s.sharingTrials*workPerTrial, map[key]bool{}, map[uint64]bool{best.Root.Rel.Hash(): true}
	s.suggestTwins(best)
	s.suggest(best)
	for (len(s.queue) > 0 || s.suggestLastResorts(best)) && !s.budget.Late() {
		t := s.queue[0]
		id := key{arrival{t.groups[0], t.discount.Site}, t.others, len(t.groups)}
		if s.queue = s.queue[1:]; t.worth < s.leastSaving*best.Cost || done[id] {
			continue
		} else if !s.mayTry(len(done), best) || s.planner.Work > most {
			s.budget.Bound("sharing", fmt.Sprint(len(done), " trials"))
			break
		}
		if done[id] = true; t.others < othersInFull && s.shared != nil && s.promising(best) {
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
		} else if p.Saved > 0 || p.Cost < s.pricer.Estimator.SharingSlack()*best.Cost {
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
