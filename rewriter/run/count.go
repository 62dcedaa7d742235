package run

import (
	"context"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
)

// Count measures a subplan's rows at the sites, by the cheapest plan that an optimizer finds for counting them.
func (r *Runner) Count(ctx context.Context, planner *rewriter.Optimizer, s rewriter.Subplan) (rows float64, err error) {
	result, err := r.QueryBy(ctx, planner, s.Counting())
	if err != nil {
		return 0, err
	}
	defer result.Close()
	err = result.Rows(func(row []algebra.Datum) error {
		rows = row[0].Number
		return nil
	})
	return rows, err
}
