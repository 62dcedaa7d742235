package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// maxRows bounds a result. A larger one takes long, and shows nothing that a smaller would not.
const maxRows = 500

var errTooLarge = errors.New("the result is too large")

// database is a session whose temporary tables hold one filling at a time. A fragment is a view of its table.
type database struct {
	conn site.Conn
	held filling
}

func openDatabase(ctx context.Context, dsn string) (*database, error) {
	conn, err := site.Open(ctx, dsn, site.Read)
	if err != nil {
		return nil, err
	}
	// Compiling a query over six rows takes far longer than running it.
	statements := []string{"SET jit = off"}
	if conn.Dialect() == sqlgen.SQLite {
		statements = []string{"PRAGMA temp_store = MEMORY"}
	}
	for _, t := range tables() {
		statements = append(statements, tableDefinition(t, conn.Dialect()))
		for _, f := range t.Fragments {
			if f.Name != t.Name {
				statements = append(statements, viewDefinition(f))
			}
		}
	}
	if err := conn.Exec(ctx, strings.Join(statements, ";")); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &database{conn: conn}, nil
}

// fill makes the tables hold a filling.
func (db *database) fill(ctx context.Context, f filling) error {
	var statements []string
	for _, t := range tables() {
		if slices.EqualFunc(f[t], db.held[t], slices.Equal) {
			continue
		}
		if statements = append(statements, "DELETE FROM "+t.Name); len(f[t]) > 0 {
			statements = append(statements, insertion(t, f[t]))
		}
	}
	if db.held = f; statements == nil {
		return nil
	}
	return db.conn.Exec(ctx, strings.Join(statements, ";"))
}

func (db *database) query(ctx context.Context, sql string, types []algebra.Type) (rows []row, err error) {
	if db.conn.Dialect() == sqlgen.SQLite {
		ctx = context.WithoutCancel(ctx) // being interruptible would double the time of so small a query
	}
	count := 0
	err = db.conn.Query(ctx, sql, types, func(r row) error {
		// Stopping early would cost PostgreSQL its session.
		if count++; count <= maxRows {
			rows = append(rows, slices.Clone(r))
		} else if db.conn.Dialect() == sqlgen.SQLite {
			return errTooLarge
		}
		return nil
	})
	if count > maxRows {
		return nil, errTooLarge
	}
	return rows, err
}

func tableDefinition(t *algebra.Table, d sqlgen.Dialect) string {
	whole := &algebra.Fragment{Name: t.Name, Table: t}
	for i := range t.Columns {
		whole.Columns = append(whole.Columns, i)
	}
	table := site.TableOf(whole)
	table.Temporary = true
	return table.Definition(d)
}

// viewDefinition and insertion write SQL that both kinds of database read alike.
func viewDefinition(f *algebra.Fragment) string {
	names := make([]string, len(f.Columns))
	for i, position := range f.Columns {
		names[i] = f.Table.Columns[position].Name
	}
	text := fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM %s", f.Name, strings.Join(names, ", "), f.Table.Name)
	if d := f.Follows; d != nil {
		return fmt.Sprintf("%s WHERE %s IN (SELECT %s FROM %s)",
			text, f.Table.Columns[d.Columns[0]].Name, d.Parent.Table.Columns[d.ParentColumns[0]].Name, d.Parent.Name)
	} else if len(f.Where) > 0 {
		text += " WHERE " + sqlgen.Expression(algebra.NewScalar(algebra.And, f.Where...), func(c *algebra.Column) string { return c.Name })
	}
	return text
}

func insertion(t *algebra.Table, rows []row) string {
	tuples := make([]string, len(rows))
	for i, r := range rows {
		tuples[i] = "(" + strings.Join(cells(algebra.Refs(t.Columns), r), ", ") + ")"
	}
	return "INSERT INTO " + t.Name + " VALUES " + strings.Join(tuples, ", ")
}

// cells spells a row's values as SQL does.
func cells(columns algebra.List, r row) []string {
	texts := make([]string, len(r))
	for i, value := range r {
		switch texts[i] = value.Text; {
		case value.Null:
			texts[i] = "NULL"
		case columns[i].Type.IsText():
			texts[i] = "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
		}
	}
	return texts
}
