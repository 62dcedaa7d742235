package physical

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Winner is the cheapest way found to have a group's rows at one site.
type Winner struct {
	Cost pricing.Cost
	// method is nil if an enforcer comes last: a ship from the site `from`, or else a sort.
	method *method
	// from is also where a method fetches its right input.
	from int32
	// Tag is that of the [Goal] when a method won, or -1.
	Tag int32
}

const (
	nowhere = pricing.NoSite
	// limit, as a winner's `from`, marks a cost that no plan has: it is what a plan has to beat to be of use.
	limit = -2
)

var noWinner = Winner{Cost: pricing.Impossible, from: nowhere, Tag: -1}

// Table has a winner for each site. Where there are many, it lists those that store some of the rows or are unusual,
// and one more that stands for the rest.
type Table struct {
	Winners []Winner
	sites   []int32 // nil if all are listed
	rest    int     // the position of the one that stands for the rest
}

// Site gives the site of a position in Winners.
func (t *Table) Site(i int) int {
	if t.sites == nil {
		return i
	}
	return int(t.sites[i])
}

// At gives the winner at a site.
func (t *Table) At(site int) *Winner {
	if t.sites == nil {
		return &t.Winners[site]
	}
	return t.listed(site)
}

func (t *Table) listed(site int) *Winner {
	if i, found := slices.BinarySearch(t.sites, int32(site)); found {
		return &t.Winners[i]
	}
	return &t.Winners[t.rest]
}

// Cheapest gives the site with the least cost, and that cost.
func (t *Table) Cheapest() (site int, least pricing.Cost) {
	best := 0
	for i := range t.Winners {
		if t.Winners[i].Cost.Less(t.Winners[best].Cost) {
			best = i
		}
	}
	return t.Site(best), t.Winners[best].Cost
}

// Dearest gives the greatest cost.
func (t *Table) Dearest() (most pricing.Cost) {
	for i := range t.Winners {
		if most.Less(t.Winners[i].Cost) {
			most = t.Winners[i].Cost
		}
	}
	return most
}

// Limit says that no plan is of use at a site unless it costs less than some sum.
func (t *Table) Limit(site int, sum float64) {
	t.Winners[site] = Winner{Cost: pricing.Cost{Sum: sum, Work: pricing.Unreached.Work}, from: limit, Tag: -1}
}

// blank gives a table of the same sites, with no winners.
func (t *Table) blank() Table {
	return Table{slices.Repeat([]Winner{noWinner}, len(t.Winners)), t.sites, t.rest}
}

// fewSites is the most for which every table lists all.
const fewSites = 8

// newTable gives a table without winners that lists at least some sites.
func (p *Planner) newTable(homes siteSet) Table {
	t, n := Table{}, len(p.pricer.Sites)
	if listed := homes.Union(p.unusual); p.listsFew() && listed.Len() < n-1 {
		for site := range listed.IDs() {
			t.sites = append(t.sites, int32(site))
		}
		for t.rest < len(t.sites) && int(t.sites[t.rest]) == t.rest {
			t.rest++
		}
		t.sites = slices.Insert(t.sites, t.rest, int32(t.rest))
		n = len(t.sites)
	}
	t.Winners = slices.Repeat([]Winner{noWinner}, n)
	return t
}

// listsFew reports whether sites that store nothing and are not unusual can stand for each other.
func (p *Planner) listsFew() bool {
	return len(p.pricer.Sites) > fewSites && p.Barred == nil && p.pricer.Penalties == nil
}

// homesOf gives the sites that a group's methods tell from the rest.
func (p *Planner) homesOf(g *memo.Group, methods []method) siteSet {
	var own, below siteSet
	for i := range methods {
		for _, name := range slices.Concat(methods[i].copies, methods[i].farCopies) {
			own.Add(p.pricer.Numbers[name])
		}
		for j, input := range methods[i].node.Inputs {
			if j == methods[i].node.Op.Probes() {
				continue
			}
			if homes := p.solve(p.memo.Group(unsorted(input))).homes; !homes.SubsetOf(below) {
				below = below.Union(homes)
			}
		}
	}
	if g.Site != "" {
		own.Add(p.pricer.Numbers[g.Site])
	}
	for _, discount := range p.discounts[g] {
		own.Add(max(discount.Site, 0))
	}
	return own.Union(below)
}
