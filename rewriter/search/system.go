package search

import (
	"fmt"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// checkSystemTables refuses a query that reads a system catalog, unless there is just one server whose it can be.
func (sp *Space) checkSystemTables(root *algebra.Rel) error {
	for r := range root.All() {
		if r.Source == nil || !sp.catalog.IsSystem(r.Source.Table) {
			continue
		}
		if sites := sp.catalog.Sites; len(sites) > 1 || !site.DialectOf(sites[0].DSN).IsSource() || sites[0].Dialect != nil && !sites[0].Dialect.IsSource() {
			return fmt.Errorf("%s.%s is a system catalog, which is planned only for one site with a PostgreSQL dsn", r.Source.Table.Schema, r.Source.Table.Name)
		}
	}
	return nil
}
