package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/cmd/planwright/internal/starter"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a small project to start from",
		Long: `Write a small project to start from: a catalog, a schema, data, a query, rules, a lint and a cost model.

If any of its files exists already, nothing is written.`,
		Example: `  planwright init shop
  cd shop && planwright optimize query.sql --rules shop.rules --model wan.cost`,
		Args: cobra.MaximumNArgs(1),
	}
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder := cmp.Or(cmp.Or(args...), ".")
		paths, err := starter.Write(folder)
		if err != nil {
			return err
		}
		if filepath.Clean(folder) == "." {
			cmd.PrintErrln("Try:", starter.FirstCommand)
		} else {
			cmd.PrintErrf("In %s, try: %s\n", folder, starter.FirstCommand)
		}
		return report.Paths(cmd.OutOrStdout(), *format, paths)
	}
	return cmd
}
