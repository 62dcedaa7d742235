package calibrate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/planwright/planwright/costfns/fit"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/run"
)

// Calibrator gathers measurements, and fits a model to them. It belongs to one goroutine.
type Calibrator struct {
	config    rewriter.Config
	optimizer *rewriter.Optimizer
	runner    *run.Runner
	// path is where the new model will be, and parent how it names the old one.
	path, parent string

	links []Link
	// runs has a measurement for each of plans.
	plans []*plan.Plan
	runs  []fit.Run
}

// New prepares to calibrate a configuration's model, for a file that is to be saved at a path. The configuration's
// Alternatives says how many plans of each query are timed, its Timeout limits each run too, and its Params are
// kept as they are.
func New(config rewriter.Config, path string) (*Calibrator, error) {
	if config.Catalog == nil || config.ModelSource.Name != "" {
		return nil, errors.New("calibration needs a catalog, and a model that is standard or in a file")
	}
	optimizer, err := rewriter.New(config)
	if err != nil {
		return nil, err
	}
	switch model := optimizer.Model(); {
	case !slices.Contains([]string{"s", "seconds", ""}, model.Unit):
		return nil, fmt.Errorf("the model %s counts %s, and only seconds can be fitted to measured time", model.Name, model.Unit)
	case len(model.Params) == 0:
		return nil, fmt.Errorf("the model %s has no param to fit", model.Name)
	}
	c := &Calibrator{config: config, optimizer: optimizer, runner: run.New(optimizer)}
	c.runner.Timeout = config.Timeout
	if c.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if c.parent, err = parentOf(c.path, config.Model); err != nil {
		return nil, err
	}
	if _, err := c.extended(nil); err != nil {
		return nil, fmt.Errorf("a model at %s cannot extend this one; it has to be a file that this one does not read: %w", path, err)
	}
	return c, nil
}

// Close discards the embedded sites.
func (c *Calibrator) Close() error { return c.runner.Close() }

// Add plans a query and times each of its plans once. A tree that is a plan already runs as it is written.
// If one fails, none is kept. The id must be the query's own.
func (c *Calibrator) Add(ctx context.Context, id string, source diag.Source) error {
	q, err := c.optimizer.Read(source)
	if err != nil {
		return err
	}
	// This run is not timed: it warms the sites' caches.
	first, err := c.runner.Query(ctx, q)
	if err != nil {
		return err
	}
	first.Close()
	plans := first.Plan.Alternatives
	if len(plans) == 0 {
		plans = []*plan.Plan{first.Plan}
	}
	runs := make([]fit.Run, len(plans))
	for i, p := range plans {
		runs[i].Group = id
		if runs[i].Measured, err = c.seconds(ctx, p); err != nil {
			return err
		}
	}
	c.plans, c.runs = append(c.plans, plans...), append(c.runs, runs...)
	return nil
}

// Plans says how many plans have been added.
func (c *Calibrator) Plans() int { return len(c.plans) }

// Repeat times every plan once more, and calls done after each. Whole rounds are better than repeating each plan on
// the spot, where a busy moment would spoil all its runs.
func (c *Calibrator) Repeat(ctx context.Context, done func()) error {
	for i, p := range c.plans {
		took, err := c.seconds(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", c.runs[i].Group, err)
		}
		c.runs[i].Measured = min(c.runs[i].Measured, took)
		done()
	}
	return nil
}

// seconds runs a plan's steps one after another, and adds up their times.
func (c *Calibrator) seconds(ctx context.Context, p *plan.Plan) (float64, error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	x, err := c.runner.Start(ctx, p)
	if err != nil {
		return 0, err
	}
	defer x.Close()
	var sum time.Duration
	for _, step := range x.Steps {
		measure, err := x.Run(ctx, step)
		if err != nil {
			return 0, err
		}
		sum += measure.Elapsed
	}
	// A coarse clock may see no time pass.
	return max(sum, time.Microsecond).Seconds(), nil
}

func (c *Calibrator) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.config.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.config.Timeout, fmt.Errorf("timed out after %s", c.config.Timeout))
}
