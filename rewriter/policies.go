package rewriter

import (
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// underPolicies gives a query with its policies written out, and the rewrite steps that are left for it. A user's rules
// have had their turn by then, so that none can undo a policy.
func (o *Optimizer) underPolicies(ctx context.Context, q *algebra.Query, schema sql.Schema, steps int) (*algebra.Query, []rules.Index, []*rules.Rule, error) {
	if o.policies == nil {
		return q, o.steps[:steps], nil, nil
	}
	root, fired := q.Root, []*rules.Rule(nil)
	global := min(steps, o.globalSteps())
	if o.policies.IsPending(root) {
		root, fired = o.rewrite(ctx, q.WithRoot(root), schema, o.known.Stated(), o.steps[:global], nil)
		var applied []*rules.Rule
		var err error
		if root, applied, err = o.policies.Apply(q.WithRoot(root), schema); err != nil {
			return nil, nil, nil, err
		}
		if t := trace.FromContext(ctx); t != nil {
			t.Phases = append(t.Phases, rules.PolicyPhase)
			t.Kept = slices.Concat(t.Kept, applied, slices.DeleteFunc(slices.Clone(fired), func(r *rules.Rule) bool { return r.Standard }))
		}
		fired = append(fired, applied...)
	}
	return q.WithRoot(root), o.standardSteps()[:steps], fired, nil
}

// stepsAfterPolicies has no rule of a user's that has run before them.
func (o *Optimizer) stepsAfterPolicies() (indexes []rules.Index) {
	earlier := slices.Concat(o.rules.Pipeline.Rewrite[:o.globalSteps()]...)
	for _, phases := range o.rules.Pipeline.Rewrite {
		indexes = append(indexes, rules.NewIndex(slices.DeleteFunc(slices.Clone(o.rules.Rules), func(r *rules.Rule) bool {
			return r.Disabled || !slices.ContainsFunc(r.Phases, func(phase string) bool {
				return slices.Contains(phases, phase) && (r.Standard || !slices.Contains(earlier, phase))
			})
		})))
	}
	return indexes
}

// withPolicies prints a statement anew with its policies, if it needs any. It is the last change to the text.
func (o *Optimizer) withPolicies(ctx context.Context, r *Rewritten, source diag.Source, options RewriteOptions) error {
	if o.policies == nil {
		return nil
	}
	schema := o.catalog.KeepingViews()
	bound, err := sql.BindStatement(source, o.policies.Schema(schema), sql.KeepAll)
	if err != nil {
		return err
	}
	root, applied, err := o.policies.Apply(bound.Query, schema)
	if t := trace.FromContext(ctx); t != nil {
		t.Phases, t.Kept = append(t.Phases, rules.PolicyPhase), append(t.Kept, applied...)
	}
	if err != nil || applied == nil && options.Dialect.IsSource() {
		return err
	}
	r.Query, r.Text, r.Changes, r.Same = bound.Query.WithRoot(root), "", nil, false
	for _, policy := range applied {
		r.Fired[policy.Name]++
	}
	r.SQL, err = sqlgen.Query(r.Query, options.Dialect)
	return err
}
