package costfns

import (
	"math"

	"github.com/planwright/planwright/dsl/algebra"
)

// draw has hashes of the fragments that a column's values come from, and of the conditions and computations that they have
// been through. Parts of a union with equal draws have the same values, as where each fragment of a table is joined with
// the whole of another.
type draw struct{ fragments, steps uint64 }

// unionProfile adds up the values of the parts if they come from one stored column, and else takes them to overlap.
func (e *Estimator) unionProfile(union *algebra.Rel, c *algebra.Column, rows float64) profile {
	p := *e.profile(union.Inputs[0], c)
	p.least, p.most = p.bounds()
	p.draw, p.lacking, p.distinct, p.nulls = draw{}, 1, 0, 0
	drawn, read, inTable := map[draw]float64{}, map[uint64]bool{}, map[uint64]float64{}
	var sum, ceiling float64
	for i, part := range union.Inputs {
		one := e.profile(part, c)
		if i > 0 {
			p.widen(one)
		}
		if !read[one.fragments] {
			read[one.fragments], p.fragments, p.lacking = true, p.fragments+one.fragments, max(p.lacking+one.lacking-1, 0)
		}
		if _, seen := inTable[one.steps]; !seen {
			p.steps += one.steps
		}
		sum += raise(drawn, one.draw, one.distinct)
		ceiling += raise(inTable, one.steps, one.inTable)
		p.distinct, p.nulls, p.narrowed = max(p.distinct, one.distinct), p.nulls+one.nulls*e.Rows(part), p.narrowed && one.narrowed
		if one.stored != nil || one.origin != nil {
			p.stats = noStatistics
		}
		if !one.sameTable(&p) {
			p.stored = nil
		}
		if one.origin != p.origin {
			p.origin = nil
		}
	}
	if p.nulls = min(p.nulls/max(rows, 1), 1); p.narrowed || p.origin == nil {
		return p
	}
	if p.stored != nil {
		whole := e.tableProfile(p.stored.Source, p.origin, rows)
		p.inTable, p.stats, p.stored = min(ceiling, whole.distinct), whole.stats, whole.stored
	}
	if p.inTable < rows && union.HasKey(c.Ref().Reads()) { // each part is taken to have a row for a key's one value
		p.inTable = rows
	}
	p.distinct = max(min(sum, p.inTable), p.distinct)
	return p
}

// raise keeps the greatest value for each key, and gives what that adds to their sum.
func raise[K comparable](greatest map[K]float64, key K, value float64) (by float64) {
	by = max(value-greatest[key], 0)
	greatest[key] = max(greatest[key], value)
	return by
}

// unionCount counts the values that the parts of a union have between them, of the bound that there may be. Where the
// parts draw on the same values of a column, some of those that they have are the same.
func (e *Estimator) unionCount(union *algebra.Rel, columns algebra.ColSet, refs algebra.List, bound float64) float64 {
	var drawn, domains, kept float64
	for _, part := range union.Inputs {
		if drawn += e.countValues(part, columns); len(refs) > 1 {
			continue
		}
		p, share := e.profile(part, refs[0].Column), 1.0
		if p.reducer != nil && !p.narrowed && p.reducer == e.profile(union, refs[0].Column).reducer { // the same keys leave the same values
			share = p.kept / max(1-p.nulls, p.kept, math.SmallestNonzeroFloat64)
		}
		domains, kept = domains+p.distinct, max(kept, share)
	}
	if kept > 0 {
		domains, bound = domains*kept, bound*kept
	}
	if domains <= bound || drawn >= domains {
		return min(drawn, bound)
	}
	return bound * (1 - math.Pow(1-drawn/domains, domains/bound))
}
