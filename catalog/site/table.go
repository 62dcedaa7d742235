package site

import (
	"context"
	"fmt"
	"slices"
	"strconv"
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
	kind := "TABLE"
	if t.Temporary {
		kind = "TEMP TABLE"
	}
	return fmt.Sprintf("CREATE %s %s(%s)", kind, d.TableName(t.Name...), strings.Join(columns, ","))
}

// Create makes a fragment's table, and its schema if that is missing. [Index] finishes it once it has its rows.
func Create(ctx context.Context, c Conn, f *algebra.Fragment) error {
	t, d := TableOf(f), c.Dialect()
	if d == sqlgen.PostgreSQL && len(t.Name) > 1 && t.Name[0] != "" && t.Name[0] != "public" {
		if err := c.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+d.QuoteName(t.Name[0])); err != nil {
			return err
		}
	}
	if d == sqlgen.SQLite {
		return c.Exec(ctx, strings.TrimSuffix(t.Definition(d), ")")+ownMark+")")
	}
	return c.Exec(ctx, t.Definition(d))
}

// Index gives a fragment's table its keys, its indexes, and statistics for the database's own planner.
func Index(ctx context.Context, c Conn, f *algebra.Fragment) error {
	d := c.Dialect()
	name := d.TableName(TableOf(f).Name...)
	var statements []string
	for i, index := range indexesOf(f) {
		kind, columns := "INDEX", indexColumns(d, f.Table, index)
		if index.Unique {
			kind = "UNIQUE INDEX"
		}
		switch {
		case d == sqlgen.SQLite:
			own := d.QuoteName(IndexName(f, index))
			statements = append(statements, fmt.Sprintf("CREATE %s %s ON %s (%s)", kind, own, name, columns))
		case i == 0 && len(f.Table.Keys) > 0 && index.Unique && index.Descending == nil && slices.Equal(index.Columns, f.Table.Keys[0]):
			statements = append(statements, fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s)", name, columns))
		default:
			statements = append(statements, fmt.Sprintf("CREATE %s ON %s (%s)", kind, name, columns))
		}
	}
	return c.Exec(ctx, strings.Join(append(statements, "ANALYZE "+name), ";"))
}

// IndexName gives the name under which [Index] makes an index in SQLite, or "" if it makes none.
func IndexName(f *algebra.Fragment, index *algebra.Index) string {
	i := slices.IndexFunc(indexesOf(f), func(made *algebra.Index) bool { return serves(made, index) })
	if i < 0 {
		return ""
	}
	return strings.Join(TableOf(f).Name, ".") + " index " + strconv.Itoa(i+1)
}

// serves reports whether one index does all that another would.
func serves(made, wanted *algebra.Index) bool {
	return slices.Equal(made.Columns, wanted.Columns) && slices.Equal(made.Descending, wanted.Descending) && (made.Unique || !wanted.Unique)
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

// indexesOf lists an index for each key that a fragment stores, and then those of its own that add something.
func indexesOf(f *algebra.Fragment) []*algebra.Index {
	var all, kept []*algebra.Index
	for _, key := range f.Table.Keys {
		all = append(all, &algebra.Index{Columns: key, Unique: true})
	}
	for _, index := range append(all, f.Indexes...) {
		missing := slices.ContainsFunc(index.Columns, func(c int) bool { return !slices.Contains(f.Columns, c) })
		repeated := slices.ContainsFunc(kept, func(k *algebra.Index) bool { return serves(k, index) })
		if len(index.Columns) > 0 && !missing && !repeated {
			kept = append(kept, index)
		}
	}
	return kept
}

func indexColumns(d sqlgen.Dialect, t *algebra.Table, index *algebra.Index) string {
	names := make([]string, len(index.Columns))
	for i, position := range index.Columns {
		names[i] = d.QuoteName(t.Columns[position].Name)
		if index.Descending != nil && index.Descending[i] {
			names[i] += " DESC"
		}
	}
	return strings.Join(names, ", ")
}
