package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/lsp"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor that works on .rules and .cost files",
		Long: `Speak the Language Server Protocol over standard input and output.

It gives diagnostics as you type, hover, completion, go to definition and formatting. Your editor starts it.`,
		Example: `  planwright lsp`,
		Args:    cobra.NoArgs,
	}
	cmd.Flags().Bool("stdio", true, "use standard input and output, as is always done; some editors pass this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := lsp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		if errors.Is(err, lsp.ErrNoShutdown) { // the protocol asks for status 1
			cmd.PrintErrln(err)
			return &batch.Failure{Failed: 1, Total: 1}
		}
		return err
	}
	return cmd
}
