package costfns

import (
	"github.com/planwright/planwright/dsl/algebra"
)

// valueCount is how many different values some columns have together.
type valueCount struct {
	columns algebra.ColSet
	count   float64
}

// Distinct estimates how many different values some of a relation's columns have together.
func (e *Estimator) Distinct(r *algebra.Rel, columns algebra.List) float64 {
	return e.countValues(r, columns.Reads())
}

// groups counts the groups of an aggregate, or the different rows of any other operator's first input.
func (e *Estimator) groups(node *algebra.Rel) (count float64) {
	switch {
	case node.Op == algebra.Ship || len(node.Inputs) == 0:
		return e.at.input.Rows
	case node.Is(algebra.Aggregate):
		return e.Distinct(node.Inputs[0], node.Subs[0])
	case node.Is(algebra.GroupingSets):
		for _, set := range node.Subs[2] {
			count += e.Distinct(node.Inputs[0], set.Args)
		}
		return count
	}
	return e.Distinct(node.Inputs[0], node.Columns())
}

func (e *Estimator) countValues(r *algebra.Rel, columns algebra.ColSet) float64 {
	if columns = columns.Intersection(r.ColumnSet()); columns.IsEmpty() {
		return 1
	}
	estimate := e.Of(r)
	for _, known := range estimate.counts {
		if known.columns.Equal(columns) {
			return known.count
		}
	}
	count := min(max(e.deriveCount(r, columns, estimate.Rows), 1), estimate.Rows)
	estimate.counts = append(estimate.counts, valueCount{columns, count})
	return count
}

func (e *Estimator) deriveCount(r *algebra.Rel, columns algebra.ColSet, rows float64) float64 {
	node, refs, bound := r.Representative(), r.Columns().Within(columns), 1.0
	if len(refs) > 1 && r.HasKey(columns) { // whatever the figures of each column say
		return rows
	}
	for _, ref := range refs {
		if len(refs) > 1 {
			bound *= e.countValues(r, ref.Reads())
		} else if p := e.profile(r, ref.Column); p.nulls > 0 {
			bound *= p.distinct + 1
		} else {
			bound *= max(p.distinct, 1)
		}
	}
	if node.Source != nil && len(refs) > 1 {
		return e.groupCount(node, columns, bound)
	} else if len(node.Inputs) == 0 {
		return bound
	}
	for _, ref := range refs {
		if body := e.definition(node, ref.Column); body != nil && node.Is(algebra.Project) {
			columns = columns.Union(body.Reads())
		} else if holder(node.Inputs, ref.Column) == nil {
			return bound
		}
	}
	switch node.Op.Logical() {
	case algebra.UnionAll:
		return e.unionCount(node, columns, refs, bound)
	case algebra.Project, algebra.Aggregate, algebra.GroupingSets, algebra.Distinct:
		return min(e.countValues(node.Inputs[0], columns), bound)
	case algebra.Join, algebra.SemiJoin:
		if len(refs) == 1 {
			bound = min(bound, e.partnerCount(node, refs[0].Column))
		}
	}
	count := 1.0
	for _, input := range node.Inputs {
		if columns.Intersects(input.ColumnSet()) {
			values := e.countValues(input, columns)
			if rows < e.Rows(input) {
				values = e.surviving(r, input, columns, values)
			}
			count, columns = count*values, columns.Minus(input.ColumnSet())
		}
	}
	return min(count, bound)
}

// surviving gives how many of an input's values in some columns are left in r, which has fewer rows. NULLs are one value,
// however many rows have them, so those rows do not count.
func (e *Estimator) surviving(r, input *algebra.Rel, columns algebra.ColSet, values float64) float64 {
	node, before, after := r.Representative(), e.Rows(input), e.Rows(r)
	units := before
	if node.Op.IsJoin() { // it keeps or drops together the rows that its condition cannot tell apart
		units = e.countValues(input, columns.Union(node.Reads()))
		for _, ref := range input.Columns().Within(node.Reads()) {
			if valued := e.valued(input, ref.Column); valued < 1 && !node.Is(algebra.AntiJoin) && node.Subs[0].RejectedNulls().Has(ref.Column) {
				before *= valued
			}
		}
	} else if refs := input.Columns().Within(columns); len(refs) == 1 && r.ColumnSet().Has(refs[0].Column) {
		before, after = before*e.valued(input, refs[0].Column), after*e.valued(r, refs[0].Column)
		units = before
	}
	if after >= before {
		return values
	}
	return e.estimate("surviving", values, units, units*after/before)
}

// valued gives the share of the rows in which a column is not NULL.
func (e *Estimator) valued(r *algebra.Rel, c *algebra.Column) float64 {
	if nulls := e.profile(r, c).nulls; nulls > 0 && !r.NotNull().Has(c) {
		return 1 - nulls
	}
	return 1
}

// partnerCount bounds the values of a column by those of the columns that a join equates it with.
func (e *Estimator) partnerCount(join *algebra.Rel, c *algebra.Column) float64 {
	bound := e.Rows(holder(join.Inputs, c))
	for _, conjunct := range join.Subs[0] {
		if b := partnerOf(c, conjunct); b != nil && holder(join.Inputs, b) != nil {
			bound = min(bound, e.countValues(holder(join.Inputs, b), b.Ref().Reads()))
		}
	}
	return bound
}
