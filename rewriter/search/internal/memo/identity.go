package memo

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
)

// identity says which rows a group has, whatever columns it keeps.
type identity struct {
	// first is the node that the group was made for.
	first *algebra.Rel
	// signature adds up over the relations and conjuncts of a join, so it is the same for every bracketing.
	signature uint64
	relations int
}

func (id identity) hash(columns algebra.List) uint64 {
	return algebra.Mix(id.signature, columns.UnorderedHash())
}

func isOrdered(sub algebra.Subscript) bool {
	return sub.Role == algebra.SortKeys || sub.Role == algebra.Tuples
}

// nodeHash is the same where [sameNode] holds.
func nodeHash(node *algebra.Rel) uint64 {
	if len(node.Inputs) == 0 {
		return node.Hash()
	}
	hash := uint64(node.Op.ID())
	if node.Site != "" {
		hash = algebra.MixText(hash, node.Site)
	}
	for i, sub := range node.Op.Subscripts {
		if isOrdered(sub) {
			hash = algebra.Mix(hash, node.Subs[i].Hash())
		} else {
			hash = algebra.Mix(hash, node.Subs[i].UnorderedHash())
		}
	}
	for _, input := range node.Inputs {
		hash = algebra.Mix(hash, input.Class.Hash)
	}
	return hash
}

// sameNode reports whether two nodes over groups differ only in the order of their conjuncts and columns.
func sameNode(a, b *algebra.Rel) bool {
	if len(a.Inputs) == 0 {
		return a.Equal(b)
	}
	return slices.Equal(a.Inputs, b.Inputs) && sameOperator(a, b)
}

func sameOperator(a, b *algebra.Rel) bool {
	if a.Op != b.Op || a.Site != b.Site {
		return false
	}
	for i, sub := range a.Op.Subscripts {
		if !a.Subs[i].Equal(b.Subs[i]) && (isOrdered(sub) || !sameItems(a.Subs[i], b.Subs[i], (*algebra.Scalar).Equal)) {
			return false
		}
	}
	return true
}

// sameItems compares two lists as bags.
func sameItems[T any](a, b []T, equal func(T, T) bool) bool {
	if len(a) != len(b) {
		return false
	}
	for len(a) > 0 && equal(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	b = append(make([]T, 0, 32), b...)
	for _, x := range a {
		i := slices.IndexFunc(b, func(y T) bool { return equal(x, y) })
		if i < 0 {
			return false
		}
		b[i], b = b[0], b[1:]
	}
	return true
}

func (m *Memo) identify(node *algebra.Rel) identity {
	if !hypergraph.Reorderable(node) {
		return identity{node, nodeHash(node), 1}
	}
	l, r, on := m.Group(node.Inputs[0]), m.Group(node.Inputs[1]), node.Subs[0].UnorderedHash()
	if node.Op == algebra.Join {
		return identity{node, l.signature + r.signature + on, l.relations + r.relations}
	}
	// The other joins act on their left input, and see their right one as a whole.
	return identity{node, l.signature + algebra.Mix(algebra.Mix(uint64(node.Op.ID()), on), r.signature), l.relations + 1}
}

// Relations counts those that a node over groups joins.
func (m *Memo) Relations(node *algebra.Rel) int { return m.identify(node).relations }

// factors is what a signature adds up over. An attachment is a left, semi or anti join, less its left input.
type factors struct {
	relations, attachments []*algebra.Rel
	conjuncts              algebra.List
}

func (m *Memo) factor(node *algebra.Rel, f factors) factors {
	switch {
	case !hypergraph.Reorderable(node):
		f.relations = append(f.relations, node)
		return f
	case node.Op == algebra.Join:
		f.conjuncts = append(f.conjuncts, node.Subs[0]...)
		f = m.factor(m.Group(node.Inputs[1]).first, f)
	default:
		f.attachments = append(f.attachments, node)
	}
	return m.factor(m.Group(node.Inputs[0]).first, f)
}

// sameRows reports whether two nodes over groups differ at most in the order of their joins.
func (m *Memo) sameRows(a, b *algebra.Rel) bool {
	if a == b || sameNode(a, b) {
		return true
	}
	x := m.factor(a, factors{relations: make([]*algebra.Rel, 0, 16), conjuncts: make(algebra.List, 0, 32)})
	y := m.factor(b, factors{relations: make([]*algebra.Rel, 0, 16), conjuncts: make(algebra.List, 0, 32)})
	return sameItems(x.relations, y.relations, sameNode) && sameItems(x.conjuncts, y.conjuncts, (*algebra.Scalar).Equal) &&
		sameItems(x.attachments, y.attachments, func(p, q *algebra.Rel) bool {
			return sameOperator(p, q) && m.sameRows(m.Group(p.Inputs[1]).first, m.Group(q.Inputs[1]).first)
		})
}
