package batch

import (
	"context"
	"iter"
)

// backlog is how many results for each job may wait behind a slow one.
const backlog = 16

// Ordered applies work to each input on up to jobs goroutines, and gives the results to emit in input order. It calls
// idle before it waits for a result. It returns when no work is running, though inputs may still be blocked in a read.
func Ordered[In, Out any](
	ctx context.Context, jobs int, inputs iter.Seq[In], work func(context.Context, In) Out, emit func(Out) error, idle func(),
) error {
	ctx, cancel := context.WithCancel(ctx)
	type task struct {
		input  In
		result chan Out
	}
	tasks, stopped := make(chan task, jobs), make(chan struct{})
	for range jobs {
		go func() {
			defer func() { stopped <- struct{}{} }()
			for {
				t, ok := receive(ctx, tasks, func() {})
				if !ok {
					return
				}
				t.result <- work(ctx, t.input)
			}
		}()
	}
	defer func() {
		cancel()
		for range jobs {
			<-stopped
		}
	}()

	results := make(chan chan Out, backlog*jobs)
	var readErr error
	go func() {
		defer close(results)
		readErr = Guard(func() error {
			for input := range inputs {
				t := task{input, make(chan Out, 1)}
				if !send(ctx, results, t.result) || !send(ctx, tasks, t) {
					break
				}
			}
			return nil
		})
	}()

	for {
		result, more := receive(ctx, results, idle)
		var out Out
		if more {
			out, _ = receive(ctx, result, idle)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !more {
			return readErr
		}
		if err := emit(out); err != nil {
			return err
		}
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive[T any](ctx context.Context, from <-chan T, idle func()) (value T, ok bool) {
	if len(from) == 0 {
		idle()
	}
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok && ctx.Err() == nil
}
