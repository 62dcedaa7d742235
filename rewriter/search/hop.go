package search

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/formula"
)

// tariff prices the hops of some rows, each kind of hop once.
type tariff struct {
	rows *costfns.Estimate
	// messages is 0 where the model is to say how many there are.
	messages float64
	fares    []fare
}

// fare is what one hop takes: its cost to the search, and the price and the messages that the model gives.
type fare struct {
	cost        cost
	price, sent float64
	known       bool
}

// tariff gives one of the search's two tariffs over to some rows.
func (s *search) tariff(which int, rows *costfns.Estimate, messages float64) *tariff {
	t := &s.tariffs[which]
	t.rows, t.messages, t.fares = rows, messages, append(t.fares[:0], make([]fare, len(s.hops))...)
	return t
}

func (s *search) fare(t *tariff, kind int) *fare {
	f := &t.fares[kind]
	if !f.known {
		*f = s.newFare(t, kind)
	}
	return f
}

func (s *search) newFare(t *tariff, kind int) fare {
	f, hop := fare{known: true}, s.hops[kind]
	f.price, f.sent = s.estimator.ShipCost(costfns.Shipment{
		Rows: t.rows.Rows, Width: t.rows.Width, Link: hop.link, To: s.sites[hop.to], Messages: t.messages,
	})
	if !s.freeShipping {
		// Where the model does not care, rows are better sent together than in a message each.
		f.cost = weigh(&s.model.Objective, f.price, (t.rows.Rows+1)*max(f.sent, 1), f.sent, t.rows.Bytes())
	}
	return f
}

// hop gives the cost of one shipment over one link.
func (s *search) hop(t *tariff, from, to int) cost {
	f := s.fare(t, s.hopKind[from][to])
	if s.tolls != nil && !s.freeShipping {
		return f.cost.then(cost{sum: f.price * s.toll(between(from, to))})
	}
	return f.cost
}

// leastFare gives a cost that no hop is below.
func (s *search) leastFare(t *tariff) cost {
	least := unreached
	for kind := range s.hops {
		least = least.floor(s.fare(t, kind).cost)
	}
	return least
}

// cheapestHop prices a shipment of no rows. If the formula is not defined for that, it gives zero.
func (s *search) cheapestHop() cost {
	var undefined error
	defer formula.Recover(&undefined)
	return cost{sum: s.leastFare(s.tariff(0, &costfns.Estimate{}, 0)).sum}
}
