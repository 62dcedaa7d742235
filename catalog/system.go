package catalog

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

const systemSchema = "pg_catalog"

// queried finds what a query means by a name. As in PostgreSQL, pg_catalog is searched first unless the path has it.
func (c *Catalog) queried(schema, name string) relation {
	own := c.relation(schema, name)
	path := c.searchPath
	switch {
	case schema != "" && own.schema != "":
		return own
	case schema != "":
		return relation{schema: schema, table: c.systemTable(schema, name)}
	case strings.HasPrefix(name, "pg_") && !slices.Contains(path, systemSchema):
		path = []string{systemSchema}
	}
	for _, searched := range path {
		if searched == own.schema {
			break
		} else if t := c.systemTable(searched, name); t != nil {
			return relation{schema: searched, table: t}
		}
	}
	return own
}

// systemTable gives the same table each time, or nil.
func (c *Catalog) systemTable(schema, name string) *algebra.Table {
	key := [2]string{schema, name}
	known, found := c.system.Load(key)
	if !found {
		d, exists := sql.SystemTable(schema, name)
		if !exists {
			return nil
		}
		d.Table.Statistics = algebra.NoStatistics(len(d.Table.Columns))
		c.storeWhole(d.Table, schema+"."+name).Indexes = d.Indexes
		known, _ = c.system.LoadOrStore(key, d.Table)
	}
	t, _ := known.(*algebra.Table)
	return t
}

// IsSystem reports whether a table is one of pg_catalog or information_schema, whose rows differ from site to site.
func (c *Catalog) IsSystem(t *algebra.Table) bool {
	if t.Schema == "" {
		return false
	}
	known, _ := c.system.Load([2]string{t.Schema, t.Name})
	return known == t
}
