package run_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// chainOfCommand has the people 1 to 12 in three fragments. Each is the boss of the next, and is paid more.
func chainOfCommand(t *testing.T, dsn string) *world {
	t.Helper()
	const layout = `
result: a
sites: {a: {}, b: {}, c: {}}
tables:
  emp:
    data: emp.csv
    columns: {id: {type: integer}, boss: {type: integer}, pay: {type: integer}}
    fragments: {emp1: {where: "id <= 4", at: a}, emp2: {where: "id BETWEEN 5 AND 8", at: b}, emp3: {where: "id > 8", at: c}}
`
	dir, rows := t.TempDir(), "id,boss,pay\n"
	for id := 1; id <= 12; id++ {
		rows += fmt.Sprintf("%d,%d,%d\n", id, id-1, 100-id)
	}
	check(t, os.WriteFile(filepath.Join(dir, "emp.csv"), []byte(rows), 0o600))
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: layout}, dir)
	check(t, err)
	if c.Site("a").DSN = dsn; dsn != "" {
		pgtest.Exec(t, dsn, "CREATE TABLE emp1 AS SELECT id, id - 1 AS boss, 100 - id AS pay FROM generate_series(1, 4) id")
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c})
	check(t, err)
	w := &world{c, o, run.New(o)}
	t.Cleanup(func() { check(t, w.runner.Close()) })
	return w
}

// stacked puts each level in the place of the @ of the next.
func stacked(level string, levels int) string {
	query := "SELECT id AS x, boss AS y FROM emp"
	for range levels {
		query = strings.Replace(level, "@", "("+query+") t", 1)
	}
	return "SELECT x FROM (" + query + ") t WHERE x > 2 ORDER BY x"
}

// nested asks for those who have an even number of people below them. The form none says that a FROM clause has no rows.
func nested(none string, levels int) string {
	test := "true"
	for i := levels; i > 0; i-- {
		test = fmt.Sprintf(none, fmt.Sprintf("FROM emp t%d WHERE t%[1]d.boss = t%d.id AND t%[1]d.pay < t0.pay AND %[3]s", i, i-1, test))
	}
	return "SELECT id FROM emp t0 WHERE " + test + " ORDER BY id"
}

func checkDeepQueries(t *testing.T, w *world) {
	for name, c := range map[string]struct{ query, want string }{
		// SQLite refuses a WITH in a statement of this many tables.
		"repeats": {"SELECT sum(n) FROM (" + strings.Repeat("SELECT count(*) AS n FROM emp WHERE id <= 4 GROUP BY boss UNION ALL ", 600) + "SELECT 0) t", "2400|"},
		// Each value falls to 1, and then goes round 3, 2, 1.
		"cases": {stacked("SELECT CASE WHEN x > 1 THEN x - 1 ELSE x + 2 END AS x FROM @", 60), "3|3|3|3|"},
		// 2 to the 42nd is 1 modulo 7.
		"doubling": {stacked("SELECT (x + x) % 7 AS x FROM @", 42), "3|3|4|4|5|5|6|"},
		// The Fibonacci numbers modulo 11 repeat after 10.
		"two columns":     {stacked("SELECT (x + y) % 11 AS x, x AS y FROM @", 50), "3|4|5|6|7|8|9|10|"},
		"with conditions": {stacked("SELECT (x + x) % 7 AS x FROM @ WHERE x < 12", 42), "3|3|4|4|5|6|"},
		"not exists":      {nested("NOT EXISTS (SELECT %s)", 15), "2|4|6|8|10|12|"},
		"far deeper":      {nested("NOT EXISTS (SELECT %s)", 40), "2|4|6|8|10|12|"},
		"counts":          {nested("0 = (SELECT count(*) %s)", 20), "2|4|6|8|10|12|"},
		"under OR":        {nested("(t0.id < 0 OR NOT EXISTS (SELECT %s))", 13), "2|4|6|8|10|12|"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, _ := w.answer(t, c.query); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDeepQueriesAtEmbeddedSites(t *testing.T) { checkDeepQueries(t, chainOfCommand(t, "")) }

func TestDeepQueriesAtAServer(t *testing.T) {
	checkDeepQueries(t, chainOfCommand(t, pgtest.Start(t).Database(t)))
}

func TestAFewRowsDoNotRepayALongSearch(t *testing.T) {
	w, query := chainOfCommand(t, ""), "SELECT t0.id FROM emp t0"
	for i := range 7 {
		query += fmt.Sprintf(" JOIN emp t%d ON t%[1]d.boss = t%d.id", i+1, i)
	}
	w.runner.Reoptimize = run.Dynamic
	got, result := w.answer(t, query+" ORDER BY 1")
	declined := slices.ContainsFunc(result.Replans, func(r run.Replan) bool { return errors.Is(r.Err, run.ErrLittleToGain) })
	if got != "1|2|3|4|5|" || !declined {
		t.Errorf("got %q after the work %d, and %+v", got, result.Plan.Search.Work, result.Replans)
	}
}
