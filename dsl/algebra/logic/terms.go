package logic

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// term is an expression that the solver knows something of. The root of a class of terms that are all equal, or all
// NULL, holds the values left to the class.
type term struct {
	x      *algebra.Scalar
	key    uint64
	line   line
	parent int
	rank   int
	set    valueSet
}

// change is what a term was before a case was tried.
type change struct {
	id  int
	was term
}

// postponed is a restriction of a large set, which is cheaper to make along with the others.
type postponed struct {
	id  int
	set valueSet
}

// lookup gives a term's number or, if it has none, -1 and the key to give it.
func (s *solver) lookup(x *algebra.Scalar) (id int, key uint64) {
	for key = x.Hash(); ; key++ {
		id, ok := s.ids[key]
		if !ok {
			return -1, key
		}
		if s.terms[id].x.Equal(x) {
			return id, key
		}
	}
}

var (
	booleanCuts = [...]cut{{n: 0}, {n: 2}}
	booleans    = valueSet{cuts: booleanCuts[:], null: true}
)

// intern gives a term's number, adding it if need be.
func (s *solver) intern(x *algebra.Scalar) int {
	id, key := s.lookup(x)
	if id >= 0 {
		return id
	}
	id = len(s.terms)
	s.ids[key] = id
	s.terms = append(s.terms, term{x: x, key: key, line: lineOf(&x.Type), parent: id, set: everything})
	switch t := &s.terms[id]; {
	case x.Op == algebra.Const:
		t.set = valueSet{open: !x.Value.Null, null: x.Value.Null}
	case x.Type.Kind == algebra.KindBool:
		t.set = booleans
	}
	if len(x.Args) > 0 {
		s.compounds = append(s.compounds, id)
	}
	return id
}

func (s *solver) root(id int) int {
	for s.terms[id].parent != id {
		id = s.terms[id].parent
	}
	return id
}

func (s *solver) class(id int) *term { return &s.terms[s.root(id)] }

// edit gives a term to change, in a way that can be undone.
func (s *solver) edit(id int) *term {
	if id < s.guarded {
		s.trail = append(s.trail, change{id, s.terms[id]})
	}
	s.changed = true
	return &s.terms[id]
}

// narrow takes from a class the values that are not in a set. Like all that follows, it is false on a contradiction.
func (s *solver) narrow(id int, set valueSet) bool {
	id = s.root(id)
	t := &s.terms[id]
	set = s.intersect(t.line, t.set, set)
	if set.null != t.set.null || set.open != t.set.open || len(set.cuts) != len(t.set.cuts) ||
		len(set.cuts) > 0 && &set.cuts[0] != &t.set.cuts[0] && !slices.Equal(set.cuts, t.set.cuts) {
		s.edit(id).set = set
	}
	return set.null || set.hasValues()
}

func (s *solver) restrict(r restriction) bool {
	const manyCuts = 16
	id := s.intern(r.term)
	if len(s.class(id).set.cuts) > manyCuts {
		s.postponed = append(s.postponed, postponed{id, r.set})
		return true
	}
	return s.narrow(id, r.set)
}

func (s *solver) restrictPostponed() bool {
	rest := s.postponed
	s.postponed = rest[:0]
	slices.SortStableFunc(rest, func(a, b postponed) int { return cmp.Compare(a.id, b.id) })
	for len(rest) > 0 {
		id := rest[0].id
		var sets []valueSet
		for ; len(rest) > 0 && rest[0].id == id; rest = rest[1:] {
			sets = append(sets, rest[0].set)
		}
		if !s.narrow(id, s.intersectAll(s.terms[id].line, sets)) {
			return false
		}
	}
	return true
}

// merge joins the classes of two terms on one line.
func (s *solver) merge(a, b int) bool {
	if a, b = s.root(a), s.root(b); a == b {
		return true
	}
	if s.terms[a].rank < s.terms[b].rank {
		a, b = b, a
	}
	if s.terms[a].rank == s.terms[b].rank {
		s.edit(a).rank++
	}
	s.edit(b).parent = a
	return s.narrow(a, s.terms[b].set)
}

// checkpoint is a state to come back to.
type checkpoint struct{ terms, compounds, relations, choices, trail int }

func (s *solver) checkpoint() checkpoint {
	s.guarded = len(s.terms)
	return checkpoint{len(s.terms), len(s.compounds), len(s.relations), len(s.choices), len(s.trail)}
}

func (s *solver) undo(to checkpoint) {
	for _, c := range slices.Backward(s.trail[to.trail:]) {
		s.terms[c.id] = c.was
	}
	for i := to.terms; i < len(s.terms); i++ {
		delete(s.ids, s.terms[i].key)
	}
	s.terms, s.compounds, s.relations = s.terms[:to.terms], s.compounds[:to.compounds], s.relations[:to.relations]
	s.choices, s.trail, s.postponed, s.guarded = s.choices[:to.choices], s.trail[:to.trail], s.postponed[:0], to.terms
}
