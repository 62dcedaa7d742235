package discover_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/discover"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
)

func TestAnalyzeWithFewRights(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	pgtest.Exec(t, dsn, `CREATE ROLE reader LOGIN;
		CREATE TABLE secret AS SELECT n AS id FROM generate_series(1, 50) n;
		CREATE VIEW unreadable AS SELECT id / 0 AS id FROM secret;
		CREATE TABLE sale (id integer, year integer, kind integer) PARTITION BY LIST (year);
		CREATE TABLE sale_23 PARTITION OF sale FOR VALUES IN (2023); CREATE TABLE sale_24 PARTITION OF sale FOR VALUES IN (2024);
		INSERT INTO sale SELECT n, 2023 + n % 2, n % 5 FROM generate_series(1, 1000) n;
		ANALYZE secret, sale_23, sale_24;
		DELETE FROM sale;
		GRANT SELECT ON unreadable, sale, sale_23, sale_24 TO reader`)
	dsn = strings.Replace(dsn, "postgres@", "reader@", 1)
	c, err := catalog.ParseLayout(diag.Source{Text: `
sites: {a: {dsn: "` + dsn + `"}}
tables:
  secret: {columns: {id: integer}}
  unreadable: {columns: {id: integer}}
  sale: {columns: {id: integer, year: integer, kind: integer}}`}, diag.Source{})
	must(t, err)
	failures := discover.Analyze(t.Context(), c, discover.AnalyzeOptions{})
	want(t, "failures", len(failures), "1")
	has(t, fmt.Sprint(failures), "table secret is not measured", "permission denied")
	want(t, "a view's rows", c.Table("", "unreadable").Statistics.Rows, "50")
	sale := c.Table("", "sale").Statistics
	want(t, "a partitioned table", []float64{sale.Rows, sale.Columns[0].Distinct, sale.Columns[1].Distinct, sale.Columns[2].Distinct}, "[1000 1000 2 5]")

	has(t, importing(t, nil, dsn).notes, "secret")
}
