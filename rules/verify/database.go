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

// maxHeight bounds a table that is made tall for a limit to have something to cut.
const maxHeight = 1100

var errTooLarge = errors.New("the result is too large")

// session is what a search needs of a [site.Conn].
type session interface {
	Dialect() sqlgen.Dialect
	Exec(ctx context.Context, sql string) error
	Query(ctx context.Context, sql string, types []algebra.Type, emit site.Emit) error
	Close() error
}

func openSession(ctx context.Context, dsn string) (session, error) {
	if dsn == "" {
		return openEmbedded()
	}
	return site.Open(ctx, dsn, site.Read)
}

// database is a session whose temporary tables hold the rows of one filling at a time. A fragment is a view of its table.
type database struct {
	conn session
	held filling
}

func openDatabase(ctx context.Context, dsn string) (*database, error) {
	conn, err := openSession(ctx, dsn)
	if err != nil {
		return nil, err
	}
	var statements []string
	if setting, stated := conn.Dialect().Statement("small_queries"); stated {
		statements = append(statements, setting)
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
	return &database{conn, filling{}}, nil
}

// fill makes the tables that some trials read hold their rows of a filling.
func (db *database) fill(ctx context.Context, f filling, trials ...*trial) error {
	var statements []string
	for _, t := range tables() {
		if !slices.ContainsFunc(trials, func(reader *trial) bool { return reader.reads[t] }) || slices.EqualFunc(f[t], db.held[t], slices.Equal) {
			continue
		}
		db.held[t] = f[t]
		if statements = append(statements, "DELETE FROM "+t.Name); len(f[t]) > 0 {
			statements = append(statements, insertion(t, f[t], db.conn.Dialect()))
		}
	}
	if statements == nil {
		return nil
	}
	return db.conn.Exec(ctx, strings.Join(statements, ";"))
}

func (db *database) query(ctx context.Context, sql string, types []algebra.Type) (rows []row, err error) {
	count, most := 0, maxRows
	for _, held := range db.held {
		most = max(most, 2*len(held))
	}
	err = db.conn.Query(ctx, sql, types, func(r row) error {
		// Stopping early would cost a server's session.
		if count++; count <= most {
			rows = append(rows, slices.Clone(r))
		} else if _, isEmbedded := db.conn.(*embedded); isEmbedded {
			return errTooLarge
		}
		return nil
	})
	if count > most {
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

// viewDefinition writes SQL that both kinds of database read alike.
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

func insertion(t *algebra.Table, rows []row, d sqlgen.Dialect) string {
	tuples := make([]string, len(rows))
	for i, r := range rows {
		tuples[i] = "(" + strings.Join(cells(algebra.Refs(t.Columns), r, d), ", ") + ")"
	}
	return "INSERT INTO " + t.Name + " VALUES " + strings.Join(tuples, ", ")
}

// cells spells a row's values as SQL does.
func cells(columns algebra.List, r row, d sqlgen.Dialect) []string {
	texts := make([]string, len(r))
	for i, value := range r {
		texts[i] = value.Text
		switch kind := columns[i].Type.Kind; {
		case value.Null:
			texts[i] = "NULL"
		case kind > algebra.KindFloat, kind == algebra.KindNumeric && !d.Has("postgresql_functions"): // SQLite would read 1.00 as a float
			texts[i] = "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
		}
	}
	return texts
}
