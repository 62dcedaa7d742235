package run_test

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

func TestAttemptsGiveTheRowsOfTheWholePlan(t *testing.T) {
	c := methodsCatalog(t)
	plain, trying := standardWorld(t, c), standardWorld(t, c)
	trying.runner.TryFirstRows = true
	const joined = " FROM spread a JOIN twin b ON a.k = b.k"
	for query, want := range map[string]string{
		"SELECT a.k, a.code" + joined + " ORDER BY a.k LIMIT 6 OFFSET 1":                              "enough",
		"SELECT b.k" + joined + " ORDER BY b.k DESC LIMIT 5":                                          "enough",
		"SELECT DISTINCT a.k, a.code" + joined + " ORDER BY a.k LIMIT 5":                              "enough",
		"SELECT k FROM spread a WHERE NOT EXISTS (SELECT FROM twin WHERE k = a.k) ORDER BY k LIMIT 5": "enough",
		// Only rows far down the order have a match, or fewer than are wanted have one.
		"SELECT a.k" + joined + " WHERE abs(b.k - 1) <> 1 - b.k ORDER BY a.k LIMIT 5": "short",
		"SELECT a.k" + joined + " ORDER BY a.k LIMIT 500":                             "short",
		// What stands above an inner limit needs all its rows.
		"SELECT count(*) FROM (SELECT a.k" + joined + " ORDER BY a.k LIMIT 300) top": "none",
		"SELECT a.k" + joined + " ORDER BY a.n, b.note, a.k LIMIT 5":                 "none",
		"SELECT a.k, random() < 2" + joined + " ORDER BY a.k LIMIT 5":                "none",
	} {
		result, err := trying.runner.Query(t.Context(), trying.read(t, query))
		check(t, err)
		result.Close()
		got := "none"
		if a := result.Attempt; a != nil && a.Enough() {
			got = "enough"
		} else if a != nil {
			if got = "short"; result.Shipped.Rows <= a.Shipped.Rows {
				t.Errorf("%s ships %v, of which the attempt %v", query, result.Shipped, a.Shipped)
			}
		}
		if got != want {
			t.Errorf("%s: the attempt is %s, want %s", query, got, want)
		}
		if got, want := trying.rows(t, "list", query), plain.rows(t, "list", query); got != want || !strings.Contains(got, " rows:") {
			t.Errorf("%s\ngot %s\nwant %s", query, got, want)
		}
	}
}

func TestAPipelineMayHaveItsOwnPhaseCalledFirstRows(t *testing.T) {
	const pack = `pipeline { rewrite normalize, first_rows  rewrite localize  rewrite normalize, first_rows }
		rule mine in first_rows { distinct(r: distinct) => r }`
	c := methodsCatalog(t)
	own := worldUnder(t, rewriter.Config{Catalog: c, RuleSources: []diag.Source{{Name: "own.rules", Text: pack}}})
	own.runner.TryFirstRows = true
	const query = "SELECT a.k FROM spread a JOIN twin b ON a.k = b.k ORDER BY a.k LIMIT 500"
	if got, want := own.rows(t, "list", query), standardWorld(t, c).rows(t, "list", query); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
