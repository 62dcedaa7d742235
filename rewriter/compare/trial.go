package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/plan"
)

// trial is a contest on one query. Its optimizers and judges are the contest's, with that query's counts.
type trial struct {
	*Contest
	id         string
	query      diag.Source
	optimizers []*rewriter.Optimizer
	judges     [][]*rewriter.Optimizer
	out        *Outcome
}

func (c *Contest) newTrial(ctx context.Context, id string, query diag.Source) (t *trial, err error) {
	t = &trial{Contest: c, id: id, query: query, optimizers: slices.Clone(c.optimizers)}
	t.out = &Outcome{Entries: make([]Entry, len(c.Contenders)), Bounded: make([][]string, len(c.Contenders))}
	for i, o := range c.optimizers {
		if t.optimizers[i], err = t.informed(ctx, o, c.Contenders[i].Counts); err != nil {
			return nil, err
		}
	}
	for _, judges := range c.judges {
		judges = slices.Clone(judges)
		for i, o := range judges {
			if judges[i], err = t.informed(ctx, o, c.options.Truth); err != nil {
				return nil, err
			}
		}
		t.judges = append(t.judges, judges)
	}
	return t, nil
}

// informed gives an optimizer the query's counts from a file, which may be nil.
func (t *trial) informed(ctx context.Context, o *rewriter.Optimizer, file *counts.File) (*rewriter.Optimizer, error) {
	if file == nil {
		return o, nil
	}
	q, err := t.read(o, t.query)
	if err != nil {
		return nil, err
	}
	o, warnings, err := o.WithCounts(ctx, q, file, t.id)
	t.warn(warnings...)
	return o, err
}

func (t *trial) warn(warnings ...string) {
	for _, warning := range warnings {
		t.out.Warnings = appendNew(t.out.Warnings, warning)
	}
}

// warnOfEstimates tells of the joins that a file, which may be nil, has no count for.
func (t *trial) warnOfEstimates(file *counts.File, c *Candidate, priced *plan.Plan) {
	if estimated, joins := priced.Uncounted(); file != nil && estimated > 0 {
		t.warn(fmt.Sprintf("%s has no count for %d of plan %s's %d joins, which are estimated", file.Name, estimated, c.Name, joins))
	}
}
