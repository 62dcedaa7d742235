package pricing

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
)

// Plan prices a tree whose nodes have their operators, sites and inputs, and of whose columns some are needed. It fills in
// the rest. What the tree has twice counts once.
func (p *Pricer) Plan(root *plan.Node, needed algebra.ColSet) *plan.Plan {
	q := p.query.WithRoot(root.Rel)
	w := &written{Pricer: newPricer(p.Network, p.Model, p.Estimator.Anew(), q, p.projective), refs: map[*plan.Node]*algebra.Rel{}}
	w.reads, w.reduced = map[uint64]int{}, []bool{false}
	for r := range root.Rel.All() {
		if r.Fragment != nil {
			w.reads[hypergraph.ReadOf(r)]++
		}
	}
	w.estimate(root, needed)
	markShared(root)
	unshared := w.charge(root).Cost
	priced := &plan.Plan{Query: q, Root: root, Unit: p.Model.Unit, Model: p.Model.Name, SendsEqualColumnsOnce: p.Model.SendsEqualColumnsOnce()}
	priced.Cost = w.total(root, false, &priced.Shipped).Score()
	priced.Saved = max(unshared.Score()-priced.Cost, 0)
	if weight := w.Objective.Busiest; weight > 0 {
		_, most := w.Loads(root)
		priced.Cost += weight * most
	}
	return priced
}

// written prices one plan, with an estimator that has seen nothing else.
type written struct {
	*Pricer
	// refs has for each node a group of its own, which carries its estimate.
	refs map[*plan.Node]*algebra.Rel
	// reduced says of each group, by its ID, whether there is a reducer within it.
	reduced []bool
	// reads counts the scans of each [hypergraph.ReadOf].
	reads map[uint64]int
}

// charge gives each node its own cost. The outcome is as if nothing were shared.
func (w *written) charge(n *plan.Node) (whole Outcome) {
	node, out, site := n.Rel.Folded(), w.Estimator.Of(w.refs[n]), w.Numbers[n.Site]
	operands := n.Operands()
	if len(operands) > 0 {
		node = &algebra.Rel{Op: node.Op, Subs: node.Subs, Inputs: make([]*algebra.Rel, len(operands))}
	}
	inputs := make([]Outcome, len(operands))
	for i, input := range operands {
		// What a method reaches through an index is not paid for by itself.
		if node.Inputs[i] = w.refs[input]; i != node.Op.Probes() {
			inputs[i] = w.charge(input)
		}
		if whole.Cost = whole.Cost.Beside(inputs[i].Cost); i == node.Op.Fetches() {
			inputs[i] = Outcome{}
		} else if w.FirstRows && w.MayStopEarly(node) { // what is shared is not paid for here, so it cannot be saved
			inputs[i].Rest = min(inputs[i].Rest, w.total(input, false, &plan.Traffic{}).Score())
		}
	}
	switch node.Op {
	case algebra.Sorted:
		whole.Rest = inputs[0].Rest
	case algebra.Ship:
		var s Shipment
		w.Ship(&s, w.refs[n])
		n.Bytes = s.rows * s.width
		s.charge(n, w.Numbers[n.Inputs[0].Site], site)
	default:
		n.Own, whole.Rest = w.step(node, out, site, inputs, n)
	}
	if i := node.Op.Fetches(); i >= 0 && operands[i].Site != n.Site {
		var f Fetch
		w.Fetch(&f, node, out)
		f.Keys.charge(n, site, w.Numbers[operands[i].Site])
		f.Matches.charge(n, w.Numbers[operands[i].Site], site)
	}
	if whole.Cost = whole.Cost.Then(w.weigh(n.Own, 0, n.Sent)); n.Shared {
		whole.Rest = 0
	}
	return whole
}

func (p *Pricer) total(n *plan.Node, shared bool, shipped *plan.Traffic) (c Cost) {
	shared = shared || n.Shared
	for _, input := range n.Inputs {
		c = c.Beside(p.total(input, shared, shipped))
	}
	own := p.weigh(n.Own, 0, n.Sent)
	if shared {
		own.Sum = 0 // it is still waited for
	} else {
		*shipped = shipped.Plus(n.Sent)
	}
	c = c.Then(own)
	n.Cost = c.Score()
	return c
}
