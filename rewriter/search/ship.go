package search

import (
	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// hop prices one shipment over one link. Messages is 0 where the model is to say how many there are.
func (s *search) hop(out *costfns.Estimate, from, to int, messages float64) (c cost, price, sent float64) {
	shipment := costfns.Shipment{Rows: out.Rows, Width: out.Width, Link: s.links[s.linkKind[from][to]], To: s.sites[to], Messages: messages}
	price, sent = s.estimator.ShipCost(shipment)
	// Where the model does not care, rows are better sent together than in a message each.
	c = weigh(&s.model.Objective, price, (out.Rows+1)*max(sent, 1), sent, out.Bytes())
	if s.freeShipping {
		c = cost{}
	} else if s.tolls != nil {
		c.sum += price * s.toll(between(from, to))
	}
	return c, price, sent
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
	if len(s.links) == 1 && s.via == none && s.tolls == nil {
		rounds = 1
	}
	var last cost
	lastKind, lastTwin := none, none
	for range rounds {
		from := none
		for site := range t {
			if !settled[site] && t[site].cost.possible() && t[site].from != bounded && (from == none || t[site].cost.less(t[from].cost)) {
				from = site
			}
		}
		if from == none {
			return
		}
		settled[from] = true
		for to := range t {
			if settled[to] || !s.adjacent(from, to) || s.limits[to].Has(catalog.Receive) ||
				s.bans(&want.group.ref, to, false) {
				continue
			}
			if kind := s.linkKind[from][to]; kind != lastKind || s.tolls != nil || readsSite && s.twin[to] != lastTwin {
				last, _, _ = s.hop(want.out, from, to, 0)
				lastKind, lastTwin = kind, s.twin[to]
			}
			if c := t[from].cost.then(last); c.less(t[to].cost) {
				t[to] = choice{cost: c, from: int32(from), split: none}
			}
		}
	}
}

// cheapestHop prices a shipment of no rows over each kind of link. If the formula is not defined for that, it gives zero.
func (s *search) cheapestHop() cost {
	var undefined error
	defer formula.Recover(&undefined)
	least, seen := impossible, map[[2]int]bool{}
	for from := range s.sites {
		for to := range s.sites {
			if kind := [2]int{s.linkKind[from][to], s.twin[to]}; from != to && !seen[kind] {
				seen[kind] = true
				c, _, _ := s.hop(&costfns.Estimate{}, from, to, 0)
				least = cost{sum: min(least.sum, c.sum)}
			}
		}
	}
	return least
}
