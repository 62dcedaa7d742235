package calibrating

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/calibrate"
)

// Job is one calibration.
type Job struct {
	// Out is the path of the model to write.
	Out string
	// Plans is how many plans of each query are timed, and Runs how often each.
	Plans, Runs int
	JSON        bool
}

// Run calibrates a configuration's model on some queries. Those that fail are reported and left out of the fit.
func (j *Job) Run(cmd *cobra.Command, config rewriter.Config, items iter.Seq[input.Item]) error {
	if err := j.check(); err != nil {
		return err
	}
	config.Alternatives = j.Plans
	c, err := calibrate.New(config, j.Out)
	if err != nil {
		return err
	}
	defer c.Close()
	queries := slices.Collect(items)
	if len(queries) == 0 {
		return errors.New("the input holds no query")
	}
	if err := c.MeasureLinks(cmd.Context()); err != nil {
		return err
	}
	tally, err := j.measure(cmd, c, queries)
	if err != nil {
		return err
	}
	result, err := c.Fit()
	if err != nil {
		return err
	}
	if err := report.WriteFile(j.Out, result.Model); err != nil {
		return err
	}
	text, err := report.Calibration(result, config.Catalog, j.Out, j.JSON)
	if err == nil {
		_, err = io.WriteString(cmd.OutOrStdout(), text)
	}
	if err == nil && tally.Failed > 0 {
		return tally
	}
	return err
}

func (j *Job) check() error {
	switch {
	case filepath.Ext(j.Out) != ".cost":
		return errors.New("--out takes a file whose name ends in .cost")
	case j.Plans < 1 || j.Plans > rewriter.MaxAlternatives:
		return fmt.Errorf("--plans takes a number from 1 to %d", rewriter.MaxAlternatives)
	case j.Runs < 1:
		return errors.New("--runs takes a number from 1 up")
	}
	return nil
}

// measure ignores the bar's errors: one that cannot be drawn is no reason to stop.
func (j *Job) measure(cmd *cobra.Command, c *calibrate.Calibrator, queries []input.Item) (*batch.Failure, error) {
	ctx, tally := cmd.Context(), &batch.Failure{Total: len(queries)}
	bar := progressbar.NewOptions(len(queries), progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetWidth(30),
		progressbar.OptionSetVisibility(report.StyleFor(cmd.ErrOrStderr()).Width > 0), progressbar.OptionClearOnFinish())
	defer func() { _ = bar.Clear() }()
	bar.Describe(fmt.Sprintf("round 1 of %d", j.Runs))
	for _, item := range queries {
		err := item.Err
		if err == nil {
			err = batch.Guard(func() error { return c.Add(ctx, item.ID, item.Source) })
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			tally.Failed++
			_ = bar.Clear()
			if cmd.PrintErr(report.Complaints(item, nil, err)); j.JSON {
				fmt.Fprint(cmd.OutOrStdout(), report.ErrorRecord(item, err))
			}
		}
		_ = bar.Add(1)
	}
	for round := 2; round <= j.Runs && c.Plans() > 0; round++ {
		bar.Reset()
		bar.ChangeMax(c.Plans())
		bar.Describe(fmt.Sprintf("round %d of %d", round, j.Runs))
		if err := c.Repeat(ctx, func() { _ = bar.Add(1) }); err != nil {
			return nil, err
		}
	}
	return tally, nil
}
