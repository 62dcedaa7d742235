package search

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Strategy decides how a block of joins is computed. Whatever it leaves open, such as methods and copies, is chosen by
// cost; the rules add nothing to its joins. One value serves several goroutines.
type Strategy interface {
	Choose(*Block) Program
}

// Program is a way to compute a block.
type Program struct {
	// Semijoins run first, in order.
	Semijoins []Semijoin
	// Joins has at least one for the whole block and for each side that is not a single relation. Where a set has
	// several, the cheapest is taken.
	Joins []Join
	// Ordered keeps each join's sides as they stand, Left being the outer input.
	Ordered bool
	// Fetches allows methods that fetch their right input from another site.
	Fetches bool
}

// Join joins two sets of relations, at Site unless that is "".
type Join struct {
	Left, Right Set
	Site        string
}

// Set gives the relations that the join puts together.
func (j Join) Set() Set { return j.Left | j.Right }

// Semijoin reduces one relation, where it is, by the keys of another.
type Semijoin struct{ Target, By Set }

// Members yields each relation of a set as a set of its own.
func (s Set) Members() iter.Seq[Set] {
	return func(yield func(Set) bool) {
		for ; s != 0 && yield(s&-s); s &= s - 1 {
			continue
		}
	}
}

// Block is some relations that the loaded laws allow to be joined in other orders.
type Block struct {
	// Random is seeded by [Options.Seed].
	Random *rand.Rand

	s *search
	l *lattice
	// installed has the groups that the last program gave members to.
	installed []*group
}

// All gives the set of all the relations.
func (b *Block) All() Set { return b.l.all() }

// Splits yields the joins that give a set, each once, with a single relation on the right where there is one.
func (b *Block) Splits(of Set) iter.Seq[Join] {
	return func(yield func(Join) bool) {
		for at := b.l.subsets[b.l.find(of)].splits; at != none; at = b.l.splits[at].next {
			left, right := b.l.subsets[b.l.splits[at].left].set, b.l.subsets[b.l.splits[at].right].set
			if left.single() && !right.single() {
				left, right = right, left
			}
			if !yield(Join{Left: left, Right: right}) {
				return
			}
		}
	}
}

// Join gives the join of two sets that have no relation in common, if it lies in the space that is searched.
func (b *Block) Join(x, y Set) (Join, bool) {
	if b.l.loose(x) || x.single() && !y.single() {
		x, y = y, x
	}
	known := b.l.find(x) != none && b.l.find(y) != none && b.l.find(x|y) != none
	return Join{Left: x, Right: y}, known && b.l.joinable(x, y) && (y.single() || !b.s.options.LeftDeep)
}

// LeftDeep reports whether the right side of a join has to be a single relation.
func (b *Block) LeftDeep() bool { return b.l.leftDeep }

// Commutes reports whether a join's sides may change places.
func (b *Block) Commutes(j Join) bool { return !b.l.loose(j.Right) }

func (b *Block) group(of Set) *group { return b.s.groupOf(b.l, b.l.find(of)) }

// Rows estimates the rows of a set that can be joined.
func (b *Block) Rows(of Set) float64 { return b.s.estimator.Rows(&b.group(of).ref) }

// Name names a set for people.
func (b *Block) Name(of Set) string {
	var names []string
	for one := range of.Members() {
		node := b.group(one).class.Basis
		for len(node.Inputs) > 0 {
			node = node.Inputs[0].Representative()
		}
		if node.Source != nil {
			names = append(names, node.Source.Alias)
		} else {
			names = append(names, node.Op.Name)
		}
	}
	return strings.Join(names, " ⋈ ")
}

// Sites names the sites.
func (b *Block) Sites() []string {
	names := make([]string, len(b.s.sites))
	for i, site := range b.s.sites {
		names[i] = site.Name
	}
	return names
}

func (b *Block) home(relation Set) int { return b.s.best(b.group(relation)).cheapest() }

// Home names the site where one relation is cheapest to have.
func (b *Block) Home(relation Set) string { return b.s.sites[b.home(relation)].Name }

// Late reports whether time has run out, so that the best program so far should be given.
func (b *Block) Late() bool { return b.s.late() }

// Logging reports whether anyone reads what [Block.Logf] is given.
func (b *Block) Logging() bool { return b.s.explainer != nil }

// Logf adds a line to the trace.
func (b *Block) Logf(format string, args ...any) {
	if b.Logging() {
		b.s.explainer.trace.Log = append(b.s.explainer.trace.Log, fmt.Sprintf(format, args...))
	}
}

// Price gives what a program costs under the model, or infinity if no site can run it.
func (b *Block) Price(p Program) float64 {
	top := b.install(p)
	site := b.s.endSite(top)
	if c := b.s.best(top)[site].cost; !c.possible() {
		return math.Inf(1)
	} else if len(p.Semijoins) == 0 {
		return c.score()
	}
	return b.s.sharedTotal(b.s.extract(top, nil, site, false), &plan.Traffic{})
}

// Cheapest gives the cheapest plan for a set under the program that was priced last, or nil if it has none.
func (b *Block) Cheapest(of Set) *plan.Node {
	g := b.group(of)
	site := b.s.best(g).cheapest()
	if of == b.All() {
		site = b.s.endSite(g)
	}
	if !b.s.best(g)[site].cost.possible() {
		return nil
	}
	n := b.s.extract(g, nil, site, false)
	b.s.sharedTotal(n, &plan.Traffic{})
	return n
}

// Bytes estimates the size of one relation after some semijoins.
func (b *Block) Bytes(after []Semijoin, relation Set) float64 {
	return b.s.estimator.Of(&b.reduced(after)[relation.first()].ref).Bytes()
}

// Gain gives by how much one more semijoin lowers the cost of shipping its target, and what shipping its keys costs.
// It is false if no loaded rule makes that semijoin.
func (b *Block) Gain(after []Semijoin, next Semijoin) (benefit, price float64, ok bool) {
	current, here, there := b.reduced(after), b.home(next.Target), b.home(next.By)
	g := b.reduce(current, next)
	if g == nil || here == there {
		return 0, 0, false
	}
	ship := func(r *algebra.Rel, from, to int) (sum float64) {
		for _, stop := range b.s.route(from, to) {
			sum, from = sum+b.s.hop(b.s.tariff(0, b.s.estimator.Of(r), 0), from, stop).score(), stop
		}
		return sum
	}
	before := &current[next.Target.first()].ref
	return ship(before, here, there) - ship(&g.ref, here, there), ship(g.class.Basis.Inputs[1], there, here), true
}
