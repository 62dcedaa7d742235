package catalog

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// WeighBounds spreads a fraction of the rows over the bounds of an equi-depth histogram, so that [EquiDepth] can
// blend it with other histograms and with single values.
func WeighBounds(bounds []algebra.Datum, fraction float64) []algebra.CommonValue {
	if len(bounds) < 2 {
		return nil
	}
	weighed := make([]algebra.CommonValue, len(bounds))
	for i, bound := range bounds {
		weighed[i] = algebra.CommonValue{Value: bound, Fraction: fraction / float64(len(bounds)-1)}
	}
	// An end touches one bucket, and every other bound two.
	weighed[0].Fraction /= 2
	weighed[len(bounds)-1].Fraction /= 2
	return weighed
}

// EquiDepth gives a histogram of some values that each stand for a fraction of the rows. It is empty unless there
// are two values that have an order.
func EquiDepth(t algebra.Type, values []algebra.CommonValue) []algebra.Datum {
	if len(values) < 2 || !hasBounds(t) {
		return []algebra.Datum{}
	}
	values = slices.Clone(values)
	slices.SortStableFunc(values, func(a, b algebra.CommonValue) int {
		return algebra.CompareData(t.Kind, a.Value, b.Value)
	})
	all, passed := 0.0, 0.0
	for _, v := range values {
		all += v.Fraction
	}
	bounds := append(make([]algebra.Datum, 0, maxBuckets+1), values[0].Value)
	for _, v := range values {
		passed += v.Fraction
		for len(bounds) < maxBuckets && float64(len(bounds))*all/maxBuckets < passed {
			bounds = append(bounds, v.Value)
		}
	}
	return append(bounds, values[len(values)-1].Value)
}
