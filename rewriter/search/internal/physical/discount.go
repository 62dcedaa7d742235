package physical

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// Discounts take some shipments to be paid for by other uses of the same rows.
type Discounts map[*memo.Group][]Discount

// Discount leaves a share of the cost of shipping a group to a site, or to any if that is -1.
type Discount struct {
	Site  int
	Share float64
}

// SetDiscounts replaces them, and forgets just the winners that depend on the difference.
func (p *Planner) SetDiscounts(discounts Discounts) {
	for _, some := range []Discounts{p.discounts, discounts} {
		for g := range some {
			if !slices.Equal(p.discounts[g], discounts[g]) {
				p.forgetWinners(g, p.memo.Users())
			}
		}
	}
	p.discounts = discounts
}

func (p *Planner) forgetWinners(g *memo.Group, users [][]*memo.Group) {
	if s := p.groups.At(g); s.boundRound != 0 {
		s.round, s.boundRound = 0, 0
		for _, user := range users[g.ID()] {
			p.forgetWinners(user, users)
		}
	}
}

func (p *Planner) discount(goal *Goal) {
	for _, d := range p.discounts[goal.Group] {
		for i := range goal.Winners {
			if w := &goal.Winners[i]; w.method == nil && w.from >= 0 && (d.Site == nowhere || d.Site == goal.Site(i)) {
				w.Cost.Sum *= d.Share
			}
		}
	}
}
