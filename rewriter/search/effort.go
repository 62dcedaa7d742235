package search

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// Whoever waits for a query's answer waits for its search too. So for a plan that runs once, a phase explores the whole
// memo only if that should take less than the cheapest plan so far costs. Otherwise it starts from that plan alone.

// smallMemo is how many expressions take too little time to count.
const smallMemo = 100

// trialsPerPhase is how many trials of sharing take as long as a phase.
const trialsPerPhase = 4

// effort gives what a phase is taken to cost for some expressions, or 0 if that does not count.
func (s *search) effort(expressions int) float64 {
	if !s.options.Once || s.options.Strategy == Exhaustive || s.options.Alternatives > 0 {
		return 0
	}
	return s.pricer.Estimator.Exploration() * float64(expressions)
}

// mayTry reports whether one more trial of sharing is worth its time, after some.
func (s *search) mayTry(done int, best *found) bool {
	return done < s.sharingTrials && s.effort(done*s.memo.Size/trialsPerPhase-smallMemo) <= best.Cost
}

// narrow leaves to each group of the cheapest plan only what that plan uses, if the next phase would not repay more.
func (s *search) narrow() {
	effort := s.effort(s.memo.Size)
	if effort == 0 || s.memo.Size < smallMemo {
		return
	}
	s.planner.Refresh()
	best := s.cheapestPlan(s.root)
	if best == nil || best.Cost > effort {
		return
	}
	s.heuristic = true
	used := map[*memo.Expr]bool{}
	for _, choice := range best.from.Choices {
		used[choice.Expr] = true
	}
	for _, e := range best.from.Narrowings {
		used[e] = true
	}
	for _, g := range s.memo.Groups {
		if kept := slices.DeleteFunc(slices.Clone(g.Exprs), func(e *memo.Expr) bool { return !used[e] }); len(kept) > 0 {
			s.memo.Retain(g, kept)
		}
	}
}
