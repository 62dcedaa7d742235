package search

import (
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// No part of the best plan costs more than the whole of a known one. Where rules have made most of the memo, the rest
// is quick to price, and its best plan spares pricing much of what they made.

// choose finds anew the winners for a group that has the query's rows.
func (s *search) choose(g *memo.Group) {
	s.planner.Ceiling = 0
	if s.memo.Size > 2*s.loaded && !s.pricer.FirstRows {
		s.planner.Underived = true
		s.planner.Reprice()
		s.lowerCeiling(g)
		s.planner.Underived = false
	}
	// More choices can make a plan dearer, where the best parts do not make the best whole.
	if s.planner.Reprice(); !s.lowerCeiling(g) && s.planner.Ceiling > 0 {
		s.planner.Ceiling = 0
		s.planner.Reprice()
	}
}

// lowerCeiling takes it from the winner at the result's site, and reports whether there is one. A limit may cost less
// than its input, so a query with a row goal has no ceiling.
func (s *search) lowerCeiling(g *memo.Group) bool {
	t := s.planner.BestInOrder(g, s.query.Root.Order())
	_, known := t.Cheapest()
	if s.loader.At != pricing.NoSite {
		known = t.At(s.loader.At).Cost
	}
	if known.Possible() && !s.pricer.FirstRows {
		s.planner.Ceiling = known.Score() * (1 + 4*pricing.Tolerance)
	}
	return known.Possible()
}
