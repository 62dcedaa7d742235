package costfns_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

func optimizer(t *testing.T, config rewriter.Config) (*rewriter.Optimizer, error) {
	var err error
	if config.Catalog, err = catalog.Load("testdata/catalog.yaml"); err != nil {
		t.Fatal(err)
	}
	return rewriter.New(config)
}

func price(t *testing.T, config rewriter.Config, tree string) (*plan.Plan, error) {
	o, err := optimizer(t, config)
	if err != nil {
		return nil, err
	}
	q, err := o.Read(diag.Source{Name: "plan", Text: tree})
	if err != nil {
		return nil, err
	}
	return o.Price(q)
}

// TestModels prices the first line of each input under the model that follows it. Arguments set parameters.
func TestModels(t *testing.T) {
	datadriven.RunTest(t, "testdata/models", func(t *testing.T, d *datadriven.TestData) string {
		tree, model, _ := strings.Cut(d.Input, "\n")
		config := rewriter.Config{ModelSource: diag.Source{Name: "my.cost", Text: model}, Params: map[string]float64{}}
		for _, arg := range d.CmdArgs {
			var value float64
			d.ScanArgs(t, arg.Key, &value)
			config.Params[arg.Key] = value
		}
		p, err := price(t, config, tree)
		if err != nil {
			return err.Error()
		}
		out := fmt.Sprintf("cost %.6g, rows %.6g", p.Cost, p.Root.Rows)
		for _, part := range p.Root.Parts {
			if part.Name != "" {
				out += fmt.Sprintf(", %s %.6g", part.Name, part.Value)
			}
		}
		return out
	})
}

func TestWidthsOfComputedTexts(t *testing.T) {
	for expression, want := range map[string]float64{
		"upper(body)": 40, "concat(body, 'ab')": 42, "left(body, 5)": 5, "left(body, 500)": 40, "left(body, -1)": 40,
		"substring(body, 3, 7)": 7, "substr(body, 3)": 40,
	} {
		if p, err := price(t, rewriter.Config{Model: "free"}, "project["+expression+" AS x](note)"); err != nil {
			t.Error(err)
		} else if p.Root.Bytes != want {
			t.Errorf("%s has %g bytes, want %g", expression, p.Root.Bytes, want)
		}
	}
}

func TestStandardEstimates(t *testing.T) {
	for tree, want := range map[string]float64{
		"select[a = 5](r)":                1000 / 50,
		"select[a > 75](r)":               1000 * (100 - 75) / 100,
		"select[10 > a](r)":               1000 * 10 / 100,
		"select[a > 20 AND a < 50](r)":    300,
		"select[a = 5 AND b = 1](r)":      1000 * 0.02 * 0.1,
		"select[a = 5 OR b = 1](r)":       1000 * (0.02 + 0.1 - 0.02*0.1),
		"select[a IN (1, 2, 3)](r)":       3 * 20,
		"select[a % 4 = 1](r)":            1000 / 4,
		"select[a % 4 IN (1, 2)](r)":      1000 / 2,
		"select[NOT a = 5](r)":            980,
		"select[skewed = 1](r)":           600,
		"select[skewed = 2](r)":           400 / 10,
		"select[bunched < 15](r)":         1000 * 1.5 / 4,
		"select[sparse IS NULL](r)":       250,
		"join(r, s)":                      1000 * 50,
		"join[a = k](r, s)":               1000,
		"join[b = f](r, s)":               1000 * 50 / 10,
		"semi_join[b = f](r, s)":          1000 * 5 / 10,
		"union_all(s, s)":                 100,
		"aggregate[b; count(*) AS n](r)":  10,
		"limit[7](r)":                     7,
		"limit[CAST(7 AS bigint)](r)":     7,
		"left_join[a = k AND f = 1](r,s)": 1000,

		// One row in five has a match, and the others are padded.
		"select[k IS NULL](left_join[a = k](r, select[f = 1](s)))": 800,

		// The least value is the most common.
		"select[down <= 0](votes)":             990,
		"select[down > 0](votes)":              10,
		"select[down < 1](votes)":              990,
		"select[down >= 0](votes)":             1000,
		"select[a <= 0](r)":                    1000 / 50,
		"select[a >= 100](r)":                  1000 / 50,
		"join[r.skewed = o.skewed](r, r AS o)": 600*600 + 400*400/10,

		// An instant is placed as if all zones were UTC, and an expression is tried on the column's values.
		"select[seen >= '2024-12-21'](visit)":                                     1000,
		"select[seen < DATE '2023-01-11'](visit)":                                 1000,
		"distinct(project[date_trunc('month', seen) AS m](visit))":                24,
		"distinct(project[to_char(seen AT TIME ZONE 'CET', 'YYYY') AS y](visit))": 2,
		"distinct(project[seen::date AS d](select[seen >= '2024-12-21'](visit)))": 10,
		"select[extract(dow FROM seen) = 1](visit)":                               73000.0 / 7,
		"select[split_part(mail, '@', 2) = 'x'](visit)":                           73000 * 0.75,
		"select[lower(mail) = 'b@y'](visit)":                                      1,
		"select[seen > now() - interval '10 days'](visit)":                        1000,
		"select[seen >= current_date - 10](visit)":                                1000,
		"select[seen > now()](visit)":                                             73000.0 / 3,
		// One that we cannot compute is not taken to be false of them all.
		"select[tags @> ARRAY['a']](visit)":  73000 / 4,
		"select[about ->> 'k' = 'v'](visit)": 73000 / 200,

		// One common value is still one value.
		"join[r.skewed = o.skewed](select[skewed = 1](r), select[skewed = 1](r AS o))": 600 * 600,

		// Bounds that are sent for a range follow from rows that are written out, and move with a constant.
		"semi_join[a <= high](r, aggregate[; min(v) AS low, max(w) AS high](project[v, v + 10 AS w](values[v integer; (5), (40)])))": 500,

		// A column keeps its values under another name or a wider type.
		"select[x = 5](project[a::bigint AS x](r))": 1000 / 50,

		// The columns of a key tell all rows apart.
		"join[line.doc = o.doc AND line.n = o.n](line, line AS o)": 90000,
		"select[doc = 1](line)": 3,

		// Two columns have no more combinations than their table has rows.
		"join[up = p AND uq = q](uses, pair)":                                             8000,
		"join[up = p AND uq = q](select[up < 50](uses), select[p < 50](pair))":            4000,
		"join[up = p AND k = p AND uq = q](join[up = k](uses, s), pair)":                  4000,
		"join[k = p AND uq = q](join[up = k](uses, s), pair)":                             4000,
		"join[up = k AND b = f](join(uses, r), s)":                                        8000 * 1000 * 50 / 100 / 10,
		"join[r.a = o.a AND r.sparse = m](r, aggregate[o.a; max(o.sparse) AS m](r AS o))": 50 * 0.75,
		// A join that reads one table's columns keeps or drops all the repeats of that table's row.
		"aggregate[k; count(*) AS n](semi_join[f = b](join[up = k](uses, s), select[b = 1](r)))": 50 / 5,
		// The range of some keys drops nothing that their list has left.
		"semi_join[up >= low AND up <= high](semi_join[up = p](uses, distinct(project[p](select[p < 50](pair)))), " +
			"aggregate[; min(p) AS low, max(p) AS high](select[p < 50](pair)))": 4000,
		// A Bloom filter of them does not either.
		"semi_join[up % 7 = word AND (bits | (1::bigint << up % 63)) = bits](semi_join[up = p](uses, distinct(project[p](select[p < 50](pair)))), " +
			"aggregate[word; bit_or(mask) AS bits](project[p % 7 AS word, 1::bigint << p % 63 AS mask](select[p < 50](pair))))": 4000,
		// A reduction is counted once, also where its keys lead a join.
		"join[up = k](project[up](hash_join[up = k](project[k](s), uses)), s)": 4000,
	} {
		if p, err := price(t, rewriter.Config{Model: "free"}, tree); err != nil {
			t.Error(err)
		} else if got := p.Root.Rows; got < want*0.999 || got > want*1.001 {
			t.Errorf("%s has %g rows, want %g", tree, got, want)
		}
	}
}

// A formula that is not finite is an error, so it is enough that each query has a plan.
func TestStandardModelsStayFinite(t *testing.T) {
	for _, model := range costfns.Standard() {
		o, err := optimizer(t, rewriter.Config{Model: model})
		if err != nil {
			t.Fatal(err)
		}
		for _, query := range []string{
			"SELECT DISTINCT v FROM X WHERE v = 1 OR v > 5 OR v IN (7, 8) OR v IS NULL",
			"SELECT * FROM X WHERE v >= 5 AND v <= 5 ORDER BY v LIMIT 0",
			"SELECT x.v, count(*) FROM X x JOIN X y ON x.v = y.v LEFT JOIN r ON a = x.v GROUP BY x.v",
			"SELECT * FROM r WHERE a IN (SELECT v FROM X) AND NOT EXISTS (SELECT 1 FROM X WHERE v = b)",
			"SELECT v FROM X WHERE v <> 5 INTERSECT SELECT v FROM X",
		} {
			for _, table := range []string{"vacant", "valueless", "flat"} {
				if _, err := o.Optimize(t.Context(), strings.ReplaceAll(query, " X", " "+table)); err != nil {
					t.Errorf("%s, %s, %s: %v", model, table, query, err)
				}
			}
		}
	}
}
