package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// Dynamic as [Runner.Reoptimize] plans again after every step.
const Dynamic = 1

// ErrOvergrown is why a new plan is declined that has far more operators than the first. Each search may add
// reducers to the last one's, and would take ever longer.
var ErrOvergrown = errors.New("the new plan is more than twice the size of the first")

// Replan is an occasion on which the rest of a query was planned again.
type Replan struct {
	// After is the step that had just run, and Miss the factor by which its rows were more or fewer than estimated.
	After *Step
	Miss  float64
	// Plan is the one for the rest. It reads the rows of step N as a fragment named "step N".
	Plan *plan.Plan
	// Err says why there is no new plan, and the old one went on.
	Err error
	// Last says that the query has used up its allowance of planning.
	Last bool
}

// adapt runs one step at a time, and plans the rest again when a step's rows miss the estimate by the runner's factor.
func (x *Execution) adapt(ctx context.Context, o *rewriter.Optimizer) (*Result, error) {
	current, spent := x.Plan, &allowance{}
	for !spent.isSpent(len(x.replans)) {
		step := x.next()
		if step == x.Steps[len(x.Steps)-1] {
			break
		}
		for _, s := range []*Step{step.Keys, step} {
			if s != nil && !x.hasRun(s) {
				x.promote(s)
				if err := x.perform(ctx, s); err != nil {
					return nil, err
				}
			}
		}
		// No rows and one row are as good as the same.
		measured, estimated := max(float64(x.outcomes[step.Number-1].Rows), 1), max(step.Rows, 1)
		replan := Replan{After: step, Miss: max(measured/estimated, estimated/measured)}
		if replan.Miss < x.runner.Reoptimize {
			continue
		}
		if replan.Plan, replan.Err = x.replanWithin(ctx, o, current, spent); ctx.Err() != nil {
			return nil, interrupted(ctx, step, replan.Err)
		} else if replan.Err != nil {
			replan.Err = fmt.Errorf("kept the plan: %w", replan.Err)
		}
		replan.Last = spent.isSpent(len(x.replans) + 1)
		x.replans, current = append(x.replans, replan), cmp.Or(replan.Plan, current)
	}
	return x.Finish(ctx)
}

// interrupted says what the query was waiting for when ctx ended: a site only if the new plan was already made.
func interrupted(ctx context.Context, after *Step, err error) error {
	if failure := (*Error)(nil); errors.As(err, &failure) {
		return err
	}
	return fmt.Errorf("%w while the rest was planned again after step %d", context.Cause(ctx), after.Number)
}

// replanWithin plans again if the allowance has room for that, and charges it.
func (x *Execution) replanWithin(ctx context.Context, o *rewriter.Optimizer, current *plan.Plan, spent *allowance) (*plan.Plan, error) {
	rows := x.rowsLeft(current)
	if !spent.affords(current, rows) {
		return nil, ErrLittleToGain
	}
	spent.operators += operators(current)
	return x.replan(ctx, func(q *algebra.Query, down []string) (*plan.Plan, error) {
		limited, cancel := spent.limit(ctx, rows)
		defer cancel()
		known, start := x.runner.knowledge(), time.Now()
		known.Settled = &x.locale
		p, err := o.Knowing(known).Without(down...).OptimizeQuery(limited, q)
		spent.elapsed += time.Since(start)
		spent.work += cmp.Or(p, current).Search.Work
		// The best of a search that was cut short may be worse than the plan in hand.
		if spent.late = limited.Err() != nil; spent.late {
			return nil, context.Cause(limited)
		}
		return p, err
	})
}

func (x *Execution) hasRun(s *Step) bool { return x.outcomes[s.Number-1] != nil }

// finished gives the steps that have run, which [Execution.promote] keeps at the front.
func (x *Execution) finished() []*Step { return x.Steps[:slices.Index(x.outcomes, nil)] }

// next picks the smallest step that can run, which tells something at the least expense. Keys run with their step.
func (x *Execution) next() *Step {
	last := x.Steps[len(x.Steps)-1]
	best := last
	waits := func(s *Step) bool {
		return s != nil && slices.ContainsFunc(s.Inputs, func(input *Step) bool { return !x.hasRun(input) })
	}
	for _, reader := range x.Steps[len(x.finished()):] {
		for _, s := range reader.Inputs {
			if !x.hasRun(s) && !waits(s) && !waits(s.Keys) && (best == last || s.Bytes < best.Bytes) {
				best = s
			}
		}
	}
	return best
}

// promote moves a step before the others that have not run, so that steps are numbered as they ran.
func (x *Execution) promote(s *Step) {
	first := len(x.finished())
	copy(x.Steps[first+1:s.Number], x.Steps[first:])
	x.Steps[first] = s
	for i, step := range x.Steps {
		step.Number = i + 1
	}
}

// replan replaces the steps that have not run by those of a new plan. If it fails, they stay.
func (x *Execution) replan(ctx context.Context, optimize func(q *algebra.Query, down []string) (*plan.Plan, error)) (*plan.Plan, error) {
	finished := x.finished()
	planned := make([][]Hop, len(finished))
	for i, s := range finished {
		planned[i] = s.Hops
	}
	rest, err := x.remainder()
	for down := []string(nil); err == nil; {
		var p *plan.Plan
		if p, err = optimize(rest.query, down); err != nil {
			break
		}
		// A small plan needs room for a semijoin or two.
		const room = 20
		if operators(p) > 2*max(operators(x.Plan), room) {
			err = ErrOvergrown
			break
		}
		for i, s := range finished {
			s.Hops = slices.Clone(rest.crossed[i])
		}
		k := x.cutter.after(finished, rest.held)
		if err = k.cut(p); err == nil {
			err = x.connect(ctx, k.steps)
		}
		for name, s := range x.sessions { // one that is open already may be sent a type that it was not asked about
			if err == nil {
				err = x.askObjects(ctx, s, objectsAt(name, k.steps))
			}
		}
		if err == nil {
			err = x.fit(k.steps)
		}
		if err == nil {
			x.cutter, x.Steps = k, k.steps
			x.outcomes = append(x.outcomes[:len(finished)], make([]*outcome, len(k.steps)-len(finished))...)
			return p, nil
		}
		if failure := (*Error)(nil); errors.As(err, &failure) && failure.Down && ctx.Err() == nil && !slices.Contains(down, failure.Site) {
			down, err = append(down, failure.Site), nil
		}
	}
	for i, s := range finished {
		s.Hops = planned[i]
	}
	return nil, err
}

func operators(p *plan.Plan) int { return len(slices.Collect(p.Root.All())) }

// after gives a cutter that goes on from some finished steps, and uses their rows again where it can.
func (k *cutter) after(finished []*Step, held heldRows) *cutter {
	next := newCutter(k.via, k.prefix)
	next.steps, next.tables, next.held, next.measuring = slices.Clone(finished), k.tables, held, true
	maps.Copy(next.alike, k.alike)
	maps.DeleteFunc(next.alike, func(_ string, s *Step) bool { return s.Number > len(finished) })
	return next
}
