package search

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// group is a set of equivalent operators, with the columns that are wanted of them.
type group struct {
	ref     algebra.Rel // what stands for the group in trees
	class   algebra.Class
	members []*member
	// vertex says that it is one relation of a block, whatever it is made of.
	vertex bool
	// fixed says that a strategy has chosen its members, which rules neither see nor add to.
	fixed bool
	// pin is one more than the only site where it may be computed, or 0.
	pin int
	identity
	prices
	progress
}

// identity says what a group computes, apart from which columns it keeps.
type identity struct {
	// signature adds up over the leaves and conjuncts of a join, so it is the same for every bracketing.
	signature uint64
	leaves    int
}

// member is one operator of a group. Its inputs are groups.
type member struct {
	node *algebra.Rel
	hash uint64
	// rule made it from the member origin. Both are nil for a member of the first tree, or one that a law gave.
	rule   *rules.Rule
	origin *member
	// enumerated says that the enumerator has applied the laws to it.
	enumerated bool
	explored
}

type memberKey struct {
	group int
	hash  uint64
}

// memo holds the groups.
type memo struct {
	groups  []*group
	byHash  map[uint64]*group
	members map[memberKey]*member
	narrows bool
	// rule and origin are those of the members being added.
	rule   *rules.Rule
	origin *member
}

func (m *memo) group(ref *algebra.Rel) *group { return m.groups[ref.Class.ID] }

// sumOfHashes does not depend on the order of a list.
func sumOfHashes(xs algebra.List) (sum uint64) {
	for _, x := range xs {
		sum += x.Hash()
	}
	return sum
}

// nodeHash is the same for nodes over the same groups that differ only in the order of their conjuncts and columns.
func nodeHash(node *algebra.Rel) uint64 {
	if len(node.Inputs) == 0 {
		return node.Hash()
	}
	hash := uint64(node.Op.ID())
	for i, sub := range node.Op.Subscripts {
		if sub.Role == algebra.SortKeys || sub.Role == algebra.Tuples {
			hash = algebra.Mix(hash, node.Subs[i].Hash())
		} else {
			hash = algebra.Mix(hash, sumOfHashes(node.Subs[i]))
		}
	}
	for _, input := range node.Inputs {
		hash = algebra.Mix(hash, input.Class.Hash)
	}
	return hash
}

func (m *memo) identify(node *algebra.Rel) identity {
	if !node.Op.IsJoin() || node.Op == algebra.FullJoin || node.Subs[0].IsVolatile() {
		return identity{nodeHash(node), 1}
	}
	l, r, on := m.group(node.Inputs[0]), m.group(node.Inputs[1]), sumOfHashes(node.Subs[0])
	if node.Op == algebra.Join {
		return identity{l.signature + r.signature + on, l.leaves + r.leaves}
	}
	// The other joins act on their left input, and see their right one as a whole.
	return identity{l.signature + algebra.Mix(algebra.Mix(uint64(node.Op.ID()), on), r.signature), l.leaves + 1}
}

// groupFor finds or makes the group that keeps some columns of a node, without making the node a member.
func (m *memo) groupFor(node *algebra.Rel, columns algebra.List) *group {
	id := m.identify(node)
	hash := algebra.Mix(id.signature, sumOfHashes(columns))
	g := m.byHash[hash]
	if g == nil {
		g = &group{identity: id, class: algebra.Class{ID: len(m.groups), Hash: hash, Basis: node}}
		g.ref = algebra.Rel{Op: algebra.Group, Subs: algebra.Subs{columns}, Class: &g.class}
		m.groups, m.byHash[hash] = append(m.groups, g), g
	}
	return g
}

// add makes a node over groups a member of g, unless it is one, and gives the member.
func (m *memo) add(g *group, node *algebra.Rel) *member {
	key := memberKey{g.class.ID, nodeHash(node)}
	if m.members[key] != nil || slices.Contains(node.Inputs, &g.ref) {
		return m.members[key]
	}
	added := &member{node: node, hash: key.hash, rule: m.rule, origin: m.origin}
	m.enrol(g, added)
	return added
}

func (m *memo) enrol(g *group, added *member) {
	m.members[memberKey{g.class.ID, added.hash}] = added
	g.members, g.class.Members = append(g.members, added), append(g.class.Members, added.node)
}

// clear takes all members out of a group.
func (m *memo) clear(g *group) {
	for _, old := range g.members {
		delete(m.members, memberKey{g.class.ID, old.hash})
	}
	g.members, g.class.Members = nil, nil
}

// insert gives the group of a tree, of whose columns at least the needed ones are kept.
func (m *memo) insert(r *algebra.Rel, needed algebra.ColSet) *group {
	return m.insertWith(r, needed, m.insert)
}

// inserter puts a subtree into the memo.
type inserter func(r *algebra.Rel, needed algebra.ColSet) *group

func (m *memo) insertWith(r *algebra.Rel, needed algebra.ColSet, below inserter) *group {
	if r.Class != nil {
		return m.group(r)
	}
	if !m.narrows {
		needed = r.ColumnSet()
	}
	needed = needed.Intersection(r.ColumnSet())
	if m.absorbs(r, needed) {
		return m.exactly(below(r.Inputs[0], needed), needed)
	}
	node := m.overGroups(r, needed, below)
	g := m.groupFor(node, r.Columns().Within(needed))
	m.add(g, node)
	return g
}

// insertInto adds a rule's replacement to the group whose member it was made from. It gives nil if that has the group
// itself as an input.
func (m *memo) insertInto(g *group, r *algebra.Rel) *member {
	needed := g.ref.ColumnSet()
	for r.Class == nil && m.absorbs(r, needed) {
		r = r.Inputs[0]
	}
	if r.Class != nil {
		r = algebra.New(algebra.Project, algebra.Subs{g.ref.Columns()}, r)
	}
	node := m.overGroups(r, needed, m.insert)
	// Whoever builds this node later shall find g.
	if hash := algebra.Mix(m.identify(node).signature, sumOfHashes(g.ref.Columns())); m.byHash[hash] == nil {
		m.byHash[hash] = g
	}
	return m.add(g, node)
}

// absorbs reports whether r only drops columns, which a group does by itself.
func (m *memo) absorbs(r *algebra.Rel, needed algebra.ColSet) bool {
	return m.narrows && r.Op == algebra.Project && !slices.ContainsFunc(r.Subs[0], func(item *algebra.Scalar) bool {
		return needed.Has(item.Column) && (item.Op != algebra.Ref || !r.Inputs[0].ColumnSet().Has(item.Column))
	})
}

// exactly gives a group with the rows of g and no more than the needed columns.
func (m *memo) exactly(g *group, needed algebra.ColSet) *group {
	if g.ref.ColumnSet().SubsetOf(needed) {
		return g
	}
	columns := g.ref.Columns().Within(needed)
	node := algebra.New(algebra.Project, algebra.Subs{columns}, &g.ref)
	narrow := m.groupFor(node, columns)
	m.add(narrow, node)
	return narrow
}

// overGroups gives r with each input put into the memo.
func (m *memo) overGroups(r *algebra.Rel, needed algebra.ColSet, below inserter) *algebra.Rel {
	if len(r.Inputs) == 0 {
		return r
	}
	subs, inputs := r.Subs, make([]*algebra.Rel, len(r.Inputs))
	if r.Op == algebra.Project && m.narrows {
		subs[0] = subs[0].Filter(func(item *algebra.Scalar) bool { return needed.Has(item.Column) })
		needed = subs[0].Reads()
	} else {
		needed = needed.Union(r.Reads())
	}
	switch {
	case r.Op == algebra.Limit:
		needed = needed.Union(r.Inputs[0].Order().Reads())
	case r.Op.IsDependent():
		needed = needed.Union(r.Inputs[1].Outer())
	}
	for i, input := range r.Inputs {
		wanted := needed
		if comparesRows(r.Op) {
			wanted = input.ColumnSet()
		}
		g := below(input, wanted)
		if r.Op == algebra.UnionAll && m.narrows {
			g = m.exactly(g, wanted)
		}
		inputs[i] = &g.ref
	}
	return &algebra.Rel{Op: r.Op, Subs: subs, Inputs: inputs}
}

// comparesRows reports whether every column of an operator's inputs bears on which rows it gives.
func comparesRows(op *algebra.Op) bool {
	op = op.Logical()
	return op == algebra.Distinct || op == algebra.Divide || op.IsSetOperator() && op != algebra.UnionAll
}

// settle gives each group of joins the same basis and the same order of members, and so the same estimates from here
// on, in whichever order they were found.
func (m *memo) settle() {
	for _, g := range m.groups {
		if g.leaves == 1 || g.fixed || len(g.members) < 2 && g.surveyed {
			continue
		}
		slices.SortStableFunc(g.members, func(a, b *member) int { return cmp.Compare(a.hash, b.hash) })
		for i, candidate := range g.members {
			if g.class.Members[i] = candidate.node; candidate.node.Op == algebra.Join && len(candidate.node.Subs[0]) > 1 {
				candidate.node.Subs[0] = slices.SortedFunc(slices.Values(candidate.node.Subs[0]), func(a, b *algebra.Scalar) int {
					return cmp.Compare(a.Hash(), b.Hash())
				})
			}
			if !g.surveyed && m.identify(candidate.node) == g.identity && !m.peelsLess(g.class.Basis, candidate.node) {
				g.class.Basis = candidate.node
			}
		}
	}
}

// peelsLess orders the splits of a set of leaves by their right side: the smallest first.
func (m *memo) peelsLess(a, b *algebra.Rel) bool {
	return m.peeled(a.Op, m.group(a.Inputs[1])).before(m.peeled(b.Op, m.group(b.Inputs[1])))
}

func (m *memo) peeled(op *algebra.Op, right *group) identity {
	if op != algebra.Join {
		return identity{right.signature, 1}
	}
	return right.identity
}

func (a identity) before(b identity) bool {
	return a.leaves < b.leaves || a.leaves == b.leaves && a.signature < b.signature
}
