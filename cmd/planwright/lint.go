package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/linting"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [FILE|FOLDER]...",
		Short: "Report what your lints and the standard ones find in SQL",
		Long: `Report what your lints and the standard ones find in queries, INSERT, UPDATE, DELETE and MERGE.

Statements come from .sql and .jsonl files, from folders of them, from -e, or from standard input.
The exit status is 1 if there is a finding, or a statement that cannot be read.`,
		Example: `  planwright lint -c schema.sql queries/
  planwright lint -c migrations/ queries/ --rules style.rules --format sarif > lint.sarif`,
	}
	options, job := setup.Options{Normalizes: true}, linting.Job{Version: version()}
	inputs := input.Options{Extensions: []string{".sql", ".jsonl"}}
	options.AddCatalogFlags(cmd)
	options.AddRuleFlags(cmd)
	inputs.AddFlags(cmd)
	job.Batch.AddFlags(cmd)
	job.Explain.AddFlags(cmd)
	setup.Placeholders(cmd, &job.Placeholders)
	format := setup.Format(cmd, report.Text, report.JSON, report.SARIF)
	cmd.Flags().BoolVarP(&job.Quiet, "quiet", "q", false, "show no summary")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		statements, err := inputs.Open(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		if job.Optimizer, err = options.Optimizer(); err != nil {
			return err
		}
		job.Format = *format
		return job.Run(cmd, statements)
	}
	return cmd
}
