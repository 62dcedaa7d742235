package main

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/rewriter/run"
)

// running is the wiring of the command that answers each query with its rows.
type running struct {
	setup  setup.Options
	counts setup.Counts
	inputs input.Options
	batch  batch.Options
	answer report.Answer
	format *string
	params []string

	reoptimize        float64
	dynamic, askSites bool
}

func runCommand() *cobra.Command {
	r := &running{inputs: input.Options{Extensions: []string{".sql", ".jsonl", ".plan"}}}
	cmd := &cobra.Command{
		Use:   "run [FILE|FOLDER]...",
		Short: "Plan each query, and run it on the sites' databases",
		Long: `Plan each query, and run it on the sites' databases. A saved plan runs as it is written.

A site with no dsn is an embedded SQLite database, filled from the data files. No site is changed.`,
		Example: `  planwright run query.sql -c catalog.yaml --analyze
  planwright run -e 'SELECT name FROM customer WHERE id = $1' --param 7 --format csv
  planwright run query.sql --reoptimize 10 --analyze
  planwright run saved.plan --site east=postgres://reader@localhost/shop`,
		RunE: r.run,
	}
	r.setup.AddPlanningFlags(cmd)
	r.counts.AddFlag(cmd)
	r.inputs.AddFlags(cmd)
	r.batch.AddFlags(cmd)
	r.format = setup.Format(cmd, report.AnswerFormats...)
	cmd.Flags().Lookup("timeout").Usage = "give a query this `TIME` to be planned and as much to run, such as 30s"
	cmd.Flags().StringArrayVar(&r.params, "param", nil, "the `VALUE` of $1, then that of $2 and so on; "+run.NullParam+" is NULL")
	cmd.Flags().BoolVar(&r.answer.Analyze, "analyze", false, "show estimated beside measured rows, bytes and time for each step")
	cmd.Flags().Float64Var(&r.reoptimize, "reoptimize", 0, "plan the rest again when a step's rows miss the estimate by this `FACTOR`, such as 10")
	cmd.Flags().BoolVar(&r.dynamic, "dynamic", false, "plan the rest again after every step")
	setup.AskSites(cmd, &r.askSites)
	return cmd
}

func (r *running) run(cmd *cobra.Command, args []string) error {
	switch given := cmd.Flags().Changed("reoptimize"); {
	case given && r.dynamic:
		return errors.New("--dynamic plans again after every step, and takes no --reoptimize")
	case given && (r.reoptimize < 1 || math.IsNaN(r.reoptimize)):
		return errors.New("--reoptimize takes a factor of 1 or more, such as 10")
	case r.dynamic:
		r.reoptimize = run.Dynamic
	}
	statements, err := r.inputs.Open(args, cmd.InOrStdin())
	if err != nil {
		return err
	}
	ahead := &headStart{statements: input.WithoutBlanks(statements), read: make(chan error, 1)}
	optimizer, err := r.setup.OptimizerInStages(setup.Stages{LaidOut: ahead.begin, Read: func(err error) { ahead.read <- err }})
	if ahead.pool != nil {
		defer ahead.pool.Close()
	}
	if err != nil {
		return err
	}
	if err := r.counts.Load(cmd); err != nil {
		return err
	}
	defer r.counts.Finish(cmd)
	runner := run.New(optimizer)
	defer runner.Close()
	runner.Timeout, runner.Reoptimize, runner.AskSites = r.setup.Timeout(), r.reoptimize, r.askSites
	runner.Pool, runner.Stream, runner.BoundSearch, runner.TryFirstRows = ahead.pool, true, true, true
	if runner.Timeout == 0 {
		runner.Waiting = func(site string, step int) { cmd.PrintErr(report.Waiting(site, step)) }
	}
	r.answer.Format, r.answer.Style, r.batch.JSON = *r.format, report.StyleFor(cmd.OutOrStdout()), *r.format == report.JSON
	return r.batch.Run(cmd, ahead.statements, func(ctx context.Context, item input.Item) (batch.Result, error) {
		query, err := optimizer.Read(item.Source)
		if err != nil {
			return batch.Result{}, err
		}
		if query, err = run.Bind(query, r.params); err != nil {
			return batch.Result{}, errors.Join(err, errors.New("give one --param VALUE for each parameter, in order"))
		}
		informed, unmatched, err := r.counts.Apply(ctx, optimizer, query, item.ID)
		if err != nil {
			return batch.Result{}, err
		}
		result, err := runner.QueryBy(ctx, informed, query)
		if err != nil {
			// An interrupted batch prints no more results, so say here where the work stood.
			if cmd.Context().Err() != nil && errors.As(err, new(*run.Error)) {
				cmd.PrintErr(report.Complaints(item, nil, err))
			}
			return batch.Result{}, err
		}
		result.Plan.Warnings = slices.Concat(result.Plan.Warnings, unmatched, r.counts.Lacking(result.Plan))
		return batch.Result{Warnings: result.Plan.Warnings, Close: result.Close, Stream: func(out, notes io.Writer) error {
			err := r.answer.Write(ctx, out, notes, item, result)
			if errors.As(err, new(*run.Error)) {
				return batch.LateError{Err: err}
			}
			return err
		}}, nil
	})
}
