package discover

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/planwright/planwright/catalog/site"
)

//go:embed postgres.sql
var postgresSchemaQuery string

// describePostgres has a server spell its own settings and schema as DDL.
func describePostgres(ctx context.Context, conn site.Conn) (script string, err error) {
	var b strings.Builder
	if inspector, ok := conn.(site.Inspector); ok {
		locale, err := inspector.Locale(ctx)
		if err != nil {
			return "", err
		}
		locale, literal := locale.Spelt(), func(text string) string { return site.Literal(conn.Dialect(), text) }
		fmt.Fprintf(&b, "CREATE DATABASE d LC_COLLATE %s LC_CTYPE %s;\nALTER DATABASE d SET TimeZone = %s;\n",
			literal(locale.Collation), literal(locale.CType), literal(locale.TimeZone))
	}
	add := func(query string) error {
		rows, err := texts(ctx, conn, 1, query)
		for _, row := range rows {
			b.WriteString(strings.TrimSuffix(row[0], ";") + ";\n")
		}
		return err
	}
	err = site.Transact(ctx, conn, func() error {
		const path = `SELECT 'ALTER DATABASE d SET search_path = ' || string_agg(quote_literal(name), ', ') FROM unnest(current_schemas(false)) name`
		if err := add(path); err != nil {
			return err
		}
		// With this path the server qualifies every name.
		if err := conn.Exec(ctx, "SET LOCAL search_path = pg_catalog; SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off"); err != nil {
			return err
		}
		return add(postgresSchemaQuery)
	})
	return b.String(), err
}
