package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

func costCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cost [FILE|FOLDER]...",
		Short: "Price plans as they are written",
		Long: `Price plans as they are written, with no search.

A plan is a tree in the algebra notation, such as "optimize --format algebra" prints.`,
		Example: `  planwright optimize query.sql -c catalog.yaml --format algebra > best.plan
  planwright cost best.plan -c catalog.yaml --model bytes
  planwright cost -c catalog.yaml -e "ship[hq](scan[customer_east])"`,
	}
	cmd.RunE = newPlanning(cmd, ".plan").run(func(_ context.Context, o *rewriter.Optimizer, q *algebra.Query) (*plan.Plan, error) {
		return o.Price(q)
	})
	return cmd
}
