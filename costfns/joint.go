package costfns

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// pin is a conjunct that equates a stored column with a constant or a parameter, and its selectivity by itself.
type pin struct {
	col   *profile
	value *algebra.Scalar // nil if it is not known
	share float64
}

func groupsOf(p *profile) []algebra.ColumnGroup {
	if p == nil || p.stored == nil {
		return nil
	} else if groups := statistics(p.stored).Groups; groups != nil {
		return groups
	}
	return p.stored.Source.Table.Statistics.Groups
}

// pinned adds to some shares those of some pins. The pins on the columns of a group count as one.
func (e *Estimator) pinned(pins []pin, shares []float64) []float64 {
	for len(pins) > 0 {
		var widest algebra.ColumnGroup
		first, members := pins[0], pins[:1]
		for _, g := range groupsOf(first.col) {
			if found := pinsOn(g, first.col, pins); len(found) > len(members) && slices.Contains(found, first) {
				widest, members = g, found
			}
		}
		if len(members) > 1 {
			first.share = e.apply("joint", jointCondition(widest, members))
		}
		shares, pins = append(shares, first.share), slices.DeleteFunc(slices.Clone(pins), func(p pin) bool { return slices.Contains(members, p) })
	}
	return shares
}

// pinsOn gives a pin for each column of a group, or nil.
func pinsOn(g algebra.ColumnGroup, of *profile, pins []pin) (found []pin) {
	for _, position := range g.Columns {
		i := slices.IndexFunc(pins, func(p pin) bool { return p.col.sameTable(of) && p.col.column == of.stored.Source.Columns[position] })
		if i < 0 {
			return nil
		}
		found = append(found, pins[i])
	}
	return found
}

// jointCondition presents a group as one column.
func jointCondition(g algebra.ColumnGroup, pins []pin) condition {
	stats := *noStatistics
	c := condition{col: &profile{distinct: g.Distinct, stats: &stats}, a: 1, b: 1}
	for _, p := range pins {
		c.a, c.b = c.a*p.share, min(c.b, p.share)
	}
	for _, common := range g.Common {
		stats.Common = append(stats.Common, algebra.CommonValue{Fraction: common.Fraction})
		if slices.EqualFunc(pins, common.Values, func(p pin, d algebra.Datum) bool {
			return p.value != nil && !d.Null && algebra.CompareData(p.value.Type.Kind, d, p.value.Value) == 0
		}) {
			c.listed += common.Fraction
		}
	}
	return c
}

// groupCount gives the fewest values that the groups of a table allow some of its columns, which have up to bound.
func (e *Estimator) groupCount(leaf *algebra.Rel, columns algebra.ColSet, bound float64) float64 {
	count := bound
	for _, g := range groupsOf(&profile{stored: leaf}) {
		refs, apart := leaf.Source.Refs(g.Columns), 1.0
		if g.Distinct == algebra.Unstated || !refs.Reads().SubsetOf(columns) {
			continue
		}
		for _, ref := range refs {
			apart *= e.countValues(leaf, ref.Reads())
		}
		count = min(count, bound/apart*g.Distinct)
	}
	return count
}
