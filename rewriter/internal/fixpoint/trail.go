package fixpoint

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// trail records a driver's firings. It knows the way from the root to where the driver is, and so the whole tree.
//
// Whole trees are built only once a step has come to its end. A rule that loops may make a tree thousands deep, and
// building that again for each firing would take minutes before the loop was reported.
type trail struct {
	trace *trace.Trace
	way   *turn
	// placed is how many of the trace's steps have their replacement, and pending has those that lack their tree.
	placed  int
	pending []placement
}

// turn is a node above the driver, and the input that the driver went into. Those before it stand in rewritten.
type turn struct {
	above     *turn
	node      *algebra.Rel
	rewritten []*algebra.Rel
	taken     int
}

// placement is some steps that made one node, and the way to it.
type placement struct {
	steps []*trace.Step
	way   *turn
}

// Record makes the driver and its machine report to t.
func (d *Driver) Record(t *trace.Trace) {
	d.trail = &trail{trace: t, placed: len(t.Rewrites)}
	d.Machine.Watch(&t.Watch)
}

// input is [Driver.rel] for an input of r. Rewritten has r's inputs, unless it is nil as none has changed yet.
func (d *Driver) input(r *algebra.Rel, rewritten []*algebra.Rel, i int) *algebra.Rel {
	if d.trail == nil {
		return d.rel(r.Inputs[i])
	}
	if rewritten == nil {
		rewritten = r.Inputs
	}
	way := d.trail.way
	d.trail.way = &turn{way, r, rewritten, i}
	defer func() { d.trail.way = way }()
	return d.rel(r.Inputs[i])
}

// fired notes a firing at r, or on the expression old in it.
func (t *trail) fired(rule *rules.Rule, r *algebra.Rel, old, replacement *algebra.Scalar) {
	if t != nil {
		t.trace.Rewrites = append(t.trace.Rewrites, &trace.Step{Rule: rule, Before: r, Old: old, New: replacement})
	}
}

// became notes what the latest firings made of the node that the driver is at, and gives that node.
func (t *trail) became(r *algebra.Rel) *algebra.Rel {
	if t != nil {
		t.place(r)
	}
	return r
}

func (t *trail) place(r *algebra.Rel) {
	steps := t.trace.Rewrites[t.placed:]
	for _, step := range steps {
		step.After = r
	}
	if t.placed = len(t.trace.Rewrites); len(steps) > 0 {
		t.pending = append(t.pending, placement{steps, t.way})
	}
}

// finish gives each step its whole tree.
func (t *trail) finish() {
	if t == nil {
		return
	}
	for _, p := range t.pending {
		tree := p.steps[0].After
		for at := p.way; at != nil; at = at.above {
			tree = at.node.With(at.node.Subs, slices.Concat(at.rewritten[:at.taken], []*algebra.Rel{tree}, at.node.Inputs[at.taken+1:])...)
		}
		for _, step := range p.steps {
			step.Tree = tree
		}
	}
	t.pending = nil
}
