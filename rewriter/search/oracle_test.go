package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter/internal/fixpoint"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

// problem is a random catalog and a query over it.
type problem struct{ catalog, query string }

func randomProblem(random *rand.Rand, tables int, fragments bool) problem {
	site := func() string { return fmt.Sprint("s", random.IntN(3)) }
	var yaml, from strings.Builder
	fmt.Fprintf(&yaml, "result: s0\nsites: {s0: {}, s1: {speed: 2}, s2: {}}\nnetwork: {latency: %g, bandwidth: 1e6}\ntables:\n", random.Float64()/100)
	var where, visible []string
	for i := range tables {
		rows, name := 10+random.IntN(1<<(4+random.IntN(14))), fmt.Sprint("t", i)
		fmt.Fprintf(&yaml, "  %s:\n    rows: %d\n    key: id\n    columns: {id: integer, a: {type: integer, distinct: %d}, b: {type: integer, distinct: %d}, c: text}\n",
			name, rows, 1+random.IntN(rows), 1+random.IntN(10))
		if random.IntN(2) == 0 {
			yaml.WriteString("    indexes: [a]\n")
		}
		switch layout := random.IntN(6); {
		case layout == 0 && fragments:
			fmt.Fprintf(&yaml, "    fragments: {%s_low: {where: id < 9, at: %s}, %[1]s_high: {where: id >= 9, at: %[3]s}}\n", name, site(), site())
		case layout == 1:
			yaml.WriteString("    at: [s1, s2]\n")
		default:
			fmt.Fprintf(&yaml, "    at: %s\n", site())
		}
		if i == 0 {
			from.WriteString(name)
			visible = append(visible, name)
			continue
		}
		column := func() string { return []string{"id", "a"}[random.IntN(2)] }
		other := func() string { return visible[random.IntN(len(visible))] }
		on := fmt.Sprintf("%s.%s = %s.%s", name, column(), other(), column())
		switch random.IntN(10) {
		case 0:
			fmt.Fprintf(&from, " LEFT JOIN %s ON %s", name, on)
			continue
		case 1:
			where = append(where, fmt.Sprintf("%s EXISTS (SELECT FROM %s WHERE %s)", []string{"", "NOT"}[random.IntN(2)], name, on))
			continue
		case 2:
			on += fmt.Sprintf(" AND %s.b < %s.b", name, other())
		case 3:
			on += fmt.Sprintf(" AND %s.b = %d", name, i)
		}
		fmt.Fprintf(&from, " JOIN %s ON %s", name, on)
		visible = append(visible, name)
	}
	query := fmt.Sprintf("SELECT * FROM %s WHERE %s", &from, strings.Join(append(where, "true"), " AND "))
	if random.IntN(2) == 0 {
		query = strings.Replace(query, "*", "t0.c, "+visible[len(visible)-1]+".b", 1)
	}
	return problem{yaml.String(), query}
}

// search plans a problem from its text, after tune has had its say about the search.
func (p problem) search(t *testing.T, set *rules.Set, model *costfns.Model, strategy string, tune func(*search)) *plan.Plan {
	t.Helper()
	cat, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: p.catalog}, "")
	if err != nil {
		t.Fatal(err)
	}
	q, err := sql.Bind(diag.Source{Name: "query", Text: p.query}, cat)
	if err != nil {
		t.Fatal(err)
	}
	driver := fixpoint.Driver{Machine: set.NewMachine(q.Columns, model.NewEstimator())}
	for _, phases := range set.Pipeline.Rewrite {
		q.Root = driver.Run([]rules.Index{set.Index(phases...)}, q.Root)
	}
	s := NewSpace(cat, set, model).newSearch(t.Context(), q, Options{Strategy: strategy, At: cat.Result})
	tune(s)
	found, err := s.run()
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// solve is a search that has to be complete.
func (p problem) solve(t *testing.T, set *rules.Set, model *costfns.Model, strategy string, tune func(*search)) *plan.Plan {
	t.Helper()
	found := p.search(t, set, model, strategy, tune)
	if !found.Search.Complete {
		t.Fatalf("%s: %v\n%s\n%s", strategy, found.Warnings, p.catalog, p.query)
	}
	return found
}

func load(t *testing.T, model string, disable ...string) (*rules.Set, *costfns.Model) {
	t.Helper()
	set, err := rules.Load(rules.Options{Disable: disable})
	if err != nil {
		t.Fatal(err)
	}
	costs, err := costfns.Load(costfns.Options{Model: model, Operators: set.Operators})
	if err != nil {
		t.Fatal(err)
	}
	return set, costs
}

func (p problem) wantSameCost(t *testing.T, got, want *plan.Plan) {
	t.Helper()
	if math.Abs(got.Cost-want.Cost) > 1e-7*want.Cost {
		t.Fatalf("cost %g, but firing the rules finds %g\n%s\n%s\n%s\n%s",
			got.Cost, want.Cost, p.catalog, p.query, notation.Print(got.Query), notation.Print(want.Query))
	}
}

func TestEnumeratorFindsWhatFiringTheRulesFinds(t *testing.T) {
	for i, setting := range []struct {
		model   string
		disable []string
	}{
		{"standard", nil}, {"bytes", nil}, {"response", nil},
		{"standard", []string{"commute_join"}}, {"standard", []string{"associate_joins"}},
		{"standard", []string{"exchange_joins"}}, {"bytes", []string{"narrow_join_inputs"}},
	} {
		t.Run(fmt.Sprint(setting), func(t *testing.T) {
			t.Parallel()
			set, model := load(t, setting.model, setting.disable...)
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for n := range 40 {
				p := randomProblem(random, 2+n%5, true)
				p.wantSameCost(t, p.solve(t, set, model, Auto, func(*search) {}), p.solve(t, set, model, Exhaustive, func(*search) {}))
			}
		})
	}
}

// Branch and bound must lose nothing among the orders, sites, copies, methods and direct semijoins. It does not
// carry sort orders from join to join, and leaves the open-ended rules to work around its winners.
func TestBoundsLoseNothing(t *testing.T) {
	for i, name := range []string{"standard", "bytes", "response"} {
		set, model := load(t, name, "use_merge_join")
		for _, rule := range set.Rules {
			openEnded := rule.Laws == nil && rule.Within > 0 && (rule.Phase == "regroup" || rule.Phase == "reduce")
			rule.Disabled = rule.Disabled || openEnded
		}
		random := rand.New(rand.NewPCG(2, uint64(i)))
		for n := range 40 {
			p := randomProblem(random, 3+n%4, false)
			bounded := p.solve(t, set, model, Auto, func(s *search) { s.loader.Limits.Small, s.loader.Limits.Scattered, s.sharingTrials = 0, 0, 0 })
			p.wantSameCost(t, bounded, p.solve(t, set, model, Exhaustive, func(s *search) { s.sharingTrials = 0 }))
		}
	}
}
