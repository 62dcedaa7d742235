package batch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
)

const maxJobs = 1024

// Options says how a batch is run.
type Options struct {
	// JSON asks for a record on standard output for each item that fails.
	JSON bool
	// Failed, if set, hears of each item that fails, in order.
	Failed func(input.Item, error)
	jobs   int
	strict bool
}

// AddFlags declares --jobs and --strict.
func (o *Options) AddFlags(cmd *cobra.Command) {
	cmd.Flags().IntVar(&o.jobs, "jobs", 0, "work on `N` queries at a time (default one for each core)")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "turn warnings into errors")
}

// Jobs is how many items are worked on at a time.
func (o *Options) Jobs() (int, error) {
	if o.jobs < 0 || o.jobs > maxJobs {
		return 0, fmt.Errorf("--jobs takes a number from 1 to %d", maxJobs)
	}
	return cmp.Or(o.jobs, runtime.GOMAXPROCS(0)), nil
}

// Refuse gives the error that warnings are under --strict.
func (o *Options) Refuse(warnings []string) error {
	if !o.strict || len(warnings) == 0 {
		return nil
	}
	return errors.New(strings.Join(warnings, "; ") + " (an error under --strict)")
}

// Result is the answer for one item.
type Result struct {
	// Text goes to standard output, unless the item failed.
	Text     string
	Warnings []string
	// Stream, if set, follows Text with what is too long to hold. Its notes go to the error output.
	Stream func(out, notes io.Writer) error
	// Close, if set, is called when the result has been printed, or will not be.
	Close func()
}

// LateError is the failure of an item whose output has begun, and has been marked. The batch goes on.
type LateError struct{ Err error }

func (e LateError) Error() string { return e.Err.Error() }

// Work answers one item. It is called from several goroutines.
type Work func(context.Context, input.Item) (Result, error)

// Failure says that some items failed. Each has been reported.
type Failure struct{ Failed, Total int }

func (f *Failure) Error() string { return fmt.Sprintf("%d of %d failed", f.Failed, f.Total) }

type outcome struct {
	Result
	item input.Item
	err  error
}

// Run answers each item, and prints results to the command's output and all else to its error output.
func (o *Options) Run(cmd *cobra.Command, items iter.Seq[input.Item], work Work) error {
	jobs, err := o.Jobs()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // it would end the process, and leave the other items' work running at their sites
	// The writer keeps its first error, and gives it again at the next write or the last flush.
	out := bufio.NewWriter(cmd.OutOrStdout())
	flush := func() { _ = out.Flush() }
	var tally Failure
	emit := func(done outcome) error {
		tally.Total++
		if done.err != nil || len(done.Warnings) > 0 {
			flush()
			cmd.PrintErr(report.Complaints(done.item, done.Warnings, done.err))
		}
		if done.err != nil {
			if tally.Failed++; o.Failed != nil {
				o.Failed(done.item, done.err)
			}
		}
		if _, err := out.WriteString(done.Text); err != nil || done.Stream == nil {
			return err
		}
		flush()
		err := done.Stream(cmd.OutOrStdout(), cmd.ErrOrStderr())
		if late := (LateError{}); errors.As(err, &late) {
			tally.Failed++
			cmd.PrintErr(report.Complaints(done.item, nil, late.Err))
			return nil
		}
		return err
	}
	var open sync.Map // of the results that are yet to be closed
	attempt := func(ctx context.Context, item input.Item) *outcome {
		done := o.attempt(ctx, item, work)
		open.Store(&done, true)
		return &done
	}
	closeResult := func(done *outcome) {
		if open.Delete(done); done.Close != nil {
			done.Close()
		}
	}
	err = Ordered(cmd.Context(), jobs, items, attempt, func(done *outcome) error { defer closeResult(done); return emit(*done) }, flush)
	for done := range open.Range {
		closeResult(done.(*outcome))
	}
	if flushErr := out.Flush(); err == nil {
		err = flushErr
	}
	switch {
	case err != nil:
		return err
	case tally.Total == 0:
		return errors.New("the input holds no query")
	case tally.Failed > 0:
		return &tally
	}
	return nil
}

func (o *Options) attempt(ctx context.Context, item input.Item, work Work) outcome {
	done := outcome{item: item, err: item.Err}
	if done.err == nil {
		done.err = Guard(func() (err error) {
			done.Result, err = work(ctx, item)
			return err
		})
	}
	if done.err == nil {
		done.err = o.Refuse(done.Warnings)
	}
	if done.err != nil {
		done.Result = Result{Close: done.Close}
		if o.JSON {
			done.Text = report.ErrorRecord(item, done.err)
		}
	}
	return done
}
