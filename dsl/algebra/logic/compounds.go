package logic

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// propagateCompounds links each term that has arguments to them, and to the terms that compute the same.
func (s *solver) propagateCompounds() bool {
	for i := 0; i < len(s.compounds) && s.work >= 0; i++ {
		if id := s.compounds[i]; !s.propagateNulls(id) || !s.evaluate(id) {
			return false
		}
	}
	if len(s.compounds) < 2 {
		return true
	}
	clear(s.signatures)
	for _, id := range s.compounds {
		if s.work < 0 {
			break
		}
		t := &s.terms[id]
		signature := s.signature(t.x)
		other, seen := s.signatures[signature]
		if !seen {
			s.signatures[signature] = id
		} else if s.congruent(t.x, s.terms[other].x) && !s.merge(id, other) {
			return false
		}
	}
	return true
}

// propagateNulls knows that a strict term that is not NULL has no NULL argument, and that an operator makes no NULL
// of its own.
func (s *solver) propagateNulls(id int) bool {
	x, set := s.terms[id].x, s.class(id).set
	if set.null && set.hasValues() || !isStrict(x) {
		return true
	}
	if set.null {
		return !s.neverNull(x, true)
	}
	for _, arg := range x.Args {
		if arg.Op != algebra.Const && !s.narrow(s.intern(arg), notNull) {
			return false
		}
	}
	return true
}

// neverNull reports whether x cannot be NULL; with byArguments, whatever is known of x itself.
func (s *solver) neverNull(x *algebra.Scalar, byArguments bool) bool {
	s.work--
	if x.Op == algebra.Const {
		return !x.Value.Null
	}
	if id, _ := s.lookup(x); !byArguments && id >= 0 && !s.class(id).set.null {
		return true
	}
	return s.work >= 0 && x.Op != algebra.Call && isStrict(x) && !slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool {
		return arg.Type.Kind == algebra.KindOther || arg.Type.Kind == algebra.KindUnknown || !s.neverNull(arg, false)
	})
}

// evaluate computes a term of one column for each value that the column has left, if they are few: so id = 6
// contradicts id % 4 = 1.
func (s *solver) evaluate(id int) bool {
	x := s.terms[id].x
	if x.Op == algebra.Owner || x.Reads().Len() != 1 {
		return true
	}
	ref := x
	for ref.Op != algebra.Ref {
		ref = ref.Args[slices.IndexFunc(ref.Args, func(arg *algebra.Scalar) bool { return !arg.Reads().IsEmpty() })]
	}
	column, _ := s.lookup(ref)
	if column < 0 || !ref.Type.Interchangeable(ref.Type) {
		return true
	}
	from, to := s.terms[column].line, s.terms[id].line
	inputs := fewValues(from, s.class(column).set)
	if inputs == nil {
		return true
	}
	var kept, outputs []cut
	givesNull := false
	for _, input := range inputs {
		const evalWork = 8
		value, ok := from.valueAt(input, ref.Type)
		if s.work -= evalWork * x.Size(); !ok || s.work < 0 {
			return true
		}
		result, ok := Eval(x, func(*algebra.Column) algebra.Datum { return value })
		if !ok {
			return true
		}
		if result.Null {
			if givesNull = true; s.class(id).set.null {
				kept = append(kept, input)
			}
			continue
		}
		below, above, ok := around(&x.Type, &x.Type, &result)
		if !ok || below == above {
			return true
		}
		if s.intersect(to, s.between(below, above), s.class(id).set).hasValues() {
			kept, outputs = append(kept, input), append(outputs, below)
		}
	}
	results := s.points(to, outputs)
	results.null = givesNull
	changed := s.changed
	ok := s.narrow(column, s.points(from, kept)) && s.narrow(id, results)
	// Equal cuts with new addresses are no progress.
	s.changed = changed || s.changed && (to.isDiscrete() || len(kept) < len(inputs))
	return ok
}

// fewValues gives the cuts below each value of a small set that lacks NULL, and nil for any other set.
func fewValues(l line, set valueSet) []cut {
	const few = 16
	if set.null || set.open || len(set.cuts)%2 == 1 {
		return nil
	}
	var belows []cut
	for r := range set.ranges {
		if !l.isDiscrete() && !l.isPoint(*r.from, *r.to) || r.from.n+int64(few-len(belows)) < r.to.n {
			return nil
		}
		for c := *r.from; c.n < r.to.n; c = c.next() {
			belows = append(belows, c)
		}
	}
	return belows
}

// signature is the same for congruent terms.
func (s *solver) signature(x *algebra.Scalar) uint64 {
	hash := algebra.MixText(uint64(x.Op.ID()), x.Name)
	for _, arg := range x.Args {
		if s.work--; s.work < 0 {
			break
		}
		switch id, _ := s.lookup(arg); {
		case id >= 0:
			hash = algebra.Mix(hash, s.classSignature(s.root(id)))
		case len(arg.Args) > 0:
			hash = algebra.Mix(hash, s.signature(arg))
		default:
			hash = algebra.Mix(hash, arg.Hash())
		}
	}
	return hash
}

func (s *solver) classSignature(root int) uint64 {
	t := &s.terms[root]
	switch {
	case !t.set.isPoint(t.line):
		return algebra.Mix(1, uint64(root))
	case t.line.isDiscrete():
		return algebra.Mix(2, uint64(t.set.cuts[0].n))
	}
	return algebra.MixText(3, t.set.cuts[0].value.Text)
}

// congruent reports whether two terms apply one function to the same values.
func (s *solver) congruent(x, y *algebra.Scalar) bool {
	if x.Op != y.Op || x.Name != y.Name || x.Type != y.Type || len(x.Args) != len(y.Args) || len(x.Args) == 0 ||
		x.Op == algebra.Agg || x.Op == algebra.Over || x.Op == algebra.Filtered { // these read other rows
		return false
	}
	return slices.EqualFunc(x.Args, y.Args, func(a, b *algebra.Scalar) bool {
		// A key's owner is found by equality, so it need only be equal.
		return a.Equal(b) || (x.Op == algebra.Owner || a.Type.Interchangeable(b.Type)) && s.equal(a, b) || s.congruent(a, b)
	})
}

// equal reports whether two terms are known to be equal, or both NULL.
func (s *solver) equal(x, y *algebra.Scalar) bool {
	i, _ := s.lookup(x)
	j, _ := s.lookup(y)
	if i < 0 || j < 0 {
		return false
	}
	a, b := s.class(i), s.class(j)
	return a == b || a.line == b.line && a.set.isPoint(a.line) && b.set.isPoint(b.line) && a.line.compare(a.set.cuts[0], b.set.cuts[0]) == 0
}
