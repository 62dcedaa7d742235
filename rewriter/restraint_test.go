package rewriter_test

import (
	"slices"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/trace"
)

const cutByExpressions = `
sites: {a: {}, b: {}}
tables:
  t:
    key: id
    columns: {id: int, k: int}
    fragments: {t1: {where: id < 10, at: a}, t2: {where: id >= 10, at: b}}
  spelt:
    columns: {v: numeric}
    fragments: {s1: {where: "v::text = '1.0'", at: a}, s2: {where: "v::text <> '1.0' OR v IS NULL", at: b}}
  hashed:
    columns: {v: numeric}
    fragments: {h1: {where: "v % 2 = 0", at: a}, h2: {where: "v % 2 <> 0 OR v IS NULL", at: b}}
  parent:
    key: v
    columns: {v: numeric, k: int}
    fragments: {p1: {where: k = 0, at: a}, p2: {where: k <> 0 OR k IS NULL, at: b}}
  child:
    columns: {v: numeric}
    fragments: {c1: {follows: p1, join: child.v = parent.v, at: a}, c2: {follows: p2, join: child.v = parent.v, at: b}}
`

// Each rule would be wrong for the second query, in a way that verify does not meet.
func TestRulesHoldBack(t *testing.T) {
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: cutByExpressions}, "")
	if err != nil {
		t.Fatal(err)
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ rule, right, wrong string }{
		// 1.0 and 1.00 are one group, and lie in two fragments.
		{"aggregate_each_part", "SELECT count(*) FROM hashed GROUP BY v", "SELECT count(*) FROM spelt GROUP BY v"},
		{"distinct_each_part", "SELECT DISTINCT v FROM child", "SELECT DISTINCT v FROM spelt"},
		{"window_each_part", "SELECT count(*) OVER (PARTITION BY v) FROM hashed", "SELECT count(*) OVER (PARTITION BY v) FROM spelt"},
		// DISTINCT is what sorts the array.
		{"drop_distinct_of_key", "SELECT sum(DISTINCT id) FROM t", "SELECT array_agg(DISTINCT id) FROM t"},
		// No outer row picks the rows where k is 0.
		{
			"number_correlated_top",
			"SELECT (SELECT q FROM (SELECT k, id / 2 AS q FROM t) s WHERE s.k = o.id ORDER BY q LIMIT 1) FROM t o WHERE id > 0",
			"SELECT (SELECT q FROM (SELECT k, id / k AS q FROM t) s WHERE s.k = o.id ORDER BY q LIMIT 1) FROM t o WHERE id > 0",
		},
	} {
		for query, want := range map[string]bool{test.right: true, test.wrong: false} {
			var seen trace.Trace
			if _, err := o.Optimize(trace.NewContext(t.Context(), &seen), query); err != nil {
				t.Fatal(err)
			}
			fired := slices.ContainsFunc(slices.Concat(seen.Rewrites, seen.Alternatives), func(s *trace.Step) bool { return s.Rule.Name == test.rule })
			if fired != want {
				t.Errorf("%s\n%s fired: %v, want %v", query, test.rule, fired, want)
			}
		}
	}
}

func TestEqualitiesAreClosedOverAnOuterJoinThatHasBecomeInner(t *testing.T) {
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: `
tables:
  a: {columns: {k: int}}
  b: {columns: {k: int, j: int}}
  c: {columns: {k: int}}
  d: {columns: {j: int}}`}, "")
	if err != nil {
		t.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: c})
	if err != nil {
		t.Fatal(err)
	}
	var seen trace.Trace
	const query = "SELECT a.k FROM a LEFT JOIN b ON b.k = a.k JOIN c ON c.k = a.k JOIN d ON d.j = b.j"
	if _, err := optimizer.Optimize(trace.NewContext(t.Context(), &seen), query); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(seen.Rewrites, func(s *trace.Step) bool { return s.Rule.Name == "close_equalities" }) {
		t.Error("b.k = c.k was not inferred")
	}
}
