package physical

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Winner is the cheapest way found to have a group's rows at one site.
type Winner struct {
	pricing.Outcome
	// method is nil if an enforcer comes last: a ship from the site `from`, or else a sort.
	method *method
	// from is also where a method fetches its right input.
	from int32
	// Tag is that of the [Goal] when a method won, or -1.
	Tag int32
	// early has the inputs that are the best for a row goal, and not the cheapest.
	early inputSet
}

const (
	nowhere = pricing.NoSite
	// limit, as a winner's `from`, marks a cost that no plan has: it is what a plan has to beat to be of use.
	limit = -2
)

var noWinner = Winner{Outcome: pricing.Outcome{Cost: pricing.Impossible}, from: nowhere, Tag: -1}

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

// addTo puts its costs beside those in total, which has one for each position of another table.
func (t *Table) addTo(total []pricing.Cost, other *Table) {
	if t.sites == nil {
		for i := range total {
			total[i] = total[i].Beside(t.Winners[other.Site(i)].Cost)
		}
		return
	}
	next := 0
	for i := range total {
		site, at := other.Site(i), t.rest
		for next < len(t.sites)-1 && int(t.sites[next]) < site {
			next++
		}
		if int(t.sites[next]) == site {
			at = next
		}
		total[i] = total[i].Beside(t.Winners[at].Cost)
	}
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
	t.Winners[site] = Winner{Outcome: pricing.Outcome{Cost: pricing.Cost{Sum: sum, Work: pricing.Unreached.Work}}, from: limit, Tag: -1}
}

// dropLimits leaves no winner where no plan has beaten a [Table.Limit].
func (t *Table) dropLimits() {
	for i := range t.Winners {
		if t.Winners[i].from == limit {
			t.Winners[i] = noWinner
		}
	}
}

// blank gives a table of the same sites, with no winners.
func (p *Planner) blank(t *Table) Table { return Table{p.noWinners(len(t.Winners)), t.sites, t.rest} }

func (p *Planner) noWinners(n int) (winners []Winner) {
	if last := len(p.spareWinners) - 1; n > manySites && last >= 0 {
		winners, p.spareWinners = slices.Grow(p.spareWinners[last][:0], n)[:n], p.spareWinners[:last]
	} else {
		winners = p.winners.Make(n)
	}
	for i := range winners {
		winners[i] = noWinner
	}
	return winners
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
	t.Winners = p.noWinners(n)
	return t
}

// A table of more than manySites is narrowed, and one of more than mostSites also where that loses a little.
const (
	manySites = 32
	mostSites = 128
	// aboutEqual is the most by which a site that is dropped may be cheaper than the rest.
	aboutEqual = 0.02
)

// narrowed drops the sites that have the same winner as the rest. Else each fragment's join with something that is gathered
// from all sites would list them all, and so would everything above it.
func (p *Planner) narrowed(t Table, homes siteSet) (Table, siteSet) {
	rest := t.rest
	if t.sites == nil { // any usual site will do that gains nothing by what it stores
		rest = -1
		for i, w := range t.Winners {
			if !p.isUnusual[i] && (rest < 0 || t.Winners[rest].Cost.Less(w.Cost)) {
				rest = i
			}
		}
	}
	if rest < 0 || !t.Winners[rest].Cost.Possible() {
		return t, homes
	}
	cheapest, _ := t.Cheapest()
	few, others := Table{}, t.Winners[rest]
	homes = siteSet{}
	for i, w := range t.Winners {
		switch site := t.Site(i); {
		case i == rest:
			few.rest = len(few.sites)
		case p.isUnusual[site] || site == cheapest || w.method != others.method || w.from != others.from || w.method != nil && w.method.stored:
			homes.Add(site)
		case w.Cost == others.Cost:
			continue
		case len(t.Winners) > mostSites && w.Cost.Score() > others.Cost.Score()*(1-aboutEqual):
			p.Rounded = true
			continue
		default:
			homes.Add(site)
		}
		few.Winners, few.sites = append(few.Winners, w), append(few.sites, int32(t.Site(i)))
	}
	p.spareWinners = append(p.spareWinners, t.Winners)
	return few, homes
}

// listsFew reports whether sites that store nothing and are not unusual can stand for each other.
func (p *Planner) listsFew() bool {
	return len(p.pricer.Sites) > fewSites && p.Barred == nil && p.pricer.Penalties == nil
}

// homesOf gives the sites that a group's methods may tell from the rest.
func (p *Planner) homesOf(g *memo.Group, s *group) siteSet {
	var own, below siteSet
	addCopies := func(scan *algebra.Rel) {
		for _, name := range p.copiesOf(scan.Fragment) {
			own.Add(p.pricer.Numbers[name])
		}
	}
	for _, e := range s.exprs {
		if e.Node.Fragment != nil {
			addCopies(e.Node)
		} else if e.Node.Op == algebra.Ship {
			if site, known := p.pricer.Numbers[e.Node.Site]; known {
				own.Add(site)
			}
		}
		for _, input := range e.Node.Inputs {
			of := p.solve(p.memo.Group(input))
			if of.Indexed && len(e.Node.Inputs) <= 2 {
				addCopies(input.Stored())
			}
			if !of.homes.SubsetOf(below) {
				below = below.Union(of.homes)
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
