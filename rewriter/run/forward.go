package run

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// All rows pass through this process. So a step that only unites other steps' rows, and picks among their columns, needs
// no database: they are forwarded.

// route is one input of such a step, with its position of each of the step's columns.
type route struct {
	from      *Step
	positions []int
}

// routes gives them, or nil if the step has more to do.
func (s *Step) routes() []route {
	columns := make([]*algebra.Column, len(s.outputs))
	for i, output := range s.outputs {
		columns[i] = output.Column
	}
	if s.Keys != nil || len(columns) == 0 {
		return nil
	}
	return s.routesOf(s.root, columns)
}

func (s *Step) routesOf(r *algebra.Rel, columns []*algebra.Column) (all []route) {
	if from, shipped := s.stored[r]; shipped {
		found := route{from: from.step}
		for _, c := range columns {
			at := slices.Index(from.columns, c)
			if at < 0 || from.step.Table.Columns[at].Type != c.Type.Unbounded() {
				return nil
			}
			found.positions = append(found.positions, at)
		}
		return []route{found}
	}
	switch r.Op.Logical() {
	case algebra.Project:
		columns = slices.Clone(columns)
		for i, c := range columns {
			at := slices.IndexFunc(r.Subs[0], func(item *algebra.Scalar) bool { return item.Column == c })
			if at < 0 || r.Subs[0][at].Body().Op != algebra.Ref || r.Subs[0][at].Body().Type != c.Type {
				return nil
			}
			columns[i] = r.Subs[0][at].Body().Column
		}
	case algebra.Ship, algebra.UnionAll:
	default:
		return nil
	}
	for _, input := range r.Inputs {
		more := s.routesOf(input, columns)
		if more == nil {
			return nil
		}
		all = append(all, more...)
	}
	return all
}

// forward copies the inputs that are complete in their order, and the others as they come.
func forward(ctx context.Context, routes []route, inputs map[*Step]*spool, into *spool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var writing sync.Mutex
	var copying sync.WaitGroup
	failures := make([]error, len(routes))
	for i, r := range routes {
		rows, picked := inputs[r.from], make([]algebra.Datum, len(r.positions))
		if rows == nil {
			continue
		}
		copyRows := func() {
			if failures[i] = rows.reader(ctx)(func(row []algebra.Datum) error {
				for j, at := range r.positions {
					picked[j] = row[at]
				}
				writing.Lock()
				defer writing.Unlock()
				return into.add(ctx, picked)
			}); failures[i] != nil {
				cancel()
			}
		}
		if _, complete := rows.few(); complete {
			copyRows()
		} else {
			copying.Go(copyRows)
		}
	}
	copying.Wait()
	for _, err := range failures {
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
	}
	return context.Cause(ctx)
}
