package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/run"
)

// Contender is one way to plan.
type Contender struct {
	Name string
	// Model names its cost model in the results; "" is Name. Contenders that give one name must price plans alike.
	Model  string
	Config rewriter.Config
	// Counts, if set, take the place of its model's estimates when it plans.
	Counts *counts.File
}

// Options says what a contest does beside planning.
type Options struct {
	// Runs is how often each plan is run and timed; with 0, nothing is measured.
	Runs int
	// Values are those of $1, $2 and so on.
	Values []string
	// Truth, if set, has true counts. Plans are then priced with them, and each entry gets a [Diagnosis].
	Truth *counts.File
}

// Yardstick is something that plans are judged by: a model, or a measurement.
type Yardstick struct {
	Name, Unit string
	Measured   bool
}

// Contest compares contenders that share a catalog. It is safe to share between goroutines, but measurements that are
// taken side by side disturb each other.
type Contest struct {
	Contenders []Contender
	// Yardsticks are the contenders' models, each once, and then measured time and bytes if plans are run.
	Yardsticks []Yardstick
	// Warnings are about the contenders' rules.
	Warnings []string
	// Estimators are set if there are true counts to judge them by.
	Estimators []Estimator

	options    Options
	optimizers []*rewriter.Optimizer
	// judges has, for each model, the optimizers that have it. They differ in the operators that they know.
	judges [][]*rewriter.Optimizer
	runner *run.Runner
	// With true counts, each contender has an estimator, and an optimizer that searches as well as any.
	estimatorOf  []int
	unrestricted []*rewriter.Optimizer
}

// New loads each contender's rules and model.
func New(contenders []Contender, options Options) (*Contest, error) {
	if len(contenders) == 0 {
		return nil, errors.New("there is nothing to compare")
	}
	c := &Contest{Contenders: contenders, options: options}
	for _, contender := range contenders {
		if contender.Config.Catalog == nil || contender.Config.Catalog != contenders[0].Config.Catalog {
			return nil, errors.New("the contenders must share one catalog")
		}
		o, err := rewriter.New(contender.Config)
		if err != nil {
			return nil, err
		}
		for _, warning := range o.Rules().Warnings {
			c.Warnings = appendNew(c.Warnings, warning.Error())
		}
		model := Yardstick{Name: cmp.Or(contender.Model, contender.Name), Unit: o.Model().Unit}
		if c.Yardsticks = appendNew(c.Yardsticks, model); len(c.judges) < len(c.Yardsticks) {
			c.judges = append(c.judges, nil)
		}
		m := slices.Index(c.Yardsticks, model)
		c.optimizers, c.judges[m] = append(c.optimizers, o), append(c.judges[m], o)
		if options.Truth != nil {
			if err := c.enrol(contender, m, o); err != nil {
				return nil, err
			}
		}
	}
	if options.Runs > 0 {
		c.runner = run.New(c.optimizers[0])
		c.runner.Timeout = contenders[0].Config.Timeout
		c.Yardsticks = append(c.Yardsticks, Yardstick{"measured time", "s", true}, Yardstick{"measured bytes", "bytes", true})
	}
	return c, nil
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Close discards the embedded sites.
func (c *Contest) Close() error {
	if c.runner == nil {
		return nil
	}
	return c.runner.Close()
}

// Outcome is how the contenders did on one query.
type Outcome struct {
	// Entries has one for each contender.
	Entries []Entry
	// Plans are the distinct plans: those that were chosen, the alternatives that a Config asked for, and then those that
	// a [Diagnosis] is measured against.
	Plans    []*Candidate
	Warnings []string
	// Failures say which contender found no plan, and which plan could not be priced or run.
	Failures []error
	// Misses has, for each of the contest's estimators, those of the counted subplans.
	Misses [][]Miss
	// Bounded has the [plan.Plan.Bounded] of each contender.
	Bounded [][]string
}

// Entry is one contender's answer to a query.
type Entry struct {
	// Plan is nil if it found none.
	Plan   *Candidate
	Search plan.Search
	// Diagnosis is nil without true counts.
	Diagnosis *Diagnosis
}

// Candidate is a plan that is compared with others.
type Candidate struct {
	// Name is A for a query's first plan, B for its second, and so on.
	Name string
	// Text is the plan in the algebra's notation.
	Text  string
	Site  string
	Moves []plan.Move
	// Costs and Regrets have one for each yardstick, or in a sweep for each value. NaN is not known.
	Costs, Regrets []float64
	// RowErrors has, for each model, the q-error of each step that was run.
	RowErrors [][]float64
}

// candidates are the distinct plans for a query.
type candidates []*Candidate

func (list *candidates) add(p *plan.Plan) (c *Candidate, isNew bool) {
	text := notation.Print(p.Query)
	for _, known := range *list {
		if known.Text == text {
			return known, false
		}
	}
	c = &Candidate{Name: letters(len(*list)), Text: text, Site: p.Root.Site, Moves: p.Moves()}
	*list = append(*list, c)
	return c, true
}

// letters counts A to Z, and then AA.
func letters(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letters(i/26-1) + letters(i%26)
}

// Compare has each contender plan a query, and judges the plans by each yardstick. It fails only if there is no plan at all.
func (c *Contest) Compare(ctx context.Context, query diag.Source) (*Outcome, error) {
	return c.CompareNamed(ctx, query.Name, query)
}

// CompareNamed is [Contest.Compare] for a query that files of counts know by an id.
func (c *Contest) CompareNamed(ctx context.Context, id string, query diag.Source) (*Outcome, error) {
	t, err := c.newTrial(ctx, id, query)
	if err != nil {
		return nil, err
	}
	out := t.out
	var pool candidates
	var plans, alternatives []*plan.Plan
	admit := func(p *plan.Plan) *Candidate {
		candidate, isNew := pool.add(p)
		if isNew {
			plans = append(plans, p)
		}
		return candidate
	}
	for i, o := range t.optimizers {
		p, err := c.optimize(ctx, o, query)
		if err != nil {
			out.Failures = append(out.Failures, fmt.Errorf("%s has no plan: %w", c.Contenders[i].Name, err))
			continue
		}
		out.Entries[i], alternatives = Entry{Plan: admit(p), Search: p.Search}, append(alternatives, p.Alternatives...)
		out.Bounded[i] = p.Bounded
		t.warn(p.Warnings...)
		t.warnOfEstimates(c.Contenders[i].Counts, out.Entries[i].Plan, p)
	}
	if len(pool) == 0 {
		return nil, errors.Unwrap(out.Failures[0])
	}
	for _, p := range append(alternatives, t.references(ctx)...) {
		admit(p)
	}
	out.Plans = pool
	if t.judge(ctx, plans); c.options.Truth != nil {
		t.diagnose(ctx)
	}
	return out, ctx.Err()
}

func (c *Contest) read(o *rewriter.Optimizer, query diag.Source) (*algebra.Query, error) {
	q, err := o.Read(query)
	if err == nil && (c.runner != nil || len(c.options.Values) > 0) {
		return run.Bind(q, c.options.Values)
	}
	return q, err
}

func (c *Contest) optimize(ctx context.Context, o *rewriter.Optimizer, query diag.Source) (*plan.Plan, error) {
	q, err := c.read(o, query)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return o.OptimizeQuery(ctx, q)
}

// judge fills in the costs and regrets of an outcome's candidates, which are the given plans.
func (t *trial) judge(ctx context.Context, plans []*plan.Plan) {
	c, out := t.Contest, t.out
	var answers []int64
	for i, candidate := range out.Plans {
		candidate.Costs = slices.Repeat([]float64{math.NaN()}, len(c.Yardsticks))
		priced := make([]*plan.Plan, len(c.judges))
		for m, judges := range t.judges {
			var err error
			if priced[m], err = price(candidate, judges...); err != nil {
				out.Failures = append(out.Failures, fmt.Errorf("plan %s has no price under %s: %w", candidate.Name, c.Yardsticks[m].Name, err))
				continue
			}
			candidate.Costs[m] = priced[m].Cost
			t.warnOfEstimates(c.options.Truth, candidate, priced[m])
		}
		if c.runner == nil {
			continue
		}
		result, err := Measure(ctx, c.runner, plans[i], c.options.Runs)
		if err != nil {
			out.Failures = append(out.Failures, fmt.Errorf("plan %s did not run: %w", candidate.Name, err))
			continue
		}
		copy(candidate.Costs[len(c.judges):], []float64{result.Elapsed.Seconds(), result.Shipped.Bytes})
		for m, p := range priced {
			if c.options.Truth != nil {
				p, _ = price(candidate, c.judges[m]...) // for the model's own estimates; a failure has been told
			}
			candidate.RowErrors = append(candidate.RowErrors, c.rowErrors(p, result.Measures))
		}
		answers = appendNew(answers, rowsOf(result))
	}
	out.Warnings = append(out.Warnings, disagreement(answers)...)
	setRegrets(out.Plans)
}

// price prices a plan with the first of the optimizers that knows all its operators.
func price(c *Candidate, optimizers ...*rewriter.Optimizer) (_ *plan.Plan, unread error) {
	for _, o := range optimizers {
		q, err := o.Read(diag.Source{Name: "plan " + c.Name, Text: c.Text})
		if err == nil {
			return o.Price(q)
		}
		unread = err
	}
	return nil, unread
}

// rowErrors sets the estimates of a plan's steps against what the same steps were seen to return.
func (c *Contest) rowErrors(priced *plan.Plan, measures []run.Measure) (factors []float64) {
	if priced == nil {
		return nil
	}
	steps, err := run.Cut(c.optimizers[0].Catalog(), priced)
	if err != nil || len(steps) != len(measures) {
		return nil
	}
	for i, step := range steps {
		factors = append(factors, qError(step.Rows, float64(measures[i].Rows)))
	}
	return factors
}

func setRegrets(plans []*Candidate) {
	for y := range plans[0].Costs {
		least := math.Inf(1)
		for _, p := range plans {
			if p.Costs[y] < least {
				least = p.Costs[y]
			}
		}
		for _, p := range plans {
			p.Regrets = append(p.Regrets, regret(p.Costs[y], least))
		}
	}
}
