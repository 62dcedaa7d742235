package pricing

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/plan"
)

// Shipment prices the hops of some rows, each kind of hop once. It may be used again for other rows.
type Shipment struct {
	pricer *Pricer
	// messages is 0 where the model is to say how many there are.
	rows, width, messages float64
	hops                  []hop
}

type hop struct {
	cost            Cost
	price, messages float64
	known           bool
}

// Ship makes s a shipment of some rows.
func (p *Pricer) Ship(s *Shipment, rows *algebra.Rel) {
	p.load(s, p.Estimator.Rows(rows), p.Estimator.SentWidth(rows), 0)
}

func (p *Pricer) load(s *Shipment, rows, width, messages float64) {
	*s = Shipment{p, rows, width, messages, append(s.hops[:0], make([]hop, len(p.hops))...)}
}

func (s *Shipment) hop(kind int32) *hop {
	h, p := &s.hops[kind], s.pricer
	if !h.known {
		over := &p.hops[kind]
		h.price, h.messages = p.Estimator.ShipCost(costfns.Shipment{
			Rows: s.rows, Width: s.width, Messages: s.messages,
			Link: over.link, Custom: p.figures[over.figures], From: p.Sites[over.from], To: p.Sites[over.to],
		})
		if h.known = true; !p.FreeShipping {
			// Where the model does not care, rows are better sent together than in a message each.
			h.cost = p.weigh(h.price, (s.rows+1)*max(h.messages, 1), s.traffic(h))
		}
	}
	return h
}

func (s *Shipment) traffic(h *hop) plan.Traffic {
	return plan.Traffic{Rows: s.rows, Bytes: s.rows * s.width, Messages: h.messages}
}

// Hop gives the cost of sending the rows over one link.
func (s *Shipment) Hop(from, to int) Cost {
	h := s.hop(s.pricer.hopKind[from][to])
	if s.pricer.Penalties != nil && !s.pricer.FreeShipping {
		return h.cost.Then(Cost{Sum: h.price * s.pricer.penalty(from, to)})
	}
	return h.cost
}

// Route gives the cost of sending the rows from one site to another.
func (s *Shipment) Route(from, to int) Cost {
	if s.pricer.Adjacent(from, to) {
		return s.Hop(from, to)
	}
	return s.Hop(from, s.pricer.Via).Then(s.Hop(s.pricer.Via, to))
}

// Least gives a cost that no hop is below.
func (s *Shipment) Least() Cost {
	least := Unreached
	for kind := range s.hops {
		least = least.Floor(s.hop(int32(kind)).cost)
	}
	return least
}

// charge adds the hops between two sites to a node.
func (s *Shipment) charge(n *plan.Node, from, to int) {
	p := s.pricer
	for _, stop := range p.Route(from, to) {
		clear(s.hops) // the parts are those of the latest evaluation
		h := s.hop(p.hopKind[from][stop])
		n.Own, n.Sent, from = n.Own+h.price, n.Sent.Plus(s.traffic(h)), stop
		p.addParts(n, p.Model.CostOf(algebra.Ship))
	}
}

// LeastHop prices a shipment of no rows. If the formula is not defined for that, it gives zero.
func (p *Pricer) LeastHop() Cost {
	var undefined error
	defer formula.Recover(&undefined)
	var nothing Shipment
	p.load(&nothing, 0, 0, 0)
	return Cost{Sum: nothing.Least().Sum}
}

// Fetch is what a join sends and receives to get the matches of its left rows from another site.
type Fetch struct{ Keys, Matches Shipment }

// Fetch makes f that of a method whose output is out.
func (p *Pricer) Fetch(f *Fetch, node *algebra.Rel, out *costfns.Estimate) {
	e, left, read := p.Estimator, node.Inputs[0], node.Subs[0].Reads()
	keys, right, keyWidth, matches := e.Rows(left), e.Of(node.Inputs[1]), 0.0, out.Rows
	for i, ref := range left.Columns() {
		if read.Has(ref.Column) {
			keyWidth += e.Width(left, left.Columns()[i:i+1])
		}
	}
	if !node.Is(algebra.Join) {
		matches = keys * right.Rows * e.Selectivity(node)
	}
	messages := e.FetchMessages(node, out)
	p.load(&f.Keys, keys, keyWidth, messages)
	p.load(&f.Matches, matches, right.Width, messages)
}
