package linting

import (
	"bufio"
	"context"
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/explain"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

// Job is one run of the command.
type Job struct {
	Optimizer       *rewriter.Optimizer
	Placeholders    sql.Placeholders
	Batch           batch.Options
	Explain         explain.Options
	Format, Version string
	Quiet           bool
}

// Run lints the items. It ends with a [batch.Failure] if one has a finding or cannot be read.
func (j *Job) Run(cmd *cobra.Command, items iter.Seq[input.Item]) error {
	jobs, err := j.Batch.Jobs()
	if err = errors.Join(err, j.Explain.Start(j.Optimizer.Rules())); err != nil {
		return err
	}
	// The writer keeps its first error, and gives it again at the next write or the last flush.
	out := bufio.NewWriter(cmd.OutOrStdout())
	flush := func() { _ = out.Flush() }
	log, style := report.NewSARIFLog(j.Version, j.Optimizer.Rules().Lints), report.StyleFor(cmd.ErrOrStderr())
	var summary report.LintSummary
	err = batch.Ordered(cmd.Context(), jobs, items, j.attempt, func(l *report.Lint) (err error) {
		if l.Item.Blank {
			return nil
		}
		summary.Add(l)
		notes := report.Complaints(l.Item, l.Warnings, l.Err)
		switch j.Format {
		case report.JSON:
			_, err = out.WriteString(l.Record())
		case report.SARIF:
			log.Add(l)
			notes += l.Under(l.Item, style)
		default:
			_, err = out.WriteString(l.Lines())
			notes += l.Under(l.Item, style)
		}
		if notes != "" {
			flush()
			cmd.PrintErr(notes)
		}
		return err
	}, flush)
	if err == nil && j.Format == report.SARIF {
		err = log.Write(out)
	}
	if err = errors.Join(err, out.Flush()); err != nil {
		return err
	}
	return j.finish(cmd, summary)
}

func (j *Job) finish(cmd *cobra.Command, summary report.LintSummary) error {
	statistics := cmd.ErrOrStderr()
	if j.Format == report.JSON {
		statistics = cmd.OutOrStdout()
	}
	switch err := j.Explain.Finish(statistics, j.Format == report.JSON); {
	case err != nil:
		return err
	case summary.Total == 0:
		return errors.New("the input holds no query")
	case !j.Quiet:
		cmd.PrintErr(summary.String())
	}
	if summary.Findings+summary.Failed > 0 {
		return &batch.Failure{} // with no counts, it adds nothing to the summary
	}
	return nil
}

func (j *Job) attempt(ctx context.Context, item input.Item) *report.Lint {
	l := &report.Lint{Item: item, Err: item.Err}
	if l.Err == nil && !item.Blank {
		l.Err = batch.Guard(func() error { return j.item(ctx, l) })
	}
	if l.Err == nil {
		l.Err = j.Batch.Refuse(l.Warnings)
	}
	return l
}

// item lints a statement, or the statements of a record.
func (j *Job) item(ctx context.Context, l *report.Lint) error {
	if l.Item.Tree {
		return errors.New("lints are for SQL, and this is a tree")
	}
	for _, s := range sql.Split(l.Item.Source) {
		if !s.IsQuery && !s.IsWrite {
			l.PassedOver++
			continue
		}
		traced := j.Explain.Context(ctx)
		findings, warnings, err := j.Optimizer.Lint(traced, s, j.Placeholders)
		if err != nil {
			return err
		}
		j.Explain.Collect(traced, &l.Explanation)
		l.Findings, l.Warnings = append(l.Findings, findings...), append(l.Warnings, warnings...)
	}
	return nil
}
