package search_test

import (
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// For one outer row the books are better joined first. For a thousand they are better summed up once.
func TestASubqueryIsPlannedForItsRescans(t *testing.T) {
	const yaml = `
tables:
  reader: {rows: 1000, key: id, columns: {id: int}}
  taste: {rows: 20, columns: {reader: int, genre: {type: int, distinct: 3}}}
  book: {rows: 100000, columns: {genre: {type: int, distinct: 3}, pages: int}}`
	_, p := optimize(t, rewriter.Config{}, yaml, `SELECT (
		SELECT sum(pages) FROM (SELECT genre FROM taste WHERE reader > r.id LIMIT 1) t JOIN book USING (genre)) FROM reader r`)
	if p.Cost > 0.1 {
		t.Errorf("the plan takes %g s", p.Cost)
	}
}

// The model prefers the rule's two conditions, which are estimated to pass a hundred times the rows of the one.
func TestAnExpressionThatIsLargerThanItsGroupIsAvoided(t *testing.T) {
	const yaml = "result: a\nsites: {a: {}, b: {}}\ntables: {t: {at: b, rows: 1000000, columns: {x: {type: int, distinct: 1000}}}}"
	config := rewriter.Config{
		ModelSource: diag.Source{Name: "own.cost", Text: "model own extends standard { cost select = input.rows * t_compare / len(p) }"},
		RuleSources: pack(`rule as_range in explore {
			select[p](t: scan)
			if is(p[0], "eq")
			let sides = args(p[0])
			=> select[concat(p[1:], sql.ge(sides[0], sides[1]), sql.le(sides[0], sides[1]))](t)
		}`),
	}
	if _, p := optimize(t, config, yaml, "SELECT x FROM t WHERE x = 5"); p.Shipped.Rows != 1000 {
		t.Errorf("the plan ships %g rows", p.Shipped.Rows)
	}
}
