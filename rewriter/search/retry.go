package search

import (
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
)

// A plan's price is that of its own tree. Where that shows a cost which the memo's groups hid, the choice is made again.

// spareRescans looks for correlated subqueries that go through fewer rows for each outer row. A model charges those rows to
// the apply above, where no choice within the subquery can see them. So the memo is priced again with the operators that read
// them paying for them, at the rate of the best plan's applies. That rate stays for later trials if it gave a better plan.
func (s *search) spareRescans(best *found) *found {
	var price, rows float64
	for n := range best.Root.All() {
		if n.Rel.Op.Logical().IsDependent() {
			price += n.Own
		}
		for _, input := range n.Inputs {
			if !n.Rel.Outer().IsEmpty() {
				rows += input.Rows
			}
		}
	}
	if rows == 0 || price < s.leastSaving*best.Cost {
		return best
	}
	s.pricer.Rescan = price / rows
	s.planner.Refresh()
	if p := s.cheapestPlan(s.root); p.beats(best) {
		return p
	}
	s.pricer.Rescan = 0
	s.planner.Refresh()
	return best
}

// inflationRounds is how often avoidInflation chooses again.
const inflationRounds = 3

// avoidInflation does without the expressions that are estimated larger in a plan than their groups were, while that could pay.
func (s *search) avoidInflation(best *found) *found {
	defer func() { s.planner.Veto = nil }()
	banned := map[*memo.Expr]bool{}
	for p, round := best, 0; p != nil && round < inflationRounds && s.effort(s.memo.Size) <= best.Cost && !s.budget.Late(); round++ {
		before := len(banned)
		if _, excess := s.banInflated(p.Root, p.from, banned); len(banned) == before || p.Cost-excess > best.Cost*(1-s.leastSaving) {
			break
		}
		s.planner.Veto = func(c physical.Choice) bool { return banned[c.Expr] }
		if p = s.cheapestPlan(s.root); p != nil {
			p = s.share(p)
		}
		if p.beats(best) {
			best = p
		}
	}
	return best
}

// banInflated bans a tree's expressions that rules made and that outgrow their groups by more than their inputs do. It gives
// how many times larger the tree's result is than its group's, and about how much that adds to the cost.
func (s *search) banInflated(n *plan.Node, from *physical.Extraction, banned map[*memo.Expr]bool) (growth, excess float64) {
	const noise = 1.01
	below := 1.0
	for _, input := range n.Inputs {
		grown, more := s.banInflated(input, from, banned)
		below, excess = max(below, grown), excess+more
	}
	growth = below
	if c, chosen := from.Choices[n]; chosen {
		if growth = (n.Bytes + 1) / (s.pricer.Estimator.Of(&c.Group.Ref).Bytes() + 1); growth > below*noise && c.Expr.Rule != nil {
			banned[c.Expr] = true
		}
	}
	return growth, excess + n.Own*(1-1/max(growth, below))
}
