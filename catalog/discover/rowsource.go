package discover

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// rowSource gives some columns of a table's rows. A row's slice is used again for the next.
type rowSource interface {
	// some visits all rows, or a part of them that is enough to draw a number from.
	some(columns []int, enough int, visit func([]algebra.Datum)) error
	// having visits those that have one of some values in a column. The values are sorted.
	having(columns []int, column int, values []string, visit func([]algebra.Datum)) error
	// count says how many rows have each of those.
	count(column int, values []string) (map[string]float64, error)
}

// sourceOf gives nil for a table whose whole rows cannot be read in one place, and for a view, which may take any time.
func (a *analyzer) sourceOf(ctx context.Context, t *algebra.Table) rowSource {
	switch {
	case a.readsFile(t):
		return fileRows{ctx, a.catalog, t}
	case t.IsView || len(t.Slices) != 1 || slices.ContainsFunc(t.Fragments, func(f *algebra.Fragment) bool { return !a.isLive(f) }):
		return nil
	}
	return siteRows{ctx, a, t}
}

type fileRows struct {
	ctx     context.Context
	catalog *catalog.Catalog
	table   *algebra.Table
}

func (f fileRows) some(columns []int, _ int, visit func([]algebra.Datum)) error {
	row := make([]algebra.Datum, len(columns))
	return f.catalog.ReadValues(f.table, func(values []algebra.Datum) error {
		for i, position := range columns {
			row[i] = values[position]
		}
		visit(row)
		return context.Cause(f.ctx)
	})
}

func (f fileRows) having(columns []int, column int, values []string, visit func([]algebra.Datum)) error {
	at := slices.Index(columns, column)
	return f.some(columns, 0, func(row []algebra.Datum) {
		if _, found := slices.BinarySearch(values, row[at].Text); found && !row[at].Null {
			visit(row)
		}
	})
}

func (f fileRows) count(column int, values []string) (map[string]float64, error) {
	counts := map[string]float64{}
	return counts, f.having([]int{column}, column, values, func(row []algebra.Datum) { counts[row[0].Text]++ })
}

type siteRows struct {
	ctx context.Context
	*analyzer
	table *algebra.Table
}

const (
	// A server samples whole pages, whose rows are alike. So it reads this many rows for each that is drawn.
	readPerDrawn = 30
	// mostCounted is how many rows of a table are read to count references, where the server can sample.
	mostCounted = 5_000_000
)

// question is a query over some columns of the rows, which are named c0, c1 and so on.
type question struct {
	columns []int
	// share is how much of the table is enough.
	share         float64
	results, tail string
	types         []algebra.Type
}

// ask puts a question to each fragment, and tells visit which share of it was read.
func (r siteRows) ask(q question, column int, values []string, visit func(row []algebra.Datum, share float64)) error {
	for _, f := range r.table.Fragments {
		s, share := r.reach(r.ctx, f), 1.0
		if s.err != nil {
			return s.err
		}
		rows, err := selectColumns(r.ctx, s.conn, f, q.columns)
		if clause, can := s.conn.Dialect().Statement("sample", strconv.FormatFloat(100*q.share, 'f', -1, 64)); can && q.share < 1 {
			rows, share = rows+" "+clause, q.share
		}
		query := "SELECT " + q.results + " FROM (" + rows + ") AS s"
		if values != nil {
			literals := slices.Clone(values)
			for i := 0; r.table.Columns[column].Type.Kind != algebra.KindInt && i < len(values); i++ {
				literals[i] = site.Literal(s.conn.Dialect(), values[i])
			}
			query += " WHERE c" + strconv.Itoa(slices.Index(q.columns, column)) + " IN (" + strings.Join(literals, ", ") + ")"
		}
		if err == nil {
			err = s.conn.Query(r.ctx, query+q.tail, q.types, func(row []algebra.Datum) error { visit(row, share); return nil })
		}
		if err != nil {
			return r.abandon(s, err)
		}
	}
	return nil
}

func (r siteRows) rows(columns []int, share float64) question {
	q := question{columns: columns, share: share, results: "*"}
	for _, position := range columns {
		q.types = append(q.types, r.table.Columns[position].Type)
	}
	return q
}

func (r siteRows) some(columns []int, enough int, visit func([]algebra.Datum)) error {
	share := float64(readPerDrawn*enough) / rowsOf(r.table)
	if slices.ContainsFunc(r.table.Fragments, func(f *algebra.Fragment) bool { return !r.canSample(f) }) { // all must give the same share
		share = 1
	}
	return r.ask(r.rows(columns, share), 0, nil, func(row []algebra.Datum, _ float64) { visit(row) })
}

func (r siteRows) canSample(f *algebra.Fragment) (can bool) {
	if s := r.reach(r.ctx, f); s.err == nil {
		_, can = s.conn.Dialect().Statement("sample", "")
	}
	return can
}

func (r siteRows) having(columns []int, column int, values []string, visit func([]algebra.Datum)) error {
	return r.ask(r.rows(columns, 1), column, values, func(row []algebra.Datum, _ float64) { visit(row) })
}

func (r siteRows) count(column int, values []string) (map[string]float64, error) {
	q, counts := r.rows([]int{column}, mostCounted/rowsOf(r.table)), map[string]float64{}
	if q.results, q.tail, q.types = "c0, count(*)", " GROUP BY c0", append(q.types, algebra.Bigint); len(values) == 0 {
		return counts, nil
	}
	return counts, r.ask(q, column, values, func(row []algebra.Datum, share float64) { counts[row[0].Text] += math.Round(row[1].Number / share) })
}
