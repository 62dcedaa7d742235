package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/sites"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
)

// Runner runs plans on the sites of one catalog. It is safe to share between goroutines.
type Runner struct {
	// Timeout limits the running of each plan by [Runner.Query] and [Runner.Run]; 0 is no limit.
	Timeout time.Duration
	// Reoptimize, if it is not 0, has the rest of a query planned again when a step returns that many times more or
	// fewer rows than estimated. Steps then run one at a time. [Dynamic] plans again after each.
	Reoptimize float64
	// AskSites has [Runner.Plan] and [Runner.Query] take each PostgreSQL site's estimates for the parts that it computes.
	AskSites bool
	// BoundSearch narrows a search that would take longer than it is likely to save, by the model's estimate of exploration.
	BoundSearch bool
	// TryFirstRows has [Runner.Query] make an [Attempt] where the rules and the model find that worth it.
	TryFirstRows bool
	// Pool, if set, gives the connections and gets them back. Without one, each query has its own.
	Pool *Pool
	// Stream has [Runner.Query] and [Runner.Run] return as soon as an answer has many rows: see [Result.Streaming].
	Stream bool
	// Waiting, if set, is told when a site has taken five seconds over a step, or over a connection for a step of 0.
	Waiting func(site string, step int)

	optimizer *rewriter.Optimizer
	catalog   *catalog.Catalog
	data      *fill.Data
	ownPool   *Pool

	mutex    sync.Mutex
	embedded map[string]*embedded
	answers  map[question]float64
	reports  map[string]sites.Report
	// asked has the sites and objects that reports cover, and partitionings a partitioning for each tableAt.
	asked, partitionings sync.Map
}

// New gives a runner for an optimizer's catalog. It reaches no site until a plan needs it.
func New(o *rewriter.Optimizer) *Runner {
	return &Runner{
		optimizer: o, catalog: o.Catalog(), data: embeddedData(o.Catalog()),
		embedded: map[string]*embedded{}, answers: map[question]float64{},
		reports: map[string]sites.Report{}, ownPool: NewPool(o.Catalog()),
	}
}

// Close discards the embedded sites. Nothing may be running.
func (r *Runner) Close() (err error) {
	r.ownPool.Close()
	for _, e := range r.embedded {
		err = errors.Join(err, e.conn.Close())
	}
	clear(r.embedded)
	r.data.Close()
	r.data = embeddedData(r.catalog)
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

// maxMisfits is how often a query is planned anew for what its sites say of themselves.
const maxMisfits = 16

// Query plans a query and runs it. A tree that has a shipment or a method is a plan already, and runs as it is
// written. If a site is down and the query can do without, it is planned anew, and the plan has a warning. So it is, with
// none, if a site cannot do what the plan has it do.
func (r *Runner) Query(ctx context.Context, q *algebra.Query) (*Result, error) {
	return r.QueryBy(ctx, r.optimizer, q)
}

// QueryBy is [Runner.Query] with another optimizer over the same catalog, such as one that has counts.
func (r *Runner) QueryBy(ctx context.Context, planner *rewriter.Optimizer, q *algebra.Query) (*Result, error) {
	defer r.ownPool.Close()
	var attempt *sites.Attempt
	knowledge := func() sites.Knowledge {
		known := r.knowledge()
		if r.TryFirstRows && r.Reoptimize == 0 && !r.AskSites {
			known.Attempt = func(a *sites.Attempt) { attempt = a }
		}
		return known
	}
	p, o, err := r.firstPlan(ctx, planner, q, knowledge())
	if err != nil {
		return nil, err
	}
	var down, warnings []string
	// A site that is slow to answer leaves half of the time to a plan that does without it.
	limits := limits{left: r.Timeout, patience: r.Timeout / 2}
	for misfits := 0; ; {
		p.Warnings = append(p.Warnings, warnings...)
		began := time.Now()
		result, err := r.runAfter(ctx, o, attempt, p, q, limits)
		if r.Timeout > 0 {
			limits.left = max(limits.left-time.Since(began), 1)
		}
		var failure *Error
		switch {
		case ctx.Err() != nil:
			return result, err
		case errors.As(err, new(misfit)) && misfits < maxMisfits:
			misfits++
		case errors.As(err, &failure) && failure.Down && !slices.Contains(down, failure.Site):
			down = append(down, failure.Site)
			warnings = append(warnings, fmt.Sprintf("site %s is down, and was planned around: %v", failure.Site, failure.Err))
		default:
			return result, err
		}
		other, informed, noPlan := r.plan(ctx, planner.Knowing(knowledge()).Without(down...), q)
		switch {
		case noPlan == nil:
			p, o = other, informed
		case errors.Is(err, errSlow):
			limits.patience, down, warnings = 0, down[:len(down)-1], nil
		case errors.Is(noPlan, search.ErrNoSiteCan) && failure == nil:
			return nil, noPlan
		default:
			return nil, fmt.Errorf("%w; %w", err, noPlan)
		}
	}
}

// limits are the time that is left to run a query, and how long a site may take to accept a connection. Either may be 0 for none.
type limits struct {
	left, patience time.Duration
	// failed, if set, is an attempt that has used some of the query's time and traffic.
	failed *Attempt
}

func (r *Runner) firstPlan(ctx context.Context, o *rewriter.Optimizer, q *algebra.Query, known sites.Knowledge) (*plan.Plan, *rewriter.Optimizer, error) {
	if isWritten(q) {
		p, err := o.Price(q)
		return p, o, err
	}
	known.Foresee = r.pool().Expect
	return r.plan(ctx, o.Knowing(known), q)
}

func isWritten(q *algebra.Query) bool {
	for node := range q.Root.All() {
		if node.Op == algebra.Ship || node.Op.Method != nil || node.Site != "" {
			return true
		}
	}
	return false
}

// Run runs a plan, with independent steps side by side unless [Runner.Reoptimize] is set. The sites are released by
// the time that it returns, unless the result is [Result.Streaming].
func (r *Runner) Run(ctx context.Context, p *plan.Plan) (*Result, error) {
	return r.run(ctx, r.optimizer, p, p.Query, limits{left: r.Timeout}, r.Stream)
}

// run runs a plan for a query.
func (r *Runner) run(ctx context.Context, o *rewriter.Optimizer, p *plan.Plan, q *algebra.Query, within limits, stream bool) (result *Result, err error) {
	running, cancel := r.limitedTo(ctx, within.left)
	x, err := r.start(running, p, q, within.patience, r.Reoptimize == 0)
	if err != nil {
		cancel()
		return nil, err
	}
	if a := within.failed; a != nil {
		x.started, x.shippedBefore = x.started.Add(-a.Elapsed), a.Shipped
	}
	end := func() { x.Close(); cancel() }
	switch {
	case r.Reoptimize > 0:
		result, err = x.adapt(running, o)
		end()
	case stream:
		result, err = x.stream(running, end)
	default:
		result, err = x.Finish(running)
		end()
	}
	if err == nil || errors.Is(context.Cause(running), errTimedOut) {
		return result, err
	}
	ctx, stop := r.limited(ctx)
	defer stop()
	return nil, x.blameReadOnly(ctx, err)
}

var errTimedOut = errors.New("timed out")

// limited gives a context that ends after [Runner.Timeout].
func (r *Runner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return r.limitedTo(ctx, r.Timeout)
}

// limitedTo gives one that ends after what is left of that.
func (r *Runner) limitedTo(ctx context.Context, left time.Duration) (context.Context, context.CancelFunc) {
	if left <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, left, fmt.Errorf("%w after %s", errTimedOut, r.Timeout))
}
