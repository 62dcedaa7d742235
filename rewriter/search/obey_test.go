package search_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/random"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search"
)

func optimize(t *testing.T, config rewriter.Config, yaml, query string) (*rewriter.Optimizer, *plan.Plan) {
	t.Helper()
	var err error
	if config.Catalog, err = catalog.Parse(diag.Source{Name: "catalog.yaml", Text: yaml}, ""); err != nil {
		t.Fatal(err)
	}
	optimizer, err := rewriter.New(config)
	if err != nil {
		t.Fatal(err)
	}
	p, err := optimizer.Optimize(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", config.Strategy, err, yaml, query)
	}
	return optimizer, p
}

// priced reads a plan and prices it as it is written.
func priced(t *testing.T, o *rewriter.Optimizer, text string) *plan.Plan {
	t.Helper()
	q, err := o.Read(diag.Source{Name: "saved.plan", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	p, err := o.Price(q)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func pack(text string) []diag.Source { return []diag.Source{{Name: "own.rules", Text: text}} }

// local prices rows that are read or joined, and nothing else.
var local = diag.Source{Name: "local.cost", Text: "model local extends free {\n cost scan = rows\n cost join = rows / 1e9\n}"}

func alike(a, b float64) bool { return math.Abs(a-b) <= 1e-9*b }

// star joins t0 with some smaller tables, of which the last is the one to begin with.
func star(tables int) (yaml string, from []string, where string) {
	yaml = "result: s0\nsites: {s0: {}, s1: {}, s2: {}}\ntables:\n"
	for i := range tables {
		yaml += fmt.Sprintf("  t%d: {rows: %d, at: s%d, columns: {a: {type: int, distinct: 5000}, b: int}}\n", i, 5000*(tables-i), i%3)
		if from = append(from, fmt.Sprint("t", i)); i > 0 {
			where += fmt.Sprintf("t0.a + %d = t%[1]d.a AND ", i)
		}
	}
	return yaml, from, fmt.Sprintf(" WHERE %st%d.b = 1", where, tables-1)
}

func starQuery(tables int) (yaml, query string) {
	yaml, from, where := star(tables)
	return yaml, "SELECT t0.b FROM " + strings.Join(from, ", ") + where
}

func TestLawsAreObeyed(t *testing.T) {
	const laws = `rule commute in explore { join[on](l, r) if %s => join[on](r, l) law commutative(join) }
		rule associate in explore {
			join[p](join[q](a, b), c)
			let inner = filter(p, !reads(#, a))
			if len(inner) > 0 && %s
			=> join[concat(q, without(p, inner))](a, join[inner](b, c))
			law associative(join)
		}`
	yaml, query := starQuery(5)
	model := diag.Source{Name: "joins.cost", Text: "model joins extends free { cost join = rows }"}
	cost := func(strategy, rules string) float64 {
		return searched(t, rewriter.Config{ModelSource: model, Strategy: strategy, Disable: []string{"joins"}, RuleSources: pack(rules)}, yaml, query)
	}
	free, fixed := searched(t, rewriter.Config{ModelSource: model}, yaml, query), cost(search.Auto, "")
	if free > 0.9*fixed {
		t.Fatalf("reordering gains too little to tell: %g and %g", free, fixed)
	}
	for guards, want := range map[[2]string]float64{
		{"true", "true"}: free, {"rows(l) >= 0", "rows(a) >= 0"}: free,
		{"rows(l) < 0", "rows(a) < 0"}: fixed, {"false", "false"}: fixed, {"len(on) > 7", "len(q) > 7"}: fixed,
	} {
		for _, strategy := range []string{search.Auto, search.Exhaustive} {
			if got := cost(strategy, fmt.Sprintf(laws, guards[0], guards[1])); !alike(got, want) {
				t.Errorf("%s with the guards %q costs %g, want %g", strategy, guards, got, want)
			}
		}
	}
}

func TestRuleActsTheSameHoweverItIsSpelt(t *testing.T) {
	const reduce = `rule own in reduce {
		join[on](l, r)
		if reducible(l, r, on)
		with keys = distinct(project[columns_read(r, on)](r))
		with reduced = semi_join[on](l, keys)
		%s
	}`
	yaml, query := starQuery(9)
	cost := func(rules string) float64 {
		return searched(t, rewriter.Config{Model: "bytes", Disable: []string{"reduce_left", "reduce_right", "use_fetch_join"}, RuleSources: pack(rules)}, yaml, query)
	}
	plain, named := cost(fmt.Sprintf(reduce, "=> join[on](reduced, r)")), cost(fmt.Sprintf(reduce, "with x = join[on](reduced, r) with y = x => y"))
	if without := cost(""); !alike(plain, named) || plain >= without {
		t.Errorf("costs %g, and %g through names; %g without the rule", plain, named, without)
	}
}

func TestRuleSeesEveryOrderUnlessItSaysOtherwise(t *testing.T) {
	// It empties a join that no cheap plan has, and so makes any plan that has it the cheapest.
	const rule = `rule own in explore %s {
		j: join[_](join[_](a, b), c)
		if rows(a) == %d && rows(b) == %d && rows(c) == %d
		=> empty(j)
	}`
	for _, c := range []struct {
		tables         int
		bound          string
		used, complete bool
	}{{8, "", true, true}, {8, "within 8 tables", true, true}, {8, "within 6 tables", false, true}, {14, "", false, false}} {
		yaml, query := starQuery(c.tables)
		_, p := optimize(t, rewriter.Config{ModelSource: local, Disable: []string{"semijoin"}, RuleSources: pack(fmt.Sprintf(rule, c.bound, 5000*c.tables, 5000*(c.tables-1), 5000*(c.tables-2)))}, yaml, query)
		named := strings.Contains(strings.Join(p.Warnings, "\n"), "own saw only the cheapest orders")
		if used := !slices.Contains(p.Fragments(), "t1"); used != c.used || p.Search.Complete != c.complete || named == c.complete {
			t.Errorf("%+v: reads %v, warnings %q", c, p.Fragments(), p.Warnings)
		}
	}
}

func TestEstimatesDoNotDependOnTheOrderOfFrom(t *testing.T) {
	config := rewriter.Config{ModelSource: diag.Source{Name: "lopsided.cost", Text: "model lopsided extends standard { rows join = left.rows + right.rows / 7 }"}}
	dice := rand.New(rand.NewPCG(5, 5))
	for _, tables := range []int{4, 8} {
		yaml, from, where := star(tables)
		var first *plan.Plan
		for range 4 {
			dice.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
			_, p := optimize(t, config, yaml, "SELECT t0.b FROM "+strings.Join(from, ", ")+where)
			if first == nil {
				first = p
			} else if !alike(p.Root.Rows, first.Root.Rows) || !alike(p.Cost, first.Cost) {
				t.Errorf("FROM %v: %g rows at %g, but before %g at %g", from, p.Root.Rows, p.Cost, first.Root.Rows, first.Cost)
			}
		}
	}
}

func TestSavedPlanHasThePriceThatItWasFoundAt(t *testing.T) {
	dice := rand.New(rand.NewPCG(6, 6))
	for n := range 18 {
		config := rewriter.Config{Model: []string{"standard", "bytes", ""}[n%3]}
		if config.Model == "" {
			config.ModelSource = diag.Source{Name: "wide.cost", Text: "model wide extends bytes { cost table, scan, join = bytes }"}
		}
		yaml, query := search.RandomProblem(dice, 2+n%7)
		optimizer, p := optimize(t, config, yaml, query)
		if saved := priced(t, optimizer, notation.Print(p.Query)); !alike(saved.Cost, p.Cost) {
			t.Errorf("found at %g, and priced as %+v\n%s\n%s", p.Cost, saved, yaml, notation.Print(p.Query))
		}
	}
}

func TestPlansForAnySQLAreReadBackAtTheirPrice(t *testing.T) {
	for _, seed := range []uint64{8, 11, 22, 25, 29, 48, 80, 115} {
		world, folder := random.NewWorld(seed), t.TempDir()
		for name, text := range world.Files {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		c, err := catalog.Load(filepath.Join(folder, random.CatalogFile))
		if err != nil {
			t.Fatal(err)
		}
		queries := make([]string, 20)
		for i := range queries {
			queries[i] = world.Query(false).SQL
		}
		for _, model := range []string{"standard", "bytes"} {
			optimizer, err := rewriter.New(rewriter.Config{Catalog: c, Model: model})
			if err != nil {
				t.Fatal(err)
			}
			for _, query := range queries {
				p, err := optimizer.Optimize(t.Context(), query)
				if err != nil {
					t.Fatalf("world %d: %v\n%s", seed, err, query)
				}
				if saved := priced(t, optimizer, notation.Print(p.Query)); math.Abs(saved.Cost-p.Cost) > p.Cost/1000 {
					t.Errorf("world %d under %s: found at %g, and priced at %g\n%s", seed, model, p.Cost, saved.Cost, query)
				}
			}
		}
	}
}

// Unnesting copies the outer joins, so two blocks have sets of tables in common.
func TestEveryStrategyPlansJoinsThatAreCopied(t *testing.T) {
	for _, tables := range []int{3, 7} {
		yaml, query := starQuery(tables)
		for _, strategy := range rewriter.Strategies() {
			if strategy != search.Exhaustive {
				_, p := optimize(t, rewriter.Config{Strategy: strategy}, yaml, query+" AND EXISTS (SELECT FROM t1 w WHERE w.a = t2.b HAVING count(*) > 1)")
				if len(p.Fragments()) != tables {
					t.Errorf("%s reads %v", strategy, p.Fragments())
				}
			}
		}
	}
}

func TestBoundsThatCutTheSearchAreNamed(t *testing.T) {
	const swap = "rule swap_below in regroup within 3 tables {\n join[p](join[q](a, b), c) => join[p](c, join[q](b, a))\n}"
	for tables, want := range map[int]bool{4: false, 8: true} { // a join of four keeps all its orders anyway
		yaml, query := starQuery(tables)
		_, p := optimize(t, rewriter.Config{RuleSources: pack(swap)}, yaml, query)
		if got := slices.Contains(p.Bounded, "swap_below within 3 tables"); got != want || !p.Search.Complete {
			t.Errorf("%d tables: bounded are %q, and the search is %+v", tables, p.Bounded, p.Search)
		}
	}
}

func TestEqualColumnsAreSentOnce(t *testing.T) {
	const yaml = `
result: hq
sites: {hq: {}, far: {}}
tables:
  a: {at: far, rows: 1000, key: [x], columns: {x: int}}
  b: {at: far, rows: 1000, key: [y], columns: {y: int, z: int}}`
	both := diag.Source{Name: "both.cost", Text: "model both extends bytes { width ship = input.width }"}
	for _, c := range []struct {
		config rewriter.Config
		want   float64
	}{{rewriter.Config{Model: "bytes"}, 8000}, {rewriter.Config{ModelSource: both}, 12000}} {
		if _, p := optimize(t, c.config, yaml, "SELECT x, y, z FROM a JOIN b ON x = y"); !alike(p.Cost, c.want) || !alike(p.Shipped.Bytes, c.want) {
			t.Errorf("%s: costs %g and ships %g bytes, want %g", p.Model, p.Cost, p.Shipped.Bytes, c.want)
		}
	}
}

func TestAStrategyThatTheLawsRuleOutSaysSo(t *testing.T) {
	yaml, query := starQuery(3)
	_, p := optimize(t, rewriter.Config{Strategy: "greedy", Disable: []string{"commute_join"}}, yaml, query)
	if len(p.Warnings) != 1 || !strings.HasPrefix(p.Warnings[0], "greedy was not applied") {
		t.Errorf("the warnings are %q", p.Warnings)
	}
}

// The enumerator has rules build their trees in scratch memory, where one split's tree takes the place of another's.
func TestGuardEstimatesTheTreeThatItsRuleHasBuilt(t *testing.T) {
	// If it ever fires, its replacement is refused, since that lacks the columns of r.
	const rule = `rule own in reduce {
		join[on](l, r)
		with all = project[columns(r)](r)
		if rows(all) != rows(r) || distinct_values(all, columns(r)) != distinct_values(r, columns(r))
		=> join[on](l, project[[]](r))
	}`
	yaml, query := starQuery(9)
	if with, without := searched(t, rewriter.Config{RuleSources: pack(rule)}, yaml, query), searched(t, rewriter.Config{}, yaml, query); !alike(with, without) {
		t.Errorf("costs %g with a rule whose guard is never true, and %g without", with, without)
	}
}

func TestRuleThatShipsDoesNotShipItsOwnResultAgain(t *testing.T) {
	const rule = `rule own in explore { join[on](l, r) => join[on](ship["s2"](l), ship["s2"](r)) }`
	yaml, query := starQuery(2)
	if _, p := optimize(t, rewriter.Config{RuleSources: pack(rule)}, yaml, query); !p.Search.Complete {
		t.Errorf("the search did not come to an end: %q", p.Warnings)
	}
}

func TestAnAggregateThatReadsTwoOuterQueriesHasAPlan(t *testing.T) {
	const yaml = "tables: {t: {rows: 60, key: id, columns: {id: int, g: int, x: int}}}"
	_, p := optimize(t, rewriter.Config{Timeout: time.Second}, yaml, `SELECT (SELECT a.id FROM t a WHERE 0 = (
		SELECT count(*) FROM t b WHERE b.g = a.g AND b.x > s.x AND EXISTS (SELECT FROM t c WHERE c.x < a.x))) FROM t s`)
	if !alike(p.Root.Rows, 60) {
		t.Errorf("the plan gives %g rows", p.Root.Rows)
	}
}
