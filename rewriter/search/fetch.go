package search

import (
	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
)

// leg is one hop of some rows.
type leg struct {
	*tariff
	from, to int
}

// trips is what a method sends and receives to fetch its right input's matches: a message each way for each left row.
type trips struct{ keys, found *tariff }

// planTrips takes over both of the search's tariffs.
func (s *search) planTrips(node *algebra.Rel, out *costfns.Estimate) trips {
	left, right, read := node.Inputs[0], s.estimator.Of(node.Inputs[1]), node.Subs[0].Reads()
	keys, found := &s.fetched[0], &s.fetched[1]
	keys.Rows, keys.Width, found.Rows, found.Width = s.estimator.Rows(left), 0, out.Rows, right.Width
	for i, ref := range left.Columns() {
		if read.Has(ref.Column) {
			keys.Width += s.estimator.Width(left, left.Columns()[i:i+1])
		}
	}
	if !node.Is(algebra.Join) {
		found.Rows = keys.Rows * right.Rows * s.estimator.Selectivity(node)
	}
	messages := max(keys.Rows, 1)
	return trips{s.tariff(0, keys, messages), s.tariff(1, found, messages)}
}

// legs appends the hops of a fetch by one site from another.
func (s *search) legs(t trips, at, far int, legs []leg) []leg {
	if s.adjacent(at, far) {
		return append(legs, leg{t.keys, at, far}, leg{t.found, far, at})
	}
	return append(legs, leg{t.keys, at, s.via}, leg{t.keys, s.via, far}, leg{t.found, far, s.via}, leg{t.found, s.via, at})
}

// fetching is what the sites that might run a method have in common. It is worked out when the first needs it.
type fetching struct {
	trips
	// right has what the right input costs at each site, and leastRight and leastTrips are floors.
	right                  []cost
	leastRight, leastTrips cost
}

func (s *search) planFetching(node *algebra.Rel, out *costfns.Estimate) fetching {
	f, input := fetching{right: s.borrowCosts(), leastRight: unreached}, node.Inputs[1]
	if probedInput(node) != 1 {
		for site, c := range s.best(s.group(input)) {
			f.right[site] = c.cost
		}
	} else if clear(f.right); input.Stored() != nil {
		s.onlyWhereProbed(input, f.right)
	} else {
		return f
	}
	s.onlyWhereAble(node, f.right) // the far site compares the keys
	for _, c := range f.right {
		if c.possible() {
			f.leastRight = f.leastRight.floor(c)
		}
	}
	f.trips = s.planTrips(node, out)
	f.leastTrips = s.leastFare(f.keys).then(s.leastFare(f.found))
	return f
}

// fetch adds to the cost of a method's left input at each site that of fetching from the cheapest other site, which it
// puts in sources. Where that cannot beat the best so far, it gives no plan.
func (s *search) fetch(want *goal, node *algebra.Rel, total, own []cost) {
	var f fetching
	stays := !s.shippable(node.Inputs[0]) || !s.shippable(node.Inputs[1])
	for at, left := range total {
		total[at] = impossible
		beat := want.table[at].cost
		if stays || s.fetchless || s.limits[at].Has(catalog.Receive) || s.bans(node.Inputs[1], at, true) ||
			!left.then(own[at]).then(s.leastHop).then(s.leastHop).less(beat) {
			continue
		}
		if f.right == nil {
			f = s.planFetching(node, want.out)
		}
		if left.beside(f.leastRight).then(f.leastTrips).then(own[at]).less(beat) {
			total[at], s.sources[at] = s.fetchAt(&f, left, at)
		}
	}
	if f.right != nil {
		s.release(f.right)
	}
}

func (s *search) fetchAt(f *fetching, left cost, at int) (best cost, from int32) {
	best = impossible
	for far, right := range f.right {
		c := left.beside(right)
		if far == at || !c.then(f.leastTrips).less(best) {
			continue
		}
		var room [4]leg
		for _, l := range s.legs(f.trips, at, far, room[:0]) {
			c = c.then(s.hop(l.tariff, l.from, l.to))
		}
		if c.less(best) {
			best, from = c, int32(far)
		}
	}
	return best, from
}
