package counting

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/setup"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/counts"
	"github.com/planwright/planwright/rewriter/run"
)

// Job is one use of the command.
type Job struct {
	setup  setup.Options
	inputs input.Options
	batch  batch.Options
	params []string
	path   string
	list   bool
	limit  int
	each   time.Duration

	optimizer *rewriter.Optimizer
	runner    *run.Runner
	out       *output
	progress  batch.Progress
}

// AddFlags declares all the command's flags.
func (j *Job) AddFlags(cmd *cobra.Command) {
	j.inputs.Extensions = []string{".sql", ".jsonl"}
	j.setup.AddPlanningFlags(cmd)
	j.inputs.AddFlags(cmd)
	j.batch.AddFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&j.path, "out", "", "add the counts to `FILE` (default standard output)")
	flags.BoolVar(&j.list, "list", false, "measure nothing, and leave the rows for an outside estimator to fill in")
	flags.IntVar(&j.limit, "max-subplans", 5000, "refuse a query with more than `N` subplans")
	flags.DurationVar(&j.each, "count-timeout", time.Minute, "give up a count after this `TIME`; 0 is no limit")
	flags.StringArrayVar(&j.params, "param", nil, "the `VALUE` of $1, then that of $2 and so on")
}

// Run counts, and says how much.
func (j *Job) Run(cmd *cobra.Command, args []string) error {
	if j.limit < 1 {
		return errors.New("--max-subplans takes a number from 1")
	} else if j.each < 0 {
		return errors.New("--count-timeout cannot be negative")
	}
	statements, err := j.inputs.Open(args, cmd.InOrStdin())
	if err != nil {
		return err
	}
	items := slices.Collect(input.WithoutBlanks(statements))
	if err := checkNames(items); err != nil {
		return err
	}
	if j.optimizer, err = j.setup.Optimizer(); err != nil {
		return err
	}
	if j.out, err = open(j.path, j.list, cmd.OutOrStdout()); err != nil {
		return err
	}
	j.runner = run.New(j.optimizer)
	j.runner.Timeout = j.each
	defer j.runner.Close()
	j.progress = batch.StartProgress(cmd, len(items), j.path == "")
	err = j.batch.Run(cmd, slices.Values(items), j.query)
	j.progress.Clear()
	if j.path != "" && (err == nil || j.out.written > 0) {
		cmd.PrintErrf("%s: %s added, %d were there\n", j.path, english.Plural(j.out.written, "subplan", ""), j.out.kept)
	}
	return errors.Join(err, j.out.close())
}

func checkNames(items []input.Item) error {
	ids := map[string]string{}
	for _, item := range items {
		name := counts.QueryName(item.ID)
		if other, taken := ids[name]; taken {
			return fmt.Errorf("%s and %s would both be named %q in the counts: rename one", other, item.ID, name)
		}
		ids[name] = item.ID
	}
	return nil
}

// maxFailures is how many counts of one query may fail, so that a site that is down or slow does not hold up each of the rest.
const maxFailures = 3

func (j *Job) query(ctx context.Context, item input.Item) (batch.Result, error) {
	defer j.progress.Advance()
	q, err := j.optimizer.Read(item.Source)
	if err != nil {
		return batch.Result{}, err
	}
	if q, err = run.Bind(q, j.params); err != nil {
		return batch.Result{}, errors.Join(err, errors.New("give one --param VALUE for each parameter, in order"))
	}
	c := &counter{Job: j, name: counts.QueryName(item.ID), tried: map[costfns.Key]bool{}}
	// The first round is the search that has only estimates. Each later one has the counts so far.
	for more := true; more && err == nil; more = more && !j.list {
		more, err = c.round(ctx, q)
	}
	return batch.Result{}, errors.Join(append(c.failures, err)...)
}

// counter counts the subplans of one query.
type counter struct {
	*Job
	name     string
	known    costfns.Counts
	tried    map[costfns.Key]bool
	failures []error
}

// round reports whether the search had subplans that the last one did not.
func (c *counter) round(ctx context.Context, q *algebra.Query) (bool, error) {
	informed := c.optimizer.Trusting(&c.known)
	subplans, err := informed.Subplans(ctx, q, c.limit)
	subplans = slices.DeleteFunc(subplans, func(s rewriter.Subplan) bool { return c.tried[s.Key] })
	total := len(c.tried) + len(subplans)
	if errors.Is(err, rewriter.ErrTooManySubplans) || total > c.limit {
		return false, fmt.Errorf("the query has more than %d subplans\nraise --max-subplans, or narrow the search with --disable", c.limit)
	} else if err != nil {
		return false, err
	}
	for _, s := range subplans {
		c.tried[s.Key] = true
		c.progress.Describe(fmt.Sprintf("%.20s: subplan %d of %d", c.name, len(c.tried), total))
		record := counts.Record{Query: c.name, Tables: s.Tables, Key: s.Key, Estimate: s.Estimate, SQL: s.SQL(), Rows: math.NaN()}
		if rows, known := c.out.rows(s.Key); known {
			record.Rows = rows
		} else if !c.list {
			if record.Rows, err = c.runner.Count(ctx, informed, s); err != nil {
				if c.failures = append(c.failures, uncounted(record, err)); ctx.Err() != nil || len(c.failures) == maxFailures {
					return false, fmt.Errorf("%d more subplans were not tried", total-len(c.tried))
				}
				continue
			}
		}
		if err := c.out.add(record); err != nil {
			return false, err
		}
		c.known.SetKey(s.Key, max(record.Rows, 1))
	}
	return len(subplans) > 0, nil
}

func uncounted(r counts.Record, cause error) error {
	if r.Tables != nil {
		return fmt.Errorf("%v was not counted: %w", r.Tables, cause)
	}
	return fmt.Errorf("subplan %v was not counted: %w", r.Key, cause)
}
