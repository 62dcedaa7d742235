package site

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Literal spells text as a constant, for questions about a database's own catalog. It reads the same whatever the
// server's standard_conforming_strings.
func Literal(d sqlgen.Dialect, text string) string {
	text = strings.ReplaceAll(text, "'", "''")
	if d == sqlgen.PostgreSQL {
		return "E'" + strings.ReplaceAll(text, `\`, `\\`) + "'"
	}
	return "'" + text + "'"
}

// Types lists the types of the table's columns.
func (t Table) Types() []algebra.Type {
	types := make([]algebra.Type, len(t.Columns))
	for i, c := range t.Columns {
		types[i] = c.Type
	}
	return types
}
