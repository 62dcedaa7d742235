package rewriter_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter"
)

const twoSites = `
sites: {east: {}, west: {}}
tables:
  dept: {at: east, rows: 20, key: id, columns: {id: integer, name: text, budget: numeric}}
  emp:
    rows: 5000
    key: id
    columns: {id: integer, dept: integer, name: text, hired: date}
    fragments:
      emp1: {where: id < 100, at: east}
      emp2: {where: id >= 100, at: west}
`

func open(t testing.TB, config rewriter.Config, pack string) (*rewriter.Optimizer, error) {
	t.Helper()
	var err error
	if config.Catalog, err = catalog.Parse(diag.Source{Text: twoSites}, "."); err != nil {
		t.Fatal(err)
	}
	config.RuleSources = []diag.Source{{Name: "mine.rules", Text: pack}}
	return rewriter.New(config)
}

// repeat writes a line n times; its arguments are the line's number, from 1, and that of the one before.
func repeat(n int, line string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, line+"\n", i+1, i)
	}
	return b.String()
}

func TestRunawayRulesAreStopped(t *testing.T) {
	const query = "SELECT name FROM dept WHERE id > 1 AND budget < 7 UNION ALL SELECT name FROM dept ORDER BY 1"
	const selection = "select[p](r)\nlet q = concat(p, p)\n"
	for _, c := range []struct{ name, phase, rule, want string }{
		{"a growing tree", "normalize", "select[p](r) => select[p](distinct(select[p](r)))", "does not come to an end"},
		{"a doubled subscript", "normalize", "sort[k](r) => sort[concat(k, k)](r)", "limit of 1000000 items"},
		{"a doubled subscript", "explore", "sort[k](r) => sort[concat(k, k)](r)", "limit of 1000000 items"},
		{"doubled inputs", "normalize", "union_all(ps...) => union_all(ps..., ps...)", "limit of 1000000 operators"},
		{"doubled inputs", "explore", "union_all(ps...) => union_all(ps..., ps...)", "limit of 1000000 items"},
		{"doubling lets", "normalize", "select[a0](r)\n" + repeat(60, "let a%d = concat(a%[2]d, a%[2]d)") + "=> select[a60](r)", "limit of 1000000 items"},
		{"doubling withs", "normalize", "distinct(a0)\n" + repeat(60, "with a%d = union_all(a%[2]d, a%[2]d)") + "=> a60", "limit of 20000 parts"},
		{"a doubled expression", "normalize", "gt(a, b) => gt(coalesce(a, a), b)", "past the limit of"},
		{"nested loops", "normalize", selection + "if " + strings.Repeat("any(q, ", 30) + "false" + strings.Repeat(")", 30) + "\n=> r", "limit of 50000000 steps"},
		{"nested maps", "normalize", selection + "=> select[" + strings.Repeat("map(q, ", 30) + "q" + strings.Repeat(")", 30) + "](r)", "limit of 1000000 items"},
		{"many fors", "explore", selection + repeat(40, "for x%d_%d in q") + "=> distinct(r)", "limit of 100000 replacements"},
	} {
		t.Run(c.name+" in "+c.phase, func(t *testing.T) {
			o, err := open(t, rewriter.Config{Bare: true}, "rule runaway in "+c.phase+" {\n"+c.rule+"\n}")
			if err == nil {
				_, err = o.Optimize(t.Context(), query)
			}
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "mine.rules:") {
				t.Errorf("got %v, want an error in mine.rules with %q", err, c.want)
			}
		})
	}
}

func TestWithMayTakeTheNameOfAnEarlierLoopVariable(t *testing.T) {
	o, err := open(t, rewriter.Config{Bare: true}, `rule early_distinct in explore {
		distinct(union_all(parts...))
		with each = union_all(distinct(x) for x in parts)
		with x = distinct(each)
		=> x
	}`)
	if err == nil {
		_, err = o.Optimize(t.Context(), "SELECT name FROM dept")
	}
	if err != nil {
		t.Error(err)
	}
}

func TestContextEndsLongRewriting(t *testing.T) {
	slow := formula.Func0("slow()", "Takes its time.", func(*formula.Env) bool { time.Sleep(100 * time.Microsecond); return false })
	guard := strings.Repeat("any([a, b], ", 24) + "slow()" + strings.Repeat(")", 24)
	o, err := open(t, rewriter.Config{Bare: true, Timeout: time.Millisecond, Functions: []formula.Function{slow}},
		"rule dawdle in normalize {\ngt(a, b)\nif "+guard+"\n=> lt(b, a)\n}")
	if err != nil {
		t.Fatal(err)
	}
	const query = "SELECT name FROM dept WHERE id > 1"
	if _, err := o.Rewrite(t.Context(), query, rewriter.RewriteOptions{}); err == nil || !strings.Contains(err.Error(), "time ran out") {
		t.Errorf("with a time-out: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := o.Optimize(ended, query); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := o.Optimize(ended, "SELECT name FROM dept"); err != nil {
		t.Errorf("a query that is soon rewritten should still get a plan: %v", err)
	}
}

func TestPlanDoesNotDoubleAtEachOperator(t *testing.T) {
	model := diag.Source{Name: "mine.cost", Text: "model mine extends free { cost distinct = 1 }"}
	o, err := open(t, rewriter.Config{Bare: true, ModelSource: model}, "rule twice in explore { distinct(r) => intersect(r, r) }")
	if err != nil {
		t.Fatal(err)
	}
	p, err := o.Optimize(t.Context(), strings.Repeat("distinct(", 40)+"dept"+strings.Repeat(")", 40))
	if err != nil {
		t.Fatal(err)
	}
	if n := p.Root.Rel.Census().Nodes; n > 100 || !strings.Contains(strings.Join(p.Warnings, "\n"), "repeated its parts") {
		t.Errorf("the plan has %d operators, and the warnings %q", n, p.Warnings)
	}
}

func TestDoublingLetsOfAModelAreRefused(t *testing.T) {
	text := "model mine extends free {\nlet x0 = 1\n" + repeat(60, "let x%d = x%[2]d + x%[2]d") + "cost ship = x60\n}"
	_, err := open(t, rewriter.Config{Bare: true, ModelSource: diag.Source{Name: "mine.cost", Text: text}}, "")
	if err == nil || !strings.Contains(err.Error(), "limit of 10000 times") {
		t.Errorf("got %v", err)
	}
}

func TestSitesAreLimited(t *testing.T) {
	for n, refused := range map[int]bool{1000: false, 1001: true} {
		_, err := catalog.Parse(diag.Source{Text: "sites:\n" + repeat(n, "  s%d_%d: {}")}, ".")
		if (err != nil && strings.Contains(err.Error(), "limit of 1000 sites")) != refused {
			t.Errorf("%d sites: %v", n, err)
		}
	}
}
