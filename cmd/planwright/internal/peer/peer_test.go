package peer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

func TestBothPlannersAreTimed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dsn := pgtest.Start(t).Database(t)
	conn, err := site.Open(t.Context(), dsn, site.Write)
	must(err)
	defer conn.Close()
	must(conn.Exec(t.Context(), "CREATE TABLE t (a integer)"))
	cat, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: "tables: {t: {columns: {a: integer}}}"}, "")
	must(err)
	optimizer, err := rewriter.New(rewriter.Config{Catalog: cat})
	must(err)
	race := func(sql string) ([]Timing, error) {
		return Race(t.Context(), optimizer, dsn, slices.Values([]input.Item{{ID: "q", Source: diag.Source{Name: "q", Text: sql}}}), 2)
	}

	timings, err := race("-- a self-join\nSELECT 1 FROM t x JOIN t y USING (a);")
	must(err)
	if len(timings) != 1 || !timings[0].Complete || math.IsInf(timings[0].Ours+timings[0].PostgreSQL, 0) {
		t.Errorf("timings: %+v", timings)
	}
	var table strings.Builder
	if must(WriteTable(&table, timings)); !strings.Contains(table.String(), "total") {
		t.Errorf("no total in:\n%s", &table)
	}
	if _, err := race("SELECT 1; DROP TABLE t"); err == nil {
		t.Error("a second statement was let through")
	}
	must(conn.Exec(t.Context(), "SELECT a FROM t"))
}
