package logic

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// relation says that a comparison (=, <>, < or <=) holds between two terms, unless one of them is NULL.
type relation struct {
	op   *algebra.Op
	a, b int
}

// assumeComparison takes in a comparison that is no restriction of one term.
func (s *solver) assumeComparison(c claim) bool {
	op, a, b := c.x.Op, c.x.Args[0], c.x.Args[1]
	if op == algebra.Gt || op == algebra.Ge {
		op, a, b = op.Mirrored(), b, a
	}
	if !orderedAlike(op, &a.Type, &b.Type) {
		if op == algebra.Ne {
			op, c.want = algebra.Eq, !c.want
		}
		if op == algebra.Eq && a.Hash() > b.Hash() {
			a, b = b, a
		}
		if op != c.x.Op || a != c.x.Args[0] {
			c.x = algebra.NewScalar(op, a, b)
		}
		return s.assumeOpaque(c)
	}
	if !c.want {
		if op = op.Negated(); op == algebra.Gt || op == algebra.Ge {
			op, a, b = op.Mirrored(), b, a
		}
	}
	r := relation{op, s.intern(a), s.intern(b)}
	if !c.orNull {
		if !s.narrow(r.a, notNull) || !s.narrow(r.b, notNull) {
			return false
		}
		if op == algebra.Eq && s.terms[r.a].line == s.terms[r.b].line {
			return s.merge(r.a, r.b)
		}
	}
	if op == algebra.Eq && s.terms[r.a].line != s.terms[r.b].line {
		s.relations = append(s.relations, relation{algebra.Le, r.a, r.b}, relation{algebra.Le, r.b, r.a})
	} else {
		s.relations = append(s.relations, r)
	}
	return true
}

// orderedAlike reports whether comparing values of two types is transitive: neither is rounded or trimmed for it.
func orderedAlike(op *algebra.Op, a, b *algebra.Type) bool {
	if a.Kind == algebra.KindOther {
		return *a == *b && (op == algebra.Eq || op == algebra.Ne)
	}
	return a.Kind == b.Kind && a.Kind != algebra.KindUnknown || isExact(a.Kind) && isExact(b.Kind) || isMoment(a.Kind) && isMoment(b.Kind)
}

func (s *solver) inForce(r relation) bool { return !s.class(r.a).set.null && !s.class(r.b).set.null }

func (s *solver) propagateRelations() bool {
	for _, r := range s.relations {
		if s.work < 0 {
			break
		}
		if !s.enforce(r) {
			return false
		}
	}
	return true
}

func (s *solver) enforce(r relation) bool {
	a, b := s.root(r.a), s.root(r.b)
	if a == b {
		return holds(r.op, 0) || s.narrow(a, notNull.complement())
	}
	sameLine := s.terms[a].line == s.terms[b].line
	switch {
	case !s.inForce(r):
		return true
	case r.op == algebra.Eq:
		return s.merge(a, b)
	case r.op == algebra.Ne && sameLine:
		return s.avoid(a, b) && s.avoid(b, a)
	case r.op == algebra.Ne:
		return !s.reaches(a, b) || !s.reaches(b, a)
	case s.reaches(b, a):
		return r.op == algebra.Le && (!sameLine || s.merge(a, b))
	}
	return !sameLine || s.passBounds(a, b, r.op == algebra.Lt)
}

// avoid takes from class a the only value of class b.
func (s *solver) avoid(a, b int) bool {
	t := &s.terms[b]
	return !t.set.isPoint(t.line) || s.narrow(a, t.set.complement())
}

// reaches reports whether a chain of < and <= leads from one class to another.
func (s *solver) reaches(from, to int) bool {
	s.reached = append(s.reached[:0], from)
	for i := 0; i < len(s.reached) && s.work >= 0; i++ {
		s.work -= 1 + len(s.relations)/4
		for _, r := range s.relations {
			if r.op == algebra.Eq || r.op == algebra.Ne || s.root(r.a) != s.reached[i] || !s.inForce(r) {
				continue
			}
			next := s.root(r.b)
			if next == to {
				return true
			}
			if !slices.Contains(s.reached, next) {
				s.reached = append(s.reached, next)
			}
		}
	}
	return false
}

// passBounds gives the greater class the lower bound of the lesser, and the lesser the upper bound of the greater.
func (s *solver) passBounds(lesser, greater int, strict bool) bool {
	discrete := s.terms[lesser].line.isDiscrete()
	if set := s.terms[lesser].set; !set.open && len(set.cuts) > 0 {
		bound := set.cuts[0]
		if strict && (discrete || bound.n == 0) {
			bound.n++
		}
		if !s.narrow(greater, s.beside(bound, false)) {
			return false
		}
	}
	if set := s.terms[greater].set; !set.holdsAfter(len(set.cuts)) && len(set.cuts) > 0 {
		bound := set.cuts[len(set.cuts)-1]
		if strict && (discrete || bound.n == 1) {
			bound.n--
		}
		return s.narrow(lesser, s.beside(bound, true))
	}
	return true
}
