package rewriter

import (
	"context"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/trace"
)

// ThroughSearch as [RewriteOptions.Through] gives the chosen plan as one statement.
const ThroughSearch = "search"

// localization is the phase that puts fragments in the place of tables.
const localization = "localize"

// RewriteOptions says how far a query is rewritten, and for which database.
type RewriteOptions struct {
	// Through names the last phase to run; the steps after it that only repeat earlier phases run too. "" stops before
	// localization, so that the SQL names the tables of the global schema. A phase of the search is [ThroughSearch].
	Through string
	Dialect sqlgen.Dialect
	// Placeholders is how a statement writes its parameters, and Reprint has it printed anew from its tree. Both are for
	// [Optimizer.RewriteStatement].
	Placeholders sql.Placeholders
	Reprint      bool
}

// Rewritten is a query after rewriting.
type Rewritten struct {
	// SQL has no closing semicolon.
	SQL   string
	Query *algebra.Query
	// Same says that the query, printed without rewriting, gives the same SQL over the global schema.
	Same bool
	// Fired says how often each rule of the rewrite phases fired, by name.
	Fired    map[string]int
	Warnings []string
	// Text is all the source of a statement, comments too, and Changes says what was changed within it. Both are from
	// [Optimizer.RewriteStatement].
	Text    string
	Changes []Change
	// Findings are those of the lints, in the statement as it was written.
	Findings []Finding
}

// Rewrite reads one query, applies all the rules, and prints the tree as equivalent SQL.
func (o *Optimizer) Rewrite(ctx context.Context, text string, options RewriteOptions) (*Rewritten, error) {
	q, err := o.ReadToRewrite(diag.Source{Name: "query", Text: text}, options)
	if err != nil {
		return nil, err
	}
	return o.RewriteQuery(ctx, q, options)
}

// ReadToRewrite is [Optimizer.Read] for [Optimizer.RewriteQuery]. Where the SQL will name the global schema of a real
// database, its views stay names: they run with their owners' rights, and their queries would not.
func (o *Optimizer) ReadToRewrite(source diag.Source, options RewriteOptions) (*algebra.Query, error) {
	if o.catalog == nil {
		return nil, errNoCatalog
	}
	return o.read(source, o.schemaToRewrite(options))
}

func (o *Optimizer) schemaToRewrite(options RewriteOptions) sql.Schema {
	steps, search, _ := o.reach(options.Through)
	hasDSN := func(s *catalog.Site) bool { return s.DSN != "" }
	if o.catalog == nil || search || steps > o.globalSteps() || !o.catalog.IsBare() && !slices.ContainsFunc(o.catalog.Sites, hasDSN) {
		return o.catalog
	}
	return o.catalog.KeepingViews()
}

// RewriteQuery gives SQL that returns the same columns and rows as a query.
func (o *Optimizer) RewriteQuery(ctx context.Context, q *algebra.Query, options RewriteOptions) (r *Rewritten, err error) {
	defer formula.Recover(&err)
	steps, search, err := o.reach(options.Through)
	if err != nil {
		return nil, err
	}
	ctx, cancel := o.timed(ctx)
	defer cancel()
	t := trace.FromContext(ctx)
	if search {
		t = nil // the search is traced from its own rewrites
	}
	schema, original := o.schemaToRewrite(options), q
	q, indexes, applied, err := o.underPolicies(ctx, q, schema, steps)
	if err != nil {
		return nil, err
	}
	// The SQL goes to a database that we never see, unless it names the fragments at the catalog's sites.
	locale := algebra.NewLocale("", "", "")
	if o.catalog != nil && (steps <= o.globalSteps() || o.catalog.IsBare()) {
		locale = o.known.Stated()
	} else if o.catalog != nil {
		locale, _ = o.known.Locale(q.Root) // what the sites disagree on is unknown
	}
	root, fired := o.rewrite(ctx, q.WithRoot(logical(q.Root)), schema, locale, indexes, t)
	fired = append(applied, fired...)
	r = &Rewritten{Query: q.WithRoot(root), Fired: tally(fired)}
	if search {
		one := o.known
		one.Settled = &locale
		p, err := o.Knowing(one).OptimizeQuery(ctx, original)
		if err != nil {
			return nil, err
		}
		root := p.Root.Rel
		for root.Op == algebra.Ship && q.Root.Order() != nil { // the answer was sorted before it was sent
			root = root.Inputs[0]
		}
		r.Query, r.Warnings = p.Query.WithRoot(root), p.Warnings
	}
	if r.SQL, err = sqlgen.Query(r.Query, options.Dialect); err != nil {
		return nil, err
	}
	if !search && steps <= o.globalSteps() {
		r.Same = len(fired) == 0 || printsAs(original, options.Dialect, r.SQL)
	}
	return r, nil
}

func printsAs(q *algebra.Query, dialect sqlgen.Dialect, want string) bool {
	text, err := sqlgen.Query(q, dialect)
	return err == nil && text == want
}

// CheckRewrite finds the mistake in options, if any, that would make every rewrite fail.
func (o *Optimizer) CheckRewrite(options RewriteOptions) error {
	_, _, err := o.reach(options.Through)
	return err
}

// globalSteps is how many rewrite steps come before localization.
func (o *Optimizer) globalSteps() int {
	if i := o.firstStep(localization); i >= 0 {
		return i
	}
	return len(o.steps)
}

func (o *Optimizer) firstStep(phase string) int {
	return slices.IndexFunc(o.rules.Pipeline.Rewrite, func(step []string) bool { return slices.Contains(step, phase) })
}

// reach says how many rewrite steps it takes to get through a phase, and whether the search follows them.
func (o *Optimizer) reach(through string) (steps int, search bool, err error) {
	if through == "" {
		return o.globalSteps(), false, nil
	}
	var phases []string
	pipeline := o.rules.Pipeline
	for i, step := range pipeline.Rewrite {
		reached := slices.Contains(phases, through)
		for _, phase := range step {
			if slices.Contains(phases, phase) {
				continue
			}
			if reached {
				return i, false, nil
			}
			phases = append(phases, phase)
		}
	}
	switch {
	case slices.Contains(phases, through):
		return len(o.steps), false, nil
	case through == ThroughSearch || through == pipeline.Implement || slices.Contains(pipeline.Explore, through):
		return len(o.steps), true, nil
	}
	return 0, false, unknown("phase", through, append(phases, ThroughSearch))
}
