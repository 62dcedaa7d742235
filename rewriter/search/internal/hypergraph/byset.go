package hypergraph

// BySet holds a value for some sets of a graph's vertices.
type BySet[T any] struct {
	// A set leads to a position in values by way of direct, or else sparse. The first value is nil.
	direct []int32
	sparse map[Set]int32
	values []*T
}

// directVertices is the most for which sets are found by position.
const directVertices = 18

// NewBySet is told whether it will hold many of the sets, or just a few.
func NewBySet[T any](g *Graph, many bool) BySet[T] {
	if many && len(g.Vertices) <= directVertices {
		return BySet[T]{direct: make([]int32, 1<<len(g.Vertices)), values: []*T{nil}}
	}
	return BySet[T]{sparse: map[Set]int32{}, values: []*T{nil}}
}

// At gives a set's value, or nil.
func (b *BySet[T]) At(s Set) *T {
	if b.direct != nil {
		return b.values[b.direct[s]]
	}
	return b.values[b.sparse[s]]
}

// Put gives a set its value.
func (b *BySet[T]) Put(s Set, value *T) {
	if b.direct != nil {
		b.direct[s] = int32(len(b.values))
	} else {
		b.sparse[s] = int32(len(b.values))
	}
	b.values = append(b.values, value)
}
