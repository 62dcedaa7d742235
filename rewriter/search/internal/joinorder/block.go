package joinorder

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
)

type set = hypergraph.Set

// Split is a way to make a set from two others. An attachment is on the right.
type Split struct{ Left, Right hypergraph.Set }

// Block is a hypergraph whose vertices are groups, with the groups of its subsets.
type Block struct {
	*hypergraph.Graph
	loader *Loader
	at     position
	// along, if set, is the tree whose order of vertices the splits keep: the greedy one, once they are counted.
	along, greedy *joinTree
	counted       bool
	// flat says that the canonical order of a set is that of a smaller one and one more vertex: see [hypergraph.Graph.IsFlat].
	flat    bool
	columns []column
	groups  hypergraph.BySet[memo.Group]
	// splits has those of each set that can be joined, once they are listed.
	splits   map[set][]Split
	admitted map[set]bool
	// lookups has those of each vertex, by its neighbours that are on the left.
	lookups []map[set]*physical.Lookup
}

// column is one of a vertex's.
type column struct {
	ref *algebra.Scalar
	// A set keeps it unless it has all the readers, and always if it is part of the output.
	owner, readers set
	output         bool
}

func (l *Loader) newBlock(graph *hypergraph.Graph, output algebra.ColSet, at position) *Block {
	b := &Block{Graph: graph, loader: l, at: at, flat: graph.IsFlat(), admitted: map[set]bool{}}
	b.groups.Numbering = hypergraph.NewNumbering(graph)
	for i, v := range graph.Vertices {
		b.groups.Put(1<<i, l.Memo.Group(v.Rel))
		b.lookups = append(b.lookups, map[set]*physical.Lookup{})
		for _, ref := range v.Rel.Columns() {
			b.columns = append(b.columns, column{ref, 1 << i, graph.Readers(ref.Column), output.Has(ref.Column)})
		}
	}
	return b
}

// visit goes through the splits, each after those of its sides. It reports whether it got to the end.
func (b *Block) visit(v hypergraph.Visitor) bool {
	if b.along == nil {
		return b.Splits(v, 3*b.loader.Limits.Tries)
	}
	b.visitRuns(v)
	return true
}

// shortRun is the most vertices that visitRuns takes off either end of a run.
const shortRun = 2

// visitRuns visits only splits of runs of vertices that are neighbours in a tree, which is linearized DP: those that the
// tree has, and those that take a short run off one end.
func (b *Block) visitRuns(v hypergraph.Visitor) {
	order, cuts := b.along.vertices, map[set]int{}
	for t := range b.along.joins {
		cuts[hypergraph.SetOf(t.vertices...)] = len(t.left.vertices)
	}
	upTo := make([]set, len(order)+1)
	for i, vertex := range order {
		upTo[i+1] = upTo[i] | 1<<vertex
	}
	for length := 2; length <= len(order); length++ {
		for from := 0; from+length <= len(order); from++ {
			run := upTo[from+length] ^ upTo[from]
			for cut := 1; cut < length; cut++ {
				if left := upTo[from+cut] ^ upTo[from]; min(cut, length-cut) <= shortRun || cut == cuts[run] {
					b.visitOne(v, left, run^left)
				}
			}
		}
	}
}

func (b *Block) visitOne(v hypergraph.Visitor, x, y set) {
	if (b.Joinable(x, y) || b.Joinable(y, x)) && v.Usable(x) {
		v.Split(x, y)
	}
}

// oriented gives the split into two sets, unless the search is for left-deep trees and it cannot be part of one.
func (b *Block) oriented(x, y set) (Split, bool) {
	if b.IsAttachment(x) {
		x, y = y, x
	}
	return Split{x, y}, !b.loader.Planner.LeftDeep || x.Single() || y.Single()
}

// lister notes splits, up to a number.
type lister struct {
	*Block
	room int
}

func (l *lister) Usable(s set) bool { return l.room >= 0 && l.Joins(s) }

func (l *lister) Split(x, y set) {
	if sp, allowed := l.oriented(x, y); allowed && l.Joins(y) {
		l.splits[x|y] = append(l.splits[x|y], sp)
		l.room--
	}
}

// list notes all splits. It reports whether they join the whole block, and are no more than some.
func (b *Block) list(most int) bool {
	b.count()
	b.splits = map[set][]Split{}
	l := &lister{b, most}
	return b.visit(l) && l.room >= 0 && b.Joins(b.All())
}

// Joins reports whether a set is one vertex, or has a listed split.
func (b *Block) Joins(s hypergraph.Set) bool {
	return s != 0 && s&^b.All() == 0 && s.Single() || b.splits[s] != nil
}

// SplitsOf gives the listed splits of a set.
func (b *Block) SplitsOf(s hypergraph.Set) []Split { return b.splits[s] }

// Group gives the group of a set that [Block.Joins].
func (b *Block) Group(s hypergraph.Set) *memo.Group {
	if g := b.groups.At(s); g != nil {
		return g
	}
	b.Group(b.splits[s][0].Left)
	b.Group(b.splits[s][0].Right)
	return b.groupOf(b.splits[s][0])
}

// groupOf gives the group that a split makes. Its sides have theirs.
func (b *Block) groupOf(sp Split) *memo.Group {
	if g := b.canonicalGroup(sp.Left | sp.Right); g != nil {
		return g
	}
	return b.newGroup(sp)
}

// canonicalGroup gives nil for a set that has no group yet, and no canonical order.
func (b *Block) canonicalGroup(s set) *memo.Group {
	if g := b.groups.At(s); g != nil {
		return g
	}
	if last := b.Last(s); last != 0 && b.flat && b.canonicalGroup(s&^last) != nil {
		return b.newGroup(Split{s &^ last, last})
	}
	return nil
}

func (b *Block) newGroup(basis Split) *memo.Group {
	var room [32]*algebra.Scalar
	columns, s := algebra.List(room[:0]), basis.Left|basis.Right
	for i := range b.columns {
		if c := &b.columns[i]; c.owner&s != 0 && (c.output || c.readers&^s != 0) {
			columns = append(columns, c.ref)
		}
	}
	g := b.loader.Memo.GroupOf(b.Node(basis, b.groups.At(basis.Left), b.groups.At(basis.Right)), b.loader.Memo.Clone(columns), b.flat)
	b.groups.Put(s, g)
	return g
}

// Node gives the join for a split, over two groups.
func (b *Block) Node(sp Split, left, right *memo.Group) *algebra.Rel {
	var room [16]*algebra.Scalar
	op, on := b.Join(sp.Left, sp.Right, room[:0])
	return b.loader.Memo.Apply(op, algebra.Subs{b.loader.Memo.Clone(on)}, &left.Ref, &right.Ref)
}

// admit makes a split an expression of its group, both ways round. Its sides have their groups.
func (b *Block) admit(sp Split, outpriced bool) {
	m, g := b.loader.Memo, b.groupOf(sp)
	for _, sp := range []Split{sp, {sp.Right, sp.Left}} {
		if size := m.Size; !b.IsAttachment(sp.Left) {
			if e := m.Add(g, b.Node(sp, b.groups.At(sp.Left), b.groups.At(sp.Right))); e != nil {
				e.Enumerated, e.Outpriced = true, outpriced && (m.Size > size || e.Outpriced)
			}
		}
	}
	b.loader.Planner.Forget(g)
}

func (b *Block) admitAll(s set, outpriced bool) {
	if b.admitted[s] {
		return
	}
	b.admitted[s] = true
	for _, sp := range slices.Backward(b.splits[s]) {
		b.admitAll(sp.Left, outpriced)
		b.admitAll(sp.Right, outpriced)
		b.admit(sp, outpriced)
	}
}

// EndSite gives the site where the cost of a group for the whole block is judged: the result's, if its rows go there as they are.
func (b *Block) EndSite(whole *memo.Group) int {
	if b.loader.At >= 0 && b.at == (position{}) {
		return b.loader.At
	}
	site, _ := b.loader.Planner.Best(whole).Cheapest()
	return site
}
