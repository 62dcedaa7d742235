package memo

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/arena"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rules"
)

// Group is a set of equivalent expressions, with the columns that are wanted of them.
type Group struct {
	// Ref stands for the group in trees.
	Ref   algebra.Rel
	Exprs []*Expr
	// Vertex says that it is one relation of a join, whatever it is made of.
	Vertex bool
	// Private says that no tree finds it, and that rules neither see nor add to its expressions.
	Private bool
	// Site is the only one where it may be computed, or "".
	Site string

	class      algebra.Class
	properties algebra.Properties
	identity
	entry entry // the first that leads to it
	// Most groups have few expressions.
	fewExprs   [2]*Expr
	fewMembers [2]*algebra.Rel
}

// ID numbers the groups of a memo from 0.
func (g *Group) ID() int { return g.class.ID }

// Relations counts those that the group joins.
func (g *Group) Relations() int { return g.relations }

// Expr is one operator of a group. Its inputs are groups.
type Expr struct {
	Node *algebra.Rel
	Derivation
	// Enumerated says that the join enumerator has applied the laws to it.
	Enumerated bool
	// Outpriced says that the enumerator found other orders cheaper, and kept it only for rules that state no bound.
	Outpriced bool

	hash uint64
	next *Expr // of the same key
}

// Copies reports whether an expression reads more leaves than its group has.
func (e *Expr) Copies(g *Group) bool {
	leaves := 0
	for _, input := range e.Node.Inputs {
		leaves += int(input.Census().Leaves)
	}
	return leaves > int(g.Ref.Census().Leaves)
}

// Derivation says that a rule made an expression from another. It is zero for the query's own and the enumerator's.
type Derivation struct {
	Rule   *rules.Rule
	Origin *Expr
}

type exprKey struct {
	group int
	hash  uint64
}

// entry says which group has a node's rows, with some columns.
type entry struct {
	node  *algebra.Rel
	group *Group
	next  *entry
}

// Memo belongs to one search.
type Memo struct {
	Groups []*Group
	// Size counts the expressions that have been added.
	Size int
	// Projective says that columns which nothing reads are dropped.
	Projective bool
	// Arena has the memory of the whole search.
	Arena *arena.Arena

	groupSlab  *arena.Slab[Group]
	exprSlab   *arena.Slab[Expr]
	nodes      *arena.Slab[node]
	properties *arena.Slab[algebra.Properties]
	uncut      algebra.List
	rows       hypergraph.Rows
	entries    map[uint64]*entry
	exprs      map[exprKey]*Expr
	derivation Derivation // of the expressions that are being added
	hashMask   uint64     // lets a test make hashes collide
}

// New gives an empty memo, which orders the relations of a join by their rows.
func New(rows hypergraph.Rows, projective bool) *Memo {
	a := arena.New()
	return &Memo{
		Projective: projective, Arena: a, groupSlab: arena.Of[Group](a), exprSlab: arena.Of[Expr](a), nodes: arena.Of[node](a), properties: arena.Of[algebra.Properties](a),
		rows: rows, entries: arena.Map[uint64, *entry](a), exprs: map[exprKey]*Expr{}, hashMask: ^uint64(0),
	}
}

// Group gives the group that a node stands for.
func (m *Memo) Group(ref *algebra.Rel) *Group { return m.Groups[ref.Class.ID] }

// GroupOf finds or makes the group that keeps some columns of a node over groups. It adds no expression. A caller that has a
// join in its canonical order says so, which is quicker.
func (m *Memo) GroupOf(node *algebra.Rel, columns algebra.List, isCanonical bool) *Group {
	g, made := m.findOrMake(node, columns)
	if made && !isCanonical {
		g.class.Basis = hypergraph.Canonical(node, m.rows)
	}
	return g
}

func (m *Memo) findOrMake(node *algebra.Rel, columns algebra.List) (g *Group, made bool) {
	id := m.identify(node)
	hash := id.hash(columns)
	if g = m.find(hash, node, columns); g != nil {
		return g, false
	}
	g = m.newGroup(id, hash, node, columns)
	m.register(hash, node, g)
	return g, true
}

func (m *Memo) find(hash uint64, node *algebra.Rel, columns algebra.List) *Group {
	for e := m.entries[hash&m.hashMask]; e != nil; e = e.next {
		if sameItems(e.group.Ref.Subs[0], columns, (*algebra.Scalar).Equal) && m.sameRows(e.node, node) {
			return e.group
		}
	}
	return nil
}

func (m *Memo) register(hash uint64, node *algebra.Rel, g *Group) {
	e := &g.entry
	if e.group != nil {
		e = arena.Of[entry](m.Arena).New()
	}
	*e, m.entries[hash&m.hashMask] = entry{node, g, m.entries[hash&m.hashMask]}, e
}

func (m *Memo) newGroup(id identity, hash uint64, basis *algebra.Rel, columns algebra.List) *Group {
	g := m.groupSlab.New()
	g.identity, g.class = id, algebra.Class{ID: len(m.Groups), Hash: hash, Basis: basis, Members: g.fewMembers[:0]}
	g.Exprs = g.fewExprs[:0]
	g.Ref.Op, g.Ref.Subs[0], g.Ref.Class = algebra.Group, columns, &g.class
	g.Ref.DeriveInto(&g.properties)
	m.Groups = append(m.Groups, g)
	return g
}

// NewPrivate gives an empty [Group.Private] group for some columns of a node over groups.
func (m *Memo) NewPrivate(node *algebra.Rel, columns algebra.List) *Group {
	id := m.identify(node)
	g := m.newGroup(id, algebra.Mix(id.hash(columns), uint64(len(m.Groups))), hypergraph.Canonical(node, m.rows), columns)
	g.Private = true
	return g
}

// Twin gives an empty [Group.Private] group with the rows and columns of another.
func (m *Memo) Twin(g *Group) *Group {
	twin := m.newGroup(g.identity, algebra.Mix(g.class.Hash, uint64(len(m.Groups))), g.class.Basis, g.Ref.Columns())
	twin.Private, twin.Vertex = true, g.Vertex
	return twin
}

// Add makes a node over groups an expression of g, unless it is one, and gives that. It gives nil if g is an input.
func (m *Memo) Add(g *Group, node *algebra.Rel) *Expr {
	hash := nodeHash(node) & m.hashMask
	if e := m.exprLike(g, hash, node); e != nil || slices.Contains(node.Inputs, &g.Ref) {
		return e
	}
	e := m.exprSlab.New()
	e.Node, e.Derivation, e.hash = node, m.derivation, hash
	m.enrol(g, e)
	m.Size++
	return e
}

// unindexed is how many of a group's expressions are found by going through them.
const unindexed = 16

func (m *Memo) exprLike(g *Group, hash uint64, node *algebra.Rel) *Expr {
	for _, e := range g.Exprs[:min(len(g.Exprs), unindexed)] {
		if e.hash == hash && sameNode(e.Node, node) {
			return e
		}
	}
	if len(g.Exprs) <= unindexed {
		return nil
	}
	e := m.exprs[exprKey{g.ID(), hash}]
	for e != nil && !sameNode(e.Node, node) {
		e = e.next
	}
	return e
}

func (m *Memo) enrol(g *Group, e *Expr) {
	if key := (exprKey{g.ID(), e.hash}); len(g.Exprs) >= unindexed {
		e.next, m.exprs[key] = m.exprs[key], e
	}
	if g.Exprs = append(g.Exprs, e); !g.Private {
		g.class.Members = append(g.class.Members, e.Node)
	}
}

// Retain leaves a group only some of its expressions.
func (m *Memo) Retain(g *Group, kept []*Expr) {
	for _, e := range g.Exprs[min(len(g.Exprs), unindexed):] {
		delete(m.exprs, exprKey{g.ID(), e.hash})
	}
	g.Exprs, g.class.Members = nil, nil
	for _, e := range kept {
		m.enrol(g, e)
	}
}

// ByGroup holds a value for each group, which is zero at first.
type ByGroup[T any] struct {
	values []*T
	slab   *arena.Slab[T]
}

// NewByGroup gives one for the groups of a memo.
func NewByGroup[T any](m *Memo) ByGroup[T] { return ByGroup[T]{slab: arena.Of[T](m.Arena)} }

// At gives a group's value.
func (b *ByGroup[T]) At(g *Group) *T {
	if id := g.ID(); id < len(b.values) && b.values[id] != nil {
		return b.values[id]
	}
	return b.add(g.ID())
}

func (b *ByGroup[T]) add(id int) *T {
	if missing := id + 1 - len(b.values); missing > 0 {
		b.values = append(b.values, make([]*T, missing)...)
	}
	b.values[id] = b.slab.New()
	return b.values[id]
}
