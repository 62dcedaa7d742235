package compare

import (
	"math"
	"time"

	"gonum.org/v1/gonum/stat"
)

// Summary is how the contenders and their models did over a workload.
type Summary struct {
	// Queries counts the outcomes, and Differing those in which the contenders did not all choose one plan.
	Queries, Differing int
	// Standings has one for each contender.
	Standings []Standing
	// Accuracies has one for each model, if plans were run.
	Accuracies []Accuracy
	// Misses has, for each of the contest's estimators, a spread for each number of joins.
	Misses [][]MissSpread
}

// Standing is how one contender did.
type Standing struct {
	// Planned counts its plans, Complete its complete searches, and Differing the plans that are not the first contender's.
	Planned, Complete, Differing int
	// Planning is the time of all its searches, and Slowest that of the longest.
	Planning, Slowest time.Duration
	// Scores has one for each yardstick.
	Scores []Score
	// Losses has one for each model, if there are true counts.
	Losses []MeanLoss
}

// Score is how a contender's plans did by one yardstick.
type Score struct {
	// Judged counts those whose cost is known, and Best those than which no plan was cheaper.
	Judged, Best int
	Regret       Spread
	// Relative is the geometric mean of their costs over those of the first contender's plans.
	Relative float64
}

// Accuracy is how well a model foretold what was measured.
type Accuracy struct {
	// Plans counts those that were priced and run.
	Plans       int
	Time, Bytes Correlation
	// Rows is the q-error of the steps' row estimates.
	Rows Spread
}

// Correlation is Spearman's, between a model's costs and a measurement. NaN says that there was nothing to rank.
type Correlation struct {
	// Overall ranks the plans of all queries together. Within is the mean over the queries, each one's plans ranked
	// alone, which is what choosing a plan depends on.
	Overall, Within float64
}

// Summarize sums up the outcomes of a workload.
func (c *Contest) Summarize(outcomes []*Outcome) Summary {
	s := Summary{Queries: len(outcomes)}
	for _, out := range outcomes {
		if out.Differs() {
			s.Differing++
		}
	}
	for i := range c.Contenders {
		s.Standings = append(s.Standings, c.standing(outcomes, i))
	}
	for e := range c.Estimators {
		s.Misses = append(s.Misses, missSpreads(outcomes, e))
	}
	if c.runner != nil {
		for m := range c.judges {
			s.Accuracies = append(s.Accuracies, c.accuracy(outcomes, m))
		}
	}
	return s
}

// Differs reports whether the contenders did not all choose one plan.
func (o *Outcome) Differs() bool {
	for _, e := range o.Entries {
		if e.Plan != o.Entries[0].Plan {
			return true
		}
	}
	return false
}

func (c *Contest) standing(outcomes []*Outcome, contender int) (s Standing) {
	for _, out := range outcomes {
		e := out.Entries[contender]
		if e.Plan == nil {
			continue
		}
		s.Planned, s.Planning, s.Slowest = s.Planned+1, s.Planning+e.Search.Elapsed, max(s.Slowest, e.Search.Elapsed)
		if e.Search.Complete {
			s.Complete++
		}
		if e.Plan != out.Entries[0].Plan {
			s.Differing++
		}
	}
	for y := range c.Yardsticks {
		s.Scores = append(s.Scores, score(outcomes, contender, y))
		if c.options.Truth != nil && y < len(c.judges) {
			s.Losses = append(s.Losses, meanLoss(outcomes, contender, y))
		}
	}
	return s
}

func score(outcomes []*Outcome, contender, yardstick int) (s Score) {
	var regrets, relatives []float64
	for _, out := range outcomes {
		p, first := out.Entries[contender].Plan, out.Entries[0].Plan
		if p == nil || math.IsNaN(p.Costs[yardstick]) {
			continue
		}
		if regrets = append(regrets, p.Regrets[yardstick]); p.Regrets[yardstick] == 1 {
			s.Best++
		}
		if first != nil && !math.IsNaN(first.Costs[yardstick]) {
			relatives = append(relatives, regret(p.Costs[yardstick], first.Costs[yardstick]))
		}
	}
	s.Judged, s.Regret, s.Relative = len(regrets), spreadOf(regrets), spreadOf(relatives).Mean
	return s
}

func (c *Contest) accuracy(outcomes []*Outcome, model int) (a Accuracy) {
	var factors []float64
	for _, out := range outcomes {
		for _, p := range out.Plans {
			if p.RowErrors != nil && !math.IsNaN(p.Costs[model]) {
				a.Plans, factors = a.Plans+1, append(factors, p.RowErrors[model]...)
			}
		}
	}
	measured := len(c.judges)
	a.Time, a.Bytes, a.Rows = correlate(outcomes, model, measured), correlate(outcomes, model, measured+1), spreadOf(factors)
	return a
}

func correlate(outcomes []*Outcome, one, other int) Correlation {
	var xs, ys, within []float64
	for _, out := range outcomes {
		start := len(xs)
		for _, p := range out.Plans {
			if x, y := p.Costs[one], p.Costs[other]; !math.IsNaN(x + y) {
				xs, ys = append(xs, x), append(ys, y)
			}
		}
		if rho := Spearman(xs[start:], ys[start:]); !math.IsNaN(rho) {
			within = append(within, rho)
		}
	}
	return Correlation{Overall: Spearman(xs, ys), Within: stat.Mean(within, nil)}
}
