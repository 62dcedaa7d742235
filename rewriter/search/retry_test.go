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

// Each order asks for the price on its day. Without an index, each goes through a fifth of the prices, which takes minutes.
func TestASubqueryFindsItsRowsByAnIndex(t *testing.T) {
	const yaml = `
result: a
sites: {a: {}, b: {}}
tables:
  orders: {at: a, rows: 10000, columns: {item: {type: int, distinct: 9000}, day: int}}
  items: {at: b, rows: 50000, key: id, columns: {id: int, name: text}}
  prices: {at: b, rows: 10000000, key: [item, day], columns: {item: {type: int, distinct: 50000}, day: int, price: int}}
  parted:
    rows: 10000000
    key: [item, day]
    columns: {item: {type: int, distinct: 50000}, day: int, price: int}
    fragments: {old: {where: day < 500, at: b}, new: {where: day >= 500, at: b}}`
	const asOf = "p.item = o.item AND p.day <= o.day"
	for _, c := range []struct{ rule, subquery string }{
		{"use_index_scan", "(SELECT price FROM prices p WHERE " + asOf + " ORDER BY day DESC LIMIT 1)"},
		{"use_index_scan", "(SELECT max(price) FROM prices p WHERE " + asOf + ")"},
		{"use_index_apply_exists", "EXISTS (SELECT FROM prices p WHERE " + asOf + ")"},
		{"look_up_before_join", "(SELECT name FROM items JOIN prices p ON id = item WHERE " + asOf + " ORDER BY day DESC LIMIT 1)"},
		{"look_up_in_each_part", "(SELECT price FROM parted p WHERE " + asOf + " ORDER BY day DESC LIMIT 1)"},
	} {
		query := "SELECT " + c.subquery + " FROM orders o"
		_, with := optimize(t, rewriter.Config{}, yaml, query)
		_, without := optimize(t, rewriter.Config{Disable: []string{c.rule}}, yaml, query)
		if with.Cost > 10 || with.Shipped.Messages != 2 || without.Cost < 60 {
			t.Errorf("%s: %g s and %g messages, and %g s without %s", query, with.Cost, with.Shipped.Messages, without.Cost, c.rule)
		}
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
