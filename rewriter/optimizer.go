package rewriter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/internal/fixpoint"
	"github.com/planwright/planwright/rewriter/internal/policy"
	"github.com/planwright/planwright/rewriter/internal/sites"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Optimizer plans queries over one catalog. It is safe to share between goroutines; a query that it has read is not.
type Optimizer struct {
	catalog *catalog.Catalog
	rules   *rules.Set
	model   *costfns.Model
	steps   []rules.Index
	space   *search.Space
	options search.Options
	timeout time.Duration
	known   sites.Knowledge
	editing editing
	// asWritten has a user's rules in SQL of the first step, which see a tree before the standard rules change its shape.
	asWritten []rules.Index
	// policies is nil if there are none.
	policies      *policy.Policies
	standardSteps func() []rules.Index
}

// New loads and checks the rules and the model. A mistake in a file comes as a *[diag.Error] or a [diag.List].
func New(config Config) (*Optimizer, error) {
	o := &Optimizer{catalog: config.Catalog, timeout: config.Timeout, known: sites.Knowledge{Catalog: config.Catalog}}
	var err error
	packs := rules.Options{Files: config.Rules, Sources: config.RuleSources, Bare: config.Bare, Disable: config.Disable, Functions: config.Functions}
	if config.Catalog != nil {
		packs.Schema = config.Catalog
	}
	if o.rules, err = rules.Load(packs); err != nil {
		return nil, err
	}
	model := costfns.Options{
		Model: config.Model, Source: config.ModelSource, Estimator: config.Estimator, Params: config.Params, Operators: o.rules.Operators, Functions: config.Functions,
	}
	if o.model, err = costfns.Load(model); err != nil {
		return nil, err
	}
	o.editing = o.newEditing(model)
	for i, phases := range o.rules.Pipeline.Rewrite {
		if first := slices.IndexFunc(o.rules.Pipeline.Rewrite, func(other []string) bool { return slices.Equal(other, phases) }); first < i {
			o.steps = append(o.steps, o.steps[first])
		} else {
			o.steps = append(o.steps, o.rules.Index(phases...))
		}
	}
	if first := slices.DeleteFunc(slices.Clone(o.rules.Rules), func(r *rules.Rule) bool {
		return r.Standard || r.Disabled || !r.HasSQL() || len(o.steps) == 0 || !slices.Contains(o.rules.Pipeline.Rewrite[0], r.Phases[0])
	}); len(first) > 0 {
		o.asWritten = []rules.Index{rules.NewIndex(first)}
	}
	if o.options, err = searchOptions(config); err != nil {
		return nil, err
	}
	if o.catalog == nil {
		return o, nil
	}
	if o.options.At = cmp.Or(config.At, o.catalog.Result); o.options.At != "" && o.catalog.Site(o.options.At) == nil {
		known := []string{AnySite}
		for _, site := range o.catalog.Sites {
			known = append(known, site.Name)
		}
		if o.options.At != AnySite {
			return nil, unknown("site", o.options.At, known)
		}
	}
	o.space, o.standardSteps = search.NewSpace(o.catalog, o.rules, o.model), sync.OnceValue(o.stepsAfterPolicies)
	if o.policies, err = policy.New(o.rules, o.catalog, o.model); err != nil {
		return nil, err
	}
	return o, nil
}

func unknown(kind, name string, known []string) error {
	const shown = 12
	message := fmt.Sprintf("unknown %s %q; there are %s", kind, name, strings.Join(known[:min(shown, len(known))], ", "))
	return (&diag.Error{Message: message}).Suggest(name, known)
}

// Catalog gives the catalog.
func (o *Optimizer) Catalog() *catalog.Catalog { return o.catalog }

// Rules gives the rules that were loaded, with the warnings about them.
func (o *Optimizer) Rules() *rules.Set { return o.rules }

// Model gives the cost model.
func (o *Optimizer) Model() *costfns.Model { return o.model }

// Without gives an optimizer that also has nothing run at some sites. If results were wanted at one of them, they
// stay where they arise.
func (o *Optimizer) Without(sites ...string) *Optimizer {
	rest := *o
	rest.options.Down = slices.Concat(o.options.Down, sites)
	if slices.Contains(sites, rest.options.At) {
		rest.options.At = AnySite
	}
	return &rest
}

// Trusting gives an optimizer for one query, which takes some counts for the rows of its parts.
func (o *Optimizer) Trusting(counts *costfns.Counts) *Optimizer {
	informed := *o
	informed.options.Counts = counts
	return &informed
}

// Knowing gives an optimizer that plans for the sites as a runner has found them. Only this module has a use for it.
func (o *Optimizer) Knowing(known sites.Knowledge) *Optimizer {
	informed := *o
	informed.known = known
	return &informed
}

var errNoCatalog = errors.New("there is no catalog to read a query against")

// Read binds one query, in SQL or in the algebra's notation. Policies apply only to a query that was read so.
func (o *Optimizer) Read(source diag.Source) (*algebra.Query, error) {
	return o.read(source, o.catalog)
}

func (o *Optimizer) read(source diag.Source, schema sql.Schema) (q *algebra.Query, err error) {
	if o.catalog == nil {
		return nil, errNoCatalog
	}
	if notation.Is(source.Text) {
		q, err = notation.Parse(source, o.catalog, o.rules.Operators)
	} else {
		q, err = sql.Bind(source, o.policies.Schema(schema))
	}
	if err == nil {
		err = o.policies.Check(q.Root)
	}
	if err != nil {
		return nil, o.policies.Refuse(err)
	}
	return q, o.catalog.Prepare(q)
}

// Optimize reads one query and gives its cheapest plan.
func (o *Optimizer) Optimize(ctx context.Context, text string) (*plan.Plan, error) {
	q, err := o.Read(diag.Source{Name: "query", Text: text})
	if err != nil {
		return nil, err
	}
	return o.OptimizeQuery(ctx, q)
}

// OptimizeQuery gives the cheapest plan for a query. If ctx ends, that is the best one so far, marked incomplete;
// or an error, if the query is still being rewritten and has been for a second.
func (o *Optimizer) OptimizeQuery(ctx context.Context, q *algebra.Query) (p *plan.Plan, err error) {
	defer formula.Recover(&err)
	start := time.Now()
	ctx, cancel := o.timed(ctx)
	defer cancel()
	q, options, warnings, err := o.localize(ctx, q)
	if err != nil {
		return nil, err
	}
	if options.Once = o.known.Once; o.known.Foresee != nil {
		o.known.Foresee(q)
	}
	p, err = o.space.Optimize(ctx, q, options)
	if errors.Is(err, search.ErrNoSiteCan) && !o.known.Running {
		// The sites that have no DSN may be given one before the plan is run.
		options.Engines, warnings = o.known.Engines(options.Locale, false), append(warnings, "as the sites are now, "+err.Error())
		p, err = o.space.Optimize(ctx, q, options)
	}
	if err != nil {
		return nil, err
	}
	if o.known.Attempt != nil {
		o.known.Attempt(o.attempt(ctx, q, options, p))
	}
	p.Search.Elapsed, p.Warnings = time.Since(start), append(warnings, p.Warnings...)
	return p, nil
}

// localize gives the query that the search starts from, and the options for it.
func (o *Optimizer) localize(ctx context.Context, q *algebra.Query) (_ *algebra.Query, options search.Options, warnings []string, err error) {
	q, steps, _, err := o.underPolicies(ctx, q, o.catalog, len(o.steps))
	if err != nil {
		return nil, options, nil, err
	}
	root := logical(q.Root)
	if root != q.Root {
		root, _ = separate(q.Columns, root)
	}
	warnings, options = unjoined(root), o.options
	var conflict error
	if options.Locale, conflict = o.known.Locale(root); conflict != nil && o.known.Running {
		return nil, options, nil, conflict
	} else if conflict != nil {
		warnings = append(warnings, conflict.Error())
	}
	options.Engines, options.ReadOnly = o.known.Engines(options.Locale, o.known.MayRun()), o.known.ReadOnly()
	root, _ = o.rewrite(ctx, q.WithRoot(root), o.catalog, options.Locale, steps, trace.FromContext(ctx))
	q = q.WithRoot(root)
	return q, options, warnings, o.catalog.Prepare(q) // a rule may have brought in a table
}

func (o *Optimizer) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, o.timeout)
}

// Price prices a plan as it is written.
func (o *Optimizer) Price(q *algebra.Query) (p *plan.Plan, err error) {
	defer formula.Recover(&err)
	return o.space.PriceWith(q, o.options)
}

// rewrite takes the schema that the query was read against, without its policies.
func (o *Optimizer) rewrite(ctx context.Context, q *algebra.Query, schema sql.Schema, locale algebra.Locale, steps []rules.Index, t *trace.Trace) (*algebra.Rel, []*rules.Rule) {
	root := q.Root
	driver := fixpoint.Driver{Machine: o.rules.NewMachine(q.Columns, o.model.NewEstimator().Trust(o.options.Counts))}
	if driver.Machine.Env().Locale = locale; o.catalog != nil {
		driver.Machine.Env().Schema = o.policies.Schema(schema)
	}
	driver.StopWith(ctx)
	if t != nil {
		t.Start, t.Phases = root, slices.Concat(t.Phases, slices.Concat(o.rules.Pipeline.Rewrite[:len(steps)]...))
		driver.Record(t)
	}
	if len(steps) > 0 && &steps[0] == &o.steps[0] {
		steps = slices.Concat(o.asWritten, steps)
	}
	root = driver.Run(steps, root)
	return root, driver.Fired
}

// logical takes the methods, shipments and choices of copy out of a tree, so that a saved plan can be planned anew.
func logical(r *algebra.Rel) *algebra.Rel {
	switch r.Op {
	case algebra.Ship:
		return logical(r.Inputs[0])
	case algebra.Scan:
		return algebra.NewScan(r.Source, r.Fragment)
	}
	op, inputs := r.Op.Logical(), make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = logical(input)
	}
	if op == r.Op && slices.Equal(inputs, r.Inputs) {
		return r
	}
	var subs algebra.Subs
	copy(subs[:len(op.Subscripts)], r.Subs[:])
	return algebra.New(op, subs, inputs...)
}
