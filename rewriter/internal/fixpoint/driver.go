package fixpoint

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
)

// A step may fire this many rules, and this many more for each node and each term of its tree.
const (
	baseBudget    = 10_000
	budgetPerNode = 50
)

// patience is how often one place is rewritten before the driver begins to look for a cycle.
const patience = 8

// grace is how long rewriting may last whatever its context says. Until it is done there is no plan to fall back on,
// so a short time-out should cut only the search.
const grace = time.Second

// Driver rewrites the trees of one query. Like its machine, it reports a rule's failure by a panic.
type Driver struct {
	Machine *rules.Machine
	// Fired lists the rules in the order in which they fired.
	Fired []*rules.Rule

	poll           func() // nil unless it has a context
	trail          *trail // nil unless it is traced
	index          rules.Index
	root           *algebra.Rel
	limit          int
	limitMeasured  bool
	settled        map[*algebra.Rel]bool
	settledScalars map[*algebra.Scalar]bool
}

// StopWith makes the driver fail once ctx has ended, unless it is done within a moment of this call.
func (d *Driver) StopWith(ctx context.Context) {
	done, start := ctx.Done(), time.Now()
	d.poll = func() {
		select {
		case <-done:
			if time.Since(start) > grace {
				panic(d.stopped(ctx.Err()))
			}
		default:
		}
	}
	d.Machine.Env().Poll = d.poll
}

func (d *Driver) stopped(cause error) *diag.Error {
	err := &diag.Error{Message: "rewriting was interrupted"}
	if errors.Is(cause, context.DeadlineExceeded) {
		err.Message = "time ran out during rewriting, before there was a result"
	}
	if _, names := d.busiest(); names != "" {
		err.Hint = "the rules that had fired most: " + names
	}
	return err
}

// Run applies the rules of each step to a fixed point. It passes over a step that has already given the tree at hand.
func (d *Driver) Run(steps []rules.Index, root *algebra.Rel) *algebra.Rel {
	unchangedSince := 0
	for i, step := range steps {
		if slices.Contains(steps[unchangedSince:i], step) {
			continue
		}
		d.start(step, root)
		if next := d.rel(root); next != root {
			root, unchangedSince = next, i
		}
		d.trail.finish()
	}
	return root
}

// RunScalar is [Driver.Run] for one expression of an operator.
func (d *Driver) RunScalar(index rules.Index, in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
	d.start(index, in)
	return d.scalar(in, x)
}

// Rewritable reports whether rules may change the expressions in one of an operator's subscripts.
func Rewritable(op *algebra.Op, subscript int) bool {
	role := op.Subscripts[subscript].Role
	return role != algebra.Reads && role != algebra.Defines && role != algebra.SortKeys && role != algebra.Locks &&
		(role != algebra.Tuples || op != algebra.GroupingSets)
}

func (d *Driver) start(index rules.Index, root *algebra.Rel) {
	if d.settled == nil {
		d.settled, d.settledScalars = map[*algebra.Rel]bool{}, map[*algebra.Scalar]bool{}
	}
	clear(d.settled)
	clear(d.settledScalars)
	d.index, d.root, d.limit, d.limitMeasured = index, root, len(d.Fired)+baseBudget, false
}

func (d *Driver) rel(r *algebra.Rel) *algebra.Rel {
	var history cycleFinder
	for !d.settled[r] {
		if history.turns++; history.turns > patience {
			history.visit(r.Hash(), d.Fired)
		}
		if d.poll != nil {
			d.poll()
		}
		if d.index.HasScalars() {
			r = d.subscripts(r)
		}
		if next := d.fire(r); next != nil {
			r = next
		} else if next = d.inputs(r); next != r {
			r = next
		} else {
			d.settled[r] = true
		}
	}
	return r
}

func (d *Driver) fire(r *algebra.Rel) *algebra.Rel {
	for _, rule := range d.Machine.Candidates(d.index, r) {
		if next := d.Machine.Fire(rule, r); next != nil {
			d.Machine.Validate(rule, r, next)
			d.trail.fired(rule, r, nil, nil)
			d.count(rule)
			return d.trail.became(next)
		}
	}
	return nil
}

func (d *Driver) inputs(r *algebra.Rel) *algebra.Rel {
	var inputs []*algebra.Rel
	for i, input := range r.Inputs {
		if next := d.input(r, inputs, i); next != input {
			if inputs == nil {
				inputs = slices.Clone(r.Inputs)
			}
			inputs[i] = next
		}
	}
	if inputs == nil {
		return r
	}
	return r.With(r.Subs, inputs...)
}

func (d *Driver) subscripts(r *algebra.Rel) *algebra.Rel {
	subs, changed := r.Subs, false
	for i, sub := range r.Op.Subscripts {
		if !Rewritable(r.Op, i) {
			continue
		}
		list, differs := r.Subs[i].Map(func(x *algebra.Scalar) *algebra.Scalar {
			if sub.Role == algebra.Items && x.Op == algebra.Ref {
				return x
			}
			return d.scalar(r, x)
		})
		subs[i], changed = list, changed || differs
	}
	if !changed {
		return r
	}
	return d.trail.became(r.With(subs, r.Inputs...))
}

func (d *Driver) scalar(in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
	var history cycleFinder
	for (len(x.Args) > 0 || len(d.index.For(x.Op)) > 0) && !d.settledScalars[x] {
		if history.turns++; history.turns > patience {
			history.visit(x.Hash(), d.Fired)
		}
		if args, changed := x.Args.Map(func(arg *algebra.Scalar) *algebra.Scalar { return d.scalar(in, arg) }); changed {
			x = x.WithArgs(args)
		} else if next := d.fireScalar(in, x); next != nil {
			x = next
		} else {
			d.settledScalars[x] = true
		}
	}
	return x
}

func (d *Driver) fireScalar(in *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
	if x.ReturnsSet() {
		return nil
	}
	for _, rule := range d.Machine.ScalarCandidates(d.index, x) {
		if next := d.Machine.FireScalar(rule, in, x); next != nil {
			if next.Size() > x.Size() && next.Size() > maxScalarSize {
				panic(rule.Errorf("%s grows an expression past the limit of %d terms", rule.Name, maxScalarSize))
			}
			d.trail.fired(rule, in, x, next)
			d.count(rule)
			return next
		}
	}
	return nil
}

const maxScalarSize = 1 << 20

func (d *Driver) count(rule *rules.Rule) {
	if d.poll != nil {
		d.poll()
	}
	if d.Fired = append(d.Fired, rule); len(d.Fired) <= d.limit {
		return
	}
	if !d.limitMeasured {
		d.limit, d.limitMeasured = d.limit+budgetPerNode*size(d.root), true
		return
	}
	top, names := d.busiest()
	panic(top.Errorf("rewriting does not come to an end: it was stopped after %d firings, most of them of %s", len(d.Fired), names))
}

func (d *Driver) busiest() (top *rules.Rule, names string) {
	tally := rules.Tally{}
	for _, fired := range d.Fired {
		tally[fired]++
	}
	return tally.Busiest()
}

func size(root *algebra.Rel) (n int) {
	for r := range root.All() {
		if n++; r.Source != nil {
			n += len(r.Source.Table.Fragments)
		}
		for _, sub := range r.Subs {
			for _, x := range sub {
				n += x.Size()
			}
		}
	}
	return n
}

// cycleFinder notices when one place of a tree comes back to a state that it has had.
type cycleFinder struct {
	turns int
	seen  map[uint64]int // how many rules had fired by then
}

func (c *cycleFinder) visit(state uint64, fired []*rules.Rule) {
	since, seen := c.seen[state]
	if !seen || since == len(fired) {
		if c.seen == nil {
			c.seen = map[uint64]int{}
		}
		c.seen[state] = len(fired)
		return
	}
	var names []string
	for _, rule := range fired[since:] {
		if !slices.Contains(names, rule.Name) {
			names = append(names, rule.Name)
		}
	}
	panic(fired[since].Errorf("these rules rewrite in a loop: %s → %s", strings.Join(names, " → "), names[0]))
}
