package run

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// delivery is a part of the plan that has become a step, and the tree that stands for it where it arrives.
type delivery struct {
	source, arrived *algebra.Rel
	step            *Step
}

// ship gives the tree that stands for a node's rows at the end of some hops.
func (k *cutter) ship(source *plan.Node, hops []Hop) *algebra.Rel {
	if earlier, found := k.sent[source.Original]; found {
		if r := k.reuse(earlier, source.Rel); r != nil {
			earlier.step.Hops = addHops(earlier.step.Hops, hops)
			return r
		}
	}
	r := k.local(source)
	if from, shipped := k.stored[r]; shipped {
		from.step.Hops = addHops(from.step.Hops, hops)
		return r
	}
	var restored algebra.List
	if k.plan.SendsEqualColumnsOnce {
		r, restored = withoutEqualColumns(r)
	}
	r = k.receive(k.whole(source, r), hops)
	step := k.stored[r].step
	if restored != nil {
		r = algebra.New(algebra.Project, algebra.Subs{restored}, r)
	}
	k.sent[source] = delivery{source.Rel, r, step}
	return r
}

// reuse gives an earlier delivery under the columns of a tree of its shape, or nil if a column's identity would come to
// stand for two things: where the arms of a union swap columns, or where rules may yet merge the renaming away.
func (k *cutter) reuse(earlier delivery, r *algebra.Rel) *algebra.Rel {
	theirs, items := k.shapes.Columns(earlier.source), k.shapes.Columns(r)
	if theirs.Equal(items) {
		return earlier.arrived
	}
	if k.measuring || earlier.source.ColumnSet().Intersects(r.ColumnSet()) {
		return nil
	}
	for i, mine := range items {
		items[i] = algebra.Define(mine.Column, theirs[i])
	}
	return algebra.New(algebra.Project, algebra.Subs{items}, earlier.arrived)
}

// withoutEqualColumns drops the columns that are known to have the same value as another, such as the keys of a join, so that
// it is sent once. The items give all columns back; they are nil if none was dropped.
func withoutEqualColumns(r *algebra.Rel) (narrow *algebra.Rel, restored algebra.List) {
	twins := map[*algebra.Column]*algebra.Column{}
	kept := func(c *algebra.Column) *algebra.Column {
		for twins[c] != nil {
			c = twins[c]
		}
		return c
	}
	for _, fact := range r.Facts().Within(r.ColumnSet()) {
		if a, b := fact.EquatedColumns(); a != nil && a.Type.Interchangeable(b.Type) && kept(a) != kept(b) {
			if a, b = kept(a), kept(b); a.ID > b.ID {
				a, b = b, a
			}
			twins[b] = a
		}
	}
	if len(twins) == 0 {
		return r, nil
	}
	restored, _ = r.Columns().Map(func(c *algebra.Scalar) *algebra.Scalar { return algebra.Define(c.Column, kept(c.Column).Ref()) })
	sent := r.Columns().Filter(func(c *algebra.Scalar) bool { return twins[c.Column] == nil })
	return algebra.New(algebra.Project, algebra.Subs{sent}, r), restored
}
