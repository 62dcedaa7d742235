package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/run"
)

// Measure runs a plan so many times, at least once, and gives the run of median time, without its rows. One more run
// comes first and is not counted: it fills the embedded sites and warms the caches of the others.
func Measure(ctx context.Context, runner *run.Runner, p *plan.Plan, runs int) (*run.Result, error) {
	var results []*run.Result
	for range 1 + max(runs, 1) {
		result, err := runner.Run(ctx, p)
		if err != nil {
			return nil, err
		}
		result.Close()
		results = append(results, result)
	}
	counted := results[1:]
	slices.SortFunc(counted, func(a, b *run.Result) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
	return counted[(len(counted)-1)/2], nil
}

func rowsOf(r *run.Result) int64 { return r.Measures[len(r.Measures)-1].Rows }

// disagreement warns if one query's plans gave several distinct numbers of rows.
func disagreement(answers []int64) []string {
	if len(answers) < 2 {
		return nil
	}
	return []string{fmt.Sprintf("the plans return different numbers of rows, %d and %d: a rule may be wrong", answers[0], answers[1])}
}
