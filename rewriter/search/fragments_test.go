package search_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/planwright/planwright/rewriter"
)

const shardedSales = `
sites: {only: {}}
tables:
  shop: {rows: 1000, key: id, columns: {id: int, town: {type: int, distinct: 100}, size: {type: int, distinct: 5}}}
  sale:
    rows: 300000
    columns: {zone: {type: int, distinct: 3}, shop: {type: int, distinct: 1000}, day: {type: int, distinct: 50}, ticket: {type: int, distinct: 300000}}
    fragments: {s1: {where: zone = 1}, s2: {where: zone = 2}, s3: {where: zone = 3}}`

// inParts gives the union of a tree for each fragment, in which @ stands for the fragment.
func inParts(tree string) string {
	var parts []string
	for _, fragment := range []string{"s1", "s2", "s3"} {
		parts = append(parts, strings.ReplaceAll(tree, "@", "scan["+fragment+"]"))
	}
	return "union_all(" + strings.Join(parts, ", ") + ")"
}

func TestRowsOfWorkThatIsDoneFragmentByFragment(t *testing.T) {
	const (
		oneTown = "distinct(project[id](select[town = 1](scan[shop])))"
		oneShop = "select[id = 7](scan[shop])"
		oneStub = "select[ticket = 5](@)"
	)
	o, _ := optimize(t, rewriter.Config{}, shardedSales, "SELECT 1")
	for why, c := range map[string]struct {
		tree string
		want float64
	}{
		"the parts' least rows do not add up":     {inParts("join[shop = id](" + oneStub + ", " + oneShop + ")"), 1},
		"one value in each fragment is one value": {"distinct(" + inParts("project[day](select[day = 4](@))") + ")", 1},
		"each part has the same shops":            {"distinct(" + inParts("distinct(project[town](join[shop = id](@, select[town < 0 OR town > 0](scan[shop]))))") + ")", 55.6},
		"the same keys leave the same values":     {"distinct(" + inParts("distinct(project[shop](semi_join[shop = id](@, "+oneTown+")))") + ")", 10},
		"computed values add up as stored do":     {"distinct(" + inParts("distinct(project[ticket + 1 AS next](@))") + ")", 300000},
		"a product with a list is no semijoin":    {"project[day](join[](" + inParts("@") + ", distinct(project[size](scan[shop]))))", 1_500_000},
		"a join drops a key's rows together":      {"aggregate[shop, day; count(*) AS n](semi_join[shop = id](" + inParts("@") + ", " + oneTown + "))", 500},
	} {
		if got := priced(t, o, c.tree).Root.Rows; math.Abs(got-c.want) > c.want/20 {
			t.Errorf("%s: %g rows, want %g", why, got, c.want)
		}
	}
}

// A fragment's common values are no reason to think that all the references are to its keys.
func TestAFragmentHasItsShareOfTheReferences(t *testing.T) {
	const yaml = `
tables:
  visit: {rows: 10000, columns: {guest: {type: int, distinct: 500}}}
  guest:
    rows: 1000
    key: id
    columns: {id: int, zone: int}
    fragments:
      small: {where: zone = 1, rows: 100, statistics: {id: {distinct: 100, mcv: [[7, 0.01]]}}}
      large: {where: zone = 2, rows: 900}`
	if _, p := optimize(t, rewriter.Config{}, yaml, "SELECT 1 FROM visit JOIN guest ON guest = id WHERE zone = 1"); !alike(p.Root.Rows, 1000) {
		t.Errorf("%g rows", p.Root.Rows)
	}
}

// Each arm keeps a fifth of one table. Unsplit, the join ships 33.5 MB.
func TestAJoinIsSplitAtAnOrOfModerateFilters(t *testing.T) {
	const table = "rows: 100000, key: id, columns: {id: int, kind: {type: int, distinct: 5}, note: {type: text, width: 300}}"
	const yaml = "{result: hq, sites: {hq: {}, east: {}, west: {}}, tables: {a: {at: east, " + table + "}, b: {at: west, " + table + "}}}"
	_, p := optimize(t, rewriter.Config{Model: "bytes"}, yaml, "SELECT a.note, b.note FROM a JOIN b USING (id) WHERE a.kind = 1 OR b.kind = 1")
	if p.Cost > 23e6 {
		t.Errorf("the plan ships %g bytes", p.Cost)
	}
}

// Each join copies its left input for four fragments. The plan without the copies costs more than the one first found.
func TestAPlanTooLargeToWriteOutGivesWayToADearerOne(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, east: {}, west: {}, north: {}}
tables:
  link:
    rows: 1000000
    key: id
    columns: {id: int, zone: int, next: {type: int, distinct: 1000000}, kind: {type: int, distinct: 1000}}
    fragments:
      l1: {where: zone = 1, at: east}
      l2: {where: zone = 2, at: west}
      l3: {where: zone = 3, at: north}
      l4: {where: zone = 4, at: hq}`
	_, p := optimize(t, rewriter.Config{Model: "response"}, yaml, `SELECT a.id FROM link a, link b, link c, link d, link e, link f
		WHERE a.kind = 1 AND a.next = b.id AND b.next = c.id AND c.next = d.id AND d.next = e.id AND e.next = f.id`)
	if p.Search.Complete || !strings.Contains(strings.Join(p.Warnings, "\n"), "repeated its parts too often") {
		t.Errorf("the search is %+v, with the warnings %q", p.Search, p.Warnings)
	}
}

func TestAnOuterJoinThatCannotMatchReadsOneTable(t *testing.T) {
	const yaml = `
sites: {here: {}, there: {}}
tables:
  sale: {at: here, columns: {coupon: int, price: int}}
  coupon: {at: there, columns: {id: int, worth: int}}`
	_, p := optimize(t, rewriter.Config{}, yaml, "SELECT price, worth FROM sale LEFT JOIN coupon ON coupon = id WHERE coupon IS NULL")
	if p.Shipped.Messages != 0 {
		t.Errorf("the plan ships %+v", p.Shipped)
	}
}

// Each query has a plan that costs many times less than the one that the search finds without some rule.
func TestRulesFireWhereTheyPay(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, east: {}, west: {}}
tables:
  sale:
    rows: 10000000
    columns: {zone: int, item: {type: int, distinct: 1000}, till: {type: int, distinct: 1000000}}
    fragments: {s1: {where: zone = 1, at: east}, s2: {where: zone = 2, at: west}}
  stock:
    rows: 1000000
    columns: {depot: int, item: {type: int, distinct: 1000}, units: int}
    fragments: {k1: {where: depot = 1, at: east}, k2: {where: depot = 2, at: west}}
  log:
    rows: 10000000
    key: id
    columns: {id: int, year: int, line: text}
    fragments: {l1: {where: year < 2020, at: hq}, l2: {where: year >= 2020, at: hq}}
  alarm: {at: hq, rows: 10, columns: {entry: int}}
  view: {at: [hq, east], rows: 1000000, columns: {page: {type: int, distinct: 10}, ms: int}}
  site: {at: east, rows: 100000, key: page, columns: {page: int, body: {type: text, width: 1000}}}
  click: {at: hq, rows: 1000000, columns: {page: {type: int, distinct: 100}, ms: int}}
  tag: {at: hq, rows: 100000, columns: {page: {type: int, distinct: 100}, word: {type: int, distinct: 50}}}`
	for _, c := range []struct{ rule, model, query string }{
		{"distribute_join_over_smaller", "bytes", "SELECT sum(units) FROM sale s JOIN stock k ON s.item < k.item AND s.till < k.units WHERE till = 7"},
		{"aggregate_left_early", "standard", "SELECT word, sum(ms) FROM click JOIN tag USING (page) GROUP BY word"},
		{"join_each_indexed_part", "standard", "SELECT line FROM alarm JOIN log ON id = entry"},
		{"reduce_*", "bytes", "SELECT ms, body FROM view LEFT JOIN site USING (page)"},
		{"send_keys_once", "standard", "SELECT ms FROM click c WHERE NOT EXISTS (SELECT FROM tag t WHERE t.page > c.page)"},
	} {
		_, with := optimize(t, rewriter.Config{Model: c.model}, yaml, c.query)
		_, without := optimize(t, rewriter.Config{Model: c.model, Disable: []string{c.rule}}, yaml, c.query)
		if with.Cost > without.Cost/2 {
			t.Errorf("%s costs %g, and %g without %s", c.query, with.Cost, without.Cost, c.rule)
		}
	}
}

// Each join could look its keys up in every part, with a copy of all the joins before it.
func TestLookUpsInPartsDoNotMultiplyAlongAChain(t *testing.T) {
	yaml, from := "sites: {hq: {}}\ntables:\n  t0: {at: hq, rows: 10, columns: {next: int}}\n", "t0"
	for i := 1; i <= 4; i++ {
		yaml += fmt.Sprintf("  t%d: {rows: 10000000, key: id, columns: {id: int, year: int, next: int}, fragments: "+
			"{old%[1]d: {where: year < 2020, at: hq}, new%[1]d: {where: year >= 2020, at: hq}}}\n", i)
		from += fmt.Sprintf(" JOIN t%d ON t%[1]d.id = t%d.next", i, i-1)
	}
	_, p := optimize(t, rewriter.Config{}, yaml, "SELECT t4.next FROM "+from)
	if leaves := p.Root.Rel.Census().Leaves; leaves > 18 {
		t.Errorf("the plan of 9 fragments has %d leaves", leaves)
	}
}
