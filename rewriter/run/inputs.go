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

// Rows go in a statement's text up to some bytes; where they would go to a site more than once, only up to a few.
const inlineBytes, repeatedBytes = 128 << 10, 64

// provide gives a step's site the inputs that it lacks, and says where the step is to read each.
func (x *Execution) provide(ctx context.Context, s *session, step *Step, inputs map[*Step]*spool) (map[*Step]sqlgen.Table, error) {
	options, tables := s.options(), map[*Step]sqlgen.Table{}
	for _, input := range step.Inputs {
		table, rows := input.compactTable(), inputs[input]
		if rows == nil { // another step may need the true rows under their own name
			table.Name, rows = []string{table.Name[0] + "_none"}, spoolOf(input)
		}
		if err := x.checkTypes(step, input, rows); err != nil {
			return nil, err
		}
		for i, c := range table.Columns {
			if options.TypeName(c.Type) != options.Dialect.TypeName(c.Type) { // the site lacks it
				table.Columns[i].Type = algebra.Text
			}
		}
		count, few := rows.few()
		lookups := x.lookups(step, input, options.Dialect, few && rows.longest <= shortValue)
		if few && count <= fewRows {
			lookups = nil
		}
		where, read := sqlgen.Table{Name: table.Name[0]}, rows.reader(ctx)
		if !s.conn.Dialect().IsSource() {
			read = input.withoutBlanks(read)
		}
		if inliner, can := s.conn.(site.Inliner); can && few && lookups == nil && !s.loaded[where.Name] && x.isWorthInlining(step, input, rows.bytes) {
			where.Query, _ = inliner.Inline(table, read)
		}
		if tables[input] = where; where.Query == "" {
			isNew := !s.loaded[where.Name]
			err := s.store(ctx, table, read, few && count == 0, lookups, step.Keys == nil)
			if isNew && err == nil {
				err = s.analyze(ctx, table, x.plannedBy(step.Site, input))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return tables, nil
}

func (x *Execution) isWorthInlining(step, input *Step, bytes int64) bool {
	uses := 0
	for _, other := range x.Steps {
		if other.Site == step.Site {
			uses += other.uses(other.root, input)
		}
	}
	return bytes <= repeatedBytes || bytes <= inlineBytes && uses == 1 && step.Keys == nil && !x.needsStatistics(step, input)
}

// needsStatistics reports whether a step joins an input's rows by more than one column, or has a condition on shipped
// columns that is no join's. Told only how many rows there are, a site guesses that few pass, and joins by nested loops.
func (x *Execution) needsStatistics(step, input *Step) bool {
	x.printing.Lock()
	defer x.printing.Unlock()
	var stored, own, equated, filtered algebra.ColSet
	joins := false
	var visit func(r *algebra.Rel)
	visit = func(r *algebra.Rel) {
		if from, shipped := step.stored[r]; shipped {
			for _, c := range from.columns {
				if from.step == input {
					own.Add(c.ID)
				}
			}
			return
		}
		for _, below := range r.Inputs {
			visit(below)
		}
		if r.Fragment != nil {
			stored = stored.Union(r.ColumnSet())
		} else if step.uses(r, input) == 0 {
			return
		}
		for _, item := range r.Subs[0] {
			if item.Op == algebra.As && item.Reads().Intersects(own) {
				own.Add(item.Column.ID)
			}
		}
		joins = joins || len(r.Inputs) > 1 && !r.Op.Logical().IsSetOperator()
		for _, c := range conditions(r) {
			if a, _ := c.EquatedColumns(); a != nil {
				equated = equated.Union(c.Reads())
			} else {
				filtered = filtered.Union(c.Reads())
			}
		}
	}
	visit(step.root)
	return joins && (!filtered.SubsetOf(stored) || equated.Intersection(own).Len() > 1)
}

// store makes a temporary table unless the site has it, with an index for each of some look-ups. If a query is sure to
// follow, all that may be sent with it.
func (s *session) store(ctx context.Context, table site.Table, rows site.Rows, isEmpty bool, lookups []lookup, queryFollows bool) (err error) {
	dialect, name := s.options().Dialect, table.Name[0]
	isNew := !s.loaded[name]
	if s.loaded[name] = true; isNew {
		err = site.Queue(ctx, s.conn, table.Definition(dialect))
	}
	if pipeliner, can := s.conn.(site.Pipeliner); can && queryFollows && isNew && !isEmpty {
		pipeliner.QueueCopy(table, rows)
	} else if isNew && !isEmpty && err == nil {
		err = s.conn.Copy(ctx, table, rows)
	}
	for _, l := range lookups {
		columns := strings.Join(l.columns, ",")
		if index := name + " " + columns; err == nil && !s.loaded[index] {
			s.loaded[index] = true
			err = s.queue(ctx, l.statement, dialect.QuoteName(index), name, columns, l.columns[0])
		}
	}
	return err
}

// analyze has the site measure a table. Sorting a column's values is most of that, so it is spared the needless ones.
func (s *session) analyze(ctx context.Context, table site.Table, needed []string) error {
	if _, can := s.conn.Dialect().Statement("analyze_columns"); !can || len(needed) == len(table.Columns) {
		return s.queue(ctx, "analyze", table.Name[0])
	} else if needed == nil {
		needed = []string{shortName(0)} // the rows are counted too
	}
	return s.queue(ctx, "analyze_columns", table.Name[0], strings.Join(needed, ","))
}

// plannedBy names the columns of an input whose statistics a site can use: those that its steps test or group by.
func (x *Execution) plannedBy(site string, input *Step) (names []string) {
	x.printing.Lock()
	defer x.printing.Unlock()
	needed := make([]bool, len(input.Table.Columns))
	var visit func(step *Step, r *algebra.Rel, used algebra.ColSet)
	visit = func(step *Step, r *algebra.Rel, used algebra.ColSet) {
		if from, shipped := step.stored[r]; shipped {
			for i, c := range from.columns {
				if from.step == input && used.Has(c) {
					needed[i] = true
				}
			}
			return
		}
		switch op := r.Op.Logical(); {
		case op == algebra.Project:
			used = used.Union(r.Subs[0].Filter(func(item *algebra.Scalar) bool { return used.Has(item.Column) }).Reads())
		case op == algebra.Distinct, op.IsSetOperator() && op != algebra.UnionAll:
			used = used.Union(r.Inputs[0].ColumnSet())
		case op != algebra.Sort:
			used = used.Union(r.Subs[0].Reads())
		}
		for _, below := range r.Inputs {
			visit(step, below, used.Union(r.Inputs[len(r.Inputs)-1].Outer()))
		}
	}
	for _, step := range x.Steps {
		if step.Site == site && slices.Contains(step.Inputs, input) {
			visit(step, step.root, step.sought.Reads())
		}
	}
	for i := range needed {
		if needed[i] || x.cutter.measuring { // a later plan may have other uses for it
			names = append(names, shortName(i))
		}
	}
	return names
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
