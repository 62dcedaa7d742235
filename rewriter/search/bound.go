package search

import (
	"math"
	"math/bits"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
)

// bounded, as a choice's `from`, marks a cost that no plan has: it is what a plan has to beat to be of use.
const bounded = -2

// bounds say which plans for a part of a block can be part of its best plan.
type bounds struct {
	// ceiling is the cost of a known plan for the whole block.
	ceiling float64
	// Each site that alone has some vertex takes a hop to bring in, and so does the one where the block is wanted.
	// owners has a bit for that site of each vertex, and wanted one for the block's. Sites past 64 are left out.
	owners []uint64
	wanted uint64
}

func (s *search) newBounds(l *lattice) bounds {
	b := bounds{ceiling: math.MaxFloat64, owners: make([]uint64, len(l.vertices))}
	for i, v := range l.vertices {
		if scan := v.group.ref.Stored(); scan != nil && len(scan.Fragment.Sites) == 1 {
			b.owners[i] = 1 << s.numbers[scan.Fragment.Sites[0]]
		}
	}
	return b
}

// lower takes the ceiling from the known plans for the whole block. If it is the only block, and the work above it
// costs the same everywhere, then no plan is of use that is dearer than having the block where the result is wanted.
func (s *search) lower(b *bounds, top table) {
	known := top.dearest()
	alike := s.tolls == nil && !slices.ContainsFunc(s.twin, func(twin int) bool { return twin != 0 }) &&
		!slices.ContainsFunc(s.limits, func(limits catalog.Limits) bool { return limits != 0 })
	if at, wanted := s.numbers[s.options.At]; wanted && alike && !s.besideOthers {
		known, b.wanted = top[at].cost, 1<<at
	}
	b.ceiling = min(known.score()*(1+tolerance), b.ceiling)
}

// limit fills a subset's table with what a plan has to beat at each site: the ceiling, less the hops still to come.
func (s *search) limit(t table, b *bounds, rest set) {
	sites := b.wanted
	for ; rest != 0; rest &= rest - 1 {
		sites |= b.owners[rest.first()]
	}
	for site := range t {
		hops := float64(bits.OnesCount64(sites &^ (1 << site)))
		if hops > 0 {
			hops *= s.leastHop.sum
		}
		t[site] = choice{cost: cost{sum: b.ceiling - hops, work: math.Inf(1)}, from: bounded, split: none}
	}
}

// release turns what is left of the limits into the absence of a plan.
func (t table) release() {
	for site := range t {
		if t[site].from == bounded {
			t[site] = choice{cost: impossible, from: none, split: none}
		}
	}
}

// loadBelow loads the inputs of an operator that is no part of a block.
func (s *search) loadBelow(r *algebra.Rel, needed algebra.ColSet) *group {
	beside, condensed := s.besideOthers, s.condensed
	s.besideOthers, s.condensed = beside || len(r.Inputs) > 1, condensed || r.Op != algebra.Project && r.Op != algebra.Sort
	defer func() { s.besideOthers, s.condensed = beside, condensed }()
	return s.insertWith(r, needed, func(input *algebra.Rel, needed algebra.ColSet) *group {
		g := s.load(input, needed)
		g.vertex = g.vertex || r.Op.IsJoin()
		return g
	})
}
