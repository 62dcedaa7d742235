package rewriter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/internal/inplace"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// Change is one firing of a rule that shows in a statement's text.
type Change struct {
	Rule string
	// Line and Column are the place in the author's text.
	Line, Column int
	// Gain is how many times less work the database is expected to do. It is 0 for a user's rule, which always applies.
	Gain float64
}

// RewriteStatement rewrites a query, an INSERT, an UPDATE, a DELETE or a MERGE within its own text. A user's rules always
// apply, and a standard one only for a clear gain. With [RewriteOptions.Reprint], a phase to go through or another
// dialect, all rules apply and the statement is printed from its tree. Any other statement comes back with a warning.
func (o *Optimizer) RewriteStatement(ctx context.Context, s sql.Statement, options RewriteOptions) (r *Rewritten, err error) {
	defer func() { err = o.policies.Refuse(err) }()
	defer formula.Recover(&err)
	steps, search, err := o.reach(options.Through)
	isGlobal := options.Dialect.Has("postgresql_functions") && !search && steps <= o.globalSteps()
	switch {
	case err != nil:
		return nil, err
	case o.catalog == nil:
		return nil, errNoCatalog
	case !s.IsQuery && (!s.IsWrite || !isGlobal) && o.policies != nil && !s.TouchesNoTable():
		return nil, s.Source.Errorf(s.Start, "a statement of this kind cannot be seen through")
	case !s.IsQuery && (!s.IsWrite || !isGlobal):
		return &Rewritten{SQL: s.Source.Text[s.Start:s.End], Text: s.Source.Text, Same: true, Warnings: []string{passedOver(s)}}, nil
	}
	numbered, err := options.Placeholders.Number(s.Source)
	if err != nil {
		return nil, err
	}
	var written *sql.Bound
	switch {
	case !isGlobal:
		r, err = o.translate(ctx, numbered.Source, options)
	case options.Reprint || options.Through != "" || !options.Dialect.IsSource():
		r, err = o.reprint(ctx, numbered, steps, options)
	default:
		r, written, err = o.edit(ctx, numbered, s)
	}
	if err == nil {
		r.Findings, err = o.lint(ctx, s.Source, numbered, written)
	}
	if err != nil {
		return nil, numbered.Locate(err)
	}
	if r.Text == "" && r.Same && !options.Reprint && options.Dialect.IsSource() {
		r.Text = s.Source.Text
	} else if r.Text == "" {
		spelt, kept := numbered.Spell(r.SQL)
		if !kept && (options.Dialect.IsSource() || numbered.Source.Text != s.Source.Text) {
			return nil, s.Source.Errorf(s.Start, "printed anew, the statement would lose a placeholder, or have them in another order")
		} else if kept {
			r.SQL = spelt
		}
		r.Text = s.Replace(r.SQL)
	}
	return r, nil
}

func passedOver(s sql.Statement) string {
	line, _ := s.Source.Position(s.Start)
	for word := range strings.FieldsSeq(s.Source.Text[s.Start:s.End]) {
		return fmt.Sprintf("%.20q on line %d starts no query; the statement is left as it is", word, line)
	}
	return "it holds no statement"
}

// translate rewrites a query for fragments, or for another kind of database.
func (o *Optimizer) translate(ctx context.Context, source diag.Source, options RewriteOptions) (*Rewritten, error) {
	q, err := o.ReadToRewrite(source, options)
	if err != nil {
		return nil, err
	}
	return o.RewriteQuery(ctx, q, options)
}

// reprint applies all the rules of some steps. If they make what the statement cannot say, or what a program could not use
// in its place, it falls back on the rules over scalars, and then on none.
func (o *Optimizer) reprint(ctx context.Context, numbered *sql.Numbered, steps int, options RewriteOptions) (*Rewritten, error) {
	schema, dialect := o.schemaToRewrite(options), options.Dialect
	bound, err := sql.BindStatement(numbered.Source, o.policies.Schema(schema), sql.KeepFences)
	if err != nil {
		return nil, err
	} else if o.policies != nil { // they read this text again
		dialect = sqlgen.PostgreSQL
	}
	q := bound.Query
	if err = o.catalog.Prepare(q); err != nil {
		return nil, err
	}
	ctx, cancel := o.timed(ctx)
	defer cancel()
	t := trace.FromContext(ctx)
	for _, indexes := range []func() []rules.Index{func() []rules.Index { return o.steps[:steps] }, func() []rules.Index { return o.scalarSteps(steps) }, func() []rules.Index { return nil }} {
		root, fired := o.rewrite(ctx, q, schema, o.known.Stated(), indexes(), t)
		r := &Rewritten{Query: q.WithRoot(root), Fired: tally(fired)}
		if r.SQL, err = sqlgen.Query(r.Query, dialect); err == nil && len(q.Params) > 0 {
			err = keepsParameters(q, numbered, r.SQL, schema)
		}
		if t = nil; err == nil {
			r.Same = len(fired) == 0 || !options.Reprint && printsAs(q, dialect, r.SQL)
			return r, o.withPolicies(ctx, r, diag.Source{Name: "the new SQL", Text: r.SQL}, options)
		}
	}
	return nil, err
}

func keepsParameters(q *algebra.Query, numbered *sql.Numbered, text string, schema sql.Schema) error {
	if _, kept := numbered.Spell(text); !kept {
		return errors.New("printed anew, the statement would lose a placeholder, or have them in another order")
	}
	again, err := sql.BindStatement(diag.Source{Name: "the new SQL", Text: text}, schema, sql.KeepAll)
	if err != nil {
		return err
	}
	return inplace.SameInterface(q, again.Query)
}

func (o *Optimizer) scalarSteps(steps int) (indexes []rules.Index) {
	for _, phases := range o.rules.Pipeline.Rewrite[:steps] {
		indexes = append(indexes, rules.NewIndex(slices.DeleteFunc(slices.Clone(o.rules.Rules), func(r *rules.Rule) bool {
			return r.Disabled || !r.IsScalar() || !slices.ContainsFunc(r.Phases, func(phase string) bool { return slices.Contains(phases, phase) })
		})))
	}
	return indexes
}

func tally(fired []*rules.Rule) map[string]int {
	counts := map[string]int{}
	for _, rule := range fired {
		counts[rule.Name]++
	}
	return counts
}

// edit also gives the statement as it is written, if it has bound that as lints need it.
func (o *Optimizer) edit(ctx context.Context, numbered *sql.Numbered, s sql.Statement) (r *Rewritten, written *sql.Bound, err error) {
	author := s.Source
	ctx, cancel := o.timed(ctx)
	defer cancel()
	editor := &inplace.Editor{
		Rules: o.editing.rules(), Catalog: o.catalog, Schema: o.policies.Schema(o.catalog.KeepingViews()), Locale: o.known.Stated(), Model: o.model, Judges: o.editing.judges,
		KeepsPlaceholders: func(text string) bool { _, kept := numbered.Spell(text); return kept }, Trace: trace.FromContext(ctx),
	}
	exempt, warnings := o.exemptions(author)
	if exempt != nil {
		editor.Rules = o.editingRules(exempt)
	}
	bound, changes, obstacles, err := editor.Edit(ctx, numbered.Source)
	if err != nil {
		return nil, nil, err
	}
	r = &Rewritten{Query: bound.Query, Same: len(changes) == 0, Fired: map[string]int{}, Warnings: append(warnings, obstacles...)}
	r.Text, _ = numbered.Spell(bound.Source.Text) // the editor has seen to that
	if r.Text != author.Text {
		s = sql.Split(diag.Source{Text: r.Text})[0]
	}
	r.SQL = r.Text[s.Start:s.End]
	for _, change := range changes {
		line, column := author.Position(numbered.Offset(change.Offset))
		r.Changes = append(r.Changes, Change{change.Rule.Name, line, column, change.Gain})
		r.Fired[change.Rule.Name]++
	}
	if o.policies != nil {
		return r, nil, o.withPolicies(ctx, r, bound.Source, RewriteOptions{})
	}
	return r, editor.Original, nil
}

var exemption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:--|/\*)\s*planwright:\s*ignore\b(.*)`) })

// exemptions gives the globs of the rules that a statement's comments turn off.
func (o *Optimizer) exemptions(source diag.Source) (globs, warnings []string) {
	if !strings.Contains(source.Text, "--") && !strings.Contains(source.Text, "/*") {
		return nil, nil
	}
	for _, match := range exemption().FindAllStringSubmatch(source.Text, -1) {
		list, _, _ := strings.Cut(match[1], "*/")
		list, _, _ = strings.Cut(list, "--") // a reason may follow
		names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\r' })
		if len(names) == 0 {
			names = []string{"*"}
		}
		for _, name := range names {
			if !slices.ContainsFunc(slices.Concat(o.rules.Rules, o.rules.Lints), func(r *rules.Rule) bool { return inplace.Matches([]string{name}, r) }) {
				warnings = append(warnings, fmt.Sprintf("planwright:ignore names %q, which is no rule or pack", name))
			}
		}
		globs = append(globs, names...)
	}
	return globs, warnings
}

// editing is what rewriting in place needs. It is made when it is first asked for, since planning needs none of it.
type editing struct {
	rules  func() *inplace.Rules
	judges func() []*costfns.Model
	lints  func() rules.Index
}

func (o *Optimizer) editingRules(exempt []string) *inplace.Rules {
	return inplace.Sort(o.rules, o.rules.Pipeline.Rewrite[:o.globalSteps()], sqlgen.PostgreSQL, exempt)
}

// workModel judges the standard rules' changes, unless the optimizer's own model extends it.
const workModel = "work"

func (o *Optimizer) newEditing(model costfns.Options) editing {
	if !slices.ContainsFunc(o.model.Params, func(p costfns.Param) bool { return p.Name == "least_gain" }) {
		model = costfns.Options{Model: workModel, Operators: model.Operators}
	}
	return editing{
		rules: sync.OnceValue(func() *inplace.Rules { return o.editingRules(nil) }),
		lints: sync.OnceValue(func() rules.Index {
			return rules.NewIndex(slices.DeleteFunc(slices.Clone(o.rules.Lints), func(lint *rules.Rule) bool { return lint.Disabled }))
		}),
		judges: sync.OnceValue(func() (judges []*costfns.Model) {
			for _, doubt := range []float64{0, -1, 1} {
				doubting := model
				doubting.Params = map[string]float64{}
				maps.Copy(doubting.Params, model.Params)
				doubting.Params["doubt"] = doubt
				judge, err := costfns.Load(doubting)
				if err != nil {
					panic(&diag.Error{Message: err.Error()})
				}
				judges = append(judges, judge)
			}
			return judges
		}),
	}
}
