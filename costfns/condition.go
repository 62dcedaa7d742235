package costfns

import (
	"cmp"
	"slices"
	"sort"

	"github.com/planwright/planwright/dsl/algebra"
)

// condition is what a `selectivity` formula is evaluated for.
type condition struct {
	x          *algebra.Scalar // nil for and, or, not and range
	col, other *profile
	// value is the constant that a plain column is compared with, or nil.
	value *algebra.Scalar
	a, b  float64
	// rank counts the conjuncts that a stands for.
	rank float64
	// listed is the frequency of a joint condition, or of one on an expression.
	listed float64
}

// known reports whether the condition can be tried on the column's values: it reads nothing else, and we can compute it.
func (e *Estimator) known(c *condition) bool {
	if c.x == nil || c.col.column == nil || c.x.Reads().Len() != 1 || c.x.Contains(algebra.Param) {
		return false
	}
	stats, value := c.col.stats, algebra.Datum{}
	switch {
	case c.value != nil, len(stats.Common)+len(stats.Histogram) == 0:
		return true
	case len(stats.Common) > 0:
		value = stats.Common[0].Value
	default:
		value = stats.Histogram[0]
	}
	trial := listTrial{x: c.x, stats: stats}
	known, tried := e.trials.known[trial]
	if !tried {
		_, known = compileTest(c.x, func(*algebra.Column) algebra.Datum { return value })()
		e.trials.known[trial] = known
	}
	return known
}

// passing gives the test of the condition on a value of its column.
func (c *condition) passing() func(algebra.Datum) bool {
	var current algebra.Datum
	test := compileTest(c.x, func(*algebra.Column) algebra.Datum { return current })
	return func(d algebra.Datum) bool {
		current = d
		holds, _ := test()
		return holds
	}
}

// compileTest gives a function that says whether a condition is true of the current row, if that is known.
func compileTest(x *algebra.Scalar, row func(*algebra.Column) algebra.Datum) func() (holds, known bool) {
	isVariable := func(arg *algebra.Scalar) bool { return arg.Op != algebra.Const || arg.Value.Null }
	plain := len(x.Args) > 1 && x.Args[0].Op == algebra.Ref && !slices.ContainsFunc(x.Args[1:], isVariable)
	if plain && x.Op == algebra.In {
		listed := make(map[string]bool, len(x.Args))
		for _, item := range x.Args[1:] {
			listed[asInstant(x.Args[0], item).Value.Text] = true
		}
		return func() (bool, bool) { d := row(x.Args[0].Column); return !d.Null && listed[d.Text], true }
	} else if passes, is := orderings[x.Op]; plain && is && x.Args[0].Type.Labels() == nil {
		column, value := x.Args[0].Column, asInstant(x.Args[0], x.Args[1])
		return func() (bool, bool) {
			d := row(column)
			return !d.Null && passes[1+cmp.Compare(algebra.CompareData(value.Type.Kind, d, value.Value), 0)], true
		}
	}
	value := compileValue(x)
	return func() (bool, bool) {
		result, known := value(row)
		return known && result.Number == 1, known
	}
}

// orderings says of each comparison whether it holds for a value that is less, equal or greater.
var orderings = map[*algebra.Op][3]bool{
	algebra.Lt: {true, false, false}, algebra.Le: {true, true, false}, algebra.Eq: {false, true, false},
	algebra.Ne: {true, false, true}, algebra.Ge: {false, true, true}, algebra.Gt: {false, false, true},
}

// listTrial is a condition on the values that a column's statistics list.
type listTrial struct {
	x      *algebra.Scalar
	stats  *algebra.ColumnStatistics
	bounds bool
}

// frequency is the share of all rows that have a most common value which passes.
func (e *Estimator) frequency(c *condition) float64 {
	if len(c.col.stats.Common) == 0 || !e.known(c) {
		return c.listed
	}
	trial := listTrial{c.x, c.col.stats, false}
	share, tried := e.trials.listed[trial]
	if !tried {
		passes := c.passing()
		for _, common := range c.col.stats.Common {
			if passes(common.Value) {
				share += common.Fraction
			}
		}
		e.trials.listed[trial] = share
	}
	return share
}

// boundsPassing is the share of the histogram's bounds that pass.
func (e *Estimator) boundsPassing(c *condition) float64 {
	bounds := c.col.stats.Histogram
	if len(bounds) == 0 || !e.known(c) {
		return algebra.Unstated
	}
	trial := listTrial{c.x, c.col.stats, true}
	passed, tried := e.trials.listed[trial]
	if !tried {
		passes := c.passing()
		for _, bound := range bounds {
			if passes(bound) {
				passed++
			}
		}
		e.trials.listed[trial] = passed
	}
	return passed / float64(len(bounds))
}

// below is the share of the values, NULL aside, that are less than the constant.
func (c *condition) below() float64 {
	if share := c.placeOfValue(0); !c.isExtreme(c.col.stats.Max) || share < 0 {
		return share
	}
	return min(c.placeOfValue(0), 1-c.oneValue())
}

// atMost is the same for those that are not greater.
func (c *condition) atMost() float64 {
	if share := c.placeOfValue(1); !c.isExtreme(c.col.stats.Min) || share < 0 {
		return share
	}
	return max(c.placeOfValue(1), c.oneValue())
}

func (c *condition) isExtreme(end *algebra.Datum) bool {
	return c.value != nil && end != nil && algebra.CompareData(c.value.Type.Kind, *end, c.value.Value) == 0
}

// oneValue is the share that an extreme is taken to have where no histogram says.
func (c *condition) oneValue() float64 {
	if stats := c.col.stats; len(stats.Histogram) < 2 && stats.Distinct >= 1 {
		return 1 / stats.Distinct
	}
	return 0
}

// placeOfValue finds the constant in the histogram, before the first bound that compares with it as some sign or more.
func (c *condition) placeOfValue(sign int) float64 {
	stats := c.col.stats
	bounds := stats.Histogram
	if len(bounds) < 2 && stats.Min != nil && stats.Max != nil {
		bounds = []algebra.Datum{*stats.Min, *stats.Max}
	}
	if c.value == nil || len(bounds) < 2 {
		return algebra.Unstated
	}
	kind, value := c.value.Type.Kind, c.value.Value
	next := sort.Search(len(bounds), func(i int) bool { return algebra.CompareData(kind, bounds[i], value) >= sign })
	if next == 0 || next == len(bounds) {
		return float64(next) / float64(len(bounds))
	}
	t := c.value.Type
	low, high, at := wallClock(t, bounds[next-1]).Number, wallClock(t, bounds[next]).Number, wallClock(t, value).Number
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

// items counts the values of an IN list, the characters of a LIKE pattern that are not wildcards, or the bits of a test.
func (c *condition) items() (n float64) {
	switch {
	case c.x == nil:
	case c.x.Op == algebra.Eq:
		return shifts(c.x)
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
