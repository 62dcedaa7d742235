package search_test

import (
	"math"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
)

// However a plan reduces or divides the inputs of a join, it ends with the rows of the plain join.
func TestPlansAgreeOnTheRowsOfTheirQuery(t *testing.T) {
	const yaml = `
result: s0
sites: {s0: {}, s1: {}}
network: {bandwidth: 1e6}
tables:
  small: {at: s0, rows: 100, key: id, columns: {id: int}}
  large: {at: s0, rows: 500000, key: id, columns: {id: int}}
  few: {at: s1, rows: 1000000, key: id, columns: {id: int, x: {type: int, distinct: 10}}}
  many: {at: s0, rows: 1000000, key: id, columns: {id: int, x: {type: int, distinct: 100000}}}
  cut:
    rows: 200000
    key: id
    columns: {id: int, x: {type: int, distinct: 12}, note: {type: text, width: 200}}
    fragments: {cut1: {where: x <= 4, at: s1}, cut2: {where: x > 4, at: s0}}
  pointer: {at: s1, rows: 1000, columns: {target: {type: int, distinct: 1000}}}`
	for query, want := range map[string]float64{
		"SELECT cut.id FROM large JOIN cut ON large.id = x":                                   200_000,
		"SELECT few.id, many.id FROM small s, few, many WHERE few.x = s.id AND many.x = s.id": 10_000_000,
		"SELECT few.id, many.id FROM small s, many, few WHERE few.x = s.id AND many.x = s.id": 10_000_000,
		"SELECT note FROM cut JOIN pointer ON target = id":                                    1000,
	} {
		for _, model := range []string{"standard", "bytes", "response"} {
			if _, p := optimize(t, rewriter.Config{Model: model}, yaml, query); !alike(p.Root.Rows, want) {
				t.Errorf("under %s, %s has %g rows, want %g", model, query, p.Root.Rows, want)
			}
		}
	}
}

// The busiest site is spared by a plan that only the trial for the shortest path finds.
func TestSpreadWorkHasThePriceOfItsOwnModel(t *testing.T) {
	const yaml = `
result: a
sites: {a: {}, b: {}, c: {}}
tables:
  visit:
    rows: 6000000
    columns: {zone: int, who: {type: int, distinct: 1000000}, page: {type: int, distinct: 50}}
    fragments: {v1: {where: zone = 1, at: a}, v2: {where: zone = 2, at: b}, v3: {where: zone = 3, at: c}}
  sale:
    rows: 6000000
    columns: {zone: int, buyer: {type: int, distinct: 1000000}, price: int}
    fragments: {s1: {where: zone = 1, at: a}, s2: {where: zone = 2, at: b}, s3: {where: zone = 3, at: c}}`
	o, p := optimize(t, rewriter.Config{Model: "throughput"}, yaml, "SELECT max(page * price) FROM visit JOIN sale ON who = buyer")
	priced, err := o.Price(p.Query)
	if err != nil {
		t.Fatal(err)
	}
	if tree := notation.Tree(p.Query.Root); !alike(p.Cost, priced.Cost) || !strings.Contains(tree, "% 1009") {
		t.Errorf("found at %g, and priced at %g:\n%s", p.Cost, priced.Cost, tree)
	}
}

const threeSizes = `
sites: {s0: {}, s1: {}, s2: {}}
network: {bandwidth: 1250000}
tables:
  big: {rows: 200000, at: s1, columns: {a: {type: int, distinct: 15000}, b: {type: int, distinct: 50000}, w: {type: text, width: 50}}}
  mid: {rows: 20000, key: id, at: s2, columns: {id: int, a: {type: int, distinct: 2000}, unread: int}}
  small: {rows: 300, at: s2, columns: {a: {type: int, distinct: 20}, b: {type: int, distinct: 300}}}`

func TestDisablingARuleGivesNoCheaperPlan(t *testing.T) {
	for _, c := range []struct{ at, model, rule, query string }{
		{"s0", "", "send_keys_once", "SELECT w FROM big WHERE b NOT IN (SELECT a FROM small)"},
		{"s1", "width scan, table = 100", "reduce_*", "SELECT mid.a, w FROM mid JOIN big ON mid.id = big.a"},
	} {
		config := rewriter.Config{At: c.at, ModelSource: diag.Source{Name: "own.cost", Text: "model own extends standard { " + c.model + " }"}}
		with := searched(t, config, threeSizes, c.query)
		if config.Disable = []string{c.rule}; searched(t, config, threeSizes, c.query) < with*(1-1e-9) {
			t.Errorf("%s is cheaper without %s", c.query, c.rule)
		}
	}
}

func TestOrderOfSubqueriesInWhereDoesNotMatter(t *testing.T) {
	const dear, selective = "a < (SELECT max(b) FROM big WHERE big.a = mid.id AND big.b > mid.a)", "id IN (SELECT a FROM small)"
	cost := func(first, second string) float64 {
		return searched(t, rewriter.Config{}, threeSizes, "SELECT a FROM mid WHERE "+first+" AND "+second)
	}
	if got, want := cost(dear, selective), cost(selective, dear); !alike(got, want) {
		t.Errorf("costs %g with the dear subquery first, and %g with it last", got, want)
	}
}

func TestEqualityOnAnExpressionIsNotTakenForOneOnItsColumn(t *testing.T) {
	rows := func(more string) float64 {
		_, p := optimize(t, rewriter.Config{}, threeSizes, "SELECT w FROM mid, small, big WHERE mid.id = small.b AND (big.a < 30 OR mid.a = 1)"+more)
		return p.Root.Rows
	}
	if with, without := rows(" AND small.b + 1 = big.b"), rows(""); with > without/1000 {
		t.Errorf("%g rows with one more equality, and %g without", with, without)
	}
}

// A saved plan has a cast where the query's own tree only has a wider column.
func TestWidenedIntegersHaveOnePrice(t *testing.T) {
	o, p := optimize(t, rewriter.Config{}, "tables: {t: {rows: 500, columns: {a: int, b: bigint}}}", "SELECT a FROM t UNION ALL SELECT b FROM t")
	if saved := priced(t, o, notation.Print(p.Query)); !alike(saved.Cost, p.Cost) || !alike(p.Root.Bytes, 8000) {
		t.Errorf("found at %g for %g bytes, and priced at %g", p.Cost, p.Root.Bytes, saved.Cost)
	}
}

// Saving a plan gives its computed columns other names.
func TestSavedPlanKeepsItsEstimates(t *testing.T) {
	const yaml = `
tables:
  few: {rows: 40, key: id, columns: {id: int, a: {type: int, distinct: 4}, b: {type: int, distinct: 14}, v: int}}
  many: {rows: 131944, columns: {a: {type: int, distinct: 13616}, b: {type: int, distinct: 1475}, v: int}}
  more: {rows: 232676, key: id, columns: {id: int, v: int}}`
	for _, alias := range []string{"g", "h", "x0", "totals"} {
		o, p := optimize(t, rewriter.Config{}, yaml, strings.ReplaceAll(`
			SELECT @.v, x2.id FROM (SELECT min(b) AS a, max(b) AS b, sum(v) AS v FROM few GROUP BY few.a) @
			JOIN few x2 ON @.a = x2.a AND @.b = x2.b
			WHERE @.v < (SELECT max(x1.v) FROM more x1 WHERE @.b + @.b = x1.id)
			AND @.v < (SELECT max(x3.v) FROM many x3 WHERE x2.id = x3.a AND x2.b = x3.b)`, "@", alias))
		if saved := priced(t, o, notation.Print(p.Query)); !alike(saved.Root.Rows, p.Root.Rows) {
			t.Errorf("with the alias %s, %g rows, and %g once saved", alias, p.Root.Rows, saved.Root.Rows)
		}
	}
}

func TestAJoinThatRegroupingMakesIsTriedFromBothSides(t *testing.T) {
	const yaml = `
result: s0
sites: {s0: {}, s1: {}}
tables:
  item: {at: s0, rows: 1000000, key: id, columns: {id: int, name: text}}
  sale: {at: s1, rows: 1000000, columns: {item: {type: int, not_null: true, references: item}, price: int}}`
	_, p := optimize(t, rewriter.Config{Disable: []string{"access", "semijoin", "summaries", "use_index*", "use_merge_join"}}, yaml,
		"SELECT name, price FROM sale JOIN item ON id = item ORDER BY price LIMIT 50")
	join := p.Root
	for len(join.Inputs) == 1 {
		join = join.Inputs[0]
	}
	if join.Rel.Op.Name != "hash_join" || join.Inputs[1].Rows != 50 {
		t.Errorf("the hash table is not built of the first 50 sales:\n%s", notation.Print(p.Query))
	}
}

func TestAnExpressionOverSeveralColumnsHasTheValuesOfTheMostVaried(t *testing.T) {
	rows := func(key string) float64 {
		_, p := optimize(t, rewriter.Config{}, threeSizes, "SELECT w FROM big JOIN small ON "+key+" = small.b")
		return p.Root.Rows
	}
	if got, want := rows("coalesce(big.a, big.b)"), rows("big.b"); !alike(got, want) {
		t.Errorf("%g rows, and %g for the column alone", got, want)
	}
}

func TestAKeyHasAValueForEachRowDespiteStaleFigures(t *testing.T) {
	const yaml = "tables: {t: {rows: 90000, key: [a, b], columns: {a: {type: int, distinct: 20}, b: {type: int, distinct: 3}}}}"
	o, _ := optimize(t, rewriter.Config{}, yaml, "SELECT a FROM t")
	if got := priced(t, o, "distinct(scan[t])").Root.Rows; got != 90000 {
		t.Errorf("%g different rows", got)
	}
}

// A repartitioned join puts one of several equal columns into buckets.
func TestAConditionOnAColumnNarrowsThoseThatEqualIt(t *testing.T) {
	const table = "{rows: 1200, columns: {k: {type: int, distinct: 120}}}"
	o, _ := optimize(t, rewriter.Config{}, "tables: {a: "+table+", b: "+table+", c: "+table+"}", "SELECT k FROM a")
	for _, compared := range []string{"a.k", "b.k"} {
		p := priced(t, o, "join["+compared+" = c.k](select[a.k % 4 = 1](join[a.k = b.k](scan[a], scan[b])), select[c.k % 4 = 1](scan[c]))")
		if !alike(p.Root.Rows, 30_000) {
			t.Errorf("on %s the bucket has %g rows of 120,000", compared, p.Root.Rows)
		}
	}
}

func TestRowsOfSubqueriesAndSets(t *testing.T) {
	const yaml = `
tables:
  coupon: {rows: 10000, key: id, columns: {id: int, worth: {type: int, distinct: 4}}}
  sale: {rows: 1000000, columns: {coupon: {type: int, distinct: 5000, nulls: 0.9}, zone: {type: int, distinct: 3}, day: {type: int, distinct: 1000}}}`
	for query, want := range map[string]float64{
		// The sales without a coupon take nothing from the coupons that are used.
		"SELECT id FROM coupon WHERE id IN (SELECT coupon FROM sale)":                 5000,
		"SELECT id FROM coupon WHERE NOT EXISTS (SELECT FROM sale WHERE coupon = id)": 5000,
		"SELECT DISTINCT coupon FROM sale WHERE coupon IN (SELECT id FROM coupon)":    5000,
		// Of the thousand sales that are left, a hundred have a coupon.
		"SELECT DISTINCT coupon FROM sale WHERE day = 3":        99,
		"SELECT id FROM coupon INTERSECT SELECT zone FROM sale": 3,
		// A group of one row has that row's value.
		"SELECT DISTINCT most FROM (SELECT id, sum(worth) AS most FROM coupon GROUP BY id) c": 4,
	} {
		if _, p := optimize(t, rewriter.Config{Disable: []string{"intersect_to_semi_join"}}, yaml, query); math.Abs(p.Root.Rows-want) > want/100 {
			t.Errorf("%s has %g rows, want %g", query, p.Root.Rows, want)
		}
	}
}

func TestAPlanThatReadsNothingIsPricedWhereItCanRun(t *testing.T) {
	const yaml = "sites: {slow: {}, fast: {speed: 100, cannot: [aggregate]}}\ntables: {t: {at: slow, columns: {a: int}}}"
	for _, at := range []string{rewriter.AnySite, "fast"} {
		o, p := optimize(t, rewriter.Config{At: at}, yaml, "SELECT count(*) FROM t WHERE false")
		if saved := priced(t, o, notation.Print(p.Query)); !alike(saved.Cost, p.Cost) || saved.Warnings != nil {
			t.Errorf("at %s: found at %g, and priced at %g with %q", at, p.Cost, saved.Cost, saved.Warnings)
		}
	}
}
