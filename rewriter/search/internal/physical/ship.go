package physical

import (
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// enforceSites lets each site have the rows from another where that is cheaper. These are the shortest paths from the
// sites that can compute them (Dijkstra); where all links are alike, they all start at the cheapest.
func (p *Planner) enforceSites(goal *Goal) {
	winners, discounts := goal.Winners, p.discounts[goal.Group]
	if _, least := goal.Cheapest(); !least.Possible() {
		return
	}
	p.open = p.open[:0]
	for i := range winners {
		p.open = append(p.open, i)
	}
	p.pricer.Ship(&p.shipment, &goal.Group.Ref)
	for more := true; more && len(p.open) > 1; more = p.pricer.Uneven || p.pricer.Penalties != nil || discounts != nil {
		next, least := -1, pricing.Impossible
		for at, i := range p.open {
			if winners[i].Cost.Less(least) && winners[i].from != limit {
				next, least = at, winners[i].Cost
			}
		}
		if next < 0 {
			break
		}
		from, sent := goal.Site(p.open[next]), &winners[p.open[next]]
		p.open = slices.Delete(p.open, next, next+1)
		for _, i := range p.open {
			if to := goal.Site(i); p.pricer.Adjacent(from, to) && p.mayReceive(&goal.Group.Ref, to, false) {
				if c := discounted(discounts, sent, p.shipment.Hop(from, to), to); c.Less(winners[i].Cost) {
					winners[i] = Winner{Outcome: pricing.Outcome{Cost: c}, from: int32(from), Tag: -1}
				}
			}
		}
	}
}

func (p *Planner) mayReceive(rows *algebra.Rel, site int, fetched bool) bool {
	return !p.Limits[site].Has(catalog.Receive) && (p.Barred == nil || !p.Barred(rows, site, fetched))
}

// priceFetch adds to the cost of a method's left input at each site that of fetching from the cheapest other site, which it
// puts in sources. Where that cannot beat the best so far, it gives no plan.
func (p *Planner) priceFetch(goal *Goal, m *method, total []pricing.Cost) {
	var far []source
	var leastRight, leastTrips pricing.Cost
	stays := p.NoFetches || !p.shippable(m.node.Inputs[0]) || !p.shippable(m.node.Inputs[1])
	for i, left := range total {
		total[i] = pricing.Impossible
		at, beat := goal.Site(i), goal.Winners[i].Cost
		own := p.pricer.At(&m.own, at)
		if stays || !left.Then(own).Then(p.leastHop).Then(p.leastHop).Less(beat) || !p.mayReceive(m.node.Inputs[1], at, true) {
			continue
		}
		if far == nil {
			far, leastRight = p.fetchSources(m)
			p.pricer.Fetch(&p.fetch, m.node, p.outOf(goal))
			leastTrips = p.fetch.Keys.Least().Then(p.fetch.Matches.Least())
		}
		if !left.Beside(leastRight).Then(leastTrips).Then(own).Less(beat) {
			continue
		}
		for _, right := range far {
			if c := left.Beside(right.cost); right.site != at && c.Then(leastTrips).Less(total[i]) {
				if c = c.Then(p.fetch.Keys.Route(at, right.site)).Then(p.fetch.Matches.Route(right.site, at)); c.Less(total[i]) {
					total[i], p.sources[i] = c, int32(right.site)
				}
			}
		}
	}
}

// source is a site that can be fetched from, and what it costs to have the rows there.
type source struct {
	site int
	cost pricing.Cost
}

// fetchSources gives a list that is good until the next call.
func (p *Planner) fetchSources(m *method) (sources []source, least pricing.Cost) {
	defer func() { p.far = sources }()
	able, input := ability{refused: p.refusals(m.node, nil)}, m.node.Inputs[1] // the far site compares the keys
	if m.node.Op.Probes() == 1 {
		sources = p.far[:0]
		p.requireProbe(&able, input)
		for _, name := range able.copies {
			if site := p.pricer.Numbers[name]; p.allows(&able, site) {
				sources = append(sources, source{site: site})
			}
		}
		return sources, pricing.Cost{}
	}
	t, least := p.Best(p.memo.Group(input)), pricing.Unreached
	sources = p.far[:0]
	for i, w := range t.Winners {
		if w.Cost.Possible() && p.allows(&able, t.Site(i)) {
			sources, least = append(sources, source{t.Site(i), w.Cost}), least.Floor(w.Cost)
		}
	}
	return sources, least
}
