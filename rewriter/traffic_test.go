package rewriter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// dealt is a catalog whose tables buyer and sale are cut alike by buyer, and dealt out to two pairs of sites.
func dealt(t *testing.T, fragments int) *catalog.Catalog {
	t.Helper()
	var buyers, sales []string
	for i, size := 0, 12_000/fragments; i < fragments; i++ {
		span := fmt.Sprintf("BETWEEN %d AND %d", i*size, (i+1)*size-1)
		buyers = append(buyers, fmt.Sprintf("b%d: {where: id %s, at: a%d}", i, span, i%2))
		sales = append(sales, fmt.Sprintf("s%d: {where: buyer %s, at: b%d}", i, span, i%2))
	}
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: fmt.Sprintf(`
result: hq
sites: {hq: {}, a0: {}, a1: {}, b0: {}, b1: {}}
tables:
  item: {at: hq, rows: 1000, key: id, columns: {id: int, kind: {type: int, distinct: 50}}}
  page:
    rows: 50000
    key: id
    columns: {id: int, title: text, body: text}
    fragments: {titles: {columns: [id, title], at: a0}, bodies: {columns: [id, body], at: b0}}
  buyer: {rows: 12000, key: id, columns: {id: int, rank: {type: int, distinct: 10}}, fragments: {%s}}
  sale:
    rows: 1200000
    columns: {buyer: {type: int, distinct: 12000}, item: {type: int, distinct: 1000}, price: int}
    fragments: {%s}`, strings.Join(buyers, ", "), strings.Join(sales, ", "))}, "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMoreFragmentsAtTheSameSitesShipNoMore(t *testing.T) {
	for _, query := range []string{
		"SELECT item, sum(price) FROM sale GROUP BY item",
		"SELECT DISTINCT item FROM sale",
		"SELECT * FROM sale ORDER BY price LIMIT 10",
		"SELECT max(price) FROM sale JOIN item ON item.id = sale.item WHERE kind = 1",
		"SELECT item, sum(price) FROM sale JOIN buyer ON buyer.id = sale.buyer WHERE rank = 1 GROUP BY item",
		"SELECT buyer, sum(price) FROM sale JOIN item ON item.id = sale.item WHERE kind = 1 GROUP BY 1 ORDER BY 2 LIMIT 5",
	} {
		var shipped []float64
		for _, fragments := range []int{2, 24} {
			o, err := rewriter.New(rewriter.Config{Catalog: dealt(t, fragments), Model: "bytes"})
			if err != nil {
				t.Fatal(err)
			}
			p, err := o.Optimize(t.Context(), query)
			if err != nil || !p.Search.Complete {
				t.Fatalf("%s: %v, or the search is not complete", query, err)
			}
			shipped = append(shipped, p.Shipped.Bytes)
		}
		if shipped[1] > 1.05*shipped[0] {
			t.Errorf("%s\nships %g bytes from 2 fragments, and %g from 24", query, shipped[0], shipped[1])
		}
	}
}

// The tables are large, and these answers need few of their rows to travel.
func TestWorkStaysWithTheFragments(t *testing.T) {
	o, err := rewriter.New(rewriter.Config{Catalog: dealt(t, 6), Model: "bytes"})
	if err != nil {
		t.Fatal(err)
	}
	for query, most := range map[string]float64{
		"SELECT max(d) FROM (SELECT price - lag(price) OVER (PARTITION BY buyer ORDER BY item) AS d FROM sale) s":         10,
		"SELECT * FROM (SELECT *, rank() OVER (PARTITION BY item ORDER BY price) AS r FROM sale) s WHERE r = 1":           6000,
		"SELECT (SELECT price FROM sale WHERE sale.item = item.id ORDER BY buyer LIMIT 1) FROM item WHERE kind = 1":       200,
		"SELECT (SELECT price FROM sale WHERE sale.item = item.id LIMIT 1) FROM item WHERE kind = 1":                      200,
		"SELECT count(DISTINCT buyer), sum(price) FROM sale":                                                              10,
		"SELECT count(DISTINCT buyer), count(DISTINCT item) FROM sale":                                                    3000,
		"SELECT count(*) FROM (SELECT buyer FROM sale WHERE item = 1 EXCEPT ALL SELECT buyer FROM sale WHERE item = 2) s": 10,
		"SELECT count(*) FROM sale a FULL JOIN sale b ON a.buyer = b.buyer AND a.item = b.item + 1":                       10,
		"SELECT * FROM page ORDER BY title LIMIT 5":                                                                       20,
		"SELECT * FROM page LIMIT 5": 20,
		"SELECT title, (SELECT count(*) FROM sale WHERE item = page.id) FROM page ORDER BY title LIMIT 5": 50,
		"SELECT DISTINCT item FROM sale LIMIT 5":                                                          50,
	} {
		if p, err := o.Optimize(t.Context(), query); err != nil {
			t.Error(err)
		} else if p.Shipped.Rows > most {
			t.Errorf("%s\nships %g rows, want at most %g", query, p.Shipped.Rows, most)
		}
	}
}
