package catalog

import (
	"errors"

	"github.com/planwright/planwright/dsl/algebra"
)

// Gather fills in the figures that a table and its fragments lack, from its data file. Where rows cannot be
// assigned to fragments, it measures the table alone.
func (c *Catalog) Gather(t *algebra.Table) error {
	err := Measure(t, func(visit func(Row) error) error { return c.ReadRows(t, visit) })
	if errors.Is(err, errCannotRoute) {
		return measure(t, nil, true, func(visit func(Row) error) error { return c.readRows(t, nil, visit) })
	}
	return err
}

// Measure fills in the figures that a table and its fragments lack, from all its rows, which read hands to visit.
func Measure(t *algebra.Table, read func(visit func(Row) error) error) error {
	return measure(t, t.Fragments, true, read)
}

// MeasureFragment is [Measure] for the rows of one fragment. Values of columns that it does not store are ignored.
func MeasureFragment(f *algebra.Fragment, read func(visit func(Row) error) error) error {
	return measure(f.Table, []*algebra.Fragment{f}, f.Statistics == f.Table.Statistics, read)
}

func measure(t *algebra.Table, fragments []*algebra.Fragment, isAll bool, read func(func(Row) error) error) error {
	whole := newSurvey(t, allColumns(t), 1)
	parts := map[*algebra.Fragment]*survey{}
	for _, f := range fragments {
		if f.Statistics != t.Statistics {
			parts[f] = newSurvey(t, f.Columns, len(fragments))
		}
	}
	marks := make([]mark, len(t.Columns))
	err := read(func(row Row) error {
		for i, value := range row.Values {
			marks[i] = mark{hash: algebra.MixText(1, spelling(t.Columns[i].Type, value))}
		}
		for _, f := range row.Fragments {
			if part := parts[f]; part != nil {
				part.add(row.Values, marks, false)
			}
		}
		if isAll {
			whole.add(row.Values, marks, true)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for f, part := range parts {
		for i, stated := range t.Statistics.Columns {
			fill(&f.Statistics.Columns[i].Width, stated.Width)
		}
		part.report(f.Statistics)
	}
	if isAll {
		whole.report(t.Statistics)
	}
	return nil
}
