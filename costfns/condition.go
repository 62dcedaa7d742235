package costfns

import (
	"sort"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// condition is what a `selectivity` formula is evaluated for.
type condition struct {
	x          *algebra.Scalar // nil for and, or, not and range
	col, other *profile
	// value is the constant that a plain column is compared with, or nil.
	value *algebra.Scalar
	a, b  float64
}

// known reports whether the condition can be tried on the column's values: it reads nothing else.
func (c *condition) known() bool {
	return c.x != nil && c.col.column != nil && c.x.Reads().Len() == 1 && !c.x.Contains(algebra.Param)
}

// passing gives the test of the condition on a value of its column.
func (c *condition) passing() func(algebra.Datum) bool {
	if x := c.x; x.Op == algebra.In && x.Args[0].Op == algebra.Ref {
		listed := make(map[string]bool, len(x.Args))
		for _, item := range x.Args[1:] {
			listed[item.Value.Text] = item.Op == algebra.Const && !item.Value.Null
		}
		return func(d algebra.Datum) bool { return listed[d.Text] }
	}
	if c.value != nil && c.x.Op == algebra.Eq {
		return func(d algebra.Datum) bool { return algebra.CompareData(c.value.Type.Kind, d, c.value.Value) == 0 }
	}
	var current algebra.Datum
	row := func(*algebra.Column) algebra.Datum { return current }
	return func(d algebra.Datum) bool {
		current = d
		result, ok := logic.Eval(c.x, row)
		return ok && result.Number == 1
	}
}

// frequency is the share of all rows that have a most common value which passes.
func (c *condition) frequency() (share float64) {
	if !c.known() || len(c.col.stats.Common) == 0 {
		return 0
	}
	passes := c.passing()
	for _, common := range c.col.stats.Common {
		if passes(common.Value) {
			share += common.Fraction
		}
	}
	return share
}

// sampled is the share of the histogram's bounds that pass.
func (c *condition) sampled() float64 {
	bounds := c.col.stats.Histogram
	if !c.known() || len(bounds) == 0 {
		return algebra.Unstated
	}
	passes, passed := c.passing(), 0
	for _, bound := range bounds {
		if passes(bound) {
			passed++
		}
	}
	return float64(passed) / float64(len(bounds))
}

// below is the share of the values, NULL aside, that are less than the constant.
func (c *condition) below() float64 {
	stats := c.col.stats
	bounds := stats.Histogram
	if len(bounds) < 2 && stats.Min != nil && stats.Max != nil {
		bounds = []algebra.Datum{*stats.Min, *stats.Max}
	}
	if c.value == nil || len(bounds) < 2 {
		return algebra.Unstated
	}
	kind, value := c.value.Type.Kind, c.value.Value
	next := sort.Search(len(bounds), func(i int) bool { return algebra.CompareData(kind, bounds[i], value) >= 0 })
	if next == 0 || next == len(bounds) {
		return float64(next) / float64(len(bounds))
	}
	low, high, at := bounds[next-1].Number, bounds[next].Number, value.Number
	if c.value.Type.IsText() {
		low, high, at = textPlaces(bounds[next-1].Text, bounds[next].Text, value.Text)
	}
	within := (at - low) / (high - low)
	if !(within >= 0 && within <= 1) {
		within = 1
	}
	return (float64(next-1) + within) / float64(len(bounds)-1)
}

// textPlaces reads three texts as fractions in base 256, from where the bounds begin to differ.
func textPlaces(low, high, value string) (l, h, v float64) {
	shared := 0
	for shared < min(len(low), len(high)) && low[shared] == high[shared] {
		shared++
	}
	place := func(text string) (at float64) {
		for i, scale := shared, 1.0; i < min(len(text), shared+6); i++ {
			scale /= 256
			at += float64(text[i]) * scale
		}
		return at
	}
	return place(low), place(high), place(value)
}

// items counts the values of an IN list, or the characters of a LIKE pattern that are not wildcards.
func (c *condition) items() (n float64) {
	switch {
	case c.x == nil:
	case c.x.Op == algebra.In:
		return float64(len(c.x.Args) - 1)
	case c.x.Op == algebra.Like || c.x.Op == algebra.ILike:
		for _, r := range c.x.Args[1].Value.Text {
			if r != '%' && r != '_' {
				n++
			}
		}
	}
	return n
}
