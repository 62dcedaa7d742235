package costfns

import (
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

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

// commonPairs is how the most common values of two columns meet.
type commonPairs struct {
	// pairs is the share of all pairs of rows that agree on a value which is common on both sides. There are count such
	// values, which take up the shares a and b of the two sides.
	pairs, count, a, b float64
}

// meetings remembers up to mostMet [commonPairs], since the same columns are joined in query after query.
type meetings struct {
	sync.Mutex
	pairs map[[2]*algebra.CommonValue]commonPairs
}

const mostMet = 4096

// commonPairs is zero once either column has been filtered, since its common values may be gone.
func (e *Estimator) commonPairs(p, q *profile) commonPairs {
	if len(p.stats.Common) == 0 || len(q.stats.Common) == 0 || p.passed != 0 || q.passed != 0 {
		return commonPairs{}
	}
	key, cache := [2]*algebra.CommonValue{&p.stats.Common[0], &q.stats.Common[0]}, e.model.met
	cache.Lock()
	defer cache.Unlock()
	met, known := cache.pairs[key]
	if known {
		return met
	} else if cache.pairs == nil || len(cache.pairs) == mostMet {
		cache.pairs = map[[2]*algebra.CommonValue]commonPairs{}
	}
	fractions := make(map[string]float64, len(q.stats.Common))
	for _, common := range q.stats.Common {
		fractions[common.Value.Text] = common.Fraction
	}
	for _, common := range p.stats.Common {
		if other := fractions[common.Value.Text]; other > 0 {
			met = commonPairs{met.pairs + common.Fraction*other, met.count + 1, met.a + common.Fraction, met.b + other}
		}
	}
	cache.pairs[key] = met
	return met
}
