package run

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// What some steps have given may settle the rows of others, or make those of no use. Such a step is spared: no site runs it.

// spare ends a step with some rows.
func (s *schedule) spare(i int, rows ...[]algebra.Datum) {
	s.spools[i].close()
	s.spools[i], s.progress[i] = spoolOf(s.Steps[i], rows...), ended
	s.outcomes[i] = &outcome{Measure: Measure{Rows: s.spools[i].rows}, rows: s.spools[i]}
}

// spoolOf holds a few rows of a step.
func spoolOf(step *Step, rows ...[]algebra.Datum) *spool {
	held := newSpool(len(step.Table.Columns))
	for _, row := range rows {
		held.encode(row)
	}
	held.finish()
	return held
}

// totalsOfNothing gives the one row of a step that only aggregates what is sure to be empty, if its functions' facts tell it.
func (s *schedule) totalsOfNothing(step *Step) (row []algebra.Datum) {
	r := step.root
	for r.Op == algebra.Ship && step.stored[r].step == nil {
		r = r.Inputs[0]
	}
	if step.Keys != nil || !r.Is(algebra.Aggregate) || len(r.Subs[0]) > 0 || s.rowsOf(step, r.Inputs[0]) != 0 {
		return nil
	}
	for _, output := range step.outputs {
		switch total := r.Subs[1][slices.IndexFunc(r.Subs[1], func(item *algebra.Scalar) bool { return item.Column == output.Column })].Body(); {
		case total.HasProperty("null_if_empty"):
			row = append(row, algebra.Datum{Null: true})
		case total.HasProperty("zero_if_empty"):
			row = append(row, algebra.Int(0).Value)
		default:
			return nil
		}
	}
	return row
}

// known gives the rows of a step that has ended, or -1.
func (s *schedule) known(step *Step) int64 {
	if s.progress[step.Number-1] != ended {
		return -1
	}
	return s.outcomes[step.Number-1].Rows
}

// rowsOf gives 0 for a part of a step that is sure to have no rows. Else it gives how many it has at least, or -1.
func (s *schedule) rowsOf(step *Step, r *algebra.Rel) int64 {
	if from, shipped := step.stored[r]; shipped {
		return s.known(from.step)
	}
	isEmpty := func(input *algebra.Rel) bool { return s.rowsOf(step, input) == 0 }
	switch op := r.Op.Logical(); op {
	case algebra.Project, algebra.Ship:
		return s.rowsOf(step, r.Inputs[0])
	case algebra.UnionAll:
		var sum, least int64
		for _, part := range r.Inputs {
			rows := s.rowsOf(step, part)
			sum, least = sum+max(rows, 0), min(least, rows)
		}
		if sum > 0 {
			return sum
		}
		return least
	case algebra.Join, algebra.SemiJoin, algebra.Apply, algebra.ApplySemi, algebra.Intersect, algebra.IntersectAll:
		if slices.ContainsFunc(r.Inputs, isEmpty) {
			return 0
		}
	case algebra.Select, algebra.Sort, algebra.Limit, algebra.Distinct, algebra.Window, algebra.Aggregate, algebra.LeftJoin, algebra.AntiJoin,
		algebra.ApplyLeft, algebra.ApplyAnti, algebra.ApplyScalar, algebra.ApplyExists, algebra.ApplyAny, algebra.Except, algebra.ExceptAll:
		if (op != algebra.Aggregate || len(r.Subs[0]) > 0) && isEmpty(r.Inputs[0]) {
			return 0
		}
	}
	return -1
}

// neededInputs adds those that bear on the rows of a part of a step. Any other may as well be empty.
func (s *schedule) neededInputs(step *Step, r *algebra.Rel, needed map[*Step]*spool) map[*Step]*spool {
	if from, shipped := step.stored[r]; shipped {
		needed[from.step] = s.spools[from.step.Number-1]
		return needed
	}
	if parts := s.enoughParts(step, r); parts != nil {
		for _, part := range parts {
			s.neededInputs(step, part, needed)
		}
	} else if s.rowsOf(step, r) != 0 {
		for _, input := range r.Inputs {
			s.neededInputs(step, input, needed)
		}
	}
	return needed
}

// partsThatMaySuffice gives the limited parts of a union that lie at the site of a last limit with no order, if another part is
// shipped, which shows that a table can hold their columns. As steps of their own they need not wait for it.
func partsThatMaySuffice(last *plan.Node) map[*plan.Node]bool {
	limit := belowProjections(last)
	if !limit.Rel.Is(algebra.Limit) {
		return nil
	}
	union, local := belowProjections(limit.Inputs[0]), map[*plan.Node]bool{}
	if !union.Rel.Is(algebra.UnionAll) || !slices.ContainsFunc(union.Inputs, func(part *plan.Node) bool { return part.Rel.Op == algebra.Ship }) {
		return nil
	}
	for _, part := range union.Inputs {
		local[part] = belowProjections(part).Rel.Is(algebra.Limit)
	}
	return local
}

func belowProjections(n *plan.Node) *plan.Node {
	for n.Rel.Is(algebra.Project) {
		n = n.Inputs[0]
	}
	return n
}

// enoughParts gives those parts of a union under a limit with no order that have rows, if the limit wants no more.
func (s *schedule) enoughParts(step *Step, limit *algebra.Rel) []*algebra.Rel {
	if !limit.Is(algebra.Limit) || len(limit.Subs[0]) == 0 {
		return nil
	}
	wanted, union := 0.0, limit.Inputs[0]
	for _, count := range slices.Concat(limit.Subs[0], limit.Subs[1]) {
		if wanted += count.Value.Number; count.Op != algebra.Const || count.Value.Null {
			return nil
		}
	}
	for union.Is(algebra.Project) {
		union = union.Inputs[0]
	}
	if !union.Is(algebra.UnionAll) || float64(s.rowsOf(step, union)) < wanted {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(union.Inputs), func(part *algebra.Rel) bool { return s.rowsOf(step, part) <= 0 })
}
