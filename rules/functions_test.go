package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules"
)

// oddArguments has, for each sort, values that few functions are meant for.
var oddArguments = map[formula.Sort][]string{
	formula.Relation: {"n", "r"}, formula.Relations: {"inputs(n)", "inputs(r)"},
	formula.Scalar: {"x", "sql.null()"}, formula.List: {"xs", "[]", "[sql.int(1)]", "columns(n)"},
	formula.Number: {"-1", "0/0"},
}

// A user's rule may call any function on any node: it must answer, or refuse with a place.
func TestFunctionsTakeAnyValueOfTheirSorts(t *testing.T) {
	var pack strings.Builder
	for _, f := range rules.Functions() {
		calls := []string{""}
		for _, sort := range f.Params {
			choices := oddArguments[sort]
			if choices == nil {
				choices = []string{map[bool]string{true: "true", false: `"odd"`}[sort == formula.Constant(true).Sort()]}
			}
			var longer []string
			for _, call := range calls {
				for _, choice := range choices {
					longer = append(longer, call+", "+choice)
				}
			}
			calls = longer
		}
		for _, call := range calls {
			fmt.Fprintf(&pack, "rule r%d in explore { n: (select | project | sort)[xs](r)\n for x in xs\n let _v = %s(%s)\n if x != x && r != r => n }\n",
				pack.Len(), f.Name(), strings.TrimPrefix(call, ", "))
		}
	}
	set, err := rules.Load(rules.Options{Sources: []diag.Source{{Name: "odd.rules", Text: pack.String()}}})
	if err != nil {
		t.Fatal(err)
	}
	c, _ := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: tables}, ".")
	model, _ := costfns.Load(costfns.Options{Operators: set.Operators})
	q, err := sql.Bind(diag.Source{Text: "SELECT a + 1 AS n, random() FROM t, (SELECT count(*) AS k FROM u) v WHERE b > k AND b IN (1, NULL) ORDER BY b"}, c)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range set.Rules {
		for node := range q.Root.All() {
			if rule.Standard || node.Op != algebra.Select && node.Op != algebra.Project && node.Op != algebra.Sort {
				continue
			}
			func() {
				defer func() {
					fault := recover()
					if _, placed := fault.(*diag.Error); fault != nil && !placed {
						t.Errorf("%s at %s: %v", rule.Syntax.Clauses[1].Let.Value.Text, node.Op, fault)
					}
				}()
				set.NewMachine(q.Columns, model.NewEstimator()).Fire(rule, node)
			}()
		}
	}
}
