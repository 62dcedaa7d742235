package batch

import (
	"context"
	"io"
	"time"
)

// lastWords is how long an interrupted batch waits for its output to be read.
const lastWords = time.Second

// interruptible gives up a write that nobody reads, soon after its context has ended.
type interruptible struct {
	ctx    context.Context
	out    io.Writer
	gaveUp bool
}

func (w *interruptible) Write(text []byte) (int, error) {
	if w.gaveUp {
		return 0, w.ctx.Err()
	}
	type written struct {
		n   int
		err error
	}
	done, ended := make(chan written, 1), w.ctx.Done()
	go func() {
		n, err := w.out.Write(text)
		done <- written{n, err}
	}()
	for late := (<-chan time.Time)(nil); ; {
		select {
		case result := <-done:
			return result.n, result.err
		case <-ended:
			ended, late = nil, time.After(lastWords)
		case <-late:
			w.gaveUp = true
			return 0, w.ctx.Err()
		}
	}
}
