package joinorder

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// branchAndBound prices the splits of a large block in rounds, and admits the winners of the last that found a plan. Each
// round gives the next a ceiling, since no part of a good plan costs more than the whole of a known one: first the greedy
// tree, then a greedy chain from each vertex, then all splits.
func (b *Block) branchAndBound(sizes sizes) bool {
	var tree []Split
	for t := range b.greedy.joins {
		tree = append(tree, Split{hypergraph.SetOf(t.left.vertices...), hypergraph.SetOf(t.right.vertices...)})
	}
	var best *round
	bounds := b.newBounds()
	conclude := func(r *round) {
		if top := r.finish(b.All()); top != nil {
			best = r
			b.lower(&bounds, &top.goal.Table)
		}
	}
	conclude(b.priceSome(tree, bounds))
	if b.along == nil {
		conclude(b.priceSome(b.chains(tree, sizes, bounds.owners), bounds))
	}
	room := b.loader.Limits.Pricing
	last := b.priceAll(bounds, true, room/firstTry)
	if last.spent > last.room && last.triesRules { // the joins alone are quicker to price, and lower the ceiling
		conclude(b.priceAll(bounds, false, room))
	}
	if last.spent > last.room {
		last = b.priceAll(bounds, true, room)
	}
	if last.spent > last.room {
		b.loader.Budget.GiveUp("the search for a join order used up its budget")
	}
	conclude(last)
	if best != nil {
		best.admitWinners(b.All(), map[set]bool{})
	}
	b.loader.Planner.Refresh()
	return best != nil
}

func (b *Block) priceSome(splits []Split, bs bounds) *round {
	r := b.newRound(bs)
	for _, sp := range splits {
		b.visitOne(r, sp.Left, sp.Right)
	}
	return r
}

// firstTry is by how much the budget is divided for the first round over all splits.
const firstTry = 10

// priceAll starts again if the splits turn out to be too many.
func (b *Block) priceAll(bs bounds, triesRules bool, room int) *round {
	r := b.newRound(bs)
	r.triesRules, r.room = triesRules && b.along == nil, room
	if !b.visit(r) && b.count() || r.abandoned {
		return b.priceAll(bs, triesRules, room)
	}
	return r
}

// chains adds to some splits, from each vertex, the left-deep order that always adds the vertex which leaves the fewest
// rows; and the same among the vertices that need no move to another site.
func (b *Block) chains(splits []Split, sizes sizes, owners []uint64) []Split {
	growth := make([]float64, len(b.Vertices))
	for start := range len(b.Vertices) * min(len(b.loader.Pricer.Sites), 2) {
		stays := start >= len(b.Vertices)
		for chain, next, here := set(0), start%len(b.Vertices), uint64(0); next >= 0; {
			if chain != 0 {
				splits = append(splits, Split{chain, 1 << next})
			}
			chain, here = chain|1<<next, cmp.Or(owners[next], here)
			clear(growth)
			for i, edge := range b.Ends() {
				if rest := edge &^ chain; rest != 0 && rest.Single() {
					growth[rest.First()] = max(growth[rest.First()], sizes.rows[rest.First()]*sizes.shares[i])
				}
			}
			moves := func(v int) bool { return stays && owners[v]&^here != 0 }
			next = -1
			for near := b.Adjacent(chain) &^ chain; near != 0; near &= near - 1 {
				v := near.First()
				if (next < 0 || moves(next) && !moves(v) || moves(next) == moves(v) && growth[v] < growth[next]) && b.Joinable(chain, 1<<v) {
					next = v
				}
			}
		}
	}
	splits = slices.Clone(splits)
	slices.SortFunc(splits, func(x, y Split) int {
		return cmp.Or((x.Left|x.Right).Len()-(y.Left|y.Right).Len(), cmp.Compare(x.Left, y.Left), cmp.Compare(x.Right, y.Right))
	})
	return slices.Compact(splits)
}

// bounds say which plans for a part of a block can be part of its best plan.
type bounds struct {
	// ceiling is the cost of a known plan for the whole block.
	ceiling float64
	// Each site that alone has some vertex takes a hop to bring in, and so does the one where the block is wanted.
	// owners has a bit for that site of each vertex, and wanted one for the block's. Sites past 64 are left out.
	owners []uint64
	wanted uint64
}

func (b *Block) newBounds() bounds {
	bs := bounds{ceiling: math.MaxFloat64, owners: make([]uint64, len(b.Vertices))}
	for i, v := range b.Vertices {
		if scan := v.Rel.Stored(); scan != nil && len(scan.Fragment.Sites) == 1 {
			bs.owners[i] = 1 << b.loader.Pricer.Numbers[scan.Fragment.Sites[0]]
		}
	}
	return bs
}

// lower takes the ceiling from the known plans for the whole block. If it is the only block, and the work above it
// costs the same everywhere, then no plan is of use that is dearer than having the block where the result is wanted.
func (b *Block) lower(bs *bounds, top *physical.Table) {
	l, known := b.loader, top.Dearest()
	alike := l.Pricer.Penalties == nil && l.Pricer.Alike() && !slices.ContainsFunc(l.Planner.Limits, func(limits catalog.Limits) bool { return limits != 0 })
	if l.At >= 0 && alike && !b.at.beside {
		known, bs.wanted = top.At(l.At).Cost, 1<<l.At
	}
	bs.ceiling = min(known.Score()*(1+4*pricing.Tolerance), bs.ceiling)
}

// limit fills a table with what a plan has to beat at each site: the ceiling, less the hops that the rest will take.
func (bs *bounds) limit(t *physical.Table, rest set, hop float64) {
	sites := bs.wanted
	for ; rest != 0; rest &= rest - 1 {
		sites |= bs.owners[rest.First()]
	}
	for site := range t.Winners {
		if hops := bits.OnesCount64(sites &^ (1 << site)); hops > 0 {
			t.Limit(site, bs.ceiling-float64(hops)*hop)
		} else {
			t.Limit(site, bs.ceiling)
		}
	}
}
