package site

import (
	"context"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Table is a table at a site.
type Table struct {
	// Name is a name, or a schema and a name.
	Name      []string
	Columns   []Column
	Temporary bool
}

// Column is a column of a [Table].
type Column struct {
	Name    string
	Type    algebra.Type
	NotNull bool
}

// TableOf gives the table that holds a fragment.
func TableOf(f *algebra.Fragment) Table {
	t := Table{Name: f.StoredAs}
	if len(t.Name) == 0 {
		t.Name = []string{f.Name}
	}
	for _, position := range f.Columns {
		c := f.Table.Columns[position]
		t.Columns = append(t.Columns, Column{Name: c.Name, Type: c.Type, NotNull: f.Table.NotNull.Has(c)})
	}
	return t
}

// Definition gives the statement that creates the table.
func (t Table) Definition(d sqlgen.Dialect) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = d.QuoteName(c.Name) + " " + d.TypeName(c.Type)
		if c.NotNull {
			columns[i] += " NOT NULL"
		}
	}
	statement := "create_table"
	if t.Temporary {
		statement = "create_temporary_table"
	}
	sql, _ := d.Statement(statement, d.TableName(t.Name...), strings.Join(columns, ","))
	return sql
}

// Types lists the types of the table's columns.
func (t Table) Types() []algebra.Type {
	types := make([]algebra.Type, len(t.Columns))
	for i, c := range t.Columns {
		types[i] = c.Type
	}
	return types
}

// schema gives the table's schema, or "" for the database's usual one.
func (t Table) schema() string {
	if len(t.Name) < 2 || t.Name[0] == "public" {
		return ""
	}
	return t.Name[0]
}

// Literal spells text as a constant, for questions about a database's own catalog.
func Literal(d sqlgen.Dialect, text string) string { return d.Literal(text) }

// Create makes a fragment's table, and its schema if that is missing. [Index] finishes it once it has its rows.
func Create(ctx context.Context, c Conn, f *algebra.Fragment) error {
	t, d := TableOf(f), c.Dialect()
	if sql, stated := d.Statement("create_schema", d.QuoteName(t.schema())); stated && t.schema() != "" {
		if err := c.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return c.Exec(ctx, t.Definition(d))
}

// Store is [Create], a copy of rows that have the fragment's columns, and [Index].
func Store(ctx context.Context, c Conn, f *algebra.Fragment, rows Rows) error {
	if err := Create(ctx, c, f); err != nil {
		return err
	}
	if err := c.Copy(ctx, TableOf(f), rows); err != nil {
		return err
	}
	return Index(ctx, c, f)
}
