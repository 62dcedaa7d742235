package strategy

import (
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
)

// systemR is dynamic programming over left-deep trees. Products come last because a block is connected, and plans
// with an interesting order survive because each set is priced for every order that is asked of it. R* adds to the
// ways of bringing two inputs together that of fetching the inner's matches as they are needed.
type systemR struct{ distributed bool }

// loggedSets bounds the lines that a trace has for each pass.
const loggedSets = 40

func (r systemR) Choose(b *search.Block) search.Program {
	p := search.Program{Ordered: true, Fetches: r.distributed}
	sets, seen := []search.Set{b.All()}, map[search.Set]bool{}
	for i := 0; i < len(sets); i++ {
		joins := slices.Collect(b.Splits(sets[i]))
		if deep := slices.DeleteFunc(slices.Clone(joins), func(j search.Join) bool { return size(j.Right) > 1 }); len(deep) > 0 {
			joins = deep
		}
		for _, j := range joins {
			if p.Joins = append(p.Joins, j); size(j.Left) == 1 && b.Commutes(j) {
				p.Joins = append(p.Joins, search.Join{Left: j.Right, Right: j.Left})
			}
			for _, side := range []search.Set{j.Left, j.Right} {
				if !seen[side] {
					seen[side], sets = true, append(sets, side)
				}
			}
		}
	}
	if b.Logging() {
		b.Price(p)
		r.log(b, sets)
	}
	return p
}

func (r systemR) log(b *search.Block, sets []search.Set) {
	slices.Sort(sets)
	for n := 1; n <= size(b.All()); n++ {
		pass := slices.DeleteFunc(slices.Clone(sets), func(s search.Set) bool { return size(s) != n })
		b.Logf("pass %d: %d to keep a plan for", n, len(pass))
		for _, s := range pass[:min(loggedSets, len(pass))] {
			if best := b.Cheapest(s); best != nil {
				b.Logf("  %s: %s, cost %.6g", b.Name(s), r.describe(best), best.Cost)
			}
		}
	}
}

func (r systemR) describe(n *plan.Node) string {
	for n.Rel.Op == algebra.Ship || n.Rel.Op == algebra.Project {
		n = n.Inputs[0]
	}
	text := n.Rel.Op.Name
	if method := n.Rel.Op.Method; method != nil && method.Probes >= 0 {
		text += " by " + n.Rel.Subs[len(n.Rel.Op.Subscripts)-1][0].Name
	}
	if !n.Rel.Op.IsJoin() {
		return text
	}
	for inner := range n.Inputs[1].All() {
		if inner.Rel.Source != nil {
			text += " with inner " + inner.Rel.Source.Alias
			break
		}
	}
	if r.distributed {
		text = fmt.Sprintf("%s at %s (%s)", text, n.Site, way(n))
	}
	return text
}

// way names how a join's inputs come together.
func way(join *plan.Node) string {
	shipped := func(n *plan.Node) bool {
		for n.Rel.Op != algebra.Ship && len(n.Inputs) == 1 {
			n = n.Inputs[0]
		}
		return n.Rel.Op == algebra.Ship
	}
	switch outer, inner := shipped(join.Inputs[0]), shipped(join.Inputs[1]); {
	case join.Inputs[1].Site != join.Site:
		return "fetch as needed"
	case outer && inner:
		return "both to a third site"
	case outer:
		return "ship the outer"
	case inner:
		return "ship the inner"
	}
	return "nothing shipped"
}
