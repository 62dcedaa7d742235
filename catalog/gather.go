package catalog

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// gatherMissing reads the data files of the tables whose rows nobody has stated.
func (l *loader) gatherMissing() {
	errs := make([]error, len(l.Tables))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Schemas end with the tables that refer to the others, which are the largest and should start first.
	for i, t := range slices.Backward(l.Tables) {
		isCounted := t.Statistics.Rows != algebra.Unstated || slices.ContainsFunc(t.Slices, func(s algebra.Slice) bool {
			_, all := statedRows(s.Fragments)
			return all
		})
		if !isCounted && l.DataFile(t) != "" {
			group.Go(func() error {
				errs[i] = l.gather(t)
				return errs[i]
			})
		}
	}
	if group.Wait() == nil {
		return
	}
	for i, err := range errs {
		var placed *diag.Error
		if errors.As(err, &placed) {
			l.list = append(l.list, placed)
		} else if err != nil {
			l.cannotRead(l.storage[l.Tables[i]].dataKey, err)
		}
	}
}

// gather fills in the figures that a table and its fragments lack. Where rows cannot be assigned to fragments, it
// measures the table alone.
func (c *Catalog) gather(t *algebra.Table) error {
	whole := newSurvey(t, allColumns(t), 1)
	parts := map[*algebra.Fragment]*survey{}
	for _, f := range t.Fragments {
		if f.Statistics != t.Statistics {
			parts[f] = newSurvey(t, f.Columns, len(t.Fragments))
		}
	}
	marks := make([]mark, len(t.Columns))
	visit := func(row Row) error {
		for i, value := range row.Values {
			marks[i] = mark{hash: algebra.MixText(1, spelling(t.Columns[i].Type, value))}
		}
		for _, f := range row.Fragments {
			if part := parts[f]; part != nil {
				part.add(row.Values, marks, false)
			}
		}
		whole.add(row.Values, marks, true)
		return nil
	}
	err := c.ReadRows(t, visit)
	if errors.Is(err, errCannotRoute) {
		whole, parts = newSurvey(t, allColumns(t), 1), nil
		err = c.readRows(t, nil, visit)
	}
	if err != nil {
		return err
	}
	for f, part := range parts {
		for i, stated := range t.Statistics.Columns {
			fill(&f.Statistics.Columns[i].Width, stated.Width)
		}
		part.report(f.Statistics)
	}
	whole.report(t.Statistics)
	return nil
}
