package compare

import (
	"math"
	"strconv"
)

const (
	// Costs that differ by less than this share of either are equal.
	tie = 1e-9
	// A jump in cost is narrowed down to precision times its value, or near zero to floor times the range.
	precision, floor = 1e-7, 1e-12
)

func cheaper(a, b float64) bool { return a < b-tie*math.Abs(b) }

// meeting finds where the first of two costs, which is not the greater at low but is at high, passes the second. Costs
// that are linear take one step of false position. For the others, every second step is a bisection.
func (s *Sweep) meeting(low, high float64, costs func(value float64) (first, second float64)) float64 {
	gap := func(value float64) float64 {
		first, second := costs(value)
		if !cheaper(first, second) && !cheaper(second, first) {
			return 0
		}
		return first - second
	}
	below, above := gap(low), gap(high)
	if below >= 0 {
		// They are equal at low, but curves may part and meet again.
		middle := s.between(low, high, 0.5)
		if below = gap(middle); below >= 0 {
			return low
		}
		low = middle
	}
	for step := 0; !s.isNarrow(low, high); step++ {
		next := withDigits(low+(high-low)*below/(below-above), 10)
		if step%2 == 1 || !(low < next && next < high) {
			next = s.between(low, high, 0.5)
		}
		switch g := gap(next); {
		case g == 0:
			return next
		case g < 0:
			low, below = next, g
		default:
			high, above = next, g
		}
	}
	return roundest(low, high)
}

func (s *Sweep) isNarrow(low, high float64) bool {
	enough := precision * max(math.Abs(low), math.Abs(high))
	if !s.Logarithmic {
		enough = max(enough, floor*(s.Values[gridSteps]-s.Values[0]))
	}
	return high-low <= enough
}

// roundest gives the number of fewest digits from low to high.
func roundest(low, high float64) float64 {
	if low <= 0 && high >= 0 {
		return 0
	}
	for digits := 1; digits <= 17; digits++ {
		if x := withDigits(low+(high-low)/2, digits); low <= x && x <= high {
			return x
		}
	}
	return low
}

func withDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}
