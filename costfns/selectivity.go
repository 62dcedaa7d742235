package costfns

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// shareKey identifies a selectivity that has been computed: conditions over one column recur in many trees.
type shareKey struct {
	x          *algebra.Scalar
	col, other *profile
}

func predicateOf(node *algebra.Rel) algebra.List {
	for i := range node.Op.Subscripts {
		if role := node.Op.Subscripts[i].Role; role == algebra.Predicate || role == algebra.Test {
			return node.Subs[i]
		}
	}
	return nil
}

// Selectivity gives the share of a node's input rows, or pairs of rows, that pass its condition.
func (e *Estimator) Selectivity(node *algebra.Rel) float64 {
	return e.shareAt(node, predicateOf(node))
}

func (e *Estimator) apply(kind string, c condition) float64 {
	if c.col == nil {
		c.col = e.unknownProfile()
	}
	if c.other == nil {
		c.other = e.unknownProfile()
	}
	e.condition = c
	return min(e.evaluate(e.model.selectivity[kind]), 1)
}

// all gives the selectivity of some conjuncts together, which it takes from the most selective on.
func (e *Estimator) all(shares []float64) float64 {
	slices.Sort(shares)
	share := 1.0
	for rank, next := range shares {
		if rank == 0 || next == 1 {
			share *= next
		} else {
			share = e.apply("and", condition{a: share, b: next, rank: float64(rank)})
		}
	}
	return share
}

// bounds is the tightest lower and upper bound that some conjuncts put on a column.
type bounds struct {
	col          *profile
	lower, upper float64
}

func (e *Estimator) conjunction(conjuncts algebra.List, inputs []*algebra.Rel) float64 {
	return e.conjunctionOf(conjuncts, inputs, false)
}

// shareAt gives the selectivity of some of a node's conjuncts.
func (e *Estimator) shareAt(node *algebra.Rel, conjuncts algebra.List) float64 {
	return e.conjunctionOf(conjuncts, node.Inputs, node.Is(algebra.SemiJoin))
}

// conjunctionOf is told whether the conjuncts may lack equalities that follow from those within the inputs.
func (e *Estimator) conjunctionOf(conjuncts algebra.List, inputs []*algebra.Rel, lacksImplied bool) float64 {
	var ranges []bounds
	var pins []pin
	matches, shares := e.roomForMatches(len(conjuncts)), make([]float64, 0, 8)
	defer func() { e.matches = e.matches[:len(e.matches)-len(conjuncts)] }()
	for _, x := range conjuncts {
		if m, ok := e.asMatch(x, inputs); ok {
			if lacksImplied {
				m = match{e.narrowedIn(inputs, m.a), e.narrowedIn(inputs, m.b)}
			}
			matches = append(matches, m)
			continue
		}
		if x = e.withBoundPlaced(e.withClockPlaced(x, inputs), inputs); x == nil {
			shares = append(shares, e.apply("extreme", condition{}))
			continue
		}
		one := e.share(x, inputs)
		op, col, value := e.comparison(x, inputs)
		if op == algebra.Eq && groupsOf(col) != nil && slices.Contains(x.Args, col.column.Ref()) {
			pins = append(pins, pin{col, value, one})
			continue
		} else if value == nil || op == algebra.Eq || op == algebra.Ne {
			shares = append(shares, one)
			continue
		}
		i := slices.IndexFunc(ranges, func(b bounds) bool { return b.col == col })
		if i < 0 {
			i, ranges = len(ranges), append(ranges, bounds{col, 1, 1})
		}
		if op == algebra.Lt || op == algebra.Le {
			ranges[i].upper = min(ranges[i].upper, one)
		} else {
			ranges[i].lower = min(ranges[i].lower, one)
		}
	}
	for _, b := range ranges {
		if b.lower == 1 || b.upper == 1 || !b.col.isPlaced() {
			shares = append(shares, b.lower, b.upper)
		} else {
			shares = append(shares, e.apply("range", condition{col: b.col, a: b.lower, b: b.upper}))
		}
	}
	matches = e.withImplied(matches, inputs)
	kept := alreadyKept(matches)
	for _, m := range independent(e.combined(matches)) {
		if share := e.matchShare(m); share < kept {
			shares, kept = append(shares, share/kept), 1
		} else {
			kept /= share
		}
	}
	return e.all(e.pinned(pins, shares))
}

// roomForMatches takes it from the top of a stack, since a conjunction may be within another.
func (e *Estimator) roomForMatches(n int) []match {
	top := len(e.matches)
	e.matches = slices.Grow(e.matches, n)[:top+n]
	return e.matches[top : top : top+n]
}

// operand gives the profile of the one column of the inputs that an expression reads, or nil.
func (e *Estimator) operand(x *algebra.Scalar, inputs []*algebra.Rel) *profile {
	for x.Op != algebra.Ref {
		if x.Reads().Len() != 1 {
			return nil
		}
		x = x.Args[slices.IndexFunc(x.Args, func(arg *algebra.Scalar) bool { return !arg.Reads().IsEmpty() })]
	}
	if input := holder(inputs, x.Column); input != nil {
		return e.profile(input, x.Column)
	}
	return nil
}

// comparison reads x as a comparison with the inputs' column on the left. The value is set if that column is plain
// and the other side a constant.
func (e *Estimator) comparison(x *algebra.Scalar, inputs []*algebra.Rel) (op *algebra.Op, col *profile, value *algebra.Scalar) {
	if !x.Op.IsComparison() {
		return nil, nil, nil
	}
	op, a, b := x.Op, x.Args[0], x.Args[1]
	if col = e.operand(a, inputs); col == nil {
		op, a, b, col = op.Mirrored(), b, a, e.operand(b, inputs)
	}
	if col != nil && a.Op == algebra.Ref && b.Op == algebra.Const && !b.Value.Null {
		value = asInstant(a, b)
	}
	return op, col, value
}

// share gives the selectivity of one condition.
func (e *Estimator) share(x *algebra.Scalar, inputs []*algebra.Rel) float64 {
	switch x.Op {
	case algebra.Const:
		return x.Value.Number
	case algebra.And:
		return e.conjunction(x.Args, inputs)
	case algebra.IsTrue:
		return e.share(x.Args[0], inputs)
	case algebra.Not:
		c := condition{a: e.share(x.Args[0], inputs)}
		if col := e.operand(x, inputs); col != nil && x.Args[0].NullWhen(x.Reads()) {
			c.col = col
		}
		return e.apply("not", c)
	case algebra.Or:
		share := e.share(x.Args[0], inputs)
		for _, arm := range x.Args[1:] {
			share = e.apply("or", condition{a: share, b: e.share(arm, inputs)})
		}
		return share
	}
	if m, ok := e.asMatch(x, inputs); ok {
		return e.matchShare(m)
	}
	if c, ok := e.asBitTest(x, inputs); ok {
		return e.apply("bits", c)
	}
	kind, c := "other", condition{x: x}
	switch op, col, value := e.comparison(x, inputs); {
	case op != nil:
		if kind, c.col, c.value = op.Name, col, value; op == algebra.Eq || op == algebra.Ne {
			c = e.pinning(c, x.Args[slices.IndexFunc(x.Args, func(arg *algebra.Scalar) bool { return col == nil || arg.Reads().Has(col.column) })])
		}
	case x.Op == algebra.NotDistinct:
		kind, c.col = "eq", e.operand(x.Args[0], inputs)
	case x.Op == algebra.In:
		kind, c.col = x.Op.Name, e.operand(x.Args[0], inputs)
		c = e.pinning(c, x.Args[0])
	case x.Op == algebra.IsNull || x.Op == algebra.Like:
		kind, c.col = x.Op.Name, e.operand(x.Args[0], inputs)
	case x.Op == algebra.ILike:
		kind, c.col = "like", e.operand(x.Args[0], inputs)
	default:
		c.col = e.operand(x, inputs)
	}
	return e.remembered(kind, c)
}

func (e *Estimator) remembered(kind string, c condition) float64 {
	key := shareKey{c.x, c.col, c.other}
	share, known := e.shares[key]
	if !known {
		share = e.apply(kind, c)
		e.shares[key] = share
	}
	return share
}
