package search

import (
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
)

// hop prices one shipment over one link. Messages is 0 where the model is to say how many there are.
func (s *search) hop(out *costfns.Estimate, from, to int, messages float64) (c cost, price, sent float64) {
	shipment := costfns.Shipment{Estimate: out, Link: s.links[s.linkKind[from][to]], To: s.sites[to], Messages: messages}
	price, sent = s.estimator.ShipCost(shipment)
	return weigh(&s.model.Objective, price, out.Rows+1, sent, out.Bytes()), price, sent
}

// offerShipments lets each site have the rows from another where that is cheaper: the shortest paths, from the sites
// that can compute them.
func (s *search) offerShipments(want *goal) {
	t := want.table
	if len(t) == 1 || !want.group.ref.Outer().IsEmpty() {
		return
	}
	settled := s.settled[:0]
	for range t {
		settled = append(settled, false)
	}
	s.settled = settled
	readsSite := s.model.CostOf(algebra.Ship).ReadsSite
	// Over links that are all alike, nothing beats one hop from the cheapest site.
	rounds := len(t) - 1
	if len(s.links) == 1 && s.via == none {
		rounds = 1
	}
	var last cost
	lastKind, lastTwin := none, none
	for range rounds {
		from := none
		for site := range t {
			if !settled[site] && t[site].cost.possible() && (from == none || t[site].cost.less(t[from].cost)) {
				from = site
			}
		}
		if from == none {
			return
		}
		settled[from] = true
		for to := range t {
			if settled[to] || !s.adjacent(from, to) || s.limits[to].Has(catalog.Receive) {
				continue
			}
			if kind := s.linkKind[from][to]; kind != lastKind || readsSite && s.twin[to] != lastTwin {
				last, _, _ = s.hop(want.out, from, to, 0)
				lastKind, lastTwin = kind, s.twin[to]
			}
			if c := t[from].cost.then(last); c.less(t[to].cost) {
				t[to] = choice{cost: c, from: int32(from), split: none}
			}
		}
	}
}

// leg is one hop of a fetch.
type leg struct {
	rows     *costfns.Estimate
	from, to int
}

// legs lists what a method at one site sends and receives to fetch its right input's matches from another: a message
// each way for each left row.
func (s *search) legs(node *algebra.Rel, out *costfns.Estimate, at, far int) (legs []leg, messages float64) {
	left, right := node.Inputs[0], node.Inputs[1]
	asked := s.estimator.Of(left).Rows
	keys := &costfns.Estimate{Rows: asked, Width: s.estimator.Width(left, left.Columns().Within(node.Subs[0].Reads()))}
	found := &costfns.Estimate{Rows: out.Rows, Width: s.estimator.Of(right).Width}
	if !node.Is(algebra.Join) {
		found.Rows = asked * s.estimator.Of(right).Rows * s.estimator.Selectivity(node)
	}
	for _, trip := range []leg{{keys, at, far}, {found, far, at}} {
		for _, to := range s.route(trip.from, trip.to) {
			legs, trip.from = append(legs, leg{trip.rows, trip.from, to}), to
		}
	}
	return legs, max(asked, 1)
}

// fetch adds to the cost of a method's left input that of fetching from the cheapest other site, which it names.
func (s *search) fetch(node *algebra.Rel, out *costfns.Estimate, left cost, at int) (best cost, from int) {
	best, from = impossible, none
	right := node.Inputs[1]
	if s.limits[at].Has(catalog.Receive) || !right.Outer().IsEmpty() || !node.Outer().IsEmpty() {
		return best, from
	}
	for far := range s.sites {
		c := left
		if probedInput(node) != 1 {
			c = c.beside(s.best(s.group(right))[far].cost)
		} else if scan := right.Stored(); scan == nil || !slices.Contains(scan.Fragment.Sites, s.sites[far].Name) {
			continue
		}
		if far == at || s.isDown(far) || !c.less(best) {
			continue
		}
		legs, messages := s.legs(node, out, at, far)
		for _, l := range legs {
			hop, _, _ := s.hop(l.rows, l.from, l.to, messages)
			c = c.then(hop)
		}
		if c.less(best) {
			best, from = c, far
		}
	}
	return best, from
}
