package run

import (
	"context"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/sites"
	"github.com/planwright/planwright/rewriter/plan"
)

// Attempt is a try to answer a top-N from the first rows of a table, before the plan that reads them all.
type Attempt struct {
	// Rows is how many it found, and Wanted how many make the answer.
	Rows, Wanted int64
	// Shipped and Elapsed are its own. The result's include them.
	Shipped plan.Traffic
	Elapsed time.Duration
}

// Enough reports whether the attempt gave the answer.
func (a *Attempt) Enough() bool { return a.Rows == a.Wanted }

// runAfter runs a plan unless an attempt, which may be nil, gives its rows.
func (r *Runner) runAfter(ctx context.Context, o *rewriter.Optimizer, a *sites.Attempt, p *plan.Plan, q *algebra.Query, within limits) (*Result, error) {
	if a == nil {
		return r.run(ctx, o, p, q, within, r.Stream)
	}
	began := time.Now()
	result, err := r.run(ctx, o, a.Plan, q, within, false)
	if err != nil {
		return nil, err
	}
	made := &Attempt{result.rows.rows, a.Rows, result.Shipped, result.Elapsed}
	if !made.Enough() {
		result.Close()
		if within.failed = made; within.left > 0 {
			within.left = max(within.left-time.Since(began), 1)
		}
		if result, err = r.run(ctx, o, p, q, within, r.Stream); err != nil {
			return nil, err
		}
	}
	result.Plan, result.Attempt = p, made
	return result, nil
}
