package site

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Describer is a [Conn] that spells its database's schema as PostgreSQL DDL. It states only what holds when the
// values are read as ours are, with text compared by bytes.
type Describer interface {
	// Describe tells note what it leaves out or changes.
	Describe(ctx context.Context, note func(string)) (script string, err error)
}

// describer is what the drivers' descriptions share.
type describer struct {
	ctx    context.Context
	conn   Conn
	note   func(string)
	script strings.Builder
	err    error // of the first query that failed; later ones give no rows
}

// rows gives a small result whole, with NULL as "".
func (r *describer) rows(width int, format string, args ...any) (rows [][]string) {
	if r.err != nil {
		return nil
	}
	r.err = r.conn.Query(r.ctx, fmt.Sprintf(format, args...), slices.Repeat([]algebra.Type{algebra.Text}, width), func(row []algebra.Datum) error {
		fields := make([]string, width)
		for i, value := range row {
			fields[i] = value.Text
		}
		rows = append(rows, fields)
		return nil
	})
	return rows
}

func (r *describer) literal(text string) string { return Literal(r.conn.Dialect(), text) }

func (r *describer) notef(format string, args ...any) { r.note(fmt.Sprintf(format, args...)) }

// storedColumn is a column whose values can be tried.
type storedColumn struct {
	*describer
	table, name string
}

// all reports whether a condition on @ is true of each value that is not NULL. One that fails is not.
func (c storedColumn) all(condition string) bool {
	if c.err != nil {
		return false
	}
	d := c.conn.Dialect()
	breaks := strings.ReplaceAll("@ IS NOT NULL AND ("+condition+") IS NOT TRUE", "@", d.QuoteName(c.name))
	holds := c.rows(1, "SELECT 1 FROM %s WHERE %s LIMIT 1", d.QuoteName(c.table), breaks) == nil && c.err == nil
	c.err = context.Cause(c.ctx)
	return holds
}

func (r *describer) createTable(name string, lines []string) {
	fmt.Fprintf(&r.script, "CREATE TABLE %s (%s);\n", sqlgen.QuoteName(name), strings.Join(lines, ", "))
}

// createIndex takes columns that are spelt already.
func (r *describer) createIndex(name, table string, unique bool, columns []string) {
	kind := "INDEX"
	if unique {
		kind = "UNIQUE INDEX"
	}
	fmt.Fprintf(&r.script, "CREATE %s %s ON %s (%s);\n", kind, sqlgen.QuoteName(name), sqlgen.QuoteName(table), strings.Join(columns, ", "))
}
