package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/comparing"
)

func compareCommand() *cobra.Command {
	var job comparing.Job
	cmd := &cobra.Command{
		Use:   "compare [FILE|FOLDER]...",
		Short: "Plan a workload under several models, rule sets or strategies",
		Long: `Plan a workload under several models, rule sets or strategies, and show which plans differ.

Each combination of a --model, a --strategy and a rule set is a contender. Every plan is priced under
every model. Its regret is its cost over that of the cheapest plan found for the query.`,
		Example: `  planwright compare queries/ --model standard,bytes,wan.cost
  planwright compare queries/ --strategy auto,greedy,annealing --summary
  planwright compare queries/ --without semijoin --with mine.rules
  planwright compare queries/ --counts counts.jsonl --with-counts learned.jsonl
  planwright compare query.sql --model wan.cost --sweep delay=0.001..100
  planwright compare queries/ --model standard,wan.cost --measure --format html > models.html`,
		RunE: job.Run,
	}
	job.AddFlags(cmd)
	return cmd
}
