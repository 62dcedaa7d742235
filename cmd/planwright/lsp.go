package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/lsp"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor that works on .rules, .cost and .sql files",
		Long: `Speak the Language Server Protocol over standard input and output.

It gives diagnostics as you type, hover, completion, go to definition, rename and formatting, and in .sql files the
findings of the lints. Your editor starts it.`,
		Example: `  planwright lsp
  planwright lsp -c db/migrations --rules style.rules --placeholders colon`,
		Args: cobra.NoArgs,
	}
	var options lsp.Options
	cmd.Flags().StringVarP(&options.Catalog, "catalog", "c", "", "the catalog `FILE` (default the nearest catalog.yaml or schema.sql above each file)")
	cmd.Flags().StringArrayVar(&options.Rules, "rules", nil, "run the lints in `FILE` over SQL (default those beside the catalog)")
	setup.Placeholders(cmd, &options.Placeholders)
	cmd.Flags().Bool("stdio", true, "use standard input and output, as is always done; some editors pass this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := lsp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), options)
		if errors.Is(err, lsp.ErrNoShutdown) { // the protocol asks for status 1
			cmd.PrintErrln(err)
			return &batch.Failure{Failed: 1, Total: 1}
		}
		return err
	}
	return cmd
}
