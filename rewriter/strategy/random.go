package strategy

import (
	"maps"
	"math"
	"slices"

	"github.com/planwright/planwright/rewriter/search"
)

// state is a join tree and its cost.
type state struct {
	tree tree
	cost float64
}

func (t tree) program(b *search.Block) search.Program {
	return search.Program{Joins: t.joins(b.All()), Fetches: true}
}

func priced(b *search.Block, t tree) state { return state{t, b.Price(t.program(b))} }

func randomState(b *search.Block) state {
	t := tree{}
	var grow func(of search.Set)
	grow = func(of search.Set) {
		if splits := slices.Collect(b.Splits(of)); len(splits) > 0 {
			t[of] = splits[b.Random.IntN(len(splits))]
			grow(t[of].Left)
			grow(t[of].Right)
		}
	}
	grow(b.All())
	return priced(b, t)
}

// neighbour takes one side of a join from beside one input to beside the other: (x ⋈ y) ⋈ z becomes x ⋈ (y ⋈ z). Which
// side is the outer is left to the pricing. It gives from itself if there is no such move.
func neighbour(b *search.Block, from state) state {
	type move struct {
		old          search.Set
		lower, upper search.Join
	}
	var moves []move
	for _, j := range from.tree.joins(b.All()) {
		for _, side := range []search.Set{j.Left, j.Right} {
			below, inner := from.tree[side]
			for _, moved := range []search.Set{below.Left, below.Right} {
				if !inner {
					break
				}
				if lower, ok := b.Join(moved, j.Set()&^side); ok {
					if upper, ok := b.Join(side&^moved, lower.Set()); ok {
						moves = append(moves, move{side, lower, upper})
					}
				}
			}
		}
	}
	if moves == nil {
		return from
	}
	m, t := moves[b.Random.IntN(len(moves))], maps.Clone(from.tree)
	delete(t, m.old)
	t[m.lower.Set()], t[m.upper.Set()] = m.lower, m.upper
	return priced(b, t)
}

// improvement walks downhill from several random trees, and keeps the lowest place that it comes to.
type improvement struct{}

const starts = 4

func (improvement) Choose(b *search.Block) search.Program {
	var best state
	for start := 1; start == 1 || start <= starts && !b.Late(); start++ {
		at, moves := randomState(b), 0
		first := at.cost
		for failures := 0; failures < 2*size(b.All()) && !b.Late(); failures++ {
			if next := neighbour(b, at); next.cost < at.cost {
				at, moves, failures = next, moves+1, 0
			}
		}
		b.Logf("start %d at cost %.6g; %d moves downhill to %.6g: %s", start, first, moves, at.cost, at.tree.spell(b, b.All()))
		if best.tree == nil || at.cost < best.cost {
			best = at
		}
	}
	return best.tree.program(b)
}

// annealing also walks uphill, the less readily the colder it gets. Costs span orders of magnitude, so a move's height
// is the logarithm of the ratio of its costs.
type annealing struct{}

const (
	hottest, coldest = 1.0, 0.002
	cooling          = 0.7
	movesPerRelation = 3 // at each temperature
)

func (annealing) Choose(b *search.Block) search.Program {
	at := randomState(b)
	best := at
	for temperature := hottest; temperature > coldest && !b.Late(); temperature *= cooling {
		uphill := 0
		for range movesPerRelation * size(b.All()) {
			next := neighbour(b, at)
			if next.cost > at.cost {
				if b.Random.Float64() >= math.Pow(at.cost/next.cost, 1/temperature) {
					continue
				}
				uphill++
			}
			if at = next; at.cost < best.cost {
				best = at
			}
		}
		b.Logf("temperature %.3g: %d moves uphill, cost %.6g, best %.6g", temperature, uphill, at.cost, best.cost)
	}
	return best.tree.program(b)
}
