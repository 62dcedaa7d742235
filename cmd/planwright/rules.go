package main

import (
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [GLOB]...",
		Short: "List the rules, or show some in full",
		Long: `List the rules, policies and lints that are loaded, pack by pack.

With arguments, show in full the rules whose name or pack matches one of them.`,
		Example: `  planwright rules
  planwright rules 'push_*'
  planwright rules --bare --rules mine.rules --format json`,
	}
	var options setup.Options
	options.AddRuleFlags(cmd)
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, globs []string) error {
		optimizer, err := options.Optimizer()
		if err != nil {
			return err
		}
		return report.Rules(cmd.OutOrStdout(), *format, optimizer.Rules().All(), globs)
	}
	return cmd
}
