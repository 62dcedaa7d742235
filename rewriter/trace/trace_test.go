package trace_test

import (
	"math"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func optimizer(disable ...string) *rewriter.Optimizer {
	return must(rewriter.New(rewriter.Config{Catalog: must(catalog.Load("../../examples/managers/catalog.yaml")), Disable: disable}))
}

func followAll(t *testing.T, o *rewriter.Optimizer, query string) (*trace.Trace, *plan.Plan) {
	record := trace.New(o.Rules().Rules...)
	return record, must(o.Optimize(trace.NewContext(t.Context(), record), query))
}

func TestFollowingEveryRule(t *testing.T) {
	o, lost := optimizer(), 0
	for _, query := range []string{
		"SELECT ename FROM emp, asg WHERE emp.eno = asg.eno AND NOT NOT resp = 'Manager'",
		"SELECT title, avg(dur) FROM emp LEFT JOIN asg USING (eno) GROUP BY title ORDER BY 2 LIMIT 3",
		"SELECT ename FROM emp WHERE NOT EXISTS (SELECT FROM asg WHERE asg.eno = emp.eno) UNION SELECT resp FROM asg",
	} {
		record, p := followAll(t, o, query)
		if plain := must(o.Optimize(t.Context(), query)); notation.Print(plain.Query) != notation.Print(p.Query) {
			t.Errorf("%s: tracing changed the plan", query)
		}
		for _, rule := range o.Rules().Rules {
			switch a := record.Why(rule); a.Verdict {
			case trace.Lost:
				lost++
				if a.Rival.Cost+a.Rival.Saved < (p.Cost+p.Saved)*(1-1e-9) {
					t.Errorf("%s: the rival of %s is cheaper than the plan", query, rule.Name)
				}
				if method := rule.Method(); method != nil && !strings.Contains(notation.Print(a.Rival.Query), method.Name+"[") {
					t.Errorf("%s: the rival of %s does not use it", query, rule.Name)
				}
			case trace.Missed:
				if a.Miss.Part == rules.Fired || a.Miss.Line < rule.Line {
					t.Errorf("%s: %s has the miss %+v", query, rule.Name, a.Miss)
				}
			default:
			}
		}
		for _, step := range record.Alternatives {
			step.Diff() // groups must be printable
		}
	}
	if lost == 0 {
		t.Error("no rule lost")
	}
}

// With one join, forcing a method is the same as having no other.
func TestRivalIsTheCheapest(t *testing.T) {
	const query = "join[emp.eno = asg.eno](scan[emp1], scan[asg1])"
	o := optimizer("semijoin")
	record, _ := followAll(t, o, query)
	a := record.Why(must(o.Rules().Find("use_nested_loop_join"))[0])
	alone := must(optimizer("semijoin", "use_hash_join", "use_merge_join", "use_index_join").Optimize(t.Context(), query))
	if a.Verdict != trace.Lost || math.Abs(a.Rival.Cost/alone.Cost-1) > 1e-9 {
		t.Errorf("got %+v, want a rival that costs %v", a, alone.Cost)
	}
}

func TestLastTreeIsTheResult(t *testing.T) {
	record := trace.New()
	const query = "SELECT ename FROM emp, asg WHERE emp.eno = asg.eno AND NOT NOT dur > 1 + 2"
	r := must(optimizer().Rewrite(trace.NewContext(t.Context(), record), query, rewriter.RewriteOptions{Through: "localize"}))
	if last := record.Rewrites[len(record.Rewrites)-1].Tree; !last.Equal(r.Query.Root) {
		t.Errorf("the trace ends with %s, and the result is %s", notation.Tree(last), notation.Tree(r.Query.Root))
	}
}
