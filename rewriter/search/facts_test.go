package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

func modelOf(t *testing.T, set *rules.Set, statements string) *costfns.Model {
	t.Helper()
	model, err := costfns.Load(costfns.Options{Source: diag.Source{Name: "m.cost", Text: "model m {\n" + statements + "\n}"}, Operators: set.Operators})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Of many sites, those that store nothing stand for each other, unless a formula can tell them apart.
func TestFormulasSingleOutOneOfManySites(t *testing.T) {
	set, _ := load(t, "free")
	var sites []string
	for i := range 40 {
		sites = append(sites, fmt.Sprintf("s%d: {}", i))
	}
	p := problem{query: "SELECT count(*) FROM t", catalog: fmt.Sprintf(`
result: s0
sites: {fast: {speed: 50, custom: {rate: 2}}, %s}
network:
  custom: {toll: 100, fee: 1}
  links: [{between: [s1, s20], custom: {toll: 3}}, {between: [s20, s0], custom: {toll: 4}}]
tables: {t: {at: s1, columns: {a: integer}}}`, strings.Join(sites, ", "))}
	for statements, want := range map[string]float64{
		`cost ship = link.custom.toll + link.custom.fee`:                                     9,
		"messages ship = link.custom.toll\ncost ship = messages":                             7,
		`cost ship = link.custom.unstated + 2`:                                               1,
		`cost ship = sender.name == "s17" || site.name == "s17" ? 1 : 100`:                   2,
		`cost ship = sender.name endsWith "33" || site.name endsWith "33" ? 2 : 100`:         4,
		`cost ship = sender.speed > 1 ? sender.custom.rate : site.speed > 1 ? 1 : 100`:       3,
		"cost ship = 1\ncost aggregate = site.name in [\"s8\", \"s9\"] ? 5 : 100":            7,
		"let here = site.name\ncost ship = 1\ncost aggregate = here == \"s30\" ? 6 : 100":    8,
		"cost ship = 1\ncost scan = 10\ncost aggregate = 2 * input.cost":                     31,
		"cost ship = 1\ncost scan = 10\ncost aggregate = 2 * input.cost\nminimize 2 * total": 62,
	} {
		if got := p.solve(t, set, modelOf(t, set, statements), Auto, func(*search) {}).Cost; got != want {
			t.Errorf("%s: cost %g, want %g", statements, got, want)
		}
	}
}

const shop = `
tables:
  orders: {rows: 1000000, key: id, indexes: [placed], columns: {id: integer, customer: {type: integer, distinct: 100000}, placed: date}}
  customers: {rows: 100000, key: id, indexes: [id], columns: {id: integer, name: text}}`

func TestLimitPrefersAPipelinedPlan(t *testing.T) {
	set, model := load(t, "postgresql")
	const join = "SELECT name, placed FROM orders o JOIN customers c ON c.id = o.customer"
	for ending, want := range map[string]string{
		"": "hash_join", " LIMIT 10": "index_join", " LIMIT 900000": "hash_join", " LIMIT 10 OFFSET 900000": "hash_join",
		" ORDER BY name, placed LIMIT 10": "hash_join",
	} {
		found := problem{shop, join + ending}.solve(t, set, model, Auto, func(*search) {})
		if text := notation.Print(found.Query); !strings.Contains(text, want) {
			t.Errorf("%q: no %s in\n%s", ending, want, text)
		}
		wantPartsToAddUp(t, found)
	}
}

func wantPartsToAddUp(t *testing.T, p *plan.Plan) {
	t.Helper()
	var sum, size float64
	for n := range p.Root.All() {
		for _, part := range n.Parts {
			sum, size = sum+part.Value, size+math.Abs(part.Value)
		}
	}
	if math.Abs(sum-p.Cost-p.Saved) > 1e-9*size || p.Cost < 0 {
		t.Errorf("the parts add up to %g, and the plan costs %g\n%s", sum, p.Cost, notation.Print(p.Query))
	}
}

// With indexes, fetches, orders and outer joins too, pruning loses nothing under a row goal, and a plan has one price.
func TestRowGoalsLoseNothing(t *testing.T) {
	set, model := load(t, "postgresql", "semijoin")
	random := rand.New(rand.NewPCG(5, 1))
	for n := range 45 {
		p := randomProblem(random, 2+n%3, n%2 == 0)
		p.query += []string{" LIMIT 3", " ORDER BY t0.a LIMIT 3", " LIMIT 20 OFFSET 5", ""}[n%4]
		var space *Space
		found := p.solve(t, set, model, Auto, func(s *search) { space, s.sharingTrials = s.Space, 0 })
		p.wantSameCost(t, found, p.solve(t, set, model, Exhaustive, func(s *search) { s.sharingTrials = 0 }))
		wantPartsToAddUp(t, found)
		again, err := space.Price(found.Query, "s0")
		if err != nil {
			t.Fatal(err)
		}
		p.wantSameCost(t, again, found)
	}
}

func TestALimitOverTooManySplitsIsNotComplete(t *testing.T) {
	set, model := load(t, "postgresql")
	p := randomWorld(rand.New(rand.NewPCG(6, 1)), 5).problem()
	for query, cut := range map[string]bool{
		p.query: false, p.query + " LIMIT 1": true, strings.Replace(p.query, "t0.v", "sum(t0.v)", 1) + " GROUP BY t0.k0 LIMIT 1": false,
	} {
		found := problem{p.catalog, query}.search(t, set, model, Auto, func(s *search) { s.loader.Limits.Small, s.loader.Limits.Kept = 0, 2 })
		if warned := strings.Contains(strings.Join(found.Warnings, "\n"), "a limit chose among"); warned != cut || cut && found.Search.Complete {
			t.Errorf("%s: the warnings are %v", query, found.Warnings)
		}
	}
}
