package pricing

import "math"

// Cost is what a plan is judged by.
type Cost struct {
	Sum  float64 // the terms of the objective that add up over operators
	Path float64 // its term for the longest path
	Work float64 // settles ties
}

// Impossible is the cost of no plan, and Unreached where the search for a [Cost.Floor] starts.
var (
	Impossible = Cost{Sum: math.Inf(1)}
	Unreached  = Cost{math.Inf(1), math.Inf(1), math.Inf(1)}
)

// Tolerance keeps rounding from deciding between plans that cost the same.
const Tolerance = 1e-10

// Score is the value of the objective.
func (c Cost) Score() float64 { return c.Sum + c.Path }

// Possible reports whether c is the cost of a plan.
func (c Cost) Possible() bool { return c.Sum <= math.MaxFloat64 }

// Less reports whether c is the better.
func (c Cost) Less(d Cost) bool {
	a, b := c.Sum+c.Path, d.Sum+d.Path
	return a <= b*(1+Tolerance) && (a < b*(1-Tolerance) || c.Work < d.Work*(1-Tolerance) && a <= math.MaxFloat64)
}

// IsBelow reports whether nothing is [Cost.Less] than c that has at least some sum.
func (c *Cost) IsBelow(sum float64) bool { return (c.Sum+c.Path)*(1+Tolerance) < sum }

// Beside gives the cost of two plans that may run at the same time.
func (c Cost) Beside(d Cost) Cost {
	if d.Path > c.Path {
		c.Path = d.Path
	}
	return Cost{c.Sum + d.Sum, c.Path, c.Work + d.Work}
}

// Then gives the cost of a plan and a step that waits for it.
func (c Cost) Then(d Cost) Cost { return Cost{c.Sum + d.Sum, c.Path + d.Path, c.Work + d.Work} }

// Floor gives a cost that neither of two is below in any respect.
func (c Cost) Floor(d Cost) Cost {
	return Cost{min(c.Sum, d.Sum), min(c.Path, d.Path), min(c.Work, d.Work)}
}
