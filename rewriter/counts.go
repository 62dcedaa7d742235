package rewriter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/internal/subplan"
	"github.com/planwright/planwright/rewriter/trace"
)

// WithCounts gives an optimizer for one query, which takes rows from the records that a file has under the query's id. If
// it has none, any record serves whose key fits. Less than one row counts as one. The warnings name the records that
// match nothing.
func (o *Optimizer) WithCounts(ctx context.Context, q *algebra.Query, file *counts.File, id string) (_ *Optimizer, warnings []string, err error) {
	defer formula.Recover(&err)
	given, records := &costfns.Counts{}, file.Of(id)
	// With no rows, all plans above a subplan would cost the same, and formulas would divide by zero.
	set := func(key costfns.Key, r counts.Record) { given.SetKey(key, max(r.Rows, 1)) }
	if len(records) == 0 {
		for _, r := range file.Records {
			set(r.Key, r)
		}
		return o.Trusting(given), nil, nil
	}
	local, _, _, err := o.localize(trace.NewContext(ctx, nil), q)
	if err != nil {
		return nil, nil, err
	}
	aliases := subplan.NewAliases(local.Root)
	for _, r := range records {
		if set(r.Key, r); len(r.Tables) == 0 {
			continue
		}
		key, connected, err := aliases.Key(r.Tables)
		switch tables := strings.Join(r.Tables, ", "); {
		case r.Key != 0 && err == nil && key != r.Key:
			err = fmt.Errorf("the key of %s has changed, so this was counted for another query, layout or set of rules", tables)
		case r.Key != 0:
			continue
		case err == nil && !connected && !o.options.Products:
			err = fmt.Errorf("no conditions connect %s, so the search may never need their product", tables)
		}
		if r.Key == 0 {
			set(key, r)
		}
		if err != nil {
			warnings = append(warnings, file.Errorf(r, "%v", err).Error())
		}
	}
	const shown = 3
	if len(warnings) > shown+1 {
		warnings = append(slices.Clip(warnings[:shown]), fmt.Sprintf("%d more records of %s match nothing", len(warnings)-shown, file.Name))
	}
	return o.Trusting(given), warnings, nil
}

// Count gives the rows that the optimizer has been given for a subplan, if any.
func (o *Optimizer) Count(key costfns.Key) (rows float64, given bool) {
	if o.options.Counts == nil {
		return 0, false
	}
	return o.options.Counts.Rows(key)
}
