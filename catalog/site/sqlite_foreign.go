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

// ownMark is in the declaration of each table that the dialect's create_table makes.
const ownMark = "/* planwright */"

func (c *sqliteConn) Forms(ctx context.Context, t Table) ([]sqlgen.Form, error) {
	forms := make([]sqlgen.Form, len(t.Columns))
	if !c.shared {
		return forms, nil
	}
	name := t.Name[len(t.Name)-1]
	if t.schema() != "" {
		name = t.schema() + "." + name
	}
	// A view's columns have no declarations to go by.
	ask := fmt.Sprintf(`SELECT lower(c.name), upper(c.type), s.sql FROM sqlite_schema s, pragma_table_xinfo(%s) c
		WHERE s.type = 'table' AND s.name = %[1]s COLLATE NOCASE`, sqlgen.SQLite.Literal(name))
	declared, definition := map[string]string{}, ""
	err := c.Query(ctx, ask, []algebra.Type{algebra.Text, algebra.Text, algebra.Text}, func(row []algebra.Datum) error {
		declared[row[0].Text], definition = row[1].Text, row[2].Text
		return nil
	})
	if err != nil || strings.Contains(definition, ownMark) {
		return forms, err
	}
	collates := strings.Contains(strings.ToUpper(definition), "COLLATE")
	for i, column := range t.Columns {
		declaration, found := declared[strings.ToLower(column.Name)]
		foreign := !found || !convertsToOurs(declaration, column.Type)
		if !foreign && column.Type.IsText() && collates {
			if foreign, err = c.isCollated(ctx, t, column); err != nil {
				return nil, err
			}
		}
		if foreign {
			forms[i] = sqlgen.Foreign
		}
	}
	return forms, nil
}

// convertsToOurs reports whether the affinity of a declared type leaves each value of t in our form.
func convertsToOurs(declaration string, t algebra.Type) bool {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declaration, word) })
	}
	// SQLite's rules, in its order.
	switch {
	case says("INT"):
		return t.Kind == algebra.KindInt
	case says("CHAR", "CLOB", "TEXT"):
		return t.Kind == algebra.KindText
	case says("BLOB"):
		return t == algebra.Bytea
	case says("REAL", "FLOA", "DOUB"):
		return t == algebra.Double
	}
	return t.Kind == algebra.KindInt && declaration != "" && declaration != "ANY"
}

// isCollated reports whether a column compares otherwise than by bytes, as NOCASE, RTRIM and our own collations do.
func (c *sqliteConn) isCollated(ctx context.Context, t Table, column Column) (collated bool, err error) {
	// A union compares by the collation of its first column.
	ask := fmt.Sprintf(`SELECT count(*) < 7 FROM (SELECT t.%s FROM %s t WHERE 0
		UNION VALUES ('a'), ('A'), ('a '), ('1'), ('1.0'), ('1 day'), ('24:00:00'))`, sqlgen.SQLite.QuoteName(column.Name), sqlgen.SQLite.TableName(t.Name...))
	err = c.Query(ctx, ask, []algebra.Type{algebra.Boolean}, func(row []algebra.Datum) error {
		collated = row[0].Number != 0
		return nil
	})
	// A collation of the writer's own makes the question fail, and is not needed to read the column.
	if err != nil && strings.Contains(err.Error(), "no such collation") {
		return true, nil
	}
	return collated, err
}
