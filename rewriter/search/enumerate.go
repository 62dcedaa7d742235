package search

import (
	"math/bits"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// Set is some relations of a block, a bit for each.
type Set uint64

type set = Set

// maxVertices is the most that a set holds, and directVertices the most for which sets are found by position.
const (
	maxVertices    = 64
	directVertices = 18
)

func setOf(vertices []int) (s set) {
	for _, v := range vertices {
		s |= 1 << v
	}
	return s
}

func (s Set) first() int   { return bits.TrailingZeros64(uint64(s)) }
func (s Set) single() bool { return s&(s-1) == 0 }

// subset is a set that can be joined without a product. Those of one vertex come first, in the block's order.
type subset struct {
	set set
	// splits is the first of a list, or none.
	splits int32
	state  surveyState
	// indexed says that it is one stored fragment, with an index.
	indexed bool
	group   *group
	// least is its cost at the cheapest site.
	least cost
}

// split is a way to make a subset from two others.
type split struct{ left, right, next int32 }

// lattice lists the subsets of a block and their splits.
type lattice struct {
	*block
	subsets []subset
	splits  []split
	direct  []int32 // a position in subsets plus one, by set
	sparse  map[set]int32

	neighbours []set
	edgeSets   []set
	attached   set  // the vertices that a left, semi or anti join attaches
	plain      bool // every two connected sets that touch may be joined
	linear     bool // it has only the splits along one order
	maxSplits  int
	columns    []keptColumn
	bounds     bounds
}

// spareSplits keeps the lists of splits, which are megabytes long, from one search to the next.
var spareSplits = sync.Pool{New: func() any { return new([]split) }}

func (l *lattice) discard() {
	splits := l.splits[:0]
	spareSplits.Put(&splits)
}

func newLattice(b *block, maxSplits int) *lattice {
	l := &lattice{block: b, neighbours: make([]set, len(b.vertices)), plain: true, maxSplits: maxSplits}
	l.splits = *spareSplits.Get().(*[]split)
	if len(b.vertices) <= directVertices {
		l.direct = make([]int32, 1<<len(b.vertices))
	} else {
		l.sparse = map[set]int32{}
	}
	// A conjunct over more than two vertices is taken to connect them all, and `joinable` sorts out the rest.
	connect := func(s set) {
		for rest := s; rest != 0; rest &= rest - 1 {
			l.neighbours[rest.first()] |= s
		}
	}
	for i, v := range b.vertices {
		l.subsets[l.intern(1<<i)].group = v.group
		if v.op != algebra.Join {
			l.attached, l.plain = l.attached|1<<i, false
			connect(setOf(v.needs) | 1<<i)
		}
	}
	for _, e := range b.edges {
		l.edgeSets, l.plain = append(l.edgeSets, setOf(e.ends)), l.plain && len(e.ends) == 2
		connect(setOf(e.ends))
	}
	if b.products {
		connect(l.all())
	}
	return l
}

func (l *lattice) all() set { return ^set(0) >> (maxVertices - len(l.vertices)) }

func (l *lattice) find(s set) int32 {
	if l.direct != nil {
		return l.direct[s] - 1
	}
	return l.sparse[s] - 1
}

func (l *lattice) intern(s set) int32 {
	if i := l.find(s); i != none {
		return i
	}
	if l.subsets = append(l.subsets, subset{set: s, splits: none}); l.direct != nil {
		l.direct[s] = int32(len(l.subsets))
	} else {
		l.sparse[s] = int32(len(l.subsets))
	}
	return int32(len(l.subsets) - 1)
}

func (l *lattice) loose(s set) bool { return s.single() && s&l.attached != 0 }

// joinable reports whether the laws allow two subsets to be joined. If one is an attachment, it is b.
func (l *lattice) joinable(a, b set) bool {
	completes := false
	for _, e := range l.edgeSets {
		if completes = e&^(a|b) == 0 && e&a != 0 && e&b != 0; completes {
			break
		}
	}
	if l.loose(b) {
		return !l.loose(a) && !completes && setOf(l.vertices[b.first()].needs)&^a == 0
	}
	return completes || l.products
}

// emit notes the split into two sets, if it is allowed.
func (l *lattice) emit(a, b set) {
	if l.loose(a) {
		a, b = b, a
	}
	if l.leftDeep && !a.single() && !b.single() {
		return
	}
	if left, right := l.find(a), l.find(b); left != none && right != none && (l.plain || l.joinable(a, b)) {
		l.note(left, right)
	}
}

func (l *lattice) note(left, right int32) {
	i := l.intern(l.subsets[left].set | l.subsets[right].set)
	l.splits = append(l.splits, split{left, right, l.subsets[i].splits})
	l.subsets[i].splits = int32(len(l.splits) - 1)
}

func (l *lattice) around(s set) (n set) {
	for rest := s; rest != 0; rest &= rest - 1 {
		n |= l.neighbours[rest.first()]
	}
	return n
}

// enumerate lists every split, each after those of its sides, by growing connected sets and their connected
// complements (Moerkotte and Neumann's DPccp). It reports whether it finished within its limit.
func (l *lattice) enumerate() bool {
	tries := 0
	var grow func(s, near, barred, partner set)
	found := func(s, near, partner set) {
		if tries++; partner != 0 {
			l.emit(partner, s)
			return
		}
		barred := s | (s&-s - 1)
		for starts := near &^ barred; starts != 0; {
			v := bits.Len64(uint64(starts)) - 1
			tries++
			l.emit(s, 1<<v)
			grow(1<<v, l.neighbours[v], barred|starts, s)
			starts &^= 1 << v
		}
	}
	grow = func(s, near, barred, partner set) {
		open := near &^ barred
		for more := open & -open; more != 0 && tries <= l.maxSplits; more = (more - open) & open {
			found(s|more, near|l.around(more), partner)
		}
		for more := open & -open; more != 0 && tries <= l.maxSplits; more = (more - open) & open {
			grow(s|more, near|l.around(more), barred|open, partner)
		}
	}
	for v := len(l.vertices) - 1; v >= 0; v-- {
		found(1<<v, l.neighbours[v], 0)
		grow(1<<v, l.neighbours[v], 1<<v|(1<<v-1), 0)
	}
	return tries <= l.maxSplits
}

// shortRun is the most vertices that enumerateRuns takes off either end of a run.
const shortRun = 2

// enumerateRuns lists only splits of runs of vertices that are neighbours in a tree's order of leaves, which is
// linearized DP: those that the tree has, and those that take a short run off one end.
func (l *lattice) enumerateRuns(tree *joinTree) {
	l.plain, l.linear = false, true
	order, cuts := tree.vertices, map[set]int{}
	var note func(t *joinTree)
	note = func(t *joinTree) {
		if t.left != nil {
			cuts[setOf(t.vertices)] = len(t.left.vertices)
			note(t.left)
			note(t.right)
		}
	}
	note(tree)
	upTo := make([]set, len(order)+1)
	for i, v := range order {
		upTo[i+1] = upTo[i] | 1<<v
	}
	for length := 2; length <= len(order); length++ {
		for from := 0; from+length <= len(order); from++ {
			run := upTo[from+length] ^ upTo[from]
			for cut := 1; cut < length; cut++ {
				if left := upTo[from+cut] ^ upTo[from]; min(cut, length-cut) <= shortRun || cut == cuts[run] {
					l.emit(left, run^left)
				}
			}
		}
	}
}
