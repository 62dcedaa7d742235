package costfns

import (
	"cmp"
	"math"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// An expression over one column has no statistics of its own. They are found by trying it on values of the column.

// after describes the values of x, which reads one column alone. It keeps the column's profile unless x has fewer.
func (e *Estimator) after(col *profile, x *algebra.Scalar) *profile {
	if n := e.resultsOf(x, col, math.Inf(1)); n < col.domain() {
		return col.withOnly(n)
	}
	return col
}

func (p *profile) withOnly(distinct float64) *profile {
	return &profile{column: p.column, distinct: distinct, nulls: p.nulls, passed: p.passed, stats: noStatistics}
}

// pinning turns the test of an expression against some constants into that of a column which holds its results.
func (e *Estimator) pinning(c condition, x *algebra.Scalar) condition {
	if c.col == nil || x.Op == algebra.Ref {
		return c
	}
	results := e.after(c.col, x)
	if !e.known(&c) && results == c.col && !c.x.Contains(algebra.Param) {
		results = c.col.withOnly(e.estimate("distinct", c.col.distinct))
	}
	// One bound that passes may be a rare value's. Several are a common result's.
	share := e.boundsPassing(&c)
	if share*float64(len(c.col.stats.Histogram)) < 2 {
		share = 0
	}
	if share > 0 || results != c.col {
		c.listed = max(e.frequency(&c), share*(1-c.col.nulls))
		c.col = c.col.withOnly(results.distinct)
	}
	return c
}

// resultsKey identifies an expression over the values of a column that lie between two bounds.
type resultsKey struct {
	x           uint64
	stats       *algebra.ColumnStatistics
	least, most algebra.Datum
}

// resultsOf counts the values of an expression over one column, or gives rows if that is not known.
func (e *Estimator) resultsOf(x *algebra.Scalar, col *profile, rows float64) float64 {
	if n := modulusOf(x); n > 0 {
		return min(n, rows)
	} else if col == nil || x.Op == algebra.Ref || len(col.stats.Histogram) == 0 && !col.isBounded() {
		return rows
	}
	key := resultsKey{x: x.Hash(), stats: col.stats}
	if least, most := col.bounds(); col.isBounded() {
		key.least, key.most = *least, *most
	}
	n, tried := e.trials.results[key]
	if !tried {
		value := compileValue(x)
		if n = steps(value, col.column.Type, key.least, key.most); n == 0 {
			n = recurring(value, col.stats.Histogram, 2)
		}
		e.trials.results[key] = n
	}
	return min(cmp.Or(n, rows), rows)
}

// recurring counts the results for some values. Unless there are several values for each, that tells nothing, and it gives 0.
func recurring(value valueOf, values []algebra.Datum, several int) float64 {
	inputs, results := map[string]bool{}, map[algebra.Datum]bool{}
	for _, input := range values {
		result, ok := value(func(*algebra.Column) algebra.Datum { return input })
		if inputs[input.Text], results[result] = true, true; !ok || several*len(results) > len(values) {
			return 0
		}
	}
	if several*len(results) > len(inputs) {
		return 0
	}
	return float64(len(results))
}

// steps counts the results for the moments between two bounds, such as their days or months. Where they are too many, it
// counts those of an eighth of the span, and so on, and takes the rest to have as many. It gives 0 if it cannot tell.
func steps(value valueOf, t algebra.Type, least, most algebra.Datum) float64 {
	const probes, narrowings, goldenRatio = 96, 6, 0.6180339887498949
	first, firstKnown := wallClock(t, least).Time()
	last, lastKnown := wallClock(t, most).Time()
	if !t.IsPointInTime() || !firstKnown || !lastKnown {
		return 0
	}
	moments := make([]algebra.Datum, probes)
	for parts := 1.0; parts <= math.Pow(8, narrowings); parts *= 8 {
		span := float64(last.Unix()-first.Unix()) / parts
		for i := range moments {
			_, place := math.Modf(float64(i) * goldenRatio) // even steps could fall in with the week or the day
			moments[i] = momentOf(t, time.Unix(first.Unix()+int64(span*place), 0).UTC())
		}
		if n := recurring(value, moments, 3); n > 0 && parts == 1 {
			return n
		} else if n > 0 {
			return max(n-1, 1) * parts
		}
	}
	return 0
}
