package system

import (
	_ "embed"
	"strings"
)

//go:embed postgresql.sql
var definitions string

// Definition gives the CREATE TABLE statement for a table or a view, or "" if there is none.
func Definition(schema, name string) string {
	if schema != "information_schema" && (schema != "pg_catalog" || !strings.HasPrefix(name, "pg_")) {
		return ""
	}
	start := strings.Index(definitions, "CREATE TABLE "+schema+"."+name+" (")
	if start < 0 || strings.ContainsAny(name, " (") {
		return ""
	}
	line, _, _ := strings.Cut(definitions[start:], "\n")
	return line
}
