package differential

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/random"
)

func TestAnUnsoundRuleIsCaughtAndNamed(t *testing.T) {
	wrong := diag.Source{Name: "wrong.rules", Text: "rule forget_distinct in normalize { distinct(r) => r }"}
	world := random.NewWorld(2)
	judge, err := site.Open(t.Context(), "", site.Write)
	must(t, err)
	defer judge.Close()
	must(t, judge.Exec(t.Context(), world.Script))
	p, err := newPlanner(rewriter.Config{Catalog: load(t, world), RuleSources: []diag.Source{wrong}})
	must(t, err)
	defer p.runner.Close()
	for range 200 {
		if complaint := try(t.Context(), judge, []*planner{p}, world.Query(true)); complaint != "" {
			if !strings.Contains(complaint, "any one of: forget_distinct") {
				t.Errorf("the rule is not named:\n%s", complaint)
			}
			return
		}
	}
	t.Error("every query passed")
}
