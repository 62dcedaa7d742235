package hypergraph

import "math/bits"

// Visitor is given the splits of a graph.
type Visitor interface {
	// Usable reports whether a set is worth joining to another. All its own splits have been visited by then.
	Usable(s Set) bool
	// Split is given two sets that may be joined, of which the first is usable. An attachment may be either.
	Split(a, b Set)
}

// Splits visits each way to make a connected set from two others, once, and after those of its sides. It gives up, and
// reports false, after trying a number of sets.
func (g *Graph) Splits(v Visitor, tries int) bool {
	e := enumerator{Graph: g, visitor: v, tries: tries, simple: g.attached == 0 && g.hyperedges == nil}
	for start := len(g.Vertices) - 1; start >= 0; start-- {
		e.complements(1<<start, g.adjacent[start])
		e.grow(1<<start, g.adjacent[start], 2<<start-1, 0)
	}
	return e.tries >= 0
}

type enumerator struct {
	*Graph
	visitor Visitor
	tries   int
	// simple says that any two connected sets that touch may be joined.
	simple bool
}

// Adjacent gives the vertices that an edge of two ties to a set.
func (g *Graph) Adjacent(s Set) (near Set) {
	for ; s != 0; s &= s - 1 {
		near |= g.adjacent[s.First()]
	}
	return near
}

// neighbourhood gives the vertices by which a set can grow. One stands for all that a hyperedge would add.
func (e *enumerator) neighbourhood(s, adjacent, excluded Set) Set {
	if e.Products {
		return e.All() &^ excluded
	}
	for _, edge := range e.hyperedges {
		if rest := edge &^ s; rest != edge && rest&excluded == 0 {
			adjacent |= rest & -rest
		}
	}
	return adjacent &^ excluded
}

// grow extends a set by each subset of its neighbourhood. With a partner, the results are complements of that.
func (e *enumerator) grow(s, adjacent, excluded, partner Set) {
	open := e.neighbourhood(s, adjacent, excluded)
	for more := open & -open; more != 0 && e.tries >= 0; more = (more - open) & open {
		if partner == 0 {
			e.complements(s|more, adjacent|e.Adjacent(more))
		} else {
			e.emit(partner, s|more)
		}
	}
	if e.hyperedges == nil && e.Adjacent(open)&^(excluded|open) == 0 { // nothing lies beyond
		return
	}
	for more := open & -open; more != 0 && e.tries >= 0; more = (more - open) & open {
		e.grow(s|more, adjacent|e.Adjacent(more), excluded|open, partner)
	}
}

func (e *enumerator) complements(s, adjacent Set) {
	if e.tries--; !e.visitor.Usable(s) {
		return
	}
	excluded := s | (s&-s - 1)
	for starts := e.neighbourhood(s, adjacent, excluded); starts != 0; {
		start := bits.Len64(uint64(starts)) - 1
		e.emit(s, 1<<start)
		e.grow(1<<start, e.adjacent[start], excluded|starts, s)
		starts &^= 1 << start
	}
}

func (e *enumerator) emit(a, b Set) {
	if e.tries--; e.simple || e.Joinable(a, b) || e.IsAttachment(a) && e.Joinable(b, a) {
		e.visitor.Split(a, b)
	}
}
