package run

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// fetch replaces an operator's input that is at another site by a table of the rows that the operator may need.
// Where it cannot tell which those are, that is all of them.
func (k *cutter) fetch(n *plan.Node, inputs []*algebra.Rel, i int) {
	far := n.Inputs[i]
	matches := k.whole(far, inputs[i])
	op := n.Rel.Op.Logical()
	if i == 1 && op.IsJoin() && op != algebra.FullJoin && inputs[0].Outer().IsEmpty() && !inputs[1].Nondeterministic() {
		if offered, sought := equalities(n.Rel.Subs[0], inputs[0], inputs[1]); len(offered) > 0 {
			// The keys and the join must see the same left rows. And whether to fetch at all depends on their number.
			if inputs[0].Nondeterministic() || k.measuring && !k.isShipped(inputs[0]) {
				inputs[0] = k.receive(k.whole(n.Inputs[0], inputs[0]), k.roundTrip(n.Site))
			}
			keys := k.keys(n.Inputs[0], inputs[0], offered)
			matches.Keys = k.share(keys, k.route(n.Site, far.Site))
			matches.sought, matches.firstParam = sought, len(k.plan.Query.Params)+1
			// The plan prices the keys and the matches together, for each hop.
			hops := float64(len(k.route(n.Site, far.Site)))
			matches.Rows, matches.Bytes = max(n.Sent.Rows/hops-keys.Rows, 0), max(n.Sent.Bytes/hops-keys.Bytes, 0)
		}
	}
	inputs[i] = k.receive(matches, k.route(far.Site, n.Site))
}

// isShipped reports whether a tree only picks rows and columns of a step's.
func (k *cutter) isShipped(r *algebra.Rel) bool {
	_, shipped := k.stored[r]
	return shipped || (r.Is(algebra.Project) || r.Is(algebra.Select)) && k.isShipped(r.Inputs[0])
}

// roundTrip gives the hops of rows that pass through this process and back to their site.
func (k *cutter) roundTrip(site string) []Hop {
	if k.via == "" || k.via == site {
		return nil
	}
	return k.route(site, site)
}

// keys makes the step that returns the distinct values of some expressions.
func (k *cutter) keys(n *plan.Node, r *algebra.Rel, offered algebra.List) *Step {
	items, columns := make(algebra.List, len(offered)), make([]*algebra.Column, len(offered))
	for i, x := range offered {
		name := "key"
		if x.Op == algebra.Ref {
			name = x.Column.Name
		}
		columns[i] = k.plan.Query.Columns.New("", name, x.Type)
		items[i] = algebra.Define(columns[i], x)
	}
	distinct := algebra.New(algebra.Distinct, algebra.Subs{}, algebra.New(algebra.Project, algebra.Subs{items}, r))
	s := k.newStep(n, algebra.NewShip(n.Site, distinct), named(columns))
	s.Bytes *= min(1, float64(len(offered))/float64(max(1, len(r.Columns()))))
	return s
}

// equalities gives the sides of the conjuncts that equate something of the left with something of the right.
func equalities(on algebra.List, left, right *algebra.Rel) (offered, sought algebra.List) {
	of := func(x *algebra.Scalar, r *algebra.Rel) bool {
		return !x.Reads().IsEmpty() && x.Reads().SubsetOf(r.ColumnSet())
	}
	for _, c := range on {
		if c.Op != algebra.Eq || c.IsVolatile() {
			continue
		}
		a, b := c.Args[0], c.Args[1]
		if of(b, left) {
			a, b = b, a
		}
		if of(a, left) && of(b, right) && comparesExactly(a.Type, b.Type) {
			offered, sought = append(offered, a), append(sought, b)
		}
	}
	return offered, sought
}

// comparesExactly reports whether keys that differ cannot match the same value, which two batches would both fetch.
func comparesExactly(key, value algebra.Type) bool {
	exact := func(t algebra.Type) bool { return t.Kind == algebra.KindInt || t.Kind == algebra.KindNumeric }
	return key.Kind != algebra.KindUnknown && key.Kind == value.Kind && key.Name == value.Name || exact(key) && exact(value)
}
