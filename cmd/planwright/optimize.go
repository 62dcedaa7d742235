package main

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/run"
)

func optimizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optimize [FILE|FOLDER]...",
		Short: "Find the cheapest plan for each query",
		Long: `Find the cheapest plan for each query.

Queries are in SQL or in the algebra notation. They come from .sql, .jsonl and .plan files, from
folders of them, from -e, or from standard input.`,
		Example: `  planwright optimize query.sql -c catalog.yaml
  planwright optimize -c catalog.yaml --model bytes --at east -e "SELECT name FROM customer"
  planwright optimize queries/ -c catalog.yaml --format json
  planwright optimize query.sql -c catalog.yaml --why use_merge_join
  planwright optimize query.sql -c catalog.yaml --format html > plan.html`,
	}
	p := newPlanning(cmd, ".sql", ".jsonl", ".plan")
	p.setup.AddSearchFlags(cmd)
	p.setup.AddAlternativesFlag(cmd)
	p.explain.AddFlags(cmd)
	var askSites bool
	setup.AskSites(cmd, &askSites)
	// One runner serves all queries, and remembers what the sites have said.
	var once sync.Once
	var runner *run.Runner
	cmd.RunE = p.run(func(ctx context.Context, o *rewriter.Optimizer, q *algebra.Query) (*plan.Plan, error) {
		if !askSites {
			return o.OptimizeQuery(ctx, q)
		}
		once.Do(func() {
			runner = run.New(o)
			runner.AskSites, runner.Timeout = askSites, p.setup.Timeout()
		})
		return runner.Plan(ctx, q)
	})
	return cmd
}
