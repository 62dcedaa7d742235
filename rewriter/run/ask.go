package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/sites"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

const (
	// maxRounds is how often the sites are asked about one query, with one request each.
	maxRounds = 3
	// maxQuestions is the most statements in a request.
	maxQuestions = 200
	// maxAnswers is how many answers a runner remembers.
	maxAnswers = 10_000
)

// question is a statement whose rows a site is to estimate.
type question struct{ site, sql string }

// Plan gives a query's cheapest plan. With [Runner.AskSites], that is by the sites' own estimates.
func (r *Runner) Plan(ctx context.Context, q *algebra.Query) (*plan.Plan, error) {
	known := r.knowledge()
	known.Running = false
	p, _, err := r.plan(ctx, r.optimizer.Knowing(known), q)
	return p, err
}

// plan also gives the optimizer that knows what the sites said.
func (r *Runner) plan(ctx context.Context, o *rewriter.Optimizer, q *algebra.Query) (*plan.Plan, *rewriter.Optimizer, error) {
	if !r.AskSites {
		p, err := o.OptimizeQuery(ctx, q)
		return p, o, err
	}
	in := &inquiry{runner: r, sites: map[string]*adviser{}}
	defer in.close()
	o = o.Trusting(&in.counts)
	// Only the last search is traced. Answers may change the plan, which then has other parts to ask about.
	untraced := trace.NewContext(ctx, nil)
	p, err := o.OptimizeQuery(untraced, q)
	for round := 0; round < maxRounds && err == nil && in.ask(ctx, p); round++ {
		p, err = o.OptimizeQuery(untraced, q)
	}
	if err == nil && trace.FromContext(ctx) != nil {
		p, err = o.OptimizeQuery(ctx, q)
	}
	if err == nil {
		p.Warnings = append(p.Warnings, in.warnings()...)
	}
	return p, o, err
}

// inquiry gathers the sites' estimates for one query.
type inquiry struct {
	runner *Runner
	counts costfns.Counts
	sites  map[string]*adviser
}

// adviser is a site as an inquiry sees it.
type adviser struct {
	name, dsn string
	dialect   sqlgen.Dialect
	// silent says that it has no estimates to give, and err why it failed to.
	silent bool
	err    error
	conn   site.Conn
	// The parts that it is to be asked about, and their statements.
	parts      []*algebra.Rel
	statements []string
	answers    []float64
}

// ask gets estimates for the parts of a plan that have none, and reports whether there are any new ones.
func (in *inquiry) ask(ctx context.Context, p *plan.Plan) (learned bool) {
	var listed costfns.Counts
	in.list(p.Root, &listed)
	var asking sync.WaitGroup
	for _, a := range in.sites {
		if len(a.parts) > 0 {
			asking.Go(func() { a.answers, a.err = in.runner.estimates(ctx, a) })
		}
	}
	asking.Wait()
	for _, name := range slices.Sorted(maps.Keys(in.sites)) {
		a := in.sites[name]
		for i, rows := range a.answers {
			in.counts.Set(a.parts[i], rows)
			learned = true
		}
		a.parts, a.statements, a.answers = nil, nil, nil
	}
	return learned
}

// list notes the subtrees that one site computes from its own fragments, lowest first, and reports whether n is one.
func (in *inquiry) list(n *plan.Node, listed *costfns.Counts) bool {
	local := n.Rel.Op != algebra.Ship && !slices.ContainsFunc(slices.Concat(n.Rel.Subs[:]...), hasParam)
	for _, input := range n.Inputs {
		local = in.list(input, listed) && local && input.Site == n.Site
	}
	a := in.adviser(n.Site)
	if !local || a.silent || a.err != nil || len(a.parts) == maxQuestions || !n.Rel.Outer().IsEmpty() ||
		!in.counts.Lacks(n.Rel) || !listed.Lacks(n.Rel) {
		return local
	}
	options := sqlgen.Options{Dialect: a.dialect, Compact: true}
	// What cannot be printed keeps our estimate; it is refused if it comes to be run.
	if sql, err := options.Print(algebra.NewShip(n.Site, n.Rel), nil); err == nil {
		a.parts, a.statements = append(a.parts, n.Rel), append(a.statements, sql)
		listed.Set(n.Rel, 0)
	}
	return true
}

func hasParam(x *algebra.Scalar) bool {
	return x.Op == algebra.Param || slices.ContainsFunc(x.Args, hasParam)
}

func (in *inquiry) adviser(name string) *adviser {
	if in.sites[name] == nil {
		s := in.runner.catalog.Site(name)
		dsn, err := s.ExpandDSN()
		in.sites[name] = &adviser{name: name, dsn: dsn, dialect: sites.Dialect(s), err: err, silent: err == nil && !sites.HasLocale(s)}
	}
	return in.sites[name]
}

func (in *inquiry) warnings() (warnings []string) {
	someSpeak := false
	for _, name := range slices.Sorted(maps.Keys(in.sites)) {
		a := in.sites[name]
		if someSpeak = someSpeak || !a.silent; a.err != nil {
			warnings = append(warnings, fmt.Sprintf("site %s could not be asked for estimates: %v", name, a.err))
		}
	}
	if !someSpeak {
		return []string{"no site was asked for estimates: the plan uses no PostgreSQL site"}
	}
	return warnings
}

func (in *inquiry) close() {
	for _, a := range in.sites {
		if a.conn != nil {
			_ = a.conn.Close() // it has only read
		}
	}
}

// estimates answers a site's questions, with one request for those that it has not answered before.
func (r *Runner) estimates(ctx context.Context, a *adviser) ([]float64, error) {
	answers := make([]float64, len(a.statements))
	var open []string
	var places []int
	r.mutex.Lock()
	for i, sql := range a.statements {
		var known bool
		if answers[i], known = r.answers[question{a.name, sql}]; !known {
			open, places = append(open, sql), append(places, i)
		}
	}
	r.mutex.Unlock()
	if len(open) == 0 {
		return answers, nil
	}
	ctx, cancel := r.limited(ctx)
	defer cancel()
	if a.conn == nil {
		var failure *Error
		if a.conn, failure = r.open(ctx, a.name, a.dsn, r.Timeout/2); failure != nil {
			return nil, failure.Err
		}
	}
	explainer, ok := a.conn.(site.Explainer)
	if a.silent = !ok; a.silent {
		return nil, nil
	}
	fresh, err := explainer.EstimateRows(ctx, open)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.answers) > maxAnswers {
		clear(r.answers)
	}
	for i, rows := range fresh {
		answers[places[i]], r.answers[question{a.name, open[i]}] = rows, rows
	}
	return answers, nil
}
