package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
)

// Diagnosis says, from true counts, why a contender's plan is not the best.
type Diagnosis struct {
	// Searched is the plan that its model and estimates rate best, and Informed the one that its model does with true counts.
	Searched, Informed *Candidate
	// Losses has one for each model as the judge.
	Losses []Loss
	// Misses has the counted selections, joins and groupings of its plan, inputs first.
	Misses []Miss
}

// Loss is a plan's regret under a judge that has true counts, as the product of three factors. A factor is below 1 where
// one fault happens to make up for another.
type Loss struct {
	// Total is the cost of the chosen plan over that of the judge's best. Search is the chosen over [Diagnosis.Searched],
	// Estimates that over [Diagnosis.Informed], and Formulas that over the best.
	Total, Search, Estimates, Formulas float64
}

// Estimator is a source of rows that some contenders share: a model's estimates, or a file that takes their place.
type Estimator struct {
	Name   string
	model  int
	counts *counts.File
}

// enrol notes a contender's estimator, and prepares the search that has none of its restrictions.
func (c *Contest) enrol(contender Contender, model int, own *rewriter.Optimizer) (err error) {
	e := Estimator{c.Yardsticks[model].Name, model, contender.Counts}
	if e.counts != nil {
		e.Name += " with " + e.counts.Name
	}
	c.Estimators = appendNew(c.Estimators, e)
	config, best := contender.Config, own
	if cmp.Or(config.Strategy, search.Auto) != search.Auto || config.LeftDeep || cmp.Or(config.Decide, search.Together) != search.Together {
		config.Strategy, config.LeftDeep, config.Decide, config.Alternatives = search.Auto, false, search.Together, 0
		best, err = rewriter.New(config)
	}
	c.estimatorOf, c.unrestricted = append(c.estimatorOf, slices.Index(c.Estimators, e)), append(c.unrestricted, best)
	return err
}

// references gives the plans of each contender's unrestricted search, with its own estimates and with true counts.
func (t *trial) references(ctx context.Context) (plans []*plan.Plan) {
	for i, best := range t.unrestricted {
		files := []*counts.File{t.options.Truth}
		if best != t.Contest.optimizers[i] {
			files = append(files, t.Contenders[i].Counts)
		}
		for _, file := range files {
			o, err := t.informed(ctx, best, file)
			var p *plan.Plan
			if err == nil {
				p, err = t.optimize(ctx, o, t.query)
			}
			if err != nil {
				t.out.Failures = append(t.out.Failures, fmt.Errorf("the best search for %s has no plan: %w", t.Contenders[i].Name, err))
				continue
			}
			plans = append(plans, p)
		}
	}
	return plans
}

// diagnose needs the candidates' costs under true counts.
func (t *trial) diagnose(ctx context.Context) {
	out := t.out
	estimated := make([]map[*Candidate]*plan.Plan, len(t.Estimators))
	for e := range t.Estimators {
		var optimizers []*rewriter.Optimizer
		for i, o := range t.optimizers {
			if t.estimatorOf[i] == e {
				optimizers = append(optimizers, o)
			}
		}
		estimated[e] = map[*Candidate]*plan.Plan{}
		for _, c := range out.Plans {
			estimated[e][c], _ = price(c, optimizers...) // one that it cannot price is none that it could choose
		}
		out.Misses = append(out.Misses, t.subplanMisses(ctx, e, optimizers[0]))
	}
	if !slices.ContainsFunc(out.Misses, func(misses []Miss) bool { return len(misses) > 0 }) {
		out.Failures = append(out.Failures, errors.New(t.options.Truth.Name+" has no count for the query"))
		return
	}
	for i, entry := range out.Entries {
		e := t.estimatorOf[i]
		model := t.Estimators[e].model
		if entry.Plan == nil || estimated[e][entry.Plan] == nil {
			continue
		}
		d := &Diagnosis{Searched: cheapest(entry.Plan, out.Plans, func(c *Candidate) float64 {
			if p := estimated[e][c]; p != nil {
				return p.Cost
			}
			return math.NaN()
		})}
		d.Informed = cheapest(d.Searched, out.Plans, func(c *Candidate) float64 { return c.Costs[model] })
		for m := range t.judges {
			chosen, searched, informed := entry.Plan.Costs[m], d.Searched.Costs[m], d.Informed.Costs[m]
			d.Losses = append(d.Losses, Loss{entry.Plan.Regrets[m], regret(chosen, searched), regret(searched, informed), d.Informed.Regrets[m]})
		}
		if counted, err := price(entry.Plan, t.judges[model]...); err == nil {
			d.Misses = planMisses(estimated[e][entry.Plan].Root, counted.Root)
		}
		out.Entries[i].Diagnosis = d
	}
}

// cheapest keeps to a plan unless another is cheaper, so that a tie is nobody's fault.
func cheapest(best *Candidate, all []*Candidate, cost func(*Candidate) float64) *Candidate {
	for _, c := range all {
		if regret(cost(best), cost(c)) > 1 {
			best = c
		}
	}
	return best
}

// MeanLoss sums up a contender's losses under one judge.
type MeanLoss struct {
	Queries int
	// Mean has the geometric means, over the queries in which no plan was free; so they still multiply.
	Mean  Loss
	Worst float64
}

func meanLoss(outcomes []*Outcome, contender, judge int) (m MeanLoss) {
	var totals, searches, estimates, formulas []float64
	for _, out := range outcomes {
		d := out.Entries[contender].Diagnosis
		if d == nil || math.IsNaN(d.Losses[judge].Total) {
			continue
		}
		l := d.Losses[judge]
		if m.Queries, m.Worst = m.Queries+1, max(m.Worst, l.Total); !math.IsInf(l.Total, 0) && !math.IsNaN(l.Search*l.Estimates*l.Formulas) {
			totals, searches = append(totals, l.Total), append(searches, l.Search)
			estimates, formulas = append(estimates, l.Estimates), append(formulas, l.Formulas)
		}
	}
	m.Mean = Loss{spreadOf(totals).Mean, spreadOf(searches).Mean, spreadOf(estimates).Mean, spreadOf(formulas).Mean}
	return m
}
