package strategy

import (
	"math/bits"
	"strings"

	"github.com/planwright/planwright/rewriter/search"
)

// Classical gives the strategies by name.
func Classical() map[string]search.Strategy {
	return map[string]search.Strategy{
		"system-r": systemR{}, "r-star": systemR{distributed: true}, "greedy": greedy{},
		"iterative-improvement": improvement{}, "annealing": annealing{}, "hill-climb": hillClimb{}, "sdd1": sdd1{},
	}
}

func size(s search.Set) int { return bits.OnesCount64(uint64(s)) }

// tree is one join tree: for each of its inner nodes, the join that gives it.
type tree map[search.Set]search.Join

// joins lists the joins under a set, inputs first.
func (t tree) joins(under search.Set) []search.Join {
	j, inner := t[under]
	if !inner {
		return nil
	}
	return append(append(t.joins(j.Left), t.joins(j.Right)...), j)
}

func (t tree) spell(b *search.Block, under search.Set) string {
	j, inner := t[under]
	if !inner {
		return b.Name(under)
	}
	return "(" + strings.Join([]string{t.spell(b, j.Left), t.spell(b, j.Right)}, " ⋈ ") + ")"
}

// complete adds to t the joins that lead from its nodes and single relations to a set, each time taking the split whose
// inputs have the fewest rows. It reports whether there was always one that leaves t's nodes whole.
func (t tree) complete(b *search.Block, of search.Set) bool {
	if _, done := t[of]; done || size(of) == 1 {
		return true
	}
	var best search.Join
	for j := range b.Splits(of) {
		whole := true
		for node := range t {
			whole = whole && (node&^of != 0 || node&j.Left == 0 || node&j.Right == 0)
		}
		if whole && (best.Left == 0 || b.Rows(j.Left)+b.Rows(j.Right) < b.Rows(best.Left)+b.Rows(best.Right)) {
			best = j
		}
	}
	if best.Left == 0 || !t.complete(b, best.Left) || !t.complete(b, best.Right) {
		return false
	}
	t[of] = best
	return true
}
