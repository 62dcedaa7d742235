package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/rewriting"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func rewriteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rewrite [FILE|FOLDER]...",
		Short: "Rewrite SQL by your rules, and by the standard ones where that is a clear gain",
		Long: `Rewrite queries, INSERT, UPDATE, DELETE and MERGE by your rules, and by the standard ones where that is a clear
gain. Text that no change touches stays as it is.

Statements come from .sql and .jsonl files, from folders of them, from -e, or from standard input.
One of another kind, or that fails, comes out as it went in, and is reported.`,
		Example: `  planwright rewrite -c schema.sql report.sql
  planwright rewrite -c schema.sql queries/ --rules mine.rules --diff
  planwright rewrite -c catalog.yaml queries/ --through localize --out by-fragment/`,
	}
	var options setup.Options
	var job rewriting.Job
	inputs := input.Options{Extensions: []string{".sql", ".jsonl"}}
	options.AddPlanningFlags(cmd)
	inputs.AddFlags(cmd)
	job.Batch.AddFlags(cmd)
	job.Explain.AddFlags(cmd)
	job.Meter.AddFlags(cmd)
	setup.Dialect(cmd, &job.Options.Dialect)
	setup.Placeholders(cmd, &job.Options.Placeholders)
	format := setup.Format(cmd, report.Text, report.JSON)
	flags := cmd.Flags()
	flags.StringVar(&job.Options.Through, "through", "", "go on through this `PHASE`, such as localize, or through the search")
	flags.BoolVar(&job.Options.Reprint, "reprint", false, "apply every rule, gain or not, and print each statement anew from its tree")
	flags.StringVar(&job.Out, "out", "", "write a file below `DIR` for each input file, named by its path below the folder that was given")
	flags.BoolVar(&job.InPlace, "in-place", false, "write each changed input file over")
	flags.BoolVar(&job.Diff, "diff", false, "print the changes as a unified diff")
	flags.BoolVar(&job.Check, "check", false, "print no SQL, name each change, and exit with 1 if there is one")
	flags.BoolVarP(&job.Quiet, "quiet", "q", false, "show no progress bar, list of changes, findings or summary")
	cmd.MarkFlagsMutuallyExclusive("check", "out", "in-place")
	cmd.MarkFlagsMutuallyExclusive("measure", "dialect")
	cmd.MarkFlagsMutuallyExclusive("measure", "through")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		statements, err := inputs.Open(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		options.Normalizes = job.Options.Through == "" && (job.Options.Reprint || !job.Options.Dialect.IsSource())
		if job.Optimizer, err = options.Optimizer(); err != nil {
			return err
		}
		if files, all := inputs.Files(args); all {
			job.Files = files
		}
		job.Batch.JSON = *format == report.JSON
		return job.Run(cmd, statements)
	}
	return cmd
}
