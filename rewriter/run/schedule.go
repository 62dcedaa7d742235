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

func (s *schedule) spare(i int) {
	s.spools[i].close()
	s.spools[i], s.progress[i] = noRows(s.Steps[i]), ended
	s.outcomes[i] = &outcome{rows: s.spools[i]}
}

func noRows(step *Step) *spool {
	rows := newSpool(len(step.Table.Columns))
	rows.finish()
	return rows
}

// advance begins the steps that are needed and can.
func (s *schedule) advance(ctx context.Context) {
	for i, step := range s.Steps {
		if s.progress[i] == waiting && (s.rowsOf(step, step.root) == 0 || step.Keys != nil && s.known(step.Keys) == 0) {
			s.spare(i)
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

// known gives the rows of a step that has ended, or -1.
func (s *schedule) known(step *Step) int64 {
	if s.progress[step.Number-1] != ended {
		return -1
	}
	return s.outcomes[step.Number-1].Rows
}

// rowsOf gives 0 for a part of a step that is sure to have no rows. Else it gives how many it has at least, or -1.
func (s *schedule) rowsOf(step *Step, r *algebra.Rel) int64 {
	if from, shipped := step.stored[r]; shipped {
		return s.known(from.step)
	}
	isEmpty := func(input *algebra.Rel) bool { return s.rowsOf(step, input) == 0 }
	switch op := r.Op.Logical(); op {
	case algebra.Project, algebra.Ship:
		return s.rowsOf(step, r.Inputs[0])
	case algebra.UnionAll:
		var sum, least int64
		for _, part := range r.Inputs {
			rows := s.rowsOf(step, part)
			sum, least = sum+max(rows, 0), min(least, rows)
		}
		if sum > 0 {
			return sum
		}
		return least
	case algebra.Join, algebra.SemiJoin, algebra.Apply, algebra.ApplySemi, algebra.Intersect, algebra.IntersectAll:
		if slices.ContainsFunc(r.Inputs, isEmpty) {
			return 0
		}
	case algebra.Select, algebra.Sort, algebra.Limit, algebra.Distinct, algebra.Window, algebra.Aggregate, algebra.LeftJoin, algebra.AntiJoin,
		algebra.ApplyLeft, algebra.ApplyAnti, algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny, algebra.Except, algebra.ExceptAll:
		if (op != algebra.Aggregate || len(r.Subs[0]) > 0) && isEmpty(r.Inputs[0]) {
			return 0
		}
	}
	return -1
}

// neededInputs adds those that bear on the rows of a part of a step. Any other may as well be empty.
func (s *schedule) neededInputs(step *Step, r *algebra.Rel, needed map[*Step]*spool) map[*Step]*spool {
	if from, shipped := step.stored[r]; shipped {
		needed[from.step] = s.spools[from.step.Number-1]
		return needed
	}
	if parts := s.enoughParts(step, r); parts != nil {
		for _, part := range parts {
			s.neededInputs(step, part, needed)
		}
	} else if s.rowsOf(step, r) != 0 {
		for _, input := range r.Inputs {
			s.neededInputs(step, input, needed)
		}
	}
	return needed
}

// enoughParts gives those parts of a union under a limit with no order that have rows, if the limit wants no more.
func (s *schedule) enoughParts(step *Step, limit *algebra.Rel) []*algebra.Rel {
	if !limit.Is(algebra.Limit) || len(limit.Subs[0]) == 0 {
		return nil
	}
	wanted, union := 0.0, limit.Inputs[0]
	for _, count := range slices.Concat(limit.Subs[0], limit.Subs[1]) {
		if wanted += count.Value.Number; count.Op != algebra.Const || count.Value.Null {
			return nil
		}
	}
	for union.Is(algebra.Project) {
		union = union.Inputs[0]
	}
	if !union.Is(algebra.UnionAll) || float64(s.rowsOf(step, union)) < wanted {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(union.Inputs), func(part *algebra.Rel) bool { return s.rowsOf(step, part) <= 0 })
}
