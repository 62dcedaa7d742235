package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// progress is how far a step has come.
type progress uint8

const (
	waiting progress = iota
	begun
	// flowing says that it has given many rows, which other steps may begin to take.
	flowing
	ended
)

// schedule runs each step as soon as its inputs flow, and spares those that cannot bear on the answer.
type schedule struct {
	*Execution
	progress []progress
	spools   []*spool
	events   chan event
	running  int
	failures []event
}

type event struct {
	step *Step
	now  progress
	err  error
}

// Finish runs the steps that are left, each as soon as it can. The first to fail cancels the others. A step that the answer
// turns out not to need, as beside an empty input of a join, has a [Measure] of zero.
func (x *Execution) Finish(ctx context.Context) (*Result, error) {
	if err := x.finish(ctx, func(*spool) {}); err != nil {
		return nil, err
	}
	result := x.newResult(x.outcomes[len(x.Steps)-1].rows)
	x.measure(result)
	return result, nil
}

// finish calls answering if the last step has many rows, while it still gives them.
func (x *Execution) finish(ctx context.Context, answering func(*spool)) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &schedule{Execution: x, progress: make([]progress, len(x.Steps)), events: make(chan event, 2*len(x.Steps))}
	for i, step := range x.Steps {
		if s.spools = append(s.spools, newSpool(len(step.Table.Columns))); x.outcomes[i] != nil {
			s.spools[i], s.progress[i] = x.outcomes[i].rows, ended
		}
	}
	last := len(x.Steps) - 1
	var unconfirmed error
	if s.advance(ctx); x.owing != nil {
		if unconfirmed = x.confirm(ctx, s.busySites()); unconfirmed == nil {
			s.advance(ctx)
		}
	}
	err = unconfirmed
	for err == nil && s.progress[last] != ended {
		e := s.next()
		if err = e.err; err == nil {
			s.advance(ctx)
		}
		if e.step.Number-1 == last && e.now == flowing {
			answering(s.spools[last])
		}
	}
	outOfTime := ctx.Err() != nil
	for cancel(); s.running > 0; {
		s.next()
	}
	if outOfTime && err != nil && unconfirmed == nil {
		err = cmp.Or(s.blame(), err)
	}
	for i := range x.Steps {
		if x.outcomes[i] == nil && err == nil {
			s.spare(i)
		} else if x.outcomes[i] == nil {
			s.spools[i].close()
		}
	}
	return err
}

func (s *schedule) next() event {
	e := <-s.events
	if s.progress[e.step.Number-1] = e.now; e.now == ended {
		s.running--
	}
	if e.err != nil {
		s.failures = append(s.failures, e)
	}
	return e
}

// blame gives the error of a step that was not just waiting for another when time ran out.
func (s *schedule) blame() error {
	for _, e := range s.failures {
		starved := func(input *Step) bool { return s.spools[input.Number-1].starved.Load() }
		if !s.spools[e.step.Number-1].blocked.Load() && !slices.ContainsFunc(e.step.Inputs, starved) {
			return e.err
		}
	}
	return nil
}

// advance begins the steps that are needed and can.
func (s *schedule) advance(ctx context.Context) {
	for i, step := range s.Steps {
		if s.progress[i] != waiting {
			continue
		} else if s.rowsOf(step, step.root) == 0 || step.Keys != nil && s.known(step.Keys) == 0 {
			s.spare(i)
		} else if row := s.totalsOfNothing(step); row != nil {
			s.spare(i, row)
		}
	}
	inputsOf := map[*Step]map[*Step]*spool{}
	// needed has the most steps that each is followed by, itself too.
	needed, startable := map[*Step]int{s.Steps[len(s.Steps)-1]: 1}, []*Step(nil)
	for i, step := range slices.Backward(s.Steps) {
		if needed[step] == 0 || s.progress[i] != waiting {
			continue
		}
		inputs, ready := s.neededInputs(step, step.root, map[*Step]*spool{}), s.owing == nil || !s.needsLocale(step)
		if step.Keys != nil {
			needed[step.Keys], ready = max(needed[step.Keys], needed[step]+1), ready && s.known(step.Keys) >= 0
		}
		for input := range inputs {
			// Whether values of an unknown type may be used is known only at their end.
			untyped := slices.ContainsFunc(input.types(), func(t algebra.Type) bool { return t.Kind == algebra.KindUnknown })
			needed[input] = max(needed[input], needed[step]+1)
			ready = ready && (s.known(input) >= 0 || s.progress[input.Number-1] == flowing && !untyped)
		}
		if ready {
			startable, inputsOf[step] = append(startable, step), inputs
		}
	}
	// A site runs one step at a time, so that which others wait for longest goes first.
	slices.SortFunc(startable, func(a, b *Step) int { return cmp.Or(needed[b]-needed[a], a.Number-b.Number) })
	busy := s.busySites()
	for _, step := range startable {
		if step.routes != nil || !busy[step.Site] {
			busy[step.Site] = busy[step.Site] || step.routes == nil
			s.begin(ctx, step, inputsOf[step])
		}
	}
}

// busySites gives those with a step that has begun and has yet to give many rows.
func (s *schedule) busySites() map[string]bool {
	busy := map[string]bool{}
	for i, step := range s.Steps {
		busy[step.Site] = busy[step.Site] || s.progress[i] == begun && step.routes == nil
	}
	return busy
}

func (s *schedule) begin(ctx context.Context, step *Step, inputs map[*Step]*spool) {
	rows := s.spools[step.Number-1]
	s.progress[step.Number-1], s.running = begun, s.running+1
	rows.spilled = func() { s.events <- event{step: step, now: flowing} }
	go func() { s.events <- event{step, ended, s.performInto(ctx, step, inputs, rows)} }()
}
