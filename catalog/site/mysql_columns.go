//go:build !wasm

package site

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// mysqlColumn is a row of information_schema.columns, in lower case but for its table.
type mysqlColumn struct {
	table, name string
	// kind is such as "int", and declared such as "int(10) unsigned".
	kind, declared, collation string
	size, scale               int32
	notNull                   bool
}

// columns lists, in their order, the columns that the user may read and that meet a condition.
func (c *mysqlConn) columns(ctx context.Context, condition string) (columns []mysqlColumn, err error) {
	ask := `SELECT table_name, lower(column_name), lower(data_type), lower(column_type), collation_name,
			coalesce(numeric_precision, character_maximum_length), numeric_scale, is_nullable
		FROM information_schema.columns WHERE ` + condition + ` ORDER BY CAST(table_name AS BINARY), ordinal_position`
	text, number := algebra.Text, algebra.Bigint
	err = c.Query(ctx, ask, []algebra.Type{text, text, text, text, text, number, number, text}, func(row []algebra.Datum) error {
		columns = append(columns, mysqlColumn{
			table: row[0].Text, name: row[1].Text, kind: row[2].Text, declared: row[3].Text, collation: row[4].Text,
			size: int32(min(row[5].Number, 1<<30)), scale: int32(row[6].Number), notNull: row[7].Text == "NO",
		})
		return nil
	})
	return columns, err
}

// ownType gives the type that holds all of the column's values.
func (c mysqlColumn) ownType() algebra.Type {
	unsigned := strings.Contains(c.declared, "unsigned")
	switch {
	case c.is("tinyint", "year") || c.is("smallint") && !unsigned:
		return algebra.Type{Kind: algebra.KindInt, Size: 2}
	case c.is("smallint", "mediumint") || c.is("int") && !unsigned:
		return algebra.Integer
	case c.is("bit") && c.size == 1:
		return algebra.Boolean
	case c.is("int") || c.is("bigint") && !unsigned || c.is("bit") && c.size < 64:
		return algebra.Bigint
	case c.is("bigint", "bit"):
		return algebra.Type{Kind: algebra.KindNumeric, Size: 20}
	case c.is("decimal") && (c.size != decimalDigits || c.scale != decimalScale):
		return algebra.Type{Kind: algebra.KindNumeric, Size: c.size, Scale: c.scale}
	case c.is("char", "varchar") && c.size > 0:
		return algebra.Type{Kind: algebra.KindText, Size: c.size}
	case c.collation != "" || c.is("json", "inet4", "inet6"):
		return algebra.Text
	}
	if t, ok := map[string]algebra.Type{
		"decimal": algebra.Numeric, "float": {Kind: algebra.KindFloat, Size: 4}, "double": algebra.Double, "date": algebra.Date,
		"datetime": algebra.Timestamp, "timestamp": algebra.Timestamptz, "time": algebra.TimeOfDay, "uuid": algebra.UUID,
	}[c.kind]; ok {
		return t
	}
	return algebra.Bytea
}

func (c mysqlColumn) is(kinds ...string) bool { return slices.Contains(kinds, c.kind) }

// comparesByBytes reports whether the column has no collation, or one that minds case, accents and trailing blanks.
func (c mysqlColumn) comparesByBytes() bool {
	return slices.Contains([]string{"", "utf8mb4_nopad_bin", "utf8mb4_0900_bin"}, c.collation)
}

// holdsOurs reports whether the column has the values of a type as a table of ours would.
func (c mysqlColumn) holdsOurs(t algebra.Type) bool {
	isWhole := c.is("tinyint", "smallint", "mediumint", "int", "bigint")
	switch t = withoutPrecision(t); {
	case strings.Contains(c.declared, "zerofill"):
		return false
	case t.Kind == algebra.KindInt:
		return isWhole
	case t.Kind == algebra.KindBool:
		return c.declared == "tinyint(1)"
	case t.Kind == algebra.KindNumeric:
		return c.is("decimal") && (!fitsDecimal(t) || c.scale == t.Scale) || isWhole && t.Size > 0 && t.Scale == 0
	case t.Kind == algebra.KindFloat:
		return c.declared == "double"
	case t.Kind == algebra.KindDate:
		return c.is("date")
	case t.Kind == algebra.KindTimestamp || t == algebra.Timestamptz:
		return c.is("datetime", "timestamp")
	case t == algebra.TimeOfDay:
		return c.is("time")
	case t == algebra.Bytea:
		return c.is("binary", "varbinary") || strings.HasSuffix(c.kind, "blob")
	}
	return c.comparesByBytes() && (c.is("char", "varchar") || strings.HasSuffix(c.kind, "text"))
}

func (c *mysqlConn) Forms(ctx context.Context, t Table) ([]sqlgen.Form, error) {
	schema, name := "DATABASE()", t.Name[len(t.Name)-1]
	if t.schema() != "" {
		schema = sqlgen.MySQL.Literal(t.schema())
	}
	columns, err := c.columns(ctx, fmt.Sprintf("table_schema = %s AND table_name = %s", schema, sqlgen.MySQL.Literal(name)))
	forms := make([]sqlgen.Form, len(t.Columns))
	for i, wanted := range t.Columns {
		at := slices.IndexFunc(columns, func(stored mysqlColumn) bool { return strings.EqualFold(stored.name, wanted.Name) })
		switch {
		case at >= 0 && columns[at].holdsOurs(wanted.Type):
		case at >= 0 && columns[at].collation != "" && !strings.HasPrefix(columns[at].collation, "utf8mb4_"):
			forms[i] = sqlgen.Narrow
		default:
			forms[i] = sqlgen.Foreign
		}
	}
	return forms, err
}
