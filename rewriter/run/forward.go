package run

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/planwright/planwright/dsl/algebra"
)

// All rows pass through this process. So a step that only unites other steps' rows, and picks among their columns, needs
// no database: they are forwarded.

// route is one input of such a step, with its position of each of the step's columns.
type route struct {
	from      *Step
	positions []int
}

// findRoutes gives them, or nil if the step has more to do.
func (s *Step) findRoutes() []route {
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
	var writing sync.Mutex
	copyRows := func(ctx context.Context, r route) error {
		picked := make([]algebra.Datum, len(r.positions))
		return inputs[r.from].reader(ctx)(func(row []algebra.Datum) error {
			for j, at := range r.positions {
				picked[j] = row[at]
			}
			writing.Lock()
			defer writing.Unlock()
			return into.add(ctx, picked)
		})
	}
	copying, together := errgroup.WithContext(ctx)
	var complete []route
	for _, r := range routes {
		if inputs[r.from] == nil {
			continue
		} else if _, few := inputs[r.from].few(); few {
			complete = append(complete, r)
		} else {
			copying.Go(func() error { return copyRows(together, r) })
		}
	}
	copying.Go(func() (err error) {
		for i := 0; err == nil && i < len(complete); i++ {
			err = copyRows(together, complete[i])
		}
		return err
	})
	return cmp.Or(copying.Wait(), context.Cause(ctx))
}
