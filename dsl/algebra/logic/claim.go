package logic

import (
	"slices"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// claim says that a condition has the truth value want or, with orNull, that it lacks the opposite one.
type claim struct {
	x            *algebra.Scalar
	want, orNull bool
}

func (c claim) about(x *algebra.Scalar) claim { return claim{x, c.want, c.orNull} }

// plain gives the same claim with no NOT or IS TRUE on top.
func (c claim) plain() claim {
	for {
		switch c.x.Op {
		case algebra.Not:
			c = claim{c.x.Args[0], !c.want, c.orNull}
		case algebra.IsTrue:
			c = claim{c.x.Args[0], c.want, !c.want}
		default:
			return c
		}
	}
}

func (c claim) isConnective() bool { return c.x.Op == algebra.And || c.x.Op == algebra.Or }

// needsAll reports whether a claim about a connective is the same claim about all its arguments, not just one.
func (c claim) needsAll() bool { return (c.x.Op == algebra.And) == c.want }

func (c claim) accepts(value algebra.Datum) bool {
	return value.Null && c.orNull || !value.Null && isTrue(value) == c.want
}

// over turns the values for which a strict condition is true into those for which the claim holds.
func (c claim) over(passing valueSet) valueSet {
	return valueSet{passing.cuts, passing.open == c.want, c.orNull}
}

// restriction says that a term's value is in a set. With no term it says nothing.
type restriction struct {
	term *algebra.Scalar
	set  valueSet
}

// constant gives the value of an expression that reads nothing, or nil.
func constant(x *algebra.Scalar) *algebra.Datum {
	if x.Op == algebra.Const {
		return &x.Value
	}
	if x.Op == algebra.Ref || !x.Reads().IsEmpty() {
		return nil
	}
	if value, ok := Eval(x, nil); ok {
		return new(value)
	}
	return nil
}

// longConditions keeps the sets of the last few long conditions: rules ask about one IN list again for each fragment.
var longConditions struct {
	sync.Mutex
	claims       [32]claim
	restrictions [32]restriction
	next         int
}

const longCondition = 200 // nodes

// restrictionOf gives the restriction that means just what a claim does, if it is about one term.
func (s *solver) restrictionOf(c claim) restriction {
	if c.x.Size() < longCondition {
		return s.translate(c)
	}
	kept := &longConditions
	kept.Lock()
	defer kept.Unlock()
	if i := slices.Index(kept.claims[:], c); i >= 0 {
		return kept.restrictions[i]
	}
	work := s.work
	r := s.translate(c)
	s.work = work // an answer must not depend on what was kept
	r.set.cuts = slices.Clone(r.set.cuts)
	kept.claims[kept.next], kept.restrictions[kept.next] = c, r
	kept.next = (kept.next + 1) % len(kept.claims)
	return r
}

func (s *solver) translate(c claim) restriction {
	c = c.plain()
	x := c.x
	switch {
	case x.IsVolatile():
	case x.Op.IsComparison():
		if term, passing := s.comparison(x.Op, x.Args[0], x.Args[1]); term != nil {
			return restriction{term, c.over(passing)}
		}
	case c.isConnective():
		return s.translateConnective(c)
	case x.Op == algebra.In:
		return s.translateList(c)
	case x.Op == algebra.IsNull && x.Args[0].Op != algebra.Const && x.Args[0].Op != algebra.Tuple:
		return restriction{x.Args[0], valueSet{open: !c.want, null: c.want}}
	case x.Op == algebra.NotDistinct:
		if term, passing := s.comparison(algebra.Eq, x.Args[0], x.Args[1]); term != nil {
			return restriction{term, claim{want: c.want, orNull: !c.want}.over(passing)}
		}
	case x.Op == algebra.Like && x.Args[0].Op != algebra.Const:
		if passing, exact := s.likeRange(x); exact {
			return restriction{x.Args[0], c.over(passing)}
		}
	case x.Op == algebra.Ref && x.Type.Kind == algebra.KindBool:
		return restriction{x, c.over(s.beside(cut{n: 1}, false))}
	}
	return restriction{}
}

// comparison gives the term that is compared with a constant, if there is one, and the values that pass.
func (s *solver) comparison(op *algebra.Op, term, other *algebra.Scalar) (*algebra.Scalar, valueSet) {
	value, own := constant(other), constant(term)
	if (value == nil) == (own == nil) {
		return nil, valueSet{}
	}
	if value == nil {
		op, term, other, value = op.Mirrored(), other, term, own
	}
	if value.Null {
		return nil, valueSet{}
	}
	below, above, ok := around(&term.Type, &other.Type, value)
	if !ok {
		return nil, valueSet{}
	}
	return term, s.comparing(op, below, above)
}

func (s *solver) translateList(c claim) restriction {
	term, items := c.x.Args[0], c.x.Args[1:]
	if len(items) == 0 || term.Op == algebra.Const {
		return restriction{}
	}
	l, hasNull := lineOf(&term.Type), false
	belows := make([]cut, 0, 16)
	for _, item := range items {
		value := constant(item)
		if value == nil {
			return restriction{}
		}
		if value.Null {
			hasNull = true
			continue
		}
		below, above, ok := around(&term.Type, &item.Type, value)
		if !ok || !listsAsEquality(term.Type, item.Type) {
			return restriction{}
		}
		if below != above {
			belows = append(belows, below)
		}
	}
	switch { // with a NULL in it, the list is never false
	case hasNull && c.want && c.orNull:
		return restriction{term, everything}
	case hasNull && !c.want && !c.orNull:
		return restriction{term, valueSet{}}
	}
	return restriction{term, c.over(s.points(l, belows))}
}

func (s *solver) translateConnective(c claim) restriction {
	var term *algebra.Scalar
	sets := make([]valueSet, 0, 8)
	for _, arg := range c.x.Args {
		s.work--
		r := s.translate(c.about(arg))
		if r.term == nil || term != nil && !term.Equal(r.term) {
			return restriction{}
		}
		if term = r.term; !c.needsAll() {
			r.set = r.set.complement()
		}
		sets = append(sets, r.set)
	}
	set := s.intersectAll(lineOf(&term.Type), sets)
	if !c.needsAll() {
		set = set.complement()
	}
	return restriction{term, set}
}
