package physical

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Discounts take some shipments to be paid for by other uses of the same rows.
type Discounts map[*memo.Group][]Discount

// Discount leaves a share of the cost of shipping a group to a site, or to any if that is -1.
type Discount struct {
	Site  int
	Share float64
}

// SetDiscounts replaces them, and forgets just the winners below a group that depend on the difference.
func (p *Planner) SetDiscounts(root *memo.Group, discounts Discounts) {
	const unchanged, changed = 1, 2
	states := make([]uint8, len(p.memo.Groups))
	var forgets func(g *memo.Group) bool
	forgets = func(g *memo.Group) bool {
		if s := p.groups.At(g); states[g.ID()] == 0 {
			states[g.ID()] = unchanged
			differs := !slices.Equal(p.discounts[g], discounts[g])
			for _, e := range s.exprs {
				for _, input := range e.Node.Inputs {
					differs = forgets(p.memo.Group(input)) || differs
				}
			}
			if differs {
				states[g.ID()], s.round, s.boundRound = changed, 0, 0
			}
		}
		return states[g.ID()] == changed
	}
	forgets(root)
	p.discounts = discounts
}

// discounted gives the cost of a hop with all before it, where part of that is taken to be paid for.
func discounted(discounts []Discount, sent *Winner, hop pricing.Cost, to int) pricing.Cost {
	c := sent.Cost.Then(hop)
	for _, d := range discounts {
		switch {
		case d.Site == to, d.Site == nowhere && sent.method != nil:
			c.Sum *= d.Share
		case d.Site == nowhere: // the hops before have had their discount
			c.Sum = min(c.Sum, sent.Cost.Sum+hop.Sum*d.Share)
		}
	}
	return c
}
