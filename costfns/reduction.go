package costfns

import (
	"math"

	"github.com/planwright/planwright/dsl/algebra"
)

// After a = b, the values of both columns are among those of the one that has fewer. An inner join with a third column c
// learns that from its own condition, which has both a = c and b = c. A semijoin has only one of the two, and drops b.

// noteReduction changes a profile for a semijoin that keeps a share of the rows, if its first condition is on that column.
func (e *Estimator) noteReduction(p *profile, semijoin *algebra.Rel, kept float64) {
	condition, other := semijoin.Subs[0][0], semijoin.Inputs[1]
	if !condition.Reads().Has(p.column) {
		return
	} else if other.ColumnSet().Has(p.column) {
		other = semijoin.Inputs[0]
	}
	if other.IsSummary() {
		if s := e.profile(other, other.Columns()[len(other.Columns())-1].Column).summary; s != nil && p.reducer != s.of.column {
			p.reducer, p.kept = s.of.column, kept
		}
		return
	}
	partner := partnerOf(p.column, condition)
	if partner == nil || !other.ColumnSet().Has(partner) {
		return
	} else if p.reducer == partner {
		kept *= p.kept
	}
	p.reducer, p.kept = partner, kept
	if among := e.leastDomain(other, partner); among < p.distinct && p.mayNarrow() {
		p.kept = min(kept*p.domainBeside(e.profile(other, partner))/max(among, 1), 1)
		p.distinct, p.narrowed, p.lacking = among, true, 0
	}
}

// mayNarrow is false where more is stated of the values than their number.
func (p *profile) mayNarrow() bool {
	return p.stats.Domain == algebra.Unstated && p.stats.Common == nil
}

// partnerOf gives the column that a condition equates with another, or nil.
func partnerOf(c *algebra.Column, condition *algebra.Scalar) *algebra.Column {
	switch a, b := condition.EquatedColumns(); c {
	case a:
		return b
	case b:
		return a
	}
	return nil
}

// leastDomain gives the fewest values of a column of r and of those that inner joins have made equal to it. It passes over
// a column that has lost values: no other's need be among those that are left.
func (e *Estimator) leastDomain(r *algebra.Rel, c *algebra.Column) float64 {
	domain := func(r *algebra.Rel, c *algebra.Column) float64 {
		if p := e.profile(r, c); p.isWhole() {
			return p.domain()
		}
		return math.Inf(1)
	}
	least := domain(r, c)
	for node := r.Representative(); holder(node.Inputs, c) != nil; node = holder(node.Inputs, c).Representative() {
		switch node.Op.Logical() {
		case algebra.UnionAll:
			return least
		case algebra.Join:
			for _, condition := range node.Subs[0] {
				if partner := partnerOf(c, condition); partner != nil && holder(node.Inputs, partner) != nil {
					least = min(least, domain(holder(node.Inputs, partner), partner))
				}
			}
		}
	}
	return least
}

// narrowedIn gives the profile of a column of some inputs with its [Estimator.leastDomain].
func (e *Estimator) narrowedIn(inputs []*algebra.Rel, p *profile) *profile {
	input := holder(inputs, p.column)
	if input == nil || !p.mayNarrow() || input.Census().Leaves == 1 {
		return p
	}
	least := e.leastDomain(input, p.column)
	if least >= p.distinct {
		return p
	}
	narrowed := *p
	narrowed.distinct = least
	return &narrowed
}
