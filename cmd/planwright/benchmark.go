package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/peer"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func benchmarkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "benchmark [FILE|FOLDER]...",
		Short: "Time the search beside PostgreSQL's exhaustive planner",
		Long: `Time the search beside PostgreSQL's exhaustive planner.

The database needs the schema and its indexes. Each query is only explained there, and never run.`,
		Example: `  planwright benchmark queries/ -c catalog.yaml --dsn postgres://localhost/imdb`,
	}
	var options setup.Options
	inputs := input.Options{Extensions: []string{".sql", ".jsonl"}}
	options.AddPlanningFlags(cmd)
	inputs.AddFlags(cmd)
	format := setup.Format(cmd, report.Text, report.JSON)
	dsn := cmd.Flags().String("dsn", "", "the PostgreSQL database, as a `DSN`")
	repeats := cmd.Flags().Int("repeat", 3, "take the least of `N` times")
	cobra.CheckErr(cmd.MarkFlagRequired("dsn"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		items, err := inputs.Open(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		optimizer, err := options.Optimizer()
		if err != nil {
			return err
		}
		timings, err := peer.Race(cmd.Context(), optimizer, *dsn, input.WithoutBlanks(items), *repeats)
		if err != nil {
			return err
		}
		if *format == report.Text {
			return peer.WriteTable(cmd.OutOrStdout(), timings)
		}
		for _, timing := range timings {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(timing); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}
