package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/checking"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE|FOLDER]...",
		Short: "Find the mistakes in rules, models and catalogs, and run the rules' examples",
		Long: `Report every mistake in some .rules, .cost and .dialect files and catalogs, and run the examples of the rules.
Say of each fragmentation whether it is complete, disjoint and reconstructible.

A folder stands for its .rules, .cost and .dialect files and its catalog.yaml. With nothing named, it is the current folder.`,
		Example: `  planwright check
  planwright check mine.rules wan.cost -c catalog.yaml
  planwright check shop --strict --format json`,
	}
	var files checking.Files
	flags := cmd.Flags()
	flags.StringArrayVarP(&files.Catalogs, "catalog", "c", nil, "check the catalog in `FILE`, and read the rules and their examples against it")
	flags.StringArrayVar(&files.Rules, "rules", nil, "check the pack of rules in `FILE`")
	flags.StringArrayVar(&files.Models, "model", nil, "check the cost model, a `NAME|FILE`")
	strict := flags.Bool("strict", false, "fail on a warning too")
	format := setup.Format(cmd, report.Text, report.JSON)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths)+len(files.Catalogs)+len(files.Rules)+len(files.Models) == 0 {
			paths = []string{"."}
		}
		for _, path := range paths {
			if err := files.Add(path); err != nil {
				return err
			}
		}
		_, err := os.Stat(setup.DefaultCatalog)
		borrowsCatalog := err == nil && len(files.Catalogs) == 0 && len(files.Rules) > 0
		if borrowsCatalog {
			files.Catalogs = []string{setup.DefaultCatalog}
		}
		found, err := checking.Run(files)
		if err != nil {
			return err
		}
		// Nobody asked about a borrowed catalog, unless its mistakes keep the examples from running.
		if borrowsCatalog && found[0].Passes(false) {
			found = found[1:]
		}
		return printChecks(cmd.OutOrStdout(), found, *format, *strict)
	}
	return cmd
}

func printChecks(out io.Writer, found checking.Report, format string, strict bool) (err error) {
	failure := &batch.Failure{Total: len(found)}
	for _, file := range found {
		text := file.Text()
		if format == report.JSON {
			if text, err = file.JSON(strict); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
		if !file.Passes(strict) {
			failure.Failed++
		}
	}
	if failure.Failed > 0 {
		return failure
	}
	return nil
}
