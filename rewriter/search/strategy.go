package search

import (
	"iter"

	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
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

// Set is some relations of a block, a bit for each.
type Set uint64

func (s Set) bits() hypergraph.Set { return hypergraph.Set(s) }

func (j Join) split() joinorder.Split {
	return joinorder.Split{Left: j.Left.bits(), Right: j.Right.bits()}
}

// Members yields each relation of a set as a set of its own.
func (s Set) Members() iter.Seq[Set] {
	return func(yield func(Set) bool) {
		for ; s != 0 && yield(s&-s); s &= s - 1 {
			continue
		}
	}
}
