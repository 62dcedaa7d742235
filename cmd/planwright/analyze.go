package main

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
)

func analyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze",
		Short: "Write a statistics file from the data or the sites",
		Long: `Write a statistics file. A table is measured from its data file, or else at its sites: by the server's own
statistics where PostgreSQL has them, and by reading the rows where not.

Name the file under "statistics" in the catalog, and no command needs to read the data to plan.`,
		Example: `  planwright analyze -c shop/catalog.yaml --out shop/stats.json`,
		Args:    cobra.NoArgs,
	}
	var shared setup.Options
	var options discover.AnalyzeOptions
	shared.AddCatalogFlags(cmd)
	flags := cmd.Flags()
	out := flags.String("out", "", "write `FILE`, whole or not at all, instead of standard output")
	flags.BoolVar(&options.Live, "live", false, "ask the sites even about tables that have a data file")
	flags.BoolVar(&options.Scan, "scan", false, "read the rows at the sites even where the server has statistics")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out != "" && !strings.EqualFold(filepath.Ext(*out), ".json") {
			return errors.New("--out takes a file whose name ends in .json")
		}
		c, err := shared.Layout()
		if err != nil {
			return err
		}
		if failures := discover.Analyze(cmd.Context(), c, options); failures != nil {
			return workError{errors.Join(failures...)}
		}
		unmeasured := discover.Unmeasured(c)
		if len(unmeasured) == len(c.Tables) {
			return errors.New("there is nothing to measure: no table has a `data` file or is at a site with a `dsn`")
		}
		for _, t := range unmeasured {
			cmd.PrintErrf("table %s has no `data` file and no site with a `dsn`, and is left out\n", t.Name)
		}
		if *out != "" {
			return report.WriteFile(*out, c.StatisticsFile())
		}
		_, err = io.WriteString(cmd.OutOrStdout(), c.StatisticsFile())
		return err
	}
	return cmd
}
