package search

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// Block is some relations that the loaded laws allow to be joined in other orders.
type Block struct {
	// Random is seeded by [Options.Seed].
	Random *rand.Rand

	s     *search
	graph *joinorder.Block
	// private has the groups that programs are put into, and installed those of the last one.
	private, installed map[Set]*memo.Group
	reductions         map[reduction]*memo.Group
}

// All gives the set of all the relations.
func (b *Block) All() Set { return Set(b.graph.All()) }

// Splits yields the joins that give a set, each once, with a single relation on the right where there is one.
func (b *Block) Splits(of Set) iter.Seq[Join] {
	return func(yield func(Join) bool) {
		for _, sp := range slices.Backward(b.graph.SplitsOf(of.bits())) {
			if sp.Left.Single() && !sp.Right.Single() {
				sp.Left, sp.Right = sp.Right, sp.Left
			}
			if !yield(Join{Left: Set(sp.Left), Right: Set(sp.Right)}) {
				return
			}
		}
	}
}

// Join gives the join of two sets that have no relation in common, if it lies in the space that is searched.
func (b *Block) Join(x, y Set) (Join, bool) {
	left, right := x.bits(), y.bits()
	if b.graph.IsAttachment(left) || left.Single() && !right.Single() {
		left, right = right, left
	}
	known := b.graph.Joins(left) && b.graph.Joins(right) && b.graph.Joins(left|right)
	return Join{Left: Set(left), Right: Set(right)}, known && b.graph.Joinable(left, right) && (right.Single() || !b.LeftDeep())
}

// LeftDeep reports whether the right side of a join has to be a single relation.
func (b *Block) LeftDeep() bool { return b.s.options.LeftDeep }

// Commutes reports whether a join's sides may change places.
func (b *Block) Commutes(j Join) bool { return !b.graph.IsAttachment(j.Right.bits()) }

// Rows estimates the rows of a set that can be joined.
func (b *Block) Rows(of Set) float64 { return b.s.pricer.Estimator.Rows(&b.graph.Group(of.bits()).Ref) }

// Name names a set for people.
func (b *Block) Name(of Set) string {
	var names []string
	for one := range of.Members() {
		node := b.graph.Group(one.bits()).Ref.FirstLeaf()
		if node.Source != nil {
			names = append(names, node.Source.Alias)
		} else {
			names = append(names, node.Op.Name)
		}
	}
	return strings.Join(names, " ⋈ ")
}

// Sites names the sites.
func (b *Block) Sites() (names []string) {
	for _, site := range b.s.catalog.Sites {
		names = append(names, site.Name)
	}
	return names
}

func (b *Block) home(relation Set) int {
	site, _ := b.s.planner.Best(b.graph.Group(relation.bits())).Cheapest()
	return site
}

// Home names the site where one relation is cheapest to have.
func (b *Block) Home(relation Set) string { return b.s.catalog.Sites[b.home(relation)].Name }

// Late reports whether time has run out, so that the best program so far should be given.
func (b *Block) Late() bool { return b.s.budget.Late() }

// Logging reports whether anyone reads what [Block.Logf] is given.
func (b *Block) Logging() bool { return b.s.trace != nil }

// Logf adds a line to the trace.
func (b *Block) Logf(format string, args ...any) {
	if b.Logging() {
		b.s.trace.Log = append(b.s.trace.Log, fmt.Sprintf(format, args...))
	}
}

// Price gives what a program costs under the model, or infinity if no site can run it.
func (b *Block) Price(p Program) float64 {
	top := b.install(p)
	if len(p.Semijoins) == 0 { // nothing is used twice
		return b.s.planner.Best(top).At(b.graph.EndSite(top)).Cost.Score()
	} else if priced := b.plan(b.All()); priced != nil {
		return priced.Cost
	}
	return math.Inf(1)
}

// Cheapest gives the cheapest plan for a set under the program that was priced last, or nil if it has none.
func (b *Block) Cheapest(of Set) *plan.Node {
	if priced := b.plan(of); priced != nil {
		return priced.Root
	}
	return nil
}

func (b *Block) plan(of Set) *plan.Plan {
	g := b.installed[of]
	if g == nil && of.bits().Single() {
		g = b.graph.Group(of.bits())
	} else if g == nil {
		return nil
	}
	site, _ := b.s.planner.Best(g).Cheapest()
	if of == b.All() {
		site = b.graph.EndSite(g)
	}
	if !b.s.planner.Best(g).At(site).Cost.Possible() {
		return nil
	}
	x := b.s.planner.Extract(g, nil, site, site)
	if x == nil {
		return nil
	}
	if x.Root.Rel.Op == algebra.Project && x.Choices[x.Root].Node == nil {
		return b.s.pricer.Plan(x.Root.Inputs[0], g.Ref.ColumnSet()) // it only drops columns
	}
	return b.s.pricer.Plan(x.Root, g.Ref.ColumnSet())
}

// Bytes estimates the size of one relation after some semijoins.
func (b *Block) Bytes(after []Semijoin, relation Set) float64 {
	return b.s.pricer.Estimator.Of(&b.reduced(after)[relation].Ref).Bytes()
}

// Gain gives by how much one more semijoin lowers the cost of shipping its target, and what shipping its keys costs.
// It is false if no loaded rule makes that semijoin.
func (b *Block) Gain(after []Semijoin, next Semijoin) (benefit, price float64, ok bool) {
	current, here, there := b.reduced(after), b.home(next.Target), b.home(next.By)
	g := b.reduce(current, next)
	if g == nil || here == there {
		return 0, 0, false
	}
	ship := func(r *algebra.Rel, from, to int) float64 {
		var shipment pricing.Shipment
		b.s.pricer.Ship(&shipment, r)
		return shipment.Route(from, to).Score()
	}
	return ship(&current[next.Target].Ref, here, there) - ship(&g.Ref, here, there), ship(g.Exprs[0].Node.Inputs[1], there, here), true
}
