package strategy

import (
	"slices"

	"github.com/planwright/planwright/rewriter/search"
)

// greedy joins, again and again, the two results whose join has the fewest rows.
type greedy struct{}

func (greedy) Choose(b *search.Block) search.Program {
	t := smallestFirst(b)
	for _, j := range t.joins(b.All()) {
		b.Logf("join %s with %s: %.6g rows", t.spell(b, j.Left), t.spell(b, j.Right), b.Rows(j.Set()))
	}
	return search.Program{Joins: t.joins(b.All()), Fetches: true}
}

func smallestFirst(b *search.Block) tree {
	t, results := tree{}, slices.Collect(b.All().Members())
	for len(results) > 1 {
		var best search.Join
		for i, x := range results {
			for _, y := range results[:i] {
				if j, ok := b.Join(x, y); ok && (best.Left == 0 || b.Rows(j.Set()) < b.Rows(best.Set())) && leadsOn(b, j, results) {
					best = j
				}
			}
		}
		if best.Left == 0 { // a restricted space has dead ends
			t = tree{}
			t.complete(b, b.All())
			return t
		}
		t[best.Set()] = best
		results = append(slices.DeleteFunc(results, func(s search.Set) bool { return s&best.Set() != 0 }), best.Set())
	}
	return t
}

// leadsOn keeps a left-deep search to one growing result.
func leadsOn(b *search.Block, j search.Join, results []search.Set) bool {
	return !b.LeftDeep() || size(j.Left) > 1 || !slices.ContainsFunc(results, func(s search.Set) bool { return size(s) > 1 })
}
