package catalog

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/planwright/planwright/dsl/algebra"
)

// completeStatistics fills in a table's figures from its fragments', and theirs from the table's. It changes
// nothing that is stated, and needs the tables that t follows to be complete.
func completeStatistics(t *algebra.Table) {
	if t.Fragments[0].Statistics == t.Statistics {
		return
	}
	for _, s := range t.Slices {
		if rows, ok := statedRows(s.Fragments); ok {
			fill(&t.Statistics.Rows, rows)
		}
	}
	for _, s := range t.Slices {
		shareRows(t, s.Fragments)
		for _, position := range s.Columns {
			fillColumn(&t.Statistics.Columns[position], sumColumn(t, s.Fragments, position))
		}
	}
	for _, s := range t.Slices {
		for _, f := range s.Fragments {
			share := 1 / float64(len(s.Fragments))
			if t.Statistics.Rows > 0 {
				share = min(f.Statistics.Rows/t.Statistics.Rows, 1)
			}
			for position := range t.Columns {
				fillColumn(&f.Statistics.Columns[position], partOfColumn(f, position, share))
			}
		}
	}
}

func fill(figure *float64, with float64) {
	if *figure == algebra.Unstated {
		*figure = with
	}
}

// fillColumn sets the figures that a column lacks.
func fillColumn(c *algebra.ColumnStatistics, with algebra.ColumnStatistics) {
	fill(&c.Distinct, with.Distinct)
	fill(&c.Nulls, with.Nulls)
	fill(&c.Width, with.Width)
	fill(&c.Domain, with.Domain)
	c.Min, c.Max = cmp.Or(c.Min, with.Min), cmp.Or(c.Max, with.Max)
	c.Correlation = cmp.Or(c.Correlation, with.Correlation)
	if c.Common == nil {
		c.Common = with.Common
	}
	if c.Histogram == nil {
		c.Histogram = with.Histogram
	}
	if with.Custom != nil {
		custom := maps.Clone(with.Custom)
		maps.Copy(custom, c.Custom)
		c.Custom = custom
	}
}

// statedRows adds up the rows of the fragments that state them, and reports whether all do.
func statedRows(fragments []*algebra.Fragment) (rows float64, all bool) {
	all = true
	for _, f := range fragments {
		rows, all = rows+max(f.Statistics.Rows, 0), all && f.Statistics.Rows != algebra.Unstated
	}
	return rows, all
}

// shareRows divides the rows that no fragment claims: by the share that a fragment keeps where that can be told,
// and evenly among the others.
func shareRows(t *algebra.Table, fragments []*algebra.Fragment) {
	if t.Statistics.Rows == algebra.Unstated {
		return
	}
	claimed, _ := statedRows(fragments)
	left := max(t.Statistics.Rows-claimed, 0)
	var estimated, others []*algebra.Fragment
	expected := 0.0
	for _, f := range fragments {
		if f.Statistics.Rows != algebra.Unstated {
			continue
		}
		share, known := keptShare(f)
		switch most := keysAdmitted(f); {
		case known:
			f.Statistics.Rows = max(share*t.Statistics.Rows, 1) // an estimate never says that a fragment is empty
		case most < left/float64(len(fragments)):
			f.Statistics.Rows = max(most, 1)
		default:
			others = append(others, f)
			continue
		}
		estimated, expected = append(estimated, f), expected+f.Statistics.Rows
	}
	if others == nil || expected > left {
		for _, f := range estimated {
			f.Statistics.Rows *= left / expected
		}
	}
	for _, f := range others {
		f.Statistics.Rows = max(left-expected, min(left, 1)) / float64(len(others))
	}
}

// keysAdmitted counts the values of a key that a fragment's condition lets through. That may be infinite.
func keysAdmitted(f *algebra.Fragment) float64 {
	most := math.Inf(1)
	for id := range f.Where.Reads().IDs() {
		a := axis{f.Table.Columns[id]}
		if spans := a.spans(f.Where); spans != nil && isKey(f.Table, id) {
			most = min(most, a.count(spans))
		}
	}
	return most
}

// keptShare estimates the fraction of the table's rows that a fragment holds.
func keptShare(f *algebra.Fragment) (float64, bool) {
	if f.Follows != nil {
		parent := f.Follows.Parent
		return parent.Statistics.Rows / parent.Table.Statistics.Rows, parent.Table.Statistics.Rows > 0
	}
	share := 1.0
	for id := range f.Where.Reads().IDs() {
		a, stats := axis{f.Table.Columns[id]}, &f.Table.Statistics.Columns[id]
		spans, kept := a.spans(f.Where), 0.0
		if spans == nil {
			return 0, false
		}
		for _, s := range spans {
			part, ok := a.share(s, stats)
			if !ok {
				return 0, false
			}
			kept += part
		}
		share *= min(kept, 1)
	}
	return share, true
}

// share estimates the fraction of rows whose value lies in a span.
func (a axis) share(s span, stats *algebra.ColumnStatistics) (float64, bool) {
	present := 1 - max(stats.Nulls, 0)
	if a.isPoint(s) {
		for _, common := range stats.Common {
			if a.compare(&common.Value, s.low) == 0 {
				return common.Fraction, true
			}
			present -= common.Fraction
		}
		return max(present, 0) / max(stats.Distinct-float64(len(stats.Common)), 1), stats.Distinct > 0
	}
	bounds := stats.Histogram
	if len(bounds) < 2 {
		if stats.Min == nil || stats.Max == nil || stats.Min.Number == stats.Max.Number {
			return 0, false
		}
		bounds = []algebra.Datum{*stats.Min, *stats.Max}
	}
	below := func(value *algebra.Datum, ifNone float64) float64 {
		if value == nil {
			return ifNone
		}
		i := sort.Search(len(bounds), func(i int) bool { return a.compare(&bounds[i], value) > 0 })
		if i == 0 || i == len(bounds) {
			return float64(min(i, 1))
		}
		within := (value.Number - bounds[i-1].Number) / (bounds[i].Number - bounds[i-1].Number)
		if !(within >= 0 && within <= 1) { // text, or an infinite bound
			within = 0.5
		}
		return (float64(i-1) + within) / float64(len(bounds)-1)
	}
	return present * max(below(s.high, 1)-below(s.low, 0), 0), true
}

// dividesValues reports whether each value of a column lies in one fragment only.
func dividesValues(f *algebra.Fragment, position int) bool {
	only := []int{position}
	if f.Follows != nil && slices.Equal(f.Follows.Columns, only) {
		return true
	}
	return isKey(f.Table, position) || slices.Equal(slices.Collect(f.Where.Reads().IDs()), only)
}

func isKey(t *algebra.Table, position int) bool {
	return slices.ContainsFunc(t.Keys, func(key []int) bool { return len(key) == 1 && key[0] == position })
}

// partOfColumn gives the figures of a column in a fragment that has a share of the table's rows.
func partOfColumn(f *algebra.Fragment, position int, share float64) algebra.ColumnStatistics {
	part, a := f.Table.Statistics.Columns[position], axis{f.Table.Columns[position]}
	if part.Distinct > 0 && dividesValues(f, position) {
		part.Distinct = max(part.Distinct*share, 1)
	}
	if conditions := a.conditionsIn(f); len(conditions) > 0 {
		a.narrow(&part, conditions, share)
	} else if dividesValues(f, position) {
		part.Common = nil // nothing says which of them are here
	}
	if f.Statistics.Rows != algebra.Unstated {
		part.Distinct = min(part.Distinct, max(f.Statistics.Rows, 1))
	}
	return part
}

// narrow leaves in a column's figures only the values that meet some conditions.
func (a axis) narrow(stats *algebra.ColumnStatistics, conditions algebra.List, share float64) {
	isRefused := func(value algebra.Datum) bool { return refuses(conditions, value) }
	if isRefused(algebra.Datum{Null: true}) {
		stats.Nulls = 0
	} else if stats.Nulls > 0 && share > 0 {
		stats.Nulls = min(stats.Nulls/share, 1)
	}
	stats.Common = slices.DeleteFunc(slices.Clone(stats.Common), func(c algebra.CommonValue) bool { return isRefused(c.Value) })
	total := 0.0
	for _, c := range stats.Common {
		total += c.Fraction
	}
	for i := range stats.Common {
		if total > 0 {
			stats.Common[i].Fraction /= max(share, total)
		}
	}
	stats.Histogram = slices.DeleteFunc(slices.Clone(stats.Histogram), isRefused)
	if len(stats.Histogram) < 2 {
		stats.Histogram = nil
	}
	spans := a.spans(conditions)
	if spans == nil {
		return
	}
	if !slices.ContainsFunc(spans, func(s span) bool { return !a.isPoint(s) }) {
		stats.Distinct = float64(len(spans))
	}
	hull := a.hull(spans)
	clipped := a.intersect(hull, span{stats.Min, stats.Max})
	if a.before(clipped, clipped) {
		clipped = hull
	}
	stats.Min, stats.Max = clipped.low, clipped.high
}

func isTrue(value algebra.Datum) bool { return !value.Null && value.Number != 0 }

// sumColumn gives the figures of a column that follow from those of all fragments of a slice.
func sumColumn(t *algebra.Table, fragments []*algebra.Fragment, position int) algebra.ColumnStatistics {
	sum := fragments[0].Statistics.Columns[position]
	if len(fragments) == 1 {
		return sum
	}
	a, divided := axis{t.Columns[position]}, true
	rows, weighed := statedRows(fragments)
	add := func(total *float64, figure, weight float64) {
		if *total == algebra.Unstated || figure == algebra.Unstated {
			*total = algebra.Unstated
		} else {
			*total += figure * weight
		}
	}
	sum = algebra.ColumnStatistics{Domain: algebra.Unstated}
	var ranges []span
	var spread []algebra.CommonValue
	mostDistinct, allHaveCommon, allHaveHistogram := 0.0, true, weighed
	places := map[algebra.Datum]int{}
	for _, f := range fragments {
		part, weight := f.Statistics.Columns[position], 1/float64(len(fragments))
		if weighed && rows > 0 {
			weight = f.Statistics.Rows / rows
		}
		if weight == 0 {
			continue // an empty fragment says nothing of the table's values
		}
		add(&sum.Distinct, part.Distinct, 1)
		add(&sum.Nulls, part.Nulls, weight)
		add(&sum.Width, part.Width, weight)
		sum.Domain, mostDistinct = max(sum.Domain, part.Domain), max(mostDistinct, part.Distinct)
		divided, allHaveCommon = divided && dividesValues(f, position), allHaveCommon && part.Common != nil
		ranges = append(ranges, span{part.Min, part.Max})
		allHaveHistogram = allHaveHistogram && len(part.Histogram) > 1
		spread = append(spread, WeighBounds(part.Histogram, weight*(1-max(part.Nulls, 0)))...)
		for _, common := range part.Common {
			if _, ok := places[common.Value]; !ok {
				places[common.Value], sum.Common = len(sum.Common), append(sum.Common, algebra.CommonValue{Value: common.Value})
			}
			sum.Common[places[common.Value]].Fraction += common.Fraction * weight
		}
	}
	// Values that hardly repeat within the fragments, as instants do, are not taken to repeat between them.
	if isSparse := weighed && sum.Distinct > 0.9*rows; !divided && !isSparse && sum.Distinct != algebra.Unstated {
		sum.Distinct = mostDistinct
	}
	if !allHaveCommon {
		sum.Common = nil
	}
	if allHaveHistogram {
		sum.Histogram = EquiDepth(a.Type, spread)
	}
	hull := a.hull(ranges)
	sum.Min, sum.Max = hull.low, hull.high
	return sum
}
