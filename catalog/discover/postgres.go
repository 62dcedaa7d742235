package discover

import (
	"context"
	_ "embed"
	"strings"

	"github.com/planwright/planwright/catalog/site"
)

//go:embed postgres.sql
var postgresSchemaQuery string

// describePostgres has a server spell its own schema as DDL.
func describePostgres(ctx context.Context, conn site.Conn) (script string, ordersByBytes bool, err error) {
	// With this path the server qualifies every name.
	if err := conn.Exec(ctx, "SET search_path = pg_catalog; SET standard_conforming_strings = on"); err != nil {
		return "", false, err
	}
	rows, err := texts(ctx, conn, 1, postgresSchemaQuery)
	if err != nil {
		return "", false, err
	}
	var b strings.Builder
	for _, row := range rows {
		b.WriteString(strings.TrimSuffix(row[0], ";") + ";\n")
	}
	if collator, ok := conn.(site.Collator); ok {
		ordersByBytes, err = collator.OrdersByBytes(ctx)
	}
	return b.String(), ordersByBytes, err
}
