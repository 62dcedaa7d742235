package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Result is the answer to a query, and what it took.
type Result struct {
	// Plan is the first plan, and Replans are the occasions for later ones.
	Plan    *plan.Plan
	Replans []Replan
	// Attempt is set if one was made. If it was enough, Steps are its own.
	Attempt *Attempt
	Columns []site.Column
	// Measures has one for each of Steps.
	Steps    []*Step
	Measures []Measure
	// Shipped counts rows once for each link that they crossed.
	Shipped plan.Traffic
	Elapsed time.Duration

	rows *spool
	zone *time.Location
	flow *flow // nil if the query had ended when the result was given
}

// Rows gives emit each row of the answer, in order. It may be called again. A timestamptz is in the query's time zone.
func (r *Result) Rows(emit site.Emit) error {
	last := r.Steps[len(r.Steps)-1]
	if r.flow == nil {
		return last.withoutBlanks(r.rows.read)(r.inOwnZone(emit))
	}
	err := last.withoutBlanks(r.rows.reader(r.flow.ctx))(r.inOwnZone(emit))
	if err == nil || r.flow.ctx.Err() != nil || errors.Is(err, os.ErrClosed) {
		<-r.flow.done
		return cmp.Or(r.flow.err, err)
	}
	return err
}

// Streaming reports whether the query was still running when the result was given. Then [Result.Rows] may yet give its
// failure, and Measures, Shipped and Elapsed are not to be read until that has returned nil.
func (r *Result) Streaming() bool { return r.flow != nil }

func (r *Result) inOwnZone(emit site.Emit) site.Emit {
	if r.zone == nil || r.zone == time.UTC {
		return emit
	}
	return func(row []algebra.Datum) error {
		for i, c := range r.Columns {
			if c.Type == algebra.Timestamptz {
				row[i].Text = inZone(row[i].Text, r.zone)
			}
		}
		return emit(row)
	}
}

// inZone spells an instant as PostgreSQL does in some zone. One outside the years 1 to 9999 stays in UTC.
func inZone(text string, zone *time.Location) string {
	at, ok := algebra.Datum{Text: strings.TrimSuffix(text, "+00")}.Time()
	if at = at.In(zone); !ok || at.Year() < 1 || at.Year() > 9999 {
		return text
	}
	return at.Format("2006-01-02 15:04:05.999999") + strings.TrimSuffix(strings.TrimSuffix(at.Format("-07:00:00"), ":00"), ":00")
}

// Close frees the rows, and stops the query if it is still running.
func (r *Result) Close() {
	if r.flow != nil {
		r.flow.cancel(nil)
		<-r.flow.done
	}
	r.rows.close()
}

func (x *Execution) newResult(rows *spool) *Result {
	return &Result{Plan: x.Plan, Replans: x.replans, Columns: x.Steps[len(x.Steps)-1].Table.Columns, Steps: x.Steps, Shipped: x.shippedBefore, zone: x.zone, rows: rows}
}

// measure completes a result once all steps have ended, and leaves the answer's rows to it.
func (x *Execution) measure(result *Result) {
	result.Elapsed, x.outcomes[len(x.Steps)-1].rows = time.Since(x.started), nil
	for i, step := range x.Steps {
		m, hops := x.outcomes[i].Measure, float64(len(step.Hops))
		result.Measures = append(result.Measures, m)
		result.Shipped = result.Shipped.Plus(plan.Traffic{
			Rows: hops * float64(m.Rows), Bytes: hops * float64(m.Bytes), Messages: hops * float64(m.Requests),
		})
	}
}

// flow is an execution that goes on while its answer is read.
type flow struct {
	// ctx ends with the execution's error, if it has one. Err is set when done is closed.
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
	err    error
}

// stream is [Execution.Finish], but returns as soon as the answer has many rows. It calls end when the steps have ended.
func (x *Execution) stream(ctx context.Context, end func()) (*Result, error) {
	f, early := &flow{done: make(chan struct{})}, make(chan bool, 1)
	f.ctx, f.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancel(ctx)
	context.AfterFunc(f.ctx, stop)
	result := x.newResult(nil)
	go func() {
		defer close(early)
		defer close(f.done)
		defer end()
		f.err = x.finish(ctx, func(rows *spool) {
			result.rows, result.flow = rows, f
			early <- true
		})
		if f.err != nil {
			f.cancel(f.err)
			return
		} else if result.flow == nil {
			result.rows = x.outcomes[len(x.Steps)-1].rows
		}
		x.measure(result)
	}()
	if streaming := <-early; !streaming {
		if f.cancel(nil); f.err != nil {
			return nil, f.err
		}
	}
	return result, nil
}
