package search

import (
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// No part of the best plan costs more than the whole of a known one. Where rules have made most of the memo, the rest
// is quick to price, and its best plan spares pricing much of what they made.

// choose finds anew the winners for a group that has the query's rows.
func (s *search) choose(g *memo.Group) {
	if s.pricer.FirstRows { // a limit may cost less than its input
		s.planner.Reprice()
		return
	}
	var known float64
	if s.memo.Size > 2*s.loaded {
		s.planner.Underived = true
		known = s.chooseBelow(g, 0)
		s.planner.Underived = false
	}
	// More choices can make a plan dearer, where the best parts do not make the best whole.
	if s.chooseBelow(g, known) == 0 && known > 0 {
		s.chooseBelow(g, 0)
	}
}

// chooseBelow prices a group under a ceiling, and sets and gives the next: just above its winner, or 0 for none.
func (s *search) chooseBelow(g *memo.Group, ceiling float64) float64 {
	s.planner.Reprice()
	s.planner.Ceiling = ceiling
	t := s.planner.BestInOrder(g, s.query.Root.Order())
	_, winner := t.Cheapest()
	if s.loader.At != pricing.NoSite {
		winner = t.At(s.loader.At).Cost
	}
	if s.planner.Ceiling = 0; winner.Possible() {
		s.planner.Ceiling = winner.Score() * (1 + 4*pricing.Tolerance)
	}
	return s.planner.Ceiling
}
