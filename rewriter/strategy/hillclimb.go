package strategy

import (
	"maps"
	"math"
	"slices"

	"github.com/planwright/planwright/rewriter/search"
)

// hillClimb starts from the cheapest site to gather everything at, and splits off one join after another, to be done
// where one of its inputs is, for as long as that lowers the cost at once.
type hillClimb struct{}

// gathered gives the program that does the joins of early where they say, and all others at one site.
func gathered(b *search.Block, early tree, site string) (search.Program, bool) {
	t := maps.Clone(early)
	if !t.complete(b, b.All()) {
		return search.Program{}, false
	}
	p := search.Program{Joins: t.joins(b.All())}
	for i, j := range p.Joins {
		if _, isEarly := early[j.Set()]; !isEarly {
			p.Joins[i].Site = site
		}
	}
	return p, true
}

func (hillClimb) Choose(b *search.Block) search.Program {
	early, assembly, least := tree{}, "", math.Inf(1)
	best, _ := gathered(b, early, "")
	for _, site := range b.Sites() {
		p, _ := gathered(b, early, site)
		cost := b.Price(p)
		if b.Logf("gather everything at %s: %.6g", site, cost); cost < least {
			best, assembly, least = p, site, cost
		}
	}
	b.Logf("start at %s: %.6g", assembly, least)
	results, where := slices.Collect(b.All().Members()), map[search.Set]string{}
	for _, relation := range results {
		where[relation] = b.Home(relation)
	}
	for !b.Late() {
		var chosen search.Join
		for _, j := range splitsOff(b, results, where, assembly) {
			trial := maps.Clone(early)
			trial[j.Set()] = j
			if p, ok := gathered(b, trial, assembly); ok {
				cost := b.Price(p)
				if b.Logf("split off %s at %s: %.6g", b.Name(j.Set()), j.Site, cost); cost < least*(1-1e-9) {
					best, chosen, least = p, j, cost
				}
			}
		}
		if chosen.Left == 0 {
			b.Logf("no split gains: stop at %.6g", least)
			break
		}
		b.Logf("take %s at %s", b.Name(chosen.Set()), chosen.Site)
		early[chosen.Set()], where[chosen.Set()] = chosen, chosen.Site
		results = append(slices.DeleteFunc(results, func(s search.Set) bool { return s&chosen.Set() != 0 }), chosen.Set())
	}
	return best
}

// splitsOff lists the joins of two results at the site of either, other than the assembly site.
func splitsOff(b *search.Block, results []search.Set, where map[search.Set]string, assembly string) (joins []search.Join) {
	for i, x := range results {
		for _, y := range results[i+1:] {
			j, ok := b.Join(x, y)
			for _, j.Site = range slices.Compact([]string{where[x], where[y]}) {
				if ok && j.Site != assembly {
					joins = append(joins, j)
				}
			}
		}
	}
	return joins
}
