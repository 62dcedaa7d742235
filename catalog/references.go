package catalog

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// countReferences fills in the distinct values of a foreign key in the fragments that are cut by it. Each can refer
// only to the target's rows on its own side of the cut. Taken to refer to them all, the joins of the parts would
// not add up to the join of the whole.
func countReferences(t *algebra.Table) {
	if len(t.Fragments) == 1 || t.Statistics.Rows == algebra.Unstated {
		return
	}
	for _, s := range t.Slices {
		for _, f := range s.Fragments {
			if d := f.Follows; d != nil && len(d.Columns) == 1 {
				limitDistinct(f, d.Columns[0], d.Parent.Statistics.Rows)
			}
		}
		for _, key := range t.ForeignKeys {
			isUncut := func(f *algebra.Fragment) bool { return !dividesValues(f, key.Columns[0]) }
			if len(key.Columns) == 1 && !slices.ContainsFunc(s.Fragments, isUncut) {
				shareTargets(s.Fragments, key)
			}
		}
	}
}

func limitDistinct(f *algebra.Fragment, position int, values float64) {
	if values > 0 && f.Statistics.Rows > 0 {
		fill(&f.Statistics.Columns[position].Distinct, max(min(values, f.Statistics.Rows), 1))
	}
}

// shareTargets divides the rows of each of the target's fragments among the fragments that could refer to them,
// in proportion to their sizes.
func shareTargets(fragments []*algebra.Fragment, key algebra.ForeignKey) {
	position := key.Columns[0]
	isStated := func(f *algebra.Fragment) bool { return f.Statistics.Columns[position].Distinct != algebra.Unstated }
	if len(key.Target.Slices) == 0 || !slices.ContainsFunc(fragments, func(f *algebra.Fragment) bool { return !isStated(f) }) {
		return
	}
	reaches := make([]reach, len(fragments))
	for i, f := range fragments {
		reaches[i] = reachOf(f, position)
	}
	shares := make([]float64, len(fragments))
	var referrers []int
	for _, target := range key.Target.Slices[0].Fragments {
		held, rows := reachOf(target, key.TargetColumns[0]), 0.0
		referrers = referrers[:0]
		for i, f := range fragments {
			if f.Statistics.Rows > 0 && reaches[i].meets(held) {
				referrers, rows = append(referrers, i), rows+f.Statistics.Rows
			}
		}
		for _, i := range referrers {
			shares[i] += max(target.Statistics.Rows, 0) * fragments[i].Statistics.Rows / rows
		}
	}
	for i, f := range fragments {
		limitDistinct(f, position, shares[i])
	}
}

// reach is an outer bound on the values of a column in a fragment.
type reach struct {
	axis
	conditions algebra.List
	bounds     span
}

func reachOf(f *algebra.Fragment, position int) reach {
	r := reach{axis: axis{f.Table.Columns[position]}}
	r.conditions = r.conditionsIn(f)
	if spans := r.spans(r.conditions); spans != nil {
		r.bounds = r.hull(spans)
	}
	return r
}

func (r reach) meets(other reach) bool {
	if r.before(r.bounds, other.bounds) || r.before(other.bounds, r.bounds) {
		return false
	}
	// Bounds are inclusive, so neighbours touch in a value that one of them leaves out.
	shared := r.intersect(r.bounds, other.bounds)
	return !r.isPoint(shared) || !refuses(r.conditions, *shared.low) && !refuses(other.conditions, *shared.low)
}

// conditionsIn gives what is known of this column alone in a fragment.
func (a axis) conditionsIn(f *algebra.Fragment) algebra.List {
	return f.Facts.Filter(func(x *algebra.Scalar) bool {
		return x.Reads().Len() == 1 && x.Reads().Has(a.Column) && !x.Contains(algebra.Owner)
	})
}

// refuses reports whether some conditions on one column are sure to leave out a value.
func refuses(conditions algebra.List, value algebra.Datum) bool {
	return slices.ContainsFunc(conditions, func(x *algebra.Scalar) bool {
		result, ok := logic.Eval(x, func(*algebra.Column) algebra.Datum { return value })
		return ok && !isTrue(result)
	})
}
