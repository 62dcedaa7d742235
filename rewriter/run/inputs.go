package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// fewRows is how many rows are as quickly read whole as through an index.
const fewRows = 32

// storeInputs gives a step's site the tables that the step reads and that it lacks.
func (x *Execution) storeInputs(ctx context.Context, s *session, step *Step) error {
	options := s.options()
	dialect := options.Dialect
	for _, input := range step.Inputs {
		table, rows := input.compactTable(), x.outcomes[input.Number-1].rows
		name, isNew := table.Name[0], !s.loaded[table.Name[0]]
		if err := x.checkTypes(step, input, rows); err != nil {
			return err
		}
		for i, c := range table.Columns {
			if options.TypeName(c.Type) != dialect.TypeName(c.Type) { // the site lacks it
				table.Columns[i].Type = algebra.Text
			}
		}
		if s.loaded[name] = true; isNew {
			if err := site.Queue(ctx, s.conn, table.Definition(dialect)); err != nil {
				return err
			}
			if rows.rows > 0 {
				if err := s.conn.Copy(ctx, table, rows.read); err != nil {
					return err
				}
			}
		}
		for _, columns := range x.lookups(step, input, dialect) {
			if index := name + " " + columns; rows.rows > fewRows && !s.loaded[index] {
				s.loaded[index] = true
				if err := s.queue(ctx, "lookup_index", dialect.QuoteName(index), name, columns, strings.Split(columns, ",")[0]); err != nil {
					return err
				}
			}
		}
		if isNew {
			if err := s.queue(ctx, "analyze", name); err != nil {
				return err
			}
		}
	}
	return nil
}

// lookups lists the columns, as "a,b", by which a subquery of a step seeks an input's rows for each outer row.
// Without an index that takes quadratic time. Some databases make joins of EXISTS by themselves.
func (x *Execution) lookups(step, input *Step, dialect sqlgen.Dialect) (found []string) {
	x.printing.Lock()
	defer x.printing.Unlock()
	step.walk(step.root, func(r *algebra.Rel) {
		var inner *algebra.Rel
		switch op := r.Op.Logical(); {
		case op.IsDependent(), !dialect.Has("unnests_exists") && (op == algebra.SemiJoin || op == algebra.AntiJoin):
			inner = r.Inputs[1]
		case op == algebra.Select && !r.Outer().IsEmpty():
			inner = r.Inputs[0]
		default:
			return
		}
		equated := equatedColumns(r)
		step.walk(algebra.NewShip("", inner), func(parent *algebra.Rel) {
			for _, item := range parent.Subs[0] {
				if item.Op == algebra.As && item.Body().Op == algebra.Ref && equated.Has(item.Column) {
					equated.Add(item.Body().Column.ID)
				}
			}
			for _, child := range parent.Inputs {
				var names []string
				for i, c := range step.stored[child].columns {
					if step.stored[child].step == input && equated.Has(c) && c.Type.Kind != algebra.KindOther {
						names = append(names, shortName(i))
					}
				}
				if names != nil {
					found = append(found, strings.Join(names, ","))
				}
			}
		})
	})
	return found
}

func equatedColumns(r *algebra.Rel) (equated algebra.ColSet) {
	for _, c := range slices.Concat(r.Subs[:]...) {
		if c.Op != algebra.Eq {
			continue
		}
		for _, side := range c.Args {
			if side.Op == algebra.Ref {
				equated.Add(side.Column.ID)
			}
		}
	}
	return equated
}

// checkTypes refuses to compute with a shipped value of no known type: it arrives as text, and would compare as text.
func (x *Execution) checkTypes(step, input *Step, rows *spool) (err error) {
	x.printing.Lock()
	defer x.printing.Unlock()
	for i, c := range input.Table.Columns {
		if c.Type.Kind != algebra.KindUnknown || !rows.valued[i] {
			continue
		}
		step.walk(step.root, func(r *algebra.Rel) {
			if computesWithUnknown(r) {
				err = fmt.Errorf("the type of %s is not known, and another site has to compute with it: give it one with CAST", c.Name)
			}
		})
	}
	return err
}

func computesWithUnknown(r *algebra.Rel) bool {
	used := slices.Concat(r.Subs[:]...)
	switch op := r.Op.Logical(); {
	case op == algebra.Project:
		used = used.Filter(func(item *algebra.Scalar) bool { return item.Body().Op != algebra.Ref })
	case op == algebra.Distinct, op.IsSetOperator() && op != algebra.UnionAll:
		used = r.Columns()
	}
	var reads func(x *algebra.Scalar) bool
	reads = func(x *algebra.Scalar) bool {
		if x.Op == algebra.Cast && x.Args[0].Op == algebra.Ref {
			return false
		}
		return x.Op == algebra.Ref && x.Type.Kind == algebra.KindUnknown || slices.ContainsFunc(x.Args, reads)
	}
	return slices.ContainsFunc(used, reads)
}
