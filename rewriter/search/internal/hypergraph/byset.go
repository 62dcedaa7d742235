package hypergraph

// Numbering gives a number from 1 to each set of a graph's vertices that some [BySet] has a value for.
type Numbering struct {
	// A set leads to its number by way of direct, or else sparse.
	direct []int32
	sparse map[Set]int32
	count  int32
}

// directVertices is the most for which sets are found by position.
const directVertices = 18

// NewNumbering gives one that knows no set yet.
func NewNumbering(g *Graph) *Numbering {
	if len(g.Vertices) <= directVertices {
		return &Numbering{direct: make([]int32, 1<<len(g.Vertices))}
	}
	return &Numbering{sparse: map[Set]int32{}}
}

func (n *Numbering) of(s Set) int {
	if n.direct != nil {
		return int(n.direct[s])
	}
	return int(n.sparse[s])
}

// BySet holds a value for some sets. Several may share a numbering.
type BySet[T any] struct {
	*Numbering
	values []*T
}

// At gives a set's value, or nil.
func (b *BySet[T]) At(s Set) *T {
	if number := b.of(s); number < len(b.values) {
		return b.values[number]
	}
	return nil
}

// Put gives a set its value.
func (b *BySet[T]) Put(s Set, value *T) {
	if b.of(s) == 0 {
		if b.count++; b.direct != nil {
			b.direct[s] = b.count
		} else {
			b.sparse[s] = b.count
		}
	}
	if int(b.count) >= len(b.values) {
		b.values = append(b.values, make([]*T, 2*int(b.count)-len(b.values))...)
	}
	b.values[b.of(s)] = value
}
