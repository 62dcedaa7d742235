package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// Runner runs plans on the sites of one catalog. It is safe to share between goroutines.
type Runner struct {
	// Timeout limits the running of each plan by [Runner.Query] and [Runner.Run]; 0 is no limit.
	Timeout time.Duration

	optimizer *rewriter.Optimizer
	catalog   *catalog.Catalog

	mutex    sync.Mutex
	embedded map[string]*embedded
	outages  map[string]outage
}

// New gives a runner for an optimizer's catalog. It reaches no site until a plan needs it.
func New(o *rewriter.Optimizer) *Runner {
	return &Runner{optimizer: o, catalog: o.Catalog(), embedded: map[string]*embedded{}, outages: map[string]outage{}}
}

// Close discards the embedded sites. Nothing may be running.
func (r *Runner) Close() (err error) {
	for _, e := range r.embedded {
		err = errors.Join(err, e.conn.Close())
	}
	clear(r.embedded)
	return err
}

// Error is a failure at a site.
type Error struct {
	Site string
	// Step is the number of the step that failed, or of the first that needed the site.
	Step int
	// Down says that the site could not be reached before any step had run.
	Down bool
	Err  error
}

func (e *Error) Error() string {
	if e.Down {
		return fmt.Sprintf("site %s, step %d: cannot connect: %v", e.Site, e.Step, e.Err)
	}
	return fmt.Sprintf("site %s, step %d: %v", e.Site, e.Step, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Query plans a query and runs it. A tree that has a shipment or a method is a plan already, and runs as it is
// written. If a site is down and the query can do without, it is planned anew, and the plan has a warning.
func (r *Runner) Query(ctx context.Context, q *algebra.Query) (*Result, error) {
	p, err := r.firstPlan(ctx, q)
	if err != nil {
		return nil, err
	}
	var down, warnings []string
	for {
		p.Warnings = append(p.Warnings, warnings...)
		result, err := r.Run(ctx, p)
		var failure *Error
		if !errors.As(err, &failure) || !failure.Down || slices.Contains(down, failure.Site) || ctx.Err() != nil {
			return result, err
		}
		down = append(down, failure.Site)
		var noPlan error
		if p, noPlan = r.optimizer.Without(down...).OptimizeQuery(ctx, q); noPlan != nil {
			return nil, fmt.Errorf("%w; %w", err, noPlan)
		}
		warnings = append(warnings, fmt.Sprintf("site %s is down, and was planned around: %v", failure.Site, failure.Err))
	}
}

func (r *Runner) firstPlan(ctx context.Context, q *algebra.Query) (*plan.Plan, error) {
	for node := range q.Root.All() {
		if node.Op == algebra.Ship || node.Op.Method != nil || node.Site != "" {
			return r.optimizer.Price(q)
		}
	}
	return r.optimizer.OptimizeQuery(ctx, q)
}

// Run runs a plan, with independent steps side by side. The sites are released by the time that it returns.
func (r *Runner) Run(ctx context.Context, p *plan.Plan) (*Result, error) {
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("timed out after %s", r.Timeout))
		defer cancel()
	}
	x, err := r.Start(ctx, p)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	return x.Finish(ctx)
}
