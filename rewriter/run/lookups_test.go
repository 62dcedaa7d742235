package run_test

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site/pgtest"
)

func TestWhatASubqueryReadsIsStoredWithAnIndex(t *testing.T) {
	server := pgtest.Start(t)
	w := newWorld(t, map[string]string{"east": server.Database(t), "west": server.Database(t)})
	pgtest.Exec(t, w.catalog.Site("east").DSN, `CREATE FUNCTION temporary_indexes() RETURNS text STABLE LANGUAGE sql
		AS $$ SELECT string_agg(substring(indexdef, 'USING .*'), ';') FROM pg_indexes WHERE schemaname LIKE 'pg_temp%' $$`)
	const outer, shipped = "select[l.k = 101](scan[l])", "ship[east](scan[r])"
	for _, c := range []struct {
		condition, inner, index string
		steps                   int
	}{
		{"r.k = l.k", shipped, "USING hash (a)", 2},
		{"r.k = l.k AND r.j <= l.k", shipped, "USING btree (a, b)", 2},
		{"r.k = l.k AND day <= to_timestamp(l.k)", "ship[east](project[r.k, DATE '2024-01-01' + r.j AS day](scan[r]))", "USING hash (a)", 2},
		{"r.j <= l.k", shipped, "USING btree (b)", 2},
		{"r.k = l.k", "semi_join[r.k = l.k](" + shipped + ", ship[east](ship[hq](distinct(project[l.k](scan[l])))))", "USING hash (a)", 4},
	} {
		got, result := w.answer(t, "project[CAST(temporary_indexes() AS text) AS made, n](apply("+outer+
			", aggregate[; count(*) AS n](select["+c.condition+"]("+c.inner+"))))")
		if !strings.HasPrefix(got, c.index+"|") || len(result.Steps) != c.steps {
			t.Errorf("%s over %s: %d steps give %s", c.condition, c.inner, len(result.Steps), got)
		}
	}
}
