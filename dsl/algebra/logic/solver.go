package logic

import (
	"slices"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// Satisfiable reports whether the conjuncts can all be TRUE at once. It is true when unsure.
func Satisfiable(conjuncts algebra.List) bool {
	s := newSolver()
	defer s.release()
	return s.assumeAll(conjuncts) && s.decide()
}

// Implies reports whether c is TRUE whenever all the premises are. It is false when unsure.
func Implies(premises algebra.List, c *algebra.Scalar) bool {
	if !c.IsVolatile() && premises.Has(c) {
		return true
	}
	s := newSolver()
	defer s.release()
	s.work += workPerNode * c.Size()
	return !s.assume(claim{c, false, true}) || !s.assumeAll(premises) || !s.decide()
}

// The budget of one question, in steps of some tens of nanoseconds.
const baseWork, workPerNode = 20000, 16

// solver holds what follows from the claims made so far.
type solver struct {
	arena
	ids       map[uint64]int
	terms     []term
	compounds []int // the terms that have arguments
	relations []relation
	choices   []claim // disjunctions over several terms
	postponed []postponed
	trail     []change
	guarded   int  // the terms before this one are older than the last checkpoint
	changed   bool // in this round of propagation
	// Scratch space.
	signatures map[uint64]int
	reached    []int
}

var solvers = sync.Pool{New: func() any { return &solver{ids: map[uint64]int{}, signatures: map[uint64]int{}} }}

func newSolver() *solver {
	s := solvers.Get().(*solver)
	s.work = baseWork
	return s
}

func (s *solver) release() {
	const maxKept = 512 // terms; a larger map is slow to clear
	if cap(s.terms) > maxKept {
		return
	}
	clear(s.ids)
	s.terms, s.trail, s.cuts = s.terms[:0], s.trail[:0], s.cuts[:0]
	s.undo(checkpoint{})
	solvers.Put(s)
}

func (s *solver) assumeAll(conjuncts algebra.List) bool {
	for _, x := range conjuncts {
		s.work += workPerNode * min(x.Size(), 1<<20)
		if !s.assume(claim{x: x, want: true}) {
			return false
		}
	}
	return true
}

// assume takes a claim in, leaving its disjunctions as choices.
func (s *solver) assume(c claim) bool {
	if s.work--; s.work < 0 {
		return true
	}
	c = c.plain()
	x := c.x
	if r := s.restrictionOf(c); r.term != nil {
		return s.restrict(r)
	}
	switch {
	case c.isConnective() && c.needsAll():
		return !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool { return !s.assume(c.about(arg)) })
	case c.isConnective():
		s.choices = append(s.choices, c)
		return true
	case x.IsVolatile():
		return true
	}
	if value := constant(x); value != nil {
		return c.accepts(*value)
	}
	if slices.ContainsFunc(x.Args, (*algebra.Scalar).IsNullConst) && isStrict(x) {
		return c.orNull
	}
	switch {
	case x.Op.IsComparison():
		zoned := x.Args[0].Type == algebra.Timestamptz || x.Args[1].Type == algebra.Timestamptz
		return (!zoned || s.assumeInAnyZone(c)) && s.assumeComparison(c)
	case x.Op == algebra.Like && c.want:
		if passing, _ := s.likeRange(x); len(passing.cuts) > 0 && !s.restrict(restriction{x.Args[0], c.over(passing)}) {
			return false
		}
	case x.Op == algebra.In, x.Op == algebra.NotDistinct:
		if spelled := spellOut(x); spelled != nil && !s.assume(c.about(spelled)) {
			return false
		}
	}
	return s.assumeOpaque(c)
}

func (s *solver) assumeOpaque(c claim) bool {
	return c.x.Type.Kind != algebra.KindBool || s.restrict(restriction{c.x, c.over(s.beside(cut{n: 1}, false))})
}

// spellOut writes a short IN list or an IS NOT DISTINCT FROM with =, or gives nil.
func spellOut(x *algebra.Scalar) *algebra.Scalar {
	const maxItems = 32
	subject, items := x.Args[0], x.Args[1:]
	if len(items) > maxItems || subject.Op == algebra.Tuple {
		return nil
	}
	var cases algebra.List
	for _, item := range items {
		if x.Op == algebra.In && !listsAsEquality(subject.Type, item.Type) {
			return nil
		}
		cases = append(cases, algebra.NewScalar(algebra.Eq, subject, item))
	}
	if x.Op == algebra.NotDistinct {
		bothNull := algebra.NewScalar(algebra.And, algebra.NewScalar(algebra.IsNull, subject), algebra.NewScalar(algebra.IsNull, items[0]))
		cases = algebra.List{algebra.NewScalar(algebra.IsTrue, cases[0]), bothNull}
	}
	return algebra.NewScalar(algebra.Or, cases...)
}

// decide reports whether the claims can hold together. If so, it leaves the solver in a case where they may.
func (s *solver) decide() bool { return s.propagate() && s.choose(s.choices) }

// propagate draws consequences until there are no more.
func (s *solver) propagate() bool {
	const maxRounds = 32
	if !s.restrictPostponed() {
		return false
	}
	for range maxRounds {
		if s.work -= len(s.relations) + len(s.compounds); s.work < 0 {
			break
		}
		s.changed = false
		if !s.propagateRelations() || !s.propagateCompounds() {
			return false
		}
		if !s.changed {
			break
		}
	}
	return true
}

// choose first takes the first case of each choice that fits. Only a choice that is left with none is worth
// splitting on, so unrelated disjunctions do not multiply.
func (s *solver) choose(choices []claim) bool {
	start := s.checkpoint()
	for i, choice := range choices {
		if s.split(choice, nil) {
			continue
		}
		if i == 0 {
			return false
		}
		s.undo(start)
		s.work -= len(choices)
		return s.split(choice, slices.Concat(choices[:i], choices[i+1:]))
	}
	return true
}

// split looks for a case of one choice in which the other choices can be made too.
func (s *solver) split(choice claim, others []claim) bool {
	for _, arg := range choice.x.Args {
		if s.work < 0 {
			return true
		}
		start := s.checkpoint()
		if s.assume(choice.about(arg)) && s.propagate() {
			s.choices = append(s.choices, others...)
			s.work -= len(others) / 8
			if s.choose(s.choices[start.choices:]) {
				return true
			}
		}
		s.undo(start)
	}
	return false
}
