package search

import (
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// order gives the group of a whole block. It tries every split; past its budget, the splits along a greedy order;
// and for more vertices than a set holds, the greedy tree alone. It gives nil if it finds no order at all.
func (s *search) order(b *block) *group {
	n := len(b.vertices)
	if n == 1 {
		return b.vertices[0].group
	}
	for _, v := range b.vertices {
		v.group.vertex = true
	}
	b.leftDeep = s.options.LeftDeep
	first := s.greedy(b)
	if first == nil {
		return nil
	}
	if s.firesLaws {
		return s.insert(first.tree, b.output)
	}
	if n > maxVertices || s.late() {
		s.giveUp(fmt.Sprintf("a join of %d tables was ordered greedily", n))
		return s.insert(first.tree, b.output)
	}
	l := newLattice(b, s.maxSplits)
	if n > s.largeBlock {
		l.maxSplits = s.largeSplits
	}
	if !l.enumerate() {
		s.giveUp(fmt.Sprintf("a join of %d tables has too many orders to try, and was searched along a greedy one", n))
		l.discard()
		l = newLattice(b, s.maxSplits)
		l.enumerateRuns(first)
	}
	defer l.discard()
	top := l.find(l.all())
	if top == none { // it takes a product to bring together the tables that some conjunct reads
		return s.insert(first.tree, b.output)
	}
	l.findKeptColumns()
	if s.options.Decide == TreeFirst {
		defer s.treeFirst(l, top)()
	}
	switch {
	case s.options.Chooser != nil:
		s.follow(s.options.Chooser, l)
	case n <= s.smallBlock || len(l.splits) <= s.scatteredSplits && s.scattered(b):
		s.admitAll(l, top)
	default:
		s.survey(l, top, first)
	}
	return l.subsets[top].group
}

// scattered reports whether some vertex lies at no one site. What rules can make of such a block is so unlike its
// plain joins that the best orders of those are no guide.
func (s *search) scattered(b *block) bool {
	return slices.ContainsFunc(b.vertices, func(v vertex) bool { return !s.estimator.Together(&v.group.ref, &v.group.ref) })
}

// keptColumn is a column of a vertex, and who reads it.
type keptColumn struct {
	ref *algebra.Scalar
	// owner is the vertex, and readers the vertices that must all be in a set before it can do without the column.
	owner, readers set
	output         bool
}

func (l *lattice) findKeptColumns() {
	for i, v := range l.vertices {
		for _, ref := range v.group.ref.Columns() {
			c := keptColumn{ref: ref, owner: 1 << i, output: l.output.Has(ref.Column)}
			for j, e := range l.edges {
				if e.conjunct.Reads().Has(ref.Column) {
					c.readers |= l.edgeSets[j]
				}
			}
			for j, other := range l.vertices {
				if other.on.Reads().Has(ref.Column) {
					c.readers |= 1<<j | setOf(other.needs)
				}
			}
			l.columns = append(l.columns, c)
		}
	}
}

// joinOf fills in the node for a split whose sides have groups.
func (l *lattice) joinOf(sp split, node *algebra.Rel, on algebra.List, inputs []*algebra.Rel) *algebra.Rel {
	left, right := &l.subsets[sp.left], &l.subsets[sp.right]
	node.Op, node.Inputs = algebra.Join, append(inputs, &left.group.ref, &right.group.ref)
	if l.loose(right.set) {
		node.Op, node.Subs[0] = l.vertices[sp.right].op, l.vertices[sp.right].on
		return node
	}
	for i, e := range l.edgeSets {
		if e&^(left.set|right.set) == 0 && e&left.set != 0 && e&right.set != 0 {
			on = append(on, l.edges[i].conjunct)
		}
	}
	node.Subs[0] = slices.Clip(on)
	return node
}

// newJoin gives the node for a split.
func (s *search) newJoin(l *lattice, sp split) *algebra.Rel {
	s.groupOf(l, sp.left)
	s.groupOf(l, sp.right)
	return l.joinOf(sp, new(algebra.Rel), nil, nil)
}

// groupOf gives the group of a subset. Its basis is the split that [memo.settle] would choose.
func (s *search) groupOf(l *lattice, i int32) *group {
	if g := l.subsets[i].group; g != nil {
		return g
	}
	basis, peeled := l.splits[l.subsets[i].splits], identity{leaves: maxVertices * maxVertices}
	for at := l.subsets[i].splits; at != none; at = l.splits[at].next {
		sp := l.splits[at]
		for _, turned := range [2]split{sp, {left: sp.right, right: sp.left}} {
			if int(turned.right) < len(l.vertices) && !l.loose(l.subsets[turned.left].set) {
				if v := &l.vertices[turned.right]; s.peeled(v.op, v.group).before(peeled) {
					basis, peeled = turned, s.peeled(v.op, v.group)
				}
			}
		}
	}
	var room [32]*algebra.Scalar
	columns, all := algebra.List(room[:0]), l.subsets[i].set
	for _, c := range l.columns {
		if c.owner&all != 0 && (c.output || c.readers&^all != 0) {
			columns = append(columns, c.ref)
		}
	}
	l.subsets[i].group = s.groupFor(s.newJoin(l, basis), slices.Clone(columns))
	return l.subsets[i].group
}

// admit makes a split a member of its subset's group.
func (s *search) admit(l *lattice, i int32, sp split) {
	s.add(s.groupOf(l, i), s.newJoin(l, sp)).enumerated = true
}

func (s *search) admitAll(l *lattice, i int32) {
	if l.subsets[i].state == admitted {
		return
	}
	l.subsets[i].state = admitted
	for at := l.subsets[i].splits; at != none; at = l.splits[at].next {
		sp := l.splits[at]
		s.admitAll(l, sp.left)
		s.admitAll(l, sp.right)
		s.admit(l, i, sp)
	}
}
