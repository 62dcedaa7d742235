package logic

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// valueSet is ranges on a line, and perhaps NULL. Its cuts rise, and each passes into the set or out of it.
type valueSet struct {
	cuts []cut
	open bool // the set holds the values below its first cut
	null bool
}

var (
	everything = valueSet{open: true, null: true}
	notNull    = valueSet{open: true}
)

func (v valueSet) hasValues() bool { return v.open || len(v.cuts) > 0 }

func (v valueSet) complement() valueSet { return valueSet{v.cuts, !v.open, !v.null} }

// holdsAfter reports whether the set holds the values that follow its first n cuts.
func (v valueSet) holdsAfter(n int) bool { return v.open != (n%2 == 1) }

// valueRange lies between two cuts; nil is no bound.
type valueRange struct{ from, to *cut }

// ranges is an iterator over the set's ranges, in order.
func (v valueSet) ranges(yield func(valueRange) bool) {
	for i := 0; i <= len(v.cuts); i++ {
		if !v.holdsAfter(i) {
			continue
		}
		var r valueRange
		if i > 0 {
			r.from = &v.cuts[i-1]
		}
		if i < len(v.cuts) {
			r.to = &v.cuts[i]
		}
		if !yield(r) {
			return
		}
	}
}

// isPoint reports whether the set is one value, which is not NULL.
func (v valueSet) isPoint(l line) bool {
	return !v.null && !v.open && len(v.cuts) == 2 && l.isPoint(v.cuts[0], v.cuts[1])
}

// arena holds the cuts of the sets made for one question, so that most questions allocate nothing.
type arena struct {
	cuts []cut
	work int // left in the budget
}

func (a *arena) since(start int) []cut { return a.cuts[start:len(a.cuts):len(a.cuts)] }

func (a *arena) between(from, to cut) valueSet {
	if from == to {
		return valueSet{}
	}
	a.cuts = append(a.cuts, from, to)
	return valueSet{cuts: a.since(len(a.cuts) - 2)}
}

func (a *arena) beside(c cut, below bool) valueSet {
	a.cuts = append(a.cuts, c)
	return valueSet{cuts: a.since(len(a.cuts) - 1), open: below}
}

// comparing gives the values that stand in a comparison to the constant between two cuts.
func (a *arena) comparing(op *algebra.Op, below, above cut) valueSet {
	switch op {
	case algebra.Lt, algebra.Ge:
		return a.beside(below, op == algebra.Lt)
	case algebra.Le, algebra.Gt:
		return a.beside(above, op == algebra.Le)
	}
	set := a.between(below, above)
	set.open = op == algebra.Ne
	return set
}

// points gives the set of the values just above some cuts, which it reorders.
func (a *arena) points(l line, belows []cut) valueSet {
	slices.SortFunc(belows, l.compare)
	start := len(a.cuts)
	a.cuts = slices.Grow(a.cuts, 2*len(belows))
	for _, c := range belows {
		if last := len(a.cuts) - 1; last >= start && l.compare(c, a.cuts[last]) <= 0 {
			a.cuts[last] = c.next()
		} else {
			a.cuts = append(a.cuts, c, c.next())
		}
	}
	return valueSet{cuts: a.since(start)}
}

// intersect looks up each range of the smaller set in the larger.
func (a *arena) intersect(l line, small, large valueSet) valueSet {
	if len(small.cuts) > len(large.cuts) {
		small, large = large, small
	}
	result := valueSet{open: small.open && large.open, null: small.null && large.null}
	if len(small.cuts) == 0 {
		if small.open {
			result.cuts = large.cuts
		}
		return result
	}
	start := len(a.cuts)
	for r := range small.ranges {
		first, end := 0, len(large.cuts)
		if r.from != nil {
			var found bool
			if first, found = slices.BinarySearchFunc(large.cuts, *r.from, l.compare); found {
				first++
			}
			if large.holdsAfter(first) {
				a.cuts = append(a.cuts, *r.from)
			}
		}
		if r.to != nil {
			end, _ = slices.BinarySearchFunc(large.cuts, *r.to, l.compare)
		}
		a.cuts = append(a.cuts, large.cuts[first:end]...)
		if r.to != nil && large.holdsAfter(end) {
			a.cuts = append(a.cuts, *r.to)
		}
	}
	result.cuts = a.since(start)
	a.work -= (len(small.cuts) + len(result.cuts)) / 4
	return result
}

// intersectAll works by halves, so that n sets take n log n.
func (a *arena) intersectAll(l line, sets []valueSet) valueSet {
	if len(sets) == 1 {
		return sets[0]
	}
	half := len(sets) / 2
	return a.intersect(l, a.intersectAll(l, sets[:half]), a.intersectAll(l, sets[half:]))
}
