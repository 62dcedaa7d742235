package search

import (
	"math"

	"github.com/planwright/planwright/costfns"
)

// cost is what a plan is judged by.
type cost struct {
	sum  float64 // the terms of the objective that add up over operators
	path float64 // its term for the longest path
	work float64 // settles ties
}

var impossible = cost{sum: math.Inf(1)}

func (c cost) score() float64 { return c.sum + c.path }

func (c cost) possible() bool { return c.sum < math.Inf(1) }

// tolerance keeps rounding from deciding between plans that cost the same.
const tolerance = 1e-10

func (c cost) less(d cost) bool {
	a, b := c.score(), d.score()
	return a < b*(1-tolerance) || a <= b*(1+tolerance) && c.work < d.work*(1-tolerance) && c.possible()
}

// beside gives the cost of two plans that may run at the same time.
func (c cost) beside(d cost) cost {
	if d.path > c.path {
		c.path = d.path
	}
	return cost{c.sum + d.sum, c.path, c.work + d.work}
}

// then gives the cost of a plan and a step that waits for it.
func (c cost) then(d cost) cost { return cost{c.sum + d.sum, c.path + d.path, c.work + d.work} }

// unreached is where the search for a floor starts.
var unreached = cost{math.Inf(1), math.Inf(1), math.Inf(1)}

// floor gives a cost that neither of two is below in any respect.
func (c cost) floor(d cost) cost {
	return cost{min(c.sum, d.sum), min(c.path, d.path), min(c.work, d.work)}
}

// weigh gives the cost of one step from what its formula gives, the rows that it handles, and what it sends.
func weigh(o *costfns.Objective, price, rows, messages, bytes float64) cost {
	if o.Response > 0 {
		rows = price // of two plans that are as quick, the one that does less
	}
	return cost{sum: o.Total*price + o.Messages*messages + o.Bytes*bytes, path: o.Response * price, work: rows}
}
