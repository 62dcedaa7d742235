package logic

import "github.com/planwright/planwright/dsl/algebra"

// CNF rewrites x as an AND of ORs with the same value in three-valued logic. It gives x and false if that would
// have more than maxSize nodes, or repeat a volatile call.
func CNF(x *algebra.Scalar, maxSize int) (*algebra.Scalar, bool) {
	return normalizer{algebra.And, algebra.Or, maxSize}.normalize(x)
}

// DNF is like [CNF], but gives an OR of ANDs.
func DNF(x *algebra.Scalar, maxSize int) (*algebra.Scalar, bool) {
	return normalizer{algebra.Or, algebra.And, maxSize}.normalize(x)
}

// normalizer builds an outer connective over clauses, each an inner connective over literals.
type normalizer struct {
	outer, inner *algebra.Op
	maxSize      int
}

func (n normalizer) normalize(x *algebra.Scalar) (*algebra.Scalar, bool) {
	clauses, _, ok := n.clauses(x, false)
	if !ok {
		return x, false
	}
	args := make(algebra.List, len(clauses))
	for i, clause := range clauses {
		args[i] = algebra.NewScalar(n.inner, clause...)
	}
	switch result := algebra.NewScalar(n.outer, args...); {
	case result.Size() > n.maxSize:
		return x, false
	case result.Equal(x):
		return x, true
	default:
		return result, true
	}
}

// clauses gives those of x or of its negation, and the nodes in all their literals.
func (n normalizer) clauses(x *algebra.Scalar, negated bool) (clauses []algebra.List, size int, ok bool) {
	switch {
	case x.Op == algebra.Not:
		return n.clauses(x.Args[0], !negated)
	case x.Op != algebra.And && x.Op != algebra.Or:
		if negated {
			x = algebra.NewScalar(algebra.Not, x)
		}
		return []algebra.List{{x}}, x.Size(), true
	}
	distributes := (x.Op == n.inner) != negated
	for i, arg := range x.Args {
		more, moreSize, ok := n.clauses(arg, negated)
		if !ok {
			return nil, 0, false
		}
		if i == 0 || !distributes {
			clauses, size = append(clauses, more...), size+moreSize
		} else if size = size*len(more) + moreSize*len(clauses); size <= n.maxSize {
			if clauses = product(clauses, more); len(clauses) > 1 && x.IsVolatile() {
				return nil, 0, false
			}
		}
		if size > n.maxSize {
			return nil, 0, false
		}
	}
	return clauses, size, true
}

// product joins each left clause to each right one. It reuses the left ones, so a long flat clause takes linear time.
func product(left, right []algebra.List) []algebra.List {
	joined := make([]algebra.List, 0, len(left)*len(right))
	for _, a := range left {
		if len(right) > 1 {
			a = a[:len(a):len(a)]
		}
		for _, b := range right {
			joined = append(joined, append(a, b...))
		}
	}
	return joined
}
