package physical

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/arena"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Discounts take some shipments to be paid for by other uses of the same rows.
type Discounts map[*memo.Group][]Discount

// Discount leaves a share of the cost of shipping a group to a site, or to any if that is -1.
type Discount struct {
	Site  int
	Share float64
	// Kept says that the uses at the site which computes the rows divide that cost too.
	Kept bool
}

// SetDiscounts replaces them, and forgets just the winners that depend on the difference.
func (p *Planner) SetDiscounts(discounts Discounts) {
	if p.readers == nil {
		p.listReaders()
	}
	for _, either := range []Discounts{p.discounts, discounts} {
		for g := range either {
			if !slices.Equal(p.discounts[g], discounts[g]) {
				p.forgetUpwards(g)
			}
		}
	}
	p.discounts = discounts
}

// forgetUpwards stops at a group that has not even a bound, since no winner can depend on it.
func (p *Planner) forgetUpwards(g *memo.Group) {
	s := p.groups.At(g)
	if s.boundRound != p.round {
		return
	}
	if s.round, s.boundRound = 0, 0; g.ID() < len(p.readers) {
		for r := p.readers[g.ID()]; r != nil; r = r.next {
			p.forgetUpwards(r.group)
		}
	}
}

// reader is one of a list of groups.
type reader struct {
	group *memo.Group
	next  *reader
}

func (p *Planner) listReaders() {
	slab := arena.Of[reader](p.memo.Arena)
	p.readers = make([]*reader, len(p.memo.Groups))
	for _, g := range p.memo.Groups {
		for _, e := range g.Exprs {
			for _, input := range e.Node.Inputs {
				if known := p.readers[input.Class.ID]; known == nil || known.group != g {
					p.readers[input.Class.ID] = slab.New()
					*p.readers[input.Class.ID] = reader{g, known}
				}
			}
		}
	}
}

// discountComputing lowers the costs of a goal's methods, if the rows are kept for several uses.
func (p *Planner) discountComputing(goal *Goal) {
	for _, d := range p.discounts[goal.Group] {
		for i := 0; d.Kept && i < len(goal.Winners); i++ {
			goal.Winners[i].Cost.Sum *= d.Share
		}
	}
}

// discounted gives the cost of a hop with all before it, where part of that is taken to be paid for.
func discounted(discounts []Discount, sent *Winner, hop pricing.Cost, to int) pricing.Cost {
	c := sent.Cost.Then(hop)
	for _, d := range discounts {
		switch {
		case d.Site == to, d.Site == nowhere && sent.method != nil && !d.Kept:
			c.Sum *= d.Share
		case d.Site == nowhere: // the hops before have had their discount
			c.Sum = min(c.Sum, sent.Cost.Sum+hop.Sum*d.Share)
		}
	}
	return c
}
