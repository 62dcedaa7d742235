package rewriter

import (
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/internal/sites"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// attemptEffort is for how many explored expressions one more search counts, since it may save most of a plan's cost.
const attemptEffort = 30

// attempt plans the first rows of a localized query, if trying them before its whole plan is expected to save time.
func (o *Optimizer) attempt(ctx context.Context, q *algebra.Query, options search.Options, whole *plan.Plan) *sites.Attempt {
	limit := q.Root
	for (limit.Op == algebra.Project || limit.Op == algebra.Sort) && !limit.Subs[0].IsVolatile() {
		limit = limit.Inputs[0]
	}
	if limit.Op != algebra.Limit || len(limit.Subs[0]) != 1 || limit.Subs[0][0].Op != algebra.Const || limit.Subs[0][0].Value.Null {
		return nil
	}
	estimator := o.model.NewEstimator().Trust(options.Counts)
	if whole.Cost <= attemptEffort*estimator.Exploration() {
		return nil
	}
	machine := o.rules.NewMachine(q.Columns, estimator)
	first := o.firstRows(machine, limit)
	if first == limit {
		return nil
	}
	ctx = trace.NewContext(ctx, nil)
	root, _ := o.rewrite(ctx, q.WithRoot(replacing(q.Root, limit, rules.Resumed(limit, first))), o.catalog, options.Locale, o.steps, nil)
	p, err := o.space.Optimize(ctx, q.WithRoot(root), options)
	if err != nil || p.Cost >= whole.Cost*estimator.AttemptSuccess() {
		return nil
	}
	return &sites.Attempt{Plan: p, Rows: int64(limit.Subs[0][0].Value.Number)}
}

// firstRows gives some first rows of a limit's input, or the limit if no rule applies. It goes on with the limit that a rule
// brings in. The query's own limits are left alone: what stands above them may need all their rows.
func (o *Optimizer) firstRows(machine *rules.Machine, limit *algebra.Rel) *algebra.Rel {
	for _, rule := range o.rules.Rules {
		if !rule.Shortens || rule.Disabled || !slices.Contains(rule.Roots, limit.Op) {
			continue
		}
		next := machine.Fire(rule, limit)
		if next == nil {
			continue
		}
		machine.Validate(rule, limit, next)
		old := slices.Collect(limit.All())
		for inner := range next.All() {
			if inner.Op == algebra.Limit && len(inner.Subs[1]) == 0 && !slices.Contains(old, inner) && inner.Census().Nodes < limit.Census().Nodes {
				return replacing(next, inner, o.firstRows(machine, inner))
			}
		}
		return next
	}
	return limit
}

// replacing gives a tree with one node in the place of another.
func replacing(r, old, by *algebra.Rel) *algebra.Rel {
	if r == old {
		return by
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = replacing(input, old, by)
	}
	if slices.Equal(inputs, r.Inputs) {
		return r
	}
	return r.With(r.Subs, inputs...)
}
