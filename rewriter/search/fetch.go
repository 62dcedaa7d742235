package search

import (
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
)

// leg is one hop of some rows.
type leg struct {
	rows     *costfns.Estimate
	from, to int
}

// fetchTrips is what a method sends and receives to fetch its right input's matches: a message each way for each left
// row. It is worked out when first needed.
type fetchTrips struct {
	keys, found costfns.Estimate
	messages    float64
}

func (s *search) planTrips(node *algebra.Rel, out *costfns.Estimate, t *fetchTrips) {
	if t.messages > 0 {
		return
	}
	left, right, read := node.Inputs[0], s.estimator.Of(node.Inputs[1]), node.Subs[0].Reads()
	t.keys.Rows, t.found.Rows, t.found.Width = s.estimator.Rows(left), out.Rows, right.Width
	for i, ref := range left.Columns() {
		if read.Has(ref.Column) {
			t.keys.Width += s.estimator.Width(left, left.Columns()[i:i+1])
		}
	}
	if t.messages = max(t.keys.Rows, 1); !node.Is(algebra.Join) {
		t.found.Rows = t.keys.Rows * right.Rows * s.estimator.Selectivity(node)
	}
}

// legs appends the hops of a fetch by one site from another.
func (s *search) legs(t *fetchTrips, at, far int, legs []leg) []leg {
	if s.adjacent(at, far) {
		return append(legs, leg{&t.keys, at, far}, leg{&t.found, far, at})
	}
	return append(legs, leg{&t.keys, at, s.via}, leg{&t.keys, s.via, far}, leg{&t.found, far, s.via}, leg{&t.found, s.via, at})
}

// fetch adds to the cost of a method's left input that of fetching from the cheapest other site, which it names.
func (s *search) fetch(node *algebra.Rel, out *costfns.Estimate, left cost, at int, trips *fetchTrips) (best cost, from int) {
	best, from = impossible, none
	right := node.Inputs[1]
	if s.limits[at].Has(catalog.Receive) || !right.Outer().IsEmpty() || !node.Inputs[0].Outer().IsEmpty() {
		return best, from
	}
	for far := range s.sites {
		c := left
		if probedInput(node) != 1 {
			c = c.beside(s.best(s.group(right))[far].cost)
		} else if scan := right.Stored(); scan == nil || !slices.Contains(s.copiesOf(scan.Fragment), s.sites[far].Name) {
			continue
		}
		if far == at || !c.then(s.leastHop).less(best) {
			continue
		}
		s.planTrips(node, out, trips)
		var room [4]leg
		for _, l := range s.legs(trips, at, far, room[:0]) {
			hop, _, _ := s.hop(l.rows, l.from, l.to, trips.messages)
			c = c.then(hop)
		}
		if c.less(best) {
			best, from = c, far
		}
	}
	return best, from
}
