package hypergraph

import "math/bits"

// Set is some vertices, a bit for each.
type Set uint64

// MaxVertices is the most that a [Set] holds. A larger graph has only its lists of vertices and edges.
const MaxVertices = 64

// SetOf gives the set of some vertices.
func SetOf(vertices ...int) (s Set) {
	for _, v := range vertices {
		s |= 1 << v
	}
	return s
}

// First gives the lowest vertex.
func (s Set) First() int { return bits.TrailingZeros64(uint64(s)) }

// Len counts the vertices.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// Single reports whether there is just one vertex.
func (s Set) Single() bool { return s&(s-1) == 0 }
