package algebra

import (
	"slices"

	"github.com/planwright/planwright/dsl/internal/signature"
)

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
		from, to := s.Args[0].Type, s.Type
		return !to.IsText() && (from.IsText() || to.Entry().Form == signature.Domain ||
			from.Kind != to.Kind && from.Kind == KindUnknown ||
			max(from.Kind, to.Kind) == KindOther && (*signature.Table)(nil).Cast(from.Entry(), to.Entry()) <= signature.Explicit)
	case Add, Sub, Mul, Neg:
		if !slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return arg.Type.Kind == KindOther }) {
			return false
		}
	case Syntax:
		return true
	case Call, Agg:
	default:
		return false
	}
	call := s.resolution()
	if call == nil || len(s.Args) == 0 {
		return call == nil
	}
	first, last := s.Args[0], s.Args[len(s.Args)-1]
	return !call.Facts.Has(signature.Total) &&
		(!call.Facts.Has(signature.ChecksFirst) || !first.reads.IsEmpty()) &&
		(!call.Facts.Has(signature.ChecksLast) || !last.reads.IsEmpty()) &&
		(!call.Facts.Has(signature.Divides) || last.mayBeZero()) &&
		(!call.Facts.Has(signature.TakesLength) || last.Type.Kind != KindInt || len(s.Args) == 3 && (last.Op != Const || last.Value.Number < 0))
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
		bounded = s.facts().Has(signature.Overflows)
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
