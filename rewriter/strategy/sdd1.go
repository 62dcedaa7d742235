package strategy

import (
	"cmp"
	"math"
	"slices"

	"github.com/planwright/planwright/rewriter/search"
)

// sdd1 takes the most beneficial semijoin for as long as one pays, assembles the rest at the site that then holds the
// most, and drops the semijoins that turn out to reduce only what is at that site already.
type sdd1 struct{}

// maxSemijoins bounds a program: written as a tree, it can double in size with each.
const maxSemijoins = 10

func (sdd1) Choose(b *search.Block) search.Program {
	var chosen []search.Semijoin
	for len(chosen) < maxSemijoins && !b.Late() {
		b.Logf("round %d", len(chosen)+1)
		next, pays := mostBeneficial(b, chosen)
		if !pays {
			b.Logf("  no semijoin pays")
			break
		}
		chosen = append(chosen, next)
		b.Logf("  take %s, leaving %.6g bytes", spell(b, next), b.Bytes(chosen, next.Target))
	}
	held := map[string]float64{}
	for relation := range b.All().Members() {
		held[b.Home(relation)] += b.Bytes(chosen, relation)
	}
	sites := b.Sites()
	slices.SortStableFunc(sites, func(x, y string) int { return cmp.Compare(held[y], held[x]) })
	for _, site := range sites {
		p, _ := gathered(b, tree{}, site)
		if p.Semijoins = chosen; !math.IsInf(b.Price(p), 1) {
			b.Logf("assemble at %s, which holds %.6g bytes", site, held[site])
			return postOptimize(b, p, site)
		}
	}
	p, _ := gathered(b, tree{}, "") // the sites' limits allow no assembly at one of them
	return p
}

func spell(b *search.Block, sj search.Semijoin) string {
	return b.Name(sj.Target) + " ⋉ " + b.Name(sj.By)
}

func mostBeneficial(b *search.Block, chosen []search.Semijoin) (best search.Semijoin, pays bool) {
	most := 0.0
	for target := range b.All().Members() {
		for by := range (b.All() &^ target).Members() {
			sj := search.Semijoin{Target: target, By: by}
			if slices.Contains(chosen, sj) {
				continue
			}
			if benefit, cost, ok := b.Gain(chosen, sj); ok {
				if b.Logf("  %s: benefit %.6g, cost %.6g", spell(b, sj), benefit, cost); benefit-cost > most {
					best, most = sj, benefit-cost
				}
			}
		}
	}
	return best, most > 0
}

func postOptimize(b *search.Block, p search.Program, assembly string) search.Program {
	cost, before := b.Price(p), len(p.Semijoins)
	for i, sj := range slices.Backward(p.Semijoins) {
		if b.Home(sj.Target) != assembly {
			continue
		}
		shorter := p
		shorter.Semijoins = slices.Delete(slices.Clone(p.Semijoins), i, i+1)
		if c := b.Price(shorter); c < cost {
			b.Logf("post-optimization drops %s", spell(b, sj))
			p, cost = shorter, c
		}
	}
	b.Logf("post-optimization keeps %d of %d semijoins: cost %.6g", len(p.Semijoins), before, cost)
	return p
}
