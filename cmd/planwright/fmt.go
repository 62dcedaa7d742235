package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/tidy"
)

func fmtCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fmt [FILE|FOLDER]...",
		Short: "Lay out .rules and .cost files in the standard way",
		Long: `Lay out .rules and .cost files in the standard way, in place, and list those that changed.

Comments stay. With no file, standard input is formatted to standard output.`,
		Example: `  planwright fmt shop.rules wan.cost
  planwright fmt --check .`,
	}
	var job tidy.Job
	cmd.Flags().BoolVar(&job.Check, "check", false, "write nothing; list the files that would change, and fail if there are any")
	cmd.Flags().BoolVar(&job.Diff, "diff", false, "write nothing; show the changes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.In, job.Out, job.Err = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		return job.Run(args)
	}
	return cmd
}
