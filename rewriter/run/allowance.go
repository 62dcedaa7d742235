package run

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/planwright/planwright/rewriter/plan"
)

// A new plan may have new steps, so without limits there need be no end.
const (
	// maxReplans is how often one query is planned again.
	maxReplans = 32
	// maxReplanned is how many operators the plans may have in all that go back to the optimizer.
	maxReplanned = 2000
)

// Planning again must take little beside the run. It is counted in [plan.Search.Work], so that a run repeats.
const (
	// freeWork is what any query may spend, however few its rows.
	freeWork = 100_000
	// workPerRow is what it may spend for each row that its remaining operators are expected to give.
	workPerRow = 0.25
	// slowWork is a long time for one unit. By it, the clock stops a search that proves far larger than the last.
	slowWork = 10 * time.Microsecond
)

// ErrLittleToGain is why the rest of a query is not planned again when that would take long beside running it.
var ErrLittleToGain = errors.New("the rest has too few rows to repay another search")

var errLittleTime = errors.New("another search would leave too little of the time limit")

// allowance is what one query has spent on planning again.
type allowance struct {
	operators, work int
	elapsed         time.Duration
	// late says that the clock has stopped a search.
	late bool
}

// affords reports whether so many rows repay another search, which is taken to be as long as the last.
func (a *allowance) affords(last *plan.Plan, rows float64) bool {
	return float64(a.work+last.Search.Work) <= freeWork+workPerRow*rows
}

// limit gives the context for a search. It leaves the steps as much of ctx's time as all searches take together.
func (a *allowance) limit(ctx context.Context, rows float64) (context.Context, context.CancelFunc) {
	most := time.Duration(min((freeWork+workPerRow*rows)*float64(slowWork), float64(time.Hour)))
	left, cause := most-a.elapsed, ErrLittleToGain
	if deadline, ok := ctx.Deadline(); ok {
		if share := (time.Until(deadline) - a.elapsed) / 2; share < left {
			left, cause = share, errLittleTime
		}
	}
	return context.WithTimeoutCause(ctx, left, cause)
}

func (a *allowance) isSpent(replans int) bool {
	return replans == maxReplans || a.operators > maxReplanned || a.late
}

// rowsLeft is a high guess at the rows that a plan's operators have yet to give: the estimates, times the factor by
// which a step of that plan has most exceeded its own.
func (x *Execution) rowsLeft(p *plan.Plan) float64 {
	rows, excess := 0.0, 1.0
	for n := range p.Root.All() {
		rows += n.Rows
	}
	known := slices.Collect(maps.Values(x.cutter.held))
	for _, s := range x.finished() {
		if !slices.Contains(known, s) {
			rows -= s.Rows
			excess = max(excess, float64(x.outcomes[s.Number-1].Rows)/max(s.Rows, 1))
		}
	}
	return max(rows, 0) * excess
}
