package joinorder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rules"
)

// countedFrom is the fewest relations that can have more splits than [UsualLimits] let be tried.
const countedFrom = 14

// order gives the group of a block whose vertices are loaded, or nil if it finds no order at all.
func (l *Loader) order(graph *hypergraph.Graph, output algebra.ColSet, at position) *memo.Group {
	n := len(graph.Vertices)
	if n == 1 {
		return l.Memo.Group(graph.Vertices[0].Rel)
	}
	for _, v := range graph.Vertices {
		l.Memo.Group(v.Rel).Vertex = true
	}
	sizes := evenSizes(graph)
	if !l.Unordered {
		graph.Rank(l.Pricer.Estimator.Rows)
		sizes = estimateSizes(graph, l.Pricer.Estimator)
	}
	first := orderGreedily(graph, sizes, l.Planner.LeftDeep)
	switch {
	case first == nil:
		return nil
	case l.Unordered:
		return l.Memo.Insert(first.tree, output)
	case n > hypergraph.MaxVertices || l.Budget.Late():
		l.Budget.GiveUp("a join of %d tables was ordered greedily", n)
		return l.Memo.Insert(first.tree, output)
	}
	b := l.newBlock(graph, output, at)
	if l.EstimatesAll {
		b.estimateAll()
	}
	if b.greedy = first; n > l.Limits.Large || l.Choose != nil {
		b.count()
	}
	if l.TreeFirst {
		l.shipFreely(true)
		defer l.shipFreely(false)
	}
	g := b.search(sizes)
	if g == nil { // it takes a product to bring together the tables that some conjunct reads, or no site can run any order
		return l.Memo.Insert(first.tree, output)
	}
	if l.TreeFirst {
		site, _ := l.Planner.Best(g).Cheapest()
		l.keepBestTree(g, site)
	}
	return g
}

// estimateAll takes the smaller sets first.
func (b *Block) estimateAll() {
	b.list(b.loader.Limits.Tries)
	for _, s := range slices.SortedFunc(maps.Keys(b.splits), func(x, y set) int { return cmp.Or(x.Len()-y.Len(), cmp.Compare(x, y)) }) {
		b.loader.Pricer.Estimator.Rows(&b.Group(s).Ref)
	}
	b.splits = nil
}

// count finds out whether there are too many splits, and then keeps the search to the greedy order. It reports whether
// that is news.
func (b *Block) count() bool {
	n, limits := len(b.Vertices), b.loader.Limits
	if n > limits.Large {
		limits.Tries = limits.LargeTries
	}
	if b.counted || n < countedFrom || b.Splits(counter{}, limits.Tries) {
		b.counted = true
		return false
	}
	b.loader.Budget.GiveUp("a join of %d tables has too many orders to try, and was searched along a greedy one", n)
	b.counted, b.along = true, b.greedy
	return true
}

// counter visits all splits, and does nothing.
type counter struct{}

func (counter) Usable(set) bool { return true }
func (counter) Split(set, set)  {}

// search fills the memo for a block, and gives its group or nil.
func (b *Block) search(sizes sizes) *memo.Group {
	l, n := b.loader, len(b.Vertices)
	switch {
	case l.Choose != nil:
		if !b.list(l.Limits.Tries) {
			return nil
		}
		return l.Choose(b)
	case n <= l.Limits.Small && b.list(l.Limits.Tries), b.isScattered() && b.list(l.Limits.Scattered):
		b.admitAll(b.All(), false)
		return b.Group(b.All())
	}
	if !b.branchAndBound(sizes) {
		return nil
	}
	l.noteBounds(n)
	switch wanting := l.wantingAllSplits(n); {
	case (wanting != nil || b.at.cut) && b.list(l.Limits.Kept): // under a row goal, a dearer order may be the best
		b.admitAll(b.All(), true)
	case b.at.cut:
		l.Budget.GiveUp("a limit chose among only the cheapest orders of a join of %d tables, which has more than %d splits", n, l.Limits.Kept)
		l.Pruned = true
	case wanting != nil:
		l.Budget.GiveUp("%s saw only the cheapest orders of a join of %d tables, which has more than %d splits; `within 6 tables` after a rule's phase says that this is meant",
			strings.Join(wanting, " and "), n, l.Limits.Kept)
		fallthrough
	default:
		l.Pruned = true
	}
	return b.Group(b.All())
}

// wantingAllSplits names the rules that are to see every order of a join of some relations, and that only the memo can show them.
func (l *Loader) wantingAllSplits(relations int) (names []string) {
	for _, rule := range l.Laws.unenumerated {
		if Reaches(rule, relations) && rule.SeesJoinsAmong(l.Operators) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// noteBounds notes the rules whose bounds keep them from some orders of a join of so many relations.
func (l *Loader) noteBounds(relations int) {
	for _, rule := range l.Laws.unenumerated {
		if !Reaches(rule, relations) && !slices.Contains(l.Bounded, rule) {
			l.Bounded = append(l.Bounded, rule)
		}
	}
}

// Reaches reports whether a rule's bound lets it see every order of a join of some relations.
func Reaches(rule *rules.Rule, relations int) bool {
	return rule.Within == 0 || relations <= rule.Within
}

// isScattered reports whether some vertex lies at no one site. What rules can make of such a block is so unlike its
// plain joins that the best orders of those are no guide.
func (b *Block) isScattered() bool {
	return slices.ContainsFunc(b.Vertices, func(v hypergraph.Vertex) bool { return !b.loader.Pricer.Estimator.Together(v.Rel, v.Rel) })
}

func (l *Loader) shipFreely(free bool) {
	l.Pricer.FreeShipping = free
	l.Planner.Refresh()
}

// keepBestTree leaves a block only the joins of its cheapest plan, at whichever sites.
func (l *Loader) keepBestTree(g *memo.Group, site int) {
	choice, site := l.Planner.Choice(g, site)
	if g.Vertex || choice.Expr == nil {
		return
	}
	best := choice.Expr.Node
	for _, input := range best.Inputs {
		l.keepBestTree(l.Memo.Group(input), site)
	}
	l.Pruned = true
	l.Memo.Retain(g, slices.DeleteFunc(slices.Clone(g.Exprs), func(e *memo.Expr) bool { return !slices.Contains(e.Node.Inputs, best.Inputs[0]) }))
}
