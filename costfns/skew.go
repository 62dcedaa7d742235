package costfns

import "github.com/planwright/planwright/dsl/algebra"

// commonest gives the greatest share of one input's rows that one value of a join's equated columns can find.
func (e *Estimator) commonest(join *algebra.Rel, side int) float64 {
	share := 1.0
	for _, x := range e.equalities(join) {
		m, _ := e.asMatch(x, join.Inputs)
		share = min(share, []*profile{m.a, m.b}[side].commonest())
	}
	return share
}

// commonest takes values to be equally common where the statistics name none.
func (p *profile) commonest() float64 {
	share := (1 - p.nulls) / max(p.distinct, 1)
	for _, common := range p.stats.Common {
		share = max(share, common.Fraction)
	}
	return share
}
