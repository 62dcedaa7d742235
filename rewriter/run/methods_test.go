package run_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog"
	filling "github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// methodsLayout claims far more rows than the files have, so that the methods for large inputs are chosen.
const methodsLayout = `
result: hq
sites: {hq: {}, east: {}, west: {}}
network: {bandwidth: 1000000}
tables:
  sale:
    at: east
    data: sale.csv
    rows: 2000000
    columns: &sale
      k: {type: integer, distinct: 2000000, min: -2000000, max: 2000000}
      n: {type: integer, distinct: 10}
      price: {type: numeric, distinct: 2000000, min: 0, max: 600000}
      day: {type: date, distinct: 40000, min: 1950-01-01, max: 2060-01-01}
      code: {type: text, distinct: 2000000, min: A, max: z}
      x: {type: double precision}
  spread:
    data: sale.csv
    rows: 2000000
    columns: *sale
    fragments:
      spread1: {where: "n < 5", at: east}
      spread2: {where: "n >= 5 OR n IS NULL", at: west}
  recent:
    at: hq
    data: recent.csv
    rows: 100000
    columns:
      k: {type: bigint, distinct: 100000, min: -50000, max: 50000}
      price: {type: numeric, distinct: 100000, min: 0, max: 6000}
      day: {type: date, distinct: 1000, min: 1999-01-01, max: 2001-01-01}
      code: {type: text, distinct: 100000, min: A, max: B}
      note: {type: text, width: 100}
      unmeasured: {type: integer}
  picked:
    at: hq
    data: picked.csv
    rows: 400000
    columns: &picked
      k: {type: bigint, distinct: 400000, min: -2000000, max: 2000000}
      note: {type: text, width: 100, distinct: 2}
  scattered:
    data: picked.csv
    rows: 400000
    columns: *picked
    fragments:
      scattered1: {where: "note < 'b'", at: hq}
      scattered2: {where: "note >= 'b'", at: west}
  strewn:
    data: picked.csv
    rows: 2000000
    columns: {k: {type: bigint, distinct: 2000000, min: -2000000, max: 2000000}, note: {type: text, width: 4, distinct: 2}}
    fragments:
      strewn1: {where: "note < 'b'", at: east}
      strewn2: {where: "note >= 'b'", at: west}
  twin:
    at: west
    data: picked.csv
    rows: 4000000
    columns: {k: {type: bigint, distinct: 2000000, min: -2000000, max: 2000000}, note: text}
  indexed: {at: east, data: sale.csv, rows: 2000000, indexes: [k], columns: *sale}
  post:
    at: hq
    data: post.csv
    rows: 100000
    key: id
    columns: &post {id: {type: integer, min: 0, max: 100000}, score: {type: integer, distinct: 100000}}
  author: {at: east, data: post.csv, rows: 100000, key: id, columns: *post}
  vote:
    at: west
    data: vote.csv
    rows: 1000000
    columns: {voted: {type: integer, not_null: true, references: author}, wide: {type: bigint, not_null: true, references: author}}
`

// methodsCatalog has keys that are NULL, negative, repeated and at the ends of their types, and decimals that are equal
// but spelt differently.
func methodsCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	var sale, recent, picked strings.Builder
	for i := -300; i < 300; i++ {
		day := time.Date(2000, 1, i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		fmt.Fprintf(&sale, "%d,%d,%d.%s,%s,c%d,%d\n", i*i*i, (i+300)%10, i*i*(i%7), "500"[:1+(i+300)%3], day, i, 1_000_000_000+i%3)
		if i%3 == 0 {
			fmt.Fprintf(&picked, "%d,a\n%[1]d,b\n%d,a\n", i*i*i, i*i*i+2)
		}
		if i*i < 900 {
			fmt.Fprintf(&recent, "%d,%d.5000,%s,c%d,a,1\n", i*i*i, i*i*(i%7), day, i)
		}
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"sale.csv":   "k,n,price,day,code,x\n,1,,,,\n-2147483648,2,1,,,1\n2147483647,7,1,,,1\n5,,1,,,1\n" + sale.String(),
		"vote.csv":   "voted,wide\n8,8\n8,8\n0,0\n1,1\n1,1\n9,9\n27,27\n64,64\n2,2\n",
		"post.csv":   "id,score\n0,20\n1,1\n2,3\n8,12\n9,\n27,2\n64,4\n125,30\n",
		"recent.csv": "k,price,day,code,note,unmeasured\n,,,,null,\n" + recent.String(),
		"picked.csv": "k,note\n,null\n-2147483648,a\n2147483647,b\n-9223372036854775808,a\n9223372036854775807,b\n" + picked.String(),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: methodsLayout}, dir)
	check(t, err)
	return c
}

func standardWorld(t *testing.T, c *catalog.Catalog) *world {
	t.Helper()
	return worldUnder(t, rewriter.Config{Catalog: c})
}

func worldUnder(t *testing.T, config rewriter.Config) *world {
	t.Helper()
	o, err := rewriter.New(config)
	check(t, err)
	w := &world{catalog: config.Catalog, optimizer: o, runner: run.New(o)}
	t.Cleanup(func() { check(t, w.runner.Close()) })
	return w
}

func variancesOf(x string) string {
	return fmt.Sprintf("var_samp(%[1]s), var_pop(%[1]s), variance(%[1]s), stddev(%[1]s), stddev_samp(%[1]s), stddev_pop(%[1]s)", x)
}

// methodCases lists, by the rules of a method and what shows it in a plan, queries for which it is the cheapest.
var methodCases = []struct {
	rules, shows string
	queries      map[string]string
}{
	{"*_by_range", "AS high", map[string]string{
		"integers":       "SELECT a.k, a.n, b.note FROM sale a JOIN recent b ON a.k = b.k",
		"decimals":       "SELECT a.price, b.price, b.note FROM sale a JOIN recent b ON a.price = b.price",
		"dates":          "SELECT b.note, b.day FROM recent b WHERE EXISTS (SELECT FROM sale a WHERE a.day = b.day AND a.k <> b.k)",
		"to fragments":   "SELECT a.k, b.k, b.note FROM recent b LEFT JOIN spread a ON a.k = b.k",
		"anti join":      "SELECT b.k, b.note FROM recent b WHERE NOT EXISTS (SELECT FROM sale a WHERE a.k = b.k AND a.price > b.price)",
		"no keys":        "SELECT a.k, a.n, b.note FROM sale a JOIN recent b ON a.k = b.k WHERE b.note <> 'a' AND b.note <> 'null'",
		"only NULL keys": "SELECT a.k, b.note FROM recent b LEFT JOIN sale a ON a.k = b.k WHERE b.note <> 'a'",
	}},
	{"*_by_bounds", "AS upper", map[string]string{
		"both ends":  "SELECT b.k, a.k FROM recent b JOIN spread a ON a.k >= b.k AND a.k < b.k + 10 WHERE b.k < 9",
		"one end":    "SELECT b.k, a.code FROM recent b LEFT JOIN sale a ON a.day < b.day - 9000 WHERE b.k = 8",
		"periods":    "SELECT d, count(code) FROM generate_series(timestamp '2000-01-01', '2000-01-05', '1 day') d LEFT JOIN spread ON day >= d AND day < d + interval '2 days' GROUP BY d",
		"no periods": "SELECT b.k, a.k FROM recent b JOIN spread a ON a.k BETWEEN b.k AND b.k + 10 WHERE b.k < -30000",
		"anti join":  "SELECT b.k, b.note FROM recent b WHERE NOT EXISTS (SELECT FROM sale a WHERE a.k > b.k AND a.k <= b.k + 7)",
	}},
	{"split_join_at_filters", "IS NOT TRUE", map[string]string{
		"either side": "SELECT a.k, a.n, b.note FROM sale a JOIN twin b ON a.k = b.k WHERE a.code = 'c3' OR b.k % 1000 = 729 OR a.code = 'c9'",
	}},
	{"total_beside_rows", "left_join", map[string]string{
		"page":       "SELECT k, count(*) OVER (), max(price) OVER () FROM spread ORDER BY k LIMIT 5",
		"partitions": "SELECT k, code, sum(k) OVER (PARTITION BY day) FROM spread ORDER BY k DESC LIMIT 5",
		"no rows":    "SELECT k, count(*) OVER () FROM spread WHERE x < 0 ORDER BY k LIMIT 5",
	}},
	{"match_values_first", "AS score_2", map[string]string{
		"periods": "SELECT id, count(k), max(code) FROM post LEFT JOIN spread ON k % 1000 BETWEEN score AND id WHERE id < 30 GROUP BY id",
	}},
	{"reduce_below_full_join", "semi_join", map[string]string{
		"USING": "SELECT k, a.n, b.n FROM sale a FULL JOIN indexed b USING (k) JOIN post ON id = k WHERE id < 30",
	}},
	{"order_by_left_columns", "limit[5]", map[string]string{
		"leaders": "SELECT a.id, score, count(*) FROM vote JOIN author a ON a.id = voted GROUP BY a.id ORDER BY 3 DESC, a.id LIMIT 5",
	}},
	{"group_after_top", "limit[5]", map[string]string{
		"page":     "SELECT id, count(k) FROM post LEFT JOIN spread ON k = id GROUP BY id ORDER BY score LIMIT 5",
		"computed": "SELECT id, coalesce(sum(n), 0) + 1 FROM post LEFT JOIN spread ON k = id GROUP BY id ORDER BY score LIMIT 5",
	}},
	{"*_by_bloom", "bit_or", map[string]string{
		"integers":       "SELECT a.k, a.n, b.note FROM sale a JOIN picked b ON a.k = b.k",
		"to fragments":   "SELECT a.k, b.k, b.note FROM picked b LEFT JOIN spread a ON a.k = b.k",
		"from fragments": "SELECT a.k, a.n, b.note FROM sale a JOIN scattered b ON a.k = b.k",
		"semijoin":       "SELECT a.k FROM sale a WHERE EXISTS (SELECT FROM picked b WHERE a.k = b.k AND length(b.note) < a.n)",
		"anti join":      "SELECT b.k, b.note FROM picked b WHERE NOT EXISTS (SELECT FROM sale a WHERE a.k = b.k)",
		"no keys":        "SELECT a.k, a.n, b.note FROM sale a JOIN picked b ON a.k = b.k WHERE b.k <> b.k + 0 OR b.note <> b.note || ''",
		"only NULL keys": "SELECT a.k, b.note FROM picked b LEFT JOIN sale a ON a.k = b.k WHERE length(b.note) <> 1",
	}},
	{"repartition_join", "% 1009", map[string]string{
		"inner":     "SELECT a.n, count(*), sum(b.k) FROM spread a JOIN strewn b ON a.k = b.k AND a.n <= length(b.note) + 5 GROUP BY 1",
		"left":      "SELECT a.n, count(*), count(b.k) FROM spread a LEFT JOIN strewn b ON a.k = b.k AND a.n <= length(b.note) + 5 GROUP BY 1",
		"full":      "SELECT a.n, b.note, count(*) FROM spread a FULL JOIN strewn b ON a.k = b.k GROUP BY 1, 2",
		"semijoin":  "SELECT n, count(*) FROM spread a WHERE EXISTS (SELECT FROM strewn b WHERE a.k = b.k AND length(b.note) < a.n) GROUP BY 1",
		"anti join": "SELECT n, count(*) FROM spread a WHERE NOT EXISTS (SELECT FROM strewn b WHERE a.k = b.k AND length(b.note) < a.n) GROUP BY 1",
	}},
	{"top_of_each_part", "limit[8]", map[string]string{
		"offset": "SELECT k FROM spread ORDER BY k LIMIT 5 OFFSET 3",
	}},
	{"top_of_left_input", "limit[8]", map[string]string{
		"offset":      "SELECT a.k, b.k FROM spread a LEFT JOIN twin b ON a.k = b.k ORDER BY a.k LIMIT 5 OFFSET 3",
		"NULLs first": "SELECT a.k, b.k FROM spread a LEFT JOIN twin b ON a.k = b.k ORDER BY a.k DESC LIMIT 8",
	}},
	{"limit_left_input", "limit[8]", map[string]string{
		"offset": "SELECT a.n FROM sale a LEFT JOIN twin b ON a.k = b.k WHERE a.n = 3 LIMIT 5 OFFSET 3",
	}},
	{"settle_*", "sort[score, id]", map[string]string{
		"left":            "SELECT p.id, p.score, s.n FROM (SELECT * FROM post ORDER BY score LIMIT 5) p LEFT JOIN spread s ON s.k = p.id",
		"projected left":  "SELECT p.id, s.n FROM (SELECT id FROM post ORDER BY score LIMIT 5) p LEFT JOIN spread s ON s.k = p.id",
		"right":           "SELECT p.score, s.n FROM spread s JOIN (SELECT * FROM post ORDER BY score LIMIT 5) p ON s.k = p.id",
		"projected right": "SELECT s.k, s.n FROM twin t, spread s, (SELECT id FROM post ORDER BY score LIMIT 5) p WHERE s.k = p.id AND t.k = p.id",
	}},
	{"reduce_subquery", "semi_join", map[string]string{
		"one row or none": "SELECT id, (SELECT code FROM spread WHERE k = id) FROM post WHERE id < 30",
	}},
	{"reduce_aggregated_subquery", "semi_join", map[string]string{
		"inequality": "SELECT id, (SELECT count(*) FROM spread WHERE k = id AND n < score) FROM post WHERE id < 30",
	}},
	{"reduce_aggregated_subquery", "index_join", map[string]string{
		"the keys do not hide the outer row": "SELECT id, (SELECT count(*) FROM indexed WHERE k = id AND n < id + w) FROM post, (VALUES (4), (5), (6)) v (w) WHERE id < 30",
	}},
	{"use_index_apply_exists", "index_apply_exists", map[string]string{
		"inequality": "SELECT id, EXISTS (SELECT FROM indexed WHERE k = id AND n < score) FROM post WHERE id < 30",
	}},
	{"look_up_before_join", "index_scan[k = ", map[string]string{
		"next": "SELECT p.id, (SELECT n FROM indexed LEFT JOIN (VALUES (1), (2)) v (w) ON n = w WHERE k = p.id AND n <= p.score ORDER BY n, w LIMIT 1) FROM post p WHERE p.id < 300",
	}},
	{"reduce_limited_subquery", "semi_join", map[string]string{
		"next": "SELECT id, (SELECT n FROM spread WHERE k = id AND n < score ORDER BY n LIMIT 1) FROM post WHERE id < 30",
	}},
	{"reduce_limited_subquery", "semi_join", map[string]string{
		"as of": "SELECT id, (SELECT code FROM spread WHERE n = id % 10 AND k <= score * 1000 ORDER BY k DESC LIMIT 1) FROM post WHERE id < 4",
	}},
	{"reduce_tested_subquery", "semi_join", map[string]string{
		"inequality": "SELECT id, EXISTS (SELECT FROM spread WHERE k = id AND n < score) FROM post WHERE id < 30",
	}},
	{"reduce_tested_keys", "semi_join", map[string]string{
		"flag": "SELECT id, EXISTS (SELECT FROM spread WHERE k = id) FROM post WHERE id < 30",
	}},
	{"reduce_groups", "semi_join", map[string]string{
		"greatest": "SELECT id FROM post WHERE id < 30 AND score % 10 = (SELECT max(n) FROM spread WHERE k = id)",
	}},
	{"reduce_below_select", "semi_join", map[string]string{
		"DISTINCT ON": "SELECT id, n FROM post LEFT JOIN (SELECT DISTINCT ON (k) k, n FROM spread ORDER BY k, n) s ON k = id WHERE id < 30",
	}},
	{"limit_tested_subquery", "limit[1]", map[string]string{
		"some": "SELECT EXISTS (SELECT FROM spread WHERE x > 1)",
		"none": "SELECT EXISTS (SELECT FROM spread WHERE x < 0)",
	}},
	{"aggregate_after_top", "limit[5]", map[string]string{
		"page": "SELECT id, (SELECT count(*) FROM spread WHERE k = id AND n < score) FROM post ORDER BY score LIMIT 5",
	}},
	{"subquery_after_top", "limit[5]", map[string]string{
		"page": "SELECT id, (SELECT code FROM spread WHERE k = id) FROM post ORDER BY score LIMIT 5",
	}},
	{"rank_each_part", "rank_2", map[string]string{
		"ties": "SELECT n FROM spread ORDER BY n FETCH FIRST 3 ROWS WITH TIES",
	}},
	{"rank_left_input", "rank_2", map[string]string{
		"ties": "SELECT a.n, b.k FROM spread a LEFT JOIN twin b ON a.k = b.k ORDER BY a.n FETCH FIRST 3 ROWS WITH TIES",
	}},
	{"aggregates", "square_exactly", map[string]string{
		"integers": "SELECT " + variancesOf("k") + " FROM spread",
		"decimals": "SELECT k % 97, " + variancesOf("price") + " FROM spread GROUP BY 1",
		"small":    "SELECT " + variancesOf("price * 0.000000000001") + " FROM spread",
		"equal":    "SELECT " + variancesOf("price * 0") + " FROM spread",
		"filtered": "SELECT stddev(k) FILTER (WHERE k > 0), var_pop(n) FILTER (WHERE k IS NULL) FROM spread",
		"joined":   "SELECT b.note, " + variancesOf("a.price") + " FROM sale a JOIN picked b ON a.n = b.k GROUP BY 1",
		"one row":  "SELECT " + variancesOf("k") + " FROM spread WHERE k % 2000000 > 0 AND abs(k::bigint) < 2",
		"no rows":  "SELECT " + variancesOf("k") + " FROM spread WHERE x < 0",
	}},
}

// methodModels has the model for a method that the standard one never chooses.
var methodModels = map[string]string{"repartition_join": "response"}

// checkMethods holds each method to being chosen, to one price, and to the rows of the plan that is chosen without it.
func checkMethods(t *testing.T, c *catalog.Catalog) {
	for _, m := range methodCases {
		config := rewriter.Config{Catalog: c, Model: methodModels[m.rules]}
		with := worldUnder(t, config)
		config.Disable = []string{m.rules}
		without := worldUnder(t, config)
		for name, query := range m.queries {
			t.Run(m.rules+"/"+name, func(t *testing.T) {
				chosen, err := with.optimizer.Optimize(t.Context(), query)
				check(t, err)
				plain, err := without.optimizer.Optimize(t.Context(), query)
				check(t, err)
				priced, err := with.optimizer.Price(chosen.Query)
				check(t, err)
				if tree := notation.Tree(chosen.Query.Root); !strings.Contains(tree, m.shows) || chosen.Cost >= plain.Cost {
					t.Errorf("costs %v against %v, and is to show %s:\n%s", chosen.Cost, plain.Cost, m.shows, tree)
				}
				if math.Abs(priced.Cost-chosen.Cost) > chosen.Cost/1000 {
					t.Errorf("found at %v, and priced at %v", chosen.Cost, priced.Cost)
				}
				form := "bag"
				if strings.Contains(query, "ORDER BY") && strings.Contains(query, "LIMIT") {
					form = "list"
				}
				want := without.rows(t, form, query)
				for _, text := range []string{query, notation.Print(chosen.Query)} {
					if got := with.rows(t, form, text); got != want || !strings.Contains(got, " rows:") {
						t.Errorf("%s\ngot %s\nwant %s", text, got, want)
					}
				}
			})
		}
	}
}

func TestMethodsAtEmbeddedSites(t *testing.T) { checkMethods(t, methodsCatalog(t)) }

func TestMethodsAtPostgreSQL(t *testing.T) {
	c, server := methodsCatalog(t), pgtest.Start(t)
	for _, at := range c.Sites {
		at.DSN = server.Database(t)
	}
	_, err := filling.Sites(t.Context(), c, filling.Options{})
	check(t, err)
	checkMethods(t, c)
	w := standardWorld(t, c)
	for query, want := range map[string]string{ // no table can hold their first columns
		"SELECT pg_sleep(0), k FROM spread LIMIT 3": "3 rows:",
		"(SELECT ROW(id, score) FROM post ORDER BY id LIMIT 3) UNION ALL SELECT ROW(n, n) FROM sale WHERE k = 8 LIMIT 50": "4 rows:",
	} {
		if got := w.rows(t, "bag", query); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", query, got)
		}
	}
}

// PostgreSQL 15 may repeat a row of an EXISTS where a collation makes the values of a unique index equal.
func TestLocalKeysNeedOneSpelling(t *testing.T) {
	for collation, reduced := range map[string]bool{"": true, "COLLATE loose": false} {
		schema := `CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
			CREATE TABLE tag (name text PRIMARY KEY);
			CREATE TABLE use (name text ` + collation + `); CREATE INDEX ON use (name)`
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "schema.sql"), []byte(schema), 0o600))
		c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: `
schema: schema.sql
tables: {tag: {rows: 10}, use: {rows: 1000000, columns: {name: {distinct: 100000}}}}`}, dir)
		check(t, err)
		p, err := standardWorld(t, c).optimizer.Optimize(t.Context(),
			"SELECT n FROM tag LEFT JOIN (SELECT name, count(*) AS n FROM use GROUP BY 1) u ON u.name = tag.name")
		check(t, err)
		if tree := notation.Tree(p.Query.Root); strings.Count(tree, "scan[tag]") > 1 != reduced {
			t.Errorf("with %q the plan is %s", collation, tree)
		}
	}
}

func TestMethodsThatAreNotChosen(t *testing.T) {
	w := standardWorld(t, methodsCatalog(t))
	for _, m := range []struct{ why, query, hides string }{
		{"the range is wide", "SELECT a.n, b.note FROM sale a JOIN picked b ON a.k = b.k", "AS high"},
		{"the range is unknown", "SELECT a.k, b.note FROM sale a JOIN recent b ON a.k = b.unmeasured", "AS high"},
		{"sites may order texts differently", "SELECT a.n, b.note FROM sale a JOIN recent b ON a.code = b.code", "AS high"},
		{"the keys are few", "SELECT a.n, b.note FROM sale a JOIN picked b ON a.k = b.k WHERE b.k BETWEEN 1 AND 5000", "bit_or"},
		{"a decimal has no bits", "SELECT a.n, b.note FROM sale a JOIN picked b ON a.price = b.k", "bit_or"},
		{"a NULL on the right decides NOT IN", "SELECT b.note FROM picked b WHERE b.k NOT IN (SELECT k FROM sale)", "bit_or"},
		{"a bound may overflow on rows that have no match", "SELECT b.k, a.code FROM recent b LEFT JOIN sale a ON a.n = b.unmeasured AND a.k <= b.k * 2", "AS high"},
		{"the key and its reference differ in type", "SELECT id, score FROM vote JOIN author ON id = wide ORDER BY voted, id LIMIT 5", "sort[voted, wide]"},
		{"floats would lose their digits", "SELECT var_samp(x) FROM spread", "square_exactly"},
	} {
		p, err := w.optimizer.Optimize(t.Context(), m.query)
		check(t, err)
		if tree := notation.Tree(p.Query.Root); strings.Contains(tree, m.hides) {
			t.Errorf("%s, yet the plan is %s", m.why, tree)
		}
	}
}
