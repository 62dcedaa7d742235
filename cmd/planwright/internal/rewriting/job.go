package rewriting

import (
	"bufio"
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/cmd/planwright/internal/explain"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/measuring"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/rewriter"
)

// Job is one run of the command.
type Job struct {
	Optimizer *rewriter.Optimizer
	Options   rewriter.RewriteOptions
	Batch     batch.Options
	Explain   explain.Options
	Meter     measuring.Meter
	// Files are the inputs, if all of them are files.
	Files []input.File
	// Out is the folder to mirror the inputs in, or "".
	Out string
	// InPlace has each input written over.
	InPlace            bool
	Diff, Check, Quiet bool
}

// sink takes the results in input order.
type sink interface {
	write(*report.Rewrite) error
	// close is told whether all the input was written.
	close(complete bool) error
}

func (j *Job) sinks(out *bufio.Writer) ([]sink, error) {
	var sinks []sink
	switch {
	case j.Diff && j.Batch.JSON:
		return nil, errors.New("--diff and --format json both want standard output; give one of them")
	case j.Diff:
		sinks = append(sinks, &differ{out: out})
	case j.Batch.JSON:
		sinks = append(sinks, records{out})
	case !j.writes() && !j.Check:
		sinks = append(sinks, &script{out: out, titled: len(j.Files) > 1})
	}
	if !j.writes() {
		return sinks, nil
	}
	m, err := newMirror(j.Out, j.Files)
	return append(sinks, m), err
}

// Run rewrites the items. It ends with a [batch.Failure] if one failed or, under Check, changed.
func (j *Job) Run(cmd *cobra.Command, items iter.Seq[input.Item]) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	jobs, err := j.Batch.Jobs()
	if err = errors.Join(err, j.Optimizer.CheckRewrite(j.Options), j.Explain.Start(j.Optimizer.Rules())); err != nil {
		return err
	}
	if j.Meter.On && len(j.Optimizer.Rules().Policies) > 0 {
		return errors.New("--measure compares two texts of one meaning, and a policy changes the meaning")
	}
	if err := j.Meter.Start(cmd.Context(), j.Optimizer.Catalog()); err != nil {
		return err
	}
	defer j.Meter.Close()
	sinks, err := j.sinks(out)
	if err != nil {
		return err
	}
	bar := j.progress(cmd)
	// The writer keeps its first error, and gives it again at the next write or the last flush.
	flush := func() { _ = out.Flush() }
	var summary report.RewriteSummary
	style := report.StyleFor(cmd.ErrOrStderr())
	err = batch.Ordered(cmd.Context(), jobs, items, j.attempt, func(r *report.Rewrite) error {
		notes := report.Complaints(r.Item, r.Warnings, r.Err)
		if !j.Batch.JSON {
			notes += r.Under(r.Item, style)
		}
		if !j.Batch.JSON && (j.Check || !j.Quiet && (r.Changes != nil || r.Measured != nil)) {
			notes += r.ChangeLines()
		}
		if !j.Batch.JSON && !j.Quiet {
			notes += r.FindingLines()
		}
		if notes != "" {
			flush()
			bar.clear()
			cmd.PrintErr(notes)
		}
		if !r.Item.Blank {
			summary.Add(r)
		}
		bar.advance(r.Item, summary.Total)
		for _, s := range sinks {
			if err := s.write(r); err != nil {
				return err
			}
		}
		return nil
	}, flush)
	bar.clear()
	unwritten := false
	for _, s := range sinks {
		err = errors.Join(err, s.close(err == nil))
		if m, mirrors := s.(*mirror); mirrors && m.unwritten != nil {
			cmd.PrintErrln(errors.Join(m.unwritten...))
			unwritten = true
		}
	}
	if flushErr := out.Flush(); err == nil {
		err = flushErr
	}
	if err == nil && j.Batch.JSON {
		err = j.Explain.Finish(cmd.OutOrStdout(), true)
	} else if err == nil {
		err = j.Explain.Finish(cmd.ErrOrStderr(), false)
	}
	switch {
	case err != nil:
		return err
	case summary.Total == 0:
		return errors.New("the input holds no query")
	case !j.Quiet && !j.Check:
		cmd.PrintErr(summary.String())
	}
	if summary.Failed > 0 || unwritten || j.Check && summary.Changed > 0 {
		return &batch.Failure{} // with no counts, it adds nothing to the summary
	}
	return nil
}

func (j *Job) writes() bool { return j.Out != "" || j.InPlace }
