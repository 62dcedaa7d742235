package compare

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
)

// Spearman gives the rank correlation of two lists of one length: 1 if they order their items alike, and -1 if in
// reverse. It is NaN if either has fewer than two different values.
func Spearman(xs, ys []float64) float64 {
	if len(xs) < 2 {
		return math.NaN()
	}
	return stat.Correlation(ranks(xs), ranks(ys), nil)
}

// ranks gives equal values the mean of the places that they take.
func ranks(xs []float64) []float64 {
	sorted, places := slices.Sorted(slices.Values(xs)), make([]float64, len(xs))
	for i, x := range xs {
		end := sort.Search(len(sorted), func(j int) bool { return sorted[j] > x })
		places[i] = float64(sort.SearchFloat64s(sorted, x)+end+1) / 2
	}
	return places
}

// Spread sums up some ratios. With none, all its numbers are NaN.
type Spread struct {
	// Mean is the geometric mean of those that are neither zero nor infinite, and High the 90th percentile.
	Mean, Median, High, Worst float64
}

func spreadOf(ratios []float64) Spread {
	if len(ratios) == 0 {
		return Spread{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	sorted := slices.Sorted(slices.Values(ratios))
	// One query with a free plan would else decide the mean of a whole workload.
	finite := slices.DeleteFunc(slices.Clone(sorted), func(x float64) bool { return x == 0 || math.IsInf(x, 0) })
	return Spread{
		Mean: stat.GeometricMean(finite, nil), Median: stat.Quantile(0.5, stat.Empirical, sorted, nil),
		High: stat.Quantile(0.9, stat.Empirical, sorted, nil), Worst: sorted[len(sorted)-1],
	}
}

// regret is how many times the least a cost is: infinite if something was free and this is not.
func regret(cost, least float64) float64 {
	const rounding = 1e-9 // of the same terms added in another order
	if math.Abs(cost-least) <= rounding*cost {
		return 1
	}
	return cost / least
}

// qError is the factor by which an estimate misses, either way. Less than one row counts as one.
func qError(estimated, measured float64) float64 {
	estimated, measured = max(estimated, 1), max(measured, 1)
	return max(estimated/measured, measured/estimated)
}
