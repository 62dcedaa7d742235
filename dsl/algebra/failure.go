package algebra

import "slices"

// MayFail reports whether some values of its columns make the expression an error, as a divisor of 0 does. Such an
// expression must not be evaluated on rows that the query leaves out. Overflow does not count.
func (s *Scalar) MayFail() bool {
	return !s.reads.IsEmpty() && (s.isPartial() || s.Args.MayFail())
}

// MayFail reports whether some of the expressions may fail.
func (l List) MayFail() bool { return slices.ContainsFunc(l, (*Scalar).MayFail) }

// MayFail reports whether some expression in the tree may fail.
func (r *Rel) MayFail() bool {
	r = r.Representative()
	return slices.ContainsFunc(r.Subs[:], List.MayFail) || slices.ContainsFunc(r.Inputs, (*Rel).MayFail)
}

// isPartial reports whether the node itself has no value for some arguments.
func (s *Scalar) isPartial() bool {
	switch s.Op {
	case Div, Mod:
		return s.Args[1].mayBeZero()
	case Cast:
		return s.Args[0].Type.IsText() && !s.Type.IsText()
	case Call:
		switch s.Name {
		case "mod", "div":
			return len(s.Args) != 2 || s.Args[1].mayBeZero()
		case "sqrt", "ln", "log", "log10", "power", "pow", "asin", "acos", "chr", "make_date", "make_timestamp", "to_date", "to_number":
			return true
		case "substring", "substr":
			return len(s.Args) == 3 && (s.Args[2].Op != Const || s.Args[2].Value.Number < 0)
		}
	}
	return false
}

// MayOverflow reports whether some values of its columns take the expression out of the range of a type.
func (s *Scalar) MayOverflow() bool {
	if s.reads.IsEmpty() {
		return false
	}
	bounded := s.Type.Kind == KindInt || s.Type.Kind == KindFloat
	switch s.Op {
	case Add, Sub, Mul, Neg:
	case Cast:
		bounded = bounded || s.Type.Kind == KindNumeric && s.Type.Size > 0
	case Call:
		bounded = s.Name == "exp" || s.Name == "abs" && bounded
	default:
		bounded = false
	}
	return bounded || slices.ContainsFunc(s.Args, (*Scalar).MayOverflow)
}

func (s *Scalar) mayBeZero() bool {
	switch {
	case s.Op == Const:
		return !s.Value.Null && s.Value.Number == 0
	case s.Op == Call && s.Name == "nullif" && len(s.Args) == 2:
		return s.Args[1].Op != Const || !s.Args[1].mayBeZero()
	}
	return true
}
