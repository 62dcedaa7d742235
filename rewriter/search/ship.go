package search

import (
	"slices"

	"github.com/planwright/planwright/catalog"
)

// offerShipments lets each site have the rows from another where that is cheaper: the shortest paths, from the sites
// that can compute them. Once the cheapest site has sent to all, only an unusual link can do better.
func (s *search) offerShipments(want *goal) {
	t := want.table
	if len(t) == 1 || !s.shippable(&want.group.ref) {
		return
	}
	s.open, s.settled = append(s.open[:0], s.everySite...), append(s.settled[:0], make([]bool, len(t))...)
	first, fares := s.settleNext(t), s.tariff(0, want.out, 0)
	if first == none {
		return
	}
	s.shipTo(want, fares, first, s.everySite)
	for len(s.open) > 1 && (s.uneven || s.tolls != nil) {
		switch from := s.settleNext(t); {
		case from == none:
			return
		case s.tolls != nil:
			s.shipTo(want, fares, from, s.open)
		default:
			if s.shipTo(want, fares, from, s.unusual[from]); s.via == none {
				s.shipTo(want, fares, from, s.unusual[first])
			}
		}
	}
}

// settleNext takes the open site that has the rows most cheaply, if any has them.
func (s *search) settleNext(t table) int {
	at, least := none, impossible
	for i, site := range s.open {
		if c := &t[site]; c.cost.less(least) && c.from != bounded {
			at, least = i, c.cost
		}
	}
	if at == none {
		return none
	}
	site := s.open[at]
	s.open, s.settled[site] = slices.Delete(s.open, at, at+1), true
	return site
}

func (s *search) shipTo(want *goal, fares *tariff, from int, sites []int) {
	t := want.table
	for _, to := range sites {
		if s.settled[to] || !s.adjacent(from, to) || s.limits[to].Has(catalog.Receive) || s.bans(&want.group.ref, to, false) {
			continue
		}
		if c := t[from].cost.then(s.hop(fares, from, to)); c.less(t[to].cost) {
			t[to] = choice{cost: c, from: int32(from), split: none}
		}
	}
}
