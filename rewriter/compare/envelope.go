package compare

import (
	"context"
	"fmt"
	"math"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// maxSearches bounds the searches for one course, beside those on the grid.
const maxSearches = 256

// envelope works out one course: the lower envelope of the cost curves of all the plans that are found.
//
// Say A is the cheapest at one value and B at the next. Pricing alone finds where their costs meet, and one search there
// shows whether a third plan is cheaper still. If none is, the plan changes at that value. If one is, the same is done
// on either side of it. A search that is not exhaustive may find at one value a plan that it missed at another, so the
// walk is repeated until it turns up no new plan. Searches and prices are remembered, so a repeat costs little.
type envelope struct {
	*Sweep
	ctx       context.Context
	query     diag.Source
	contender int

	pool    candidates
	plans   map[*Candidate]*plan.Plan
	samples map[float64]*sample
	// searches counts those that were made, and err is the first failure, after which all costs are NaN.
	searches  int
	err       error
	stretches []Stretch
	warnings  []string
}

// sample is what is known at one value of the parameter.
type sample struct {
	optimizer *rewriter.Optimizer
	costs     map[*Candidate]float64
	// chosen is nil until there has been a search.
	chosen *Candidate
}

func newEnvelope(ctx context.Context, s *Sweep, contender int, query diag.Source) *envelope {
	return &envelope{Sweep: s, ctx: ctx, query: query, contender: contender, plans: map[*Candidate]*plan.Plan{}, samples: map[float64]*sample{}}
}

func (e *envelope) course() (*Course, error) {
	o := e.contest.optimizers[e.contender]
	course := &Course{Unit: o.Model().Unit, Unaffected: !e.affects(o)}
	for _, value := range e.Values {
		if e.search(value); course.Unaffected {
			break
		}
	}
	for known := 0; known < len(e.pool) && e.err == nil; {
		known = len(e.pool)
		e.stretches = []Stretch{{From: e.Values[0], To: e.Values[gridSteps], Plan: e.cheapest(e.Values[0], e.pool[0])}}
		for i := range gridSteps {
			e.walk(e.Values[i], e.Values[i+1])
		}
	}
	for _, s := range e.stretches {
		s.FromCost, s.ToCost, s.Regret = e.cost(s.Plan, s.From), e.cost(s.Plan, s.To), e.regretIn(s)
		course.Stretches, course.Plans = append(course.Stretches, s), appendNew(course.Plans, s.Plan)
	}
	for _, c := range course.Plans {
		for _, value := range e.Values {
			c.Costs = append(c.Costs, e.cost(c, value))
		}
	}
	if e.err != nil {
		return nil, e.err
	}
	course.Warnings = e.warnings
	setRegrets(course.Plans)
	return course, nil
}

// walk records the changes of plan from low, where the last stretch's plan is the cheapest, to high.
func (e *envelope) walk(low, high float64) {
	from := e.stretches[len(e.stretches)-1].Plan
	to := e.cheapest(high, from)
	if to == from {
		return
	}
	at := e.meeting(low, high, func(value float64) (float64, float64) { return e.cost(from, value), e.cost(to, value) })
	e.search(at)
	if third := e.cheapest(at, from); low < at && at < high && third != from && cheaper(e.cost(third, at), e.cost(to, at)) {
		e.walk(low, at)
		e.walk(at, high)
		return
	}
	e.change(at, to)
}

// change ends the last stretch at a value, and gives the rest of the range to another plan.
func (e *envelope) change(at float64, to *Candidate) {
	last := len(e.stretches) - 1
	if e.stretches[last].To = at; e.stretches[last].From == at { // its plan only tied with the next
		e.stretches, last = e.stretches[:last], last-1
	}
	if last >= 0 && e.stretches[last].Plan == to {
		e.stretches[last].To = e.Values[gridSteps]
		return
	}
	e.stretches = append(e.stretches, Stretch{From: at, To: e.Values[gridSteps], Plan: to})
}

// cheapest gives the best known plan at a value. A tie goes to best, so that plans of equal cost make no change.
func (e *envelope) cheapest(value float64, best *Candidate) *Candidate {
	for _, c := range e.pool {
		if cheaper(e.cost(c, value), e.cost(best, value)) {
			best = c
		}
	}
	return best
}

func (e *envelope) regretIn(s Stretch) float64 {
	worst := 1.0
	for value, at := range e.samples {
		if at.chosen != nil && s.From <= value && value <= s.To && cheaper(e.cost(s.Plan, value), e.cost(at.chosen, value)) {
			worst = max(worst, regret(e.cost(at.chosen, value), e.cost(s.Plan, value)))
		}
	}
	return worst
}

// search adds to the pool the plan that the contender chooses at a value.
func (e *envelope) search(value float64) {
	at := e.at(value)
	if e.err != nil || at.chosen != nil {
		return
	}
	if e.searches++; e.searches > len(e.Values)+maxSearches {
		e.warnings = appendNew(e.warnings, fmt.Sprintf("the plan changes so often that the sweep stopped looking for more plans after %d searches", maxSearches))
		return
	}
	p, err := e.contest.optimize(e.ctx, at.optimizer, e.query)
	if e.fail(value, err); err != nil {
		return
	}
	for _, warning := range p.Warnings {
		e.warnings = appendNew(e.warnings, warning)
	}
	at.chosen, _ = e.pool.add(p)
	e.plans[at.chosen] = p
}

func (e *envelope) cost(c *Candidate, value float64) float64 {
	at := e.at(value)
	if _, known := at.costs[c]; !known && e.err == nil {
		p, err := price(c, at.optimizer)
		if e.fail(value, err); err == nil {
			at.costs[c] = p.Cost
		}
	}
	if e.err != nil {
		return math.NaN()
	}
	return at.costs[c]
}

func (e *envelope) at(value float64) *sample {
	if e.err == nil {
		e.err = e.ctx.Err()
	}
	if e.err != nil {
		return &sample{}
	}
	if e.samples[value] == nil {
		o, err := e.optimizer(e.contender, value)
		e.fail(value, err)
		e.samples[value] = &sample{optimizer: o, costs: map[*Candidate]float64{}}
	}
	return e.samples[value]
}

func (e *envelope) fail(value float64, err error) {
	if err != nil && e.err == nil {
		e.err = fmt.Errorf("at %s = %g: %w", e.Param, value, err)
	}
}
