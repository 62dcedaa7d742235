package sql

import (
	"cmp"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/internal/system"
)

const systemSchema = "pg_catalog"

// SystemTable gives, anew at each call, a table or a view of pg_catalog or information_schema, as a table. A schema
// of "" stands for pg_catalog.
func SystemTable(schema, name string) (TableDefinition, bool) {
	statement := system.Definition(cmp.Or(schema, systemSchema), name)
	if statement == "" {
		return TableDefinition{}, false
	}
	defined, _ := ReadDDL(diag.Source{Name: "system catalogs", Text: statement})
	return defined.Tables[0], true
}
