package strategy_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

func optimize(t *testing.T, config rewriter.Config, yaml, query string) *plan.Plan {
	t.Helper()
	return optimizeIn(t.Context(), t, config, yaml, query)
}

func optimizeIn(ctx context.Context, t *testing.T, config rewriter.Config, yaml, query string) *plan.Plan {
	t.Helper()
	var err error
	if config.Catalog, err = catalog.Parse(diag.Source{Name: "catalog.yaml", Text: yaml}, ""); err != nil {
		t.Fatal(err)
	}
	optimizer, err := rewriter.New(config)
	if err != nil {
		t.Fatal(err)
	}
	p, err := optimizer.Optimize(ctx, query)
	if err != nil {
		t.Fatalf("%s: %v", config.Strategy, err)
	}
	return p
}

// chain gives n tables of unlike sizes over three sites, and their join.
func chain(n int) (yaml, query string) {
	yaml, query = "result: s0\nsites: {s0: {}, s1: {}, s2: {}}\ntables:\n", "SELECT t0.id FROM t0"
	for i := range n {
		yaml += fmt.Sprintf("  t%d: {at: s%d, rows: %d, key: id, columns: {id: integer, next: integer}}\n", i, i%3, 100+i*7919%5000)
		if i > 0 {
			query += fmt.Sprintf(" JOIN t%d ON t%d.next = t%[1]d.id", i, i-1)
		}
	}
	return yaml, query
}

func has(n *plan.Node, test func(*plan.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(n.All()), test)
}

func is(op *algebra.Op) func(*plan.Node) bool {
	return func(n *plan.Node) bool { return n.Rel.Is(op) }
}

func TestSeedRepeatsAndMatters(t *testing.T) {
	t.Parallel()
	yaml, query := chain(6)
	for _, name := range []string{"iterative-improvement", "annealing"} {
		under := func(seed uint64) string {
			record := trace.New()
			p := optimizeIn(trace.NewContext(t.Context(), record), t, rewriter.Config{Strategy: name, Seed: seed}, yaml, query)
			return strings.Join(record.Log, "\n") + "\n" + notation.Print(p.Query)
		}
		first := under(1)
		if again := under(1); again != first {
			t.Errorf("%s goes two ways for one seed:\n%s\n%s", name, first, again)
		}
		if under(2) == first {
			t.Errorf("%s goes the same way for two seeds:\n%s", name, first)
		}
	}
}

func TestLeftDeepPlansAreLeftDeep(t *testing.T) {
	t.Parallel()
	// Each site has a pair whose join is small, so the best plan is bushy.
	const yaml = `
sites: {x: {}, y: {}}
tables:
  a: {at: x, rows: 10, key: id, columns: {id: integer}}
  b: {at: x, rows: 90000, key: id, columns: {id: integer, k: {type: integer, distinct: 5}}}
  c: {at: y, rows: 90000, key: id, columns: {id: integer, k: {type: integer, distinct: 5}}}
  d: {at: y, rows: 10, key: id, columns: {id: integer}}`
	const query = "SELECT * FROM a, b, c, d WHERE a.id = b.id AND b.k = c.k AND c.id = d.id"
	bushy := func(n *plan.Node) bool { return n.Rel.Is(algebra.Join) && has(n.Inputs[1], is(algebra.Join)) }
	config := rewriter.Config{Disable: []string{"semijoin"}}
	if !has(optimize(t, config, yaml, query).Root, bushy) {
		t.Fatal("the best plan is left-deep anyway")
	}
	config.LeftDeep = true
	for _, config.Strategy = range rewriter.Strategies() {
		if p := optimize(t, config, yaml, query); has(p.Root, bushy) {
			t.Errorf("%s is bushy:\n%s", config.Strategy, notation.Print(p.Query))
		}
	}
}

// selective is a join for which a semijoin or a fetch pays well.
const (
	selective = `
result: x
sites: {x: {}, y: {}}
tables:
  few: {at: x, rows: 20, key: id, columns: {id: integer, note: {type: text, width: 90000}}}
  many: {at: y, rows: 90000, key: id, columns: {id: integer, note: text}}`
	selectiveQuery = "SELECT * FROM few JOIN many ON few.id = many.id"
)

func TestDisabledRuleHasNoEffect(t *testing.T) {
	t.Parallel()
	named := func(op string) func(*plan.Node) bool {
		return func(n *plan.Node) bool { return strings.HasSuffix(n.Rel.Op.Name, op) }
	}
	for rule, effect := range map[string]func(*plan.Node) bool{
		"reduce_*": is(algebra.SemiJoin), "use_*fetch_join": named("fetch_join"), "use_index_join": named("index_join"),
	} {
		shown := false
		for _, name := range rewriter.Strategies() {
			config := rewriter.Config{Strategy: name, Model: "bytes"}
			shown = shown || has(optimize(t, config, selective, selectiveQuery).Root, effect)
			config.Disable = []string{rule}
			if p := optimize(t, config, selective, selectiveQuery); has(p.Root, effect) {
				t.Errorf("%s does what %s would:\n%s", name, rule, notation.Print(p.Query))
			}
		}
		if !shown {
			t.Errorf("%s has no effect when it is enabled", rule)
		}
	}
}

func TestEachObjectivePicksItsOwnPlan(t *testing.T) {
	t.Parallel()
	// Meeting at z takes 100 and 60 side by side; b by way of x takes 60 and then 60.
	const yaml = `
result: z
sites: {x: {}, y: {}, z: {}}
tables:
  a: {at: x, rows: 100, key: id, columns: {id: integer}}
  b: {at: y, rows: 60, key: id, columns: {id: integer}}`
	const query = "SELECT a.id FROM a JOIN b ON a.id = b.id"
	under := func(objective, yaml, query string) *plan.Plan {
		model := diag.Source{Name: "m.cost", Text: "model m {\n cost ship = rows\n minimize " + objective + "\n}"}
		return optimize(t, rewriter.Config{ModelSource: model}, yaml, query)
	}
	for objective, want := range map[string]float64{"total": 120, "response": 60 + 40, "busiest": 60, "bytes": 480} {
		if p := under(objective, yaml, query); p.Cost != want {
			t.Errorf("the least %s is %g, want %g:\n%s", objective, p.Cost, want, notation.Print(p.Query))
		}
	}
	for objective, want := range map[string]float64{"messages": 1, "total + messages": 2, "total + 1e6 * messages": 1} {
		if p := under(objective, selective, selectiveQuery); p.Shipped.Messages != want {
			t.Errorf("the least %s takes %g messages, want %g", objective, p.Shipped.Messages, want)
		}
	}
}

func TestEveryStrategyPlansLargeAndDisconnectedJoins(t *testing.T) {
	yaml, long := chain(70)
	for _, name := range rewriter.Strategies() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := rewriter.Config{Strategy: name}
			p := optimize(t, config, yaml, "SELECT * FROM t0, t1, t2, t3, t4 WHERE t0.next = t1.id AND t2.next = t3.id")
			if len(p.Fragments()) != 5 || !strings.Contains(fmt.Sprint(p.Warnings), "no condition joins") {
				t.Errorf("the disconnected query reads %v, with the warnings %q", p.Fragments(), p.Warnings)
			}
			if name == "exhaustive" {
				config.Timeout = 200 * time.Millisecond // its budget would last for minutes
			}
			if p = optimize(t, config, yaml, long); len(p.Fragments()) != 70 || p.Search.Complete {
				t.Errorf("the long join reads %d tables, and complete is %v", len(p.Fragments()), p.Search.Complete)
			}
		})
	}
}

func TestAlternativesAreDifferentStrategies(t *testing.T) {
	t.Parallel()
	got := map[string]bool{}
	for _, p := range optimize(t, rewriter.Config{Model: "bytes", Alternatives: 20}, selective, selectiveQuery).Alternatives {
		got[fmt.Sprint(p.Moves())] = true
	}
	want := []string{
		"[from x, ask y for the matches in many]",
		"[from y, ask x for the matches in few ship few ⋈ many from y to x]",
		"[ship few from x to y ship few ⋈ many from y to x]",
		"[ship few from x to y ship reduced many from y to x]",
		"[ship many from y to x]",
	}
	if listed := slices.Sorted(maps.Keys(got)); !slices.Equal(listed, want) {
		t.Errorf("got\n%s", strings.Join(listed, "\n"))
	}
}
