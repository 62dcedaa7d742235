package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/counting"
)

func countCommand() *cobra.Command {
	var job counting.Job
	cmd := &cobra.Command{
		Use:   "count [FILE|FOLDER]...",
		Short: "Measure the true rows of every subplan that the search considers",
		Long: `Measure the true rows of every subplan that the search considers, at the sites or on the data files.

The counts are JSON Lines, for --counts on optimize, cost, run and compare. With --out, what the file
has already is not counted again.`,
		Example: `  planwright count queries/ -c catalog.yaml --out counts.jsonl
  planwright compare queries/ -c catalog.yaml --counts counts.jsonl
  planwright count queries/ -c catalog.yaml --list > subplans.jsonl`,
		RunE: job.Run,
	}
	job.AddFlags(cmd)
	return cmd
}
