package comparing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/rewriter/compare"
)

const maxRuns = 1000

// Job is one use of the command.
type Job struct {
	setup   setup.Options
	truth   setup.Counts
	inputs  input.Options
	batch   batch.Options
	lineup  lineup
	options compare.Options
	format  *string
	sweep   string

	measure, summary bool
}

// AddFlags declares all the command's flags.
func (j *Job) AddFlags(cmd *cobra.Command) {
	j.inputs.Extensions = []string{".sql", ".jsonl"}
	j.setup.AddPlanningFlags(cmd)
	j.setup.AddAlternativesFlag(cmd)
	j.truth.AddFlag(cmd)
	j.inputs.AddFlags(cmd)
	j.batch.AddFlags(cmd)
	j.lineup.addFlags(cmd)
	j.format = setup.Format(cmd, report.ComparisonFormats...)
	flags := cmd.Flags()
	flags.Lookup("alternatives").Usage = "also judge each contender's `N` cheapest plans that differ in what is shipped where"
	flags.Lookup("timeout").Usage = "give each search this `TIME`, and as much to each run, such as 30s"
	flags.Lookup("counts").Usage = "judge by the true counts in `FILE`, and split each loss into search, estimates and formulas"
	flags.StringVar(&j.sweep, "sweep", "", "find where the best plan changes over `PARAM=LOW..HIGH`")
	flags.BoolVar(&j.measure, "measure", false, "run the plans, and judge the models by measured time, bytes and rows")
	flags.IntVar(&j.options.Runs, "runs", 3, "with --measure, take the median of `N` runs")
	flags.StringArrayVar(&j.options.Values, "param", nil, "the `VALUE` of $1, then that of $2 and so on")
	flags.BoolVar(&j.summary, "summary", false, "leave out the plans of each query")
}

// settle checks the flags against each other.
func (j *Job) settle(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, other := range []string{"summary", "alternatives", "counts", "with-counts"} {
		if given("sweep") && given(other) {
			return fmt.Errorf("--sweep does not go with --%s", other)
		}
	}
	j.batch.JSON = *j.format == report.JSON
	switch {
	case !j.measure && given("runs"):
		return errors.New("--runs needs --measure")
	case !j.measure:
		j.options.Runs = 0
		return nil
	case j.options.Runs < 1 || j.options.Runs > maxRuns:
		return fmt.Errorf("--runs takes a number from 1 to %d", maxRuns)
	}
	if jobs, _ := j.batch.Jobs(); given("jobs") && jobs != 1 {
		return errors.New("--measure takes one query at a time, so that runs do not disturb each other: leave out --jobs")
	}
	return cmd.Flags().Set("jobs", "1")
}

// Run compares, and prints the report.
func (j *Job) Run(cmd *cobra.Command, args []string) error {
	if err := j.settle(cmd); err != nil {
		return err
	}
	statements, err := j.inputs.Open(args, cmd.InOrStdin())
	if err != nil {
		return err
	}
	config, err := j.setup.Config()
	if err != nil {
		return err
	}
	contenders, err := j.lineup.contenders(config)
	if err != nil {
		return err
	}
	if err := j.truth.Load(cmd); err != nil {
		return err
	}
	j.options.Truth = j.truth.File
	sweeps := cmd.Flags().Changed("sweep")
	if len(contenders) == 1 && !sweeps && !j.measure && config.Alternatives < 2 && j.options.Truth == nil {
		return errors.New("there is nothing to compare\nname several of --model or --strategy, or give --with, --without, --counts, --sweep or --measure")
	}
	contest, err := compare.New(contenders, j.options)
	if err != nil {
		return err
	}
	defer contest.Close()
	if err := j.batch.Refuse(contest.Warnings); err != nil {
		return err
	}
	for _, warning := range contest.Warnings {
		cmd.PrintErrln(warning)
	}
	if sweeps {
		return j.runSweep(cmd, contest, slices.Collect(input.WithoutBlanks(statements)))
	}
	return j.runContest(cmd, contest, slices.Collect(input.WithoutBlanks(statements)))
}

func (j *Job) runContest(cmd *cobra.Command, contest *compare.Contest, items []input.Item) error {
	r, flawed := &report.Comparison{Contest: contest, Brief: j.summary}, 0
	j.batch.Failed = r.Fail
	err := j.each(cmd, items, func(ctx context.Context, item input.Item) (batch.Result, error) {
		outcome, err := contest.CompareNamed(ctx, item.ID, item.Source)
		if err != nil {
			return batch.Result{}, err
		}
		return batch.Result{Warnings: outcome.Warnings, Stream: func(out, notes io.Writer) error {
			flawed += complain(notes, item, outcome.Failures)
			return r.Add(out, *j.format, item, outcome)
		}}, nil
	})
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	for _, file := range append(j.lineup.files, j.options.Truth) {
		setup.ReportUnused(cmd, file, ids)
	}
	return finish(err, len(items), flawed, func() error { return r.Finish(cmd.OutOrStdout(), *j.format) })
}

func (j *Job) runSweep(cmd *cobra.Command, contest *compare.Contest, items []input.Item) error {
	param, span, _ := strings.Cut(j.sweep, "=")
	from, to, _ := strings.Cut(span, "..")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	// In 0...5 the third dot could belong to either number.
	if lowErr != nil || highErr != nil || strings.Contains(span, "...") {
		return fmt.Errorf("--sweep %s: expected PARAM=LOW..HIGH, such as delay=0.001..100", j.sweep)
	}
	sweep, err := contest.Sweep(strings.TrimSpace(param), low, high)
	if err != nil {
		return fmt.Errorf("--sweep %s: %w", j.sweep, err)
	}
	r, flawed := &report.Sweep{Contenders: contest.Contenders, Sweep: sweep, Measured: j.measure}, 0
	j.batch.Failed = r.Fail
	err = j.each(cmd, items, func(ctx context.Context, item input.Item) (batch.Result, error) {
		courses, err := sweep.Follow(ctx, item.Source)
		var warnings []string
		var failures []error
		for _, course := range courses {
			warnings, failures = append(warnings, course.Warnings...), append(failures, course.Failures...)
		}
		return batch.Result{Warnings: distinct(warnings), Stream: func(out, notes io.Writer) error {
			flawed += complain(notes, item, failures)
			return r.Add(out, *j.format, item, courses)
		}}, err
	})
	return finish(err, len(items), flawed, func() error { return r.Finish(cmd.OutOrStdout(), *j.format) })
}

// complain tells of the failures within a query that has a result, and gives 1 if there are any.
func complain(notes io.Writer, item input.Item, failures []error) int {
	for _, failure := range failures {
		fmt.Fprint(notes, report.Complaints(item, nil, failure))
	}
	return min(len(failures), 1)
}

// finish ends the report if some query has a result, and counts the flawed queries among those that failed.
func finish(err error, total, flawed int, end func() error) error {
	tally := &batch.Failure{Total: total}
	if err != nil && (!errors.As(err, &tally) || tally.Failed == tally.Total) {
		return err
	}
	if tally.Failed += flawed; tally.Failed > 0 {
		err = tally
	}
	return cmp.Or(end(), err)
}

// each works through the items under a progress bar, unless records go to the screen as they come.
func (j *Job) each(cmd *cobra.Command, items []input.Item, work batch.Work) error {
	bar := batch.StartProgress(cmd, len(items), j.batch.JSON)
	defer bar.Clear()
	return j.batch.Run(cmd, slices.Values(items), func(ctx context.Context, item input.Item) (batch.Result, error) {
		defer bar.Advance()
		return work(ctx, item)
	})
}
