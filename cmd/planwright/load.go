package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func loadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load",
		Short: "Fill the sites' databases from the data files",
		Long: `Cut the catalog's data files into fragments, and store them at the sites that have a dsn, with keys, indexes
and statistics.

Every row is checked first, and no site commits until all have their rows.`,
		Example: `  planwright load -c shop/catalog.yaml --site east=postgres://me@db1/shop --site west=sqlite:west.db`,
		Args:    cobra.NoArgs,
	}
	var flags setup.Options
	flags.AddCatalogFlags(cmd)
	options := fill.Options{Note: func(note string) { cmd.PrintErrln(note) }}
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "drop and fill again the tables that exist")
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := flags.Layout()
		if err != nil {
			return err
		}
		stored, err := fill.Sites(cmd.Context(), c, options)
		if errors.Is(err, fill.ErrNothingToLoad) {
			return err
		} else if err != nil {
			return workError{err}
		}
		return report.Stored(cmd.OutOrStdout(), *format, stored)
	}
	return cmd
}
