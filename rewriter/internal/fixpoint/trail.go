package fixpoint

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// trail records a driver's firings. It knows the way from the root to where the driver is, and so the whole tree.
type trail struct {
	trace *trace.Trace
	way   []turn
	// placed is how many of the trace's steps have their tree.
	placed int
}

// turn is a node above the driver, with its inputs as they stand, and the one that the driver went into.
type turn struct {
	node   *algebra.Rel
	inputs []*algebra.Rel
	taken  int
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
	d.trail.way = append(way, turn{r, rewritten, i})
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
	tree := r
	for _, above := range slices.Backward(t.way) {
		inputs := slices.Clone(above.inputs)
		inputs[above.taken] = tree
		tree = above.node.With(above.node.Subs, inputs...)
	}
	for _, step := range t.trace.Rewrites[t.placed:] {
		step.After, step.Tree = r, tree
	}
	t.placed = len(t.trace.Rewrites)
}
