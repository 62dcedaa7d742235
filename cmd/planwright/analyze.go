package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/dsl/algebra"
)

// mostKiB keeps a file within the values that a catalog reads.
const mostKiB = 8192

func analyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze",
		Short: "Write a statistics file from the data or the sites",
		Long: `Write a statistics file. A table is measured from its data file, or else at its sites: by the server's own
statistics where PostgreSQL has them, and by reading the rows where not. The file also gets a sample of each table's
rows, with the rows that they refer to, which shows how columns and joins depend on each other.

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
	values := flags.String("values", "sample", "which of the data's values the file may hold: `sample` for whole rows, common for those of single columns, or none")
	size := flags.Int("size", 1024, "the `KIB` up to which samples fill the file")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains([]string{"sample", "common", "none"}, *values) {
			return fmt.Errorf("--values takes sample, common or none, not %q", *values)
		} else if *size < 1 || *size > mostKiB {
			return fmt.Errorf("--size takes from 1 to the limit of %d", mostKiB)
		}
		if *out != "" && !strings.EqualFold(filepath.Ext(*out), ".json") {
			return errors.New("--out takes a file whose name ends in .json")
		}
		c, err := shared.Layout()
		if err != nil {
			return err
		}
		bar := newTableBar(cmd.ErrOrStderr())
		options.Progress = bar
		failures, shortfalls := discover.Analyze(cmd.Context(), c, options), []error(nil)
		if failures == nil && *values == "sample" {
			shortfalls = discover.Sample(cmd.Context(), c, options, *size<<10)
		} else if *values == "none" {
			discover.ForgetValues(c)
		}
		if bar.clear(); failures != nil || cmd.Context().Err() != nil {
			return workError{errors.Join(append(failures, cmd.Context().Err())...)}
		}
		for _, shortfall := range shortfalls {
			cmd.PrintErrln(shortfall)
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

// tableBar shows the progress of each step over the tables, if there is a terminal for it. It ignores errors: a bar that
// cannot be drawn is no reason to stop.
type tableBar struct{ bar *progressbar.ProgressBar }

func newTableBar(screen io.Writer) tableBar {
	return tableBar{progressbar.NewOptions(1, progressbar.OptionSetWriter(screen), progressbar.OptionSetWidth(30), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetVisibility(report.StyleFor(screen).Width > 0))}
}

func (b tableBar) Begin(what string, t *algebra.Table, done, all int) {
	b.bar.Reset()
	b.bar.ChangeMax(all)
	_ = b.bar.Set(done)
	b.bar.Describe(what + " " + t.Name)
}

func (b tableBar) clear() { _ = b.bar.Clear() }
