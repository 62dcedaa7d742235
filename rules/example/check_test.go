package example_test

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/example"
)

func TestWhatAnExampleLeavesOpen(t *testing.T) {
	const (
		twice   = "distinct(distinct(r)) => distinct(r)"
		commute = "join[on](l, r) => join[on](r, l)"
		negate  = "not(lt(a, b)) => ge(a, b)"
		some    = "`(SELECT count(*) FROM $r) > 0` => `EXISTS (SELECT FROM $r)`"
		mean    = "`sum($x)::numeric / count($x)` => `avg($x)`"
		groups  = "`SELECT DISTINCT $xs... FROM $r` => `SELECT $xs... FROM $r GROUP BY $xs...`"
		between = "`$x BETWEEN $a AND $a` => `$x = $a`"
		differs = "gives something else"
	)
	for _, c := range []struct{ name, rule, before, after, finding string }{
		{"below the root", twice, "limit[1](distinct(distinct(emp)))", "limit[1](distinct(emp))", ""},
		{"only once", twice, "distinct(distinct(distinct(emp)))", "distinct(emp)", differs},
		{"no firing", twice, "distinct(emp)", "distinct(emp)", "does not fire"},
		{"another fragment", twice, "distinct(distinct(emp1))", "distinct(emp2)", differs},
		{"not empty", twice, "distinct(distinct(emp))", "empty", "it gives `distinct(emp)`"},
		{"order of conjuncts", commute, "join[dur = sal AND resp = title](asg, pay)", "join[resp = title AND dur = sal](pay, asg)", ""},
		{"order of inputs", commute, "join(pay as a, pay as b)", "join(pay as a, pay as b)", differs},
		{"the other alias", commute, "join[a.sal < b.sal](pay as a, pay as b)", "join[b.sal < a.sal](pay as b, pay as a)", differs},
		{"order of columns", twice, "distinct(distinct(project[eno, title](emp)))", "distinct(project[title, eno](emp))", ""},
		{"order of sort keys", twice, "distinct(distinct(sort[eno, title](emp)))", "distinct(sort[title, eno](emp))", differs},
		{"inner names", twice, "project[n AS m](distinct(distinct(project[-sal AS n](pay))))", "project[k AS m](distinct(project[-sal AS k](pay)))", ""},
		{"result names", twice, "distinct(distinct(project[dur AS a, -dur AS b](asg)))", "distinct(project[dur AS b, -dur AS a](asg))", differs},
		{"constants", twice, "distinct(distinct(values[n integer; (1)]))", "distinct(values[n integer; (2)])", differs},
		{"outer columns", twice, "apply(pay, distinct(distinct(select[resp = title](asg))))", "apply(pay, distinct(select[resp = pno](asg)))", differs},
		{"expression", negate, "NOT dur < 12 OR resp = 'x'", "dur >= 12 OR resp = 'x'", ""},
		{"wrong expression", negate, "NOT dur < 12", "dur > 12", "it gives `dur >= 12`"},
		{"two tables", negate, "NOT asg.dur < pay.sal", "asg.dur >= pay.sal", ""},
		{"scalar in a tree", negate, "select[NOT dur < 12](asg)", "select[dur >= 12](asg)", ""},
		{"place of a mistake", twice, "distinct(empp)", "emp", "mine.rules:3:19: unknown table"},
		{"unknown column", negate, "NOT durr < 12 AND resp = 'x'", "true", `did you mean "dur"`},
		{"no text", negate, "", "", "mine.rules:3:"},
		{"columns lost", "select[_](r) => project[[]](r)", "select[dur > 1](asg)", "asg", "lacks the output columns"},
		{"subquery", some, "(SELECT count(*) FROM asg WHERE asg.eno = emp.eno) > 0", "EXISTS (SELECT 1 FROM asg WHERE asg.eno = emp.eno)", ""},
		{"another subquery", some, "(SELECT count(*) FROM asg WHERE dur > 1) > 0", "EXISTS (SELECT FROM asg WHERE dur > 2)", "it gives `SELECT EXISTS (SELECT 1 FROM asg"},
		{"subquery in a query", some, "SELECT ename FROM emp WHERE (SELECT count(*) FROM pay) > 0", "SELECT ename FROM emp WHERE EXISTS (TABLE pay)", ""},
		{"scalar beside a subquery", negate, "NOT sal < (SELECT max(dur) FROM asg WHERE resp = title)", "sal >= (SELECT max(dur) FROM asg WHERE resp = title)", ""},
		{"aggregates", mean, "sum(dur)::numeric / count(dur)", "avg(dur)", ""},
		{"another aggregate", mean, "sum(dur)::numeric / count(dur)", "max(dur)", differs},
		{"conjuncts", between, "dur BETWEEN 3 AND 3 AND resp = 'x'", "resp = 'x' AND dur = 3", ""},
		{"query", groups, "SELECT DISTINCT resp, dur + 1 FROM asg WHERE dur > 2", "SELECT resp, dur + 1 FROM asg WHERE dur > 2 GROUP BY 2, 1", ""},
		{"order of a query's columns", groups, "SELECT DISTINCT resp, pno FROM asg", "SELECT pno, resp FROM asg GROUP BY 1, 2", differs},
		{"a query's keys", groups, "SELECT DISTINCT resp FROM asg", "SELECT resp FROM asg GROUP BY resp, pno", differs},
		{"a query's condition", groups, "SELECT DISTINCT resp FROM asg WHERE dur > 2", "SELECT resp FROM asg GROUP BY resp", differs},
		{"query for a scalar rule", negate, "SELECT eno FROM asg WHERE NOT dur < 12 ORDER BY dur", "SELECT eno FROM asg WHERE dur >= 12 ORDER BY dur", ""},
		{"query and tree", twice, "distinct(distinct(project[sal](pay)))", "SELECT DISTINCT sal FROM pay", ""},
		{"mistake in a query", groups, "SELECT DISTINCT rsp FROM asg", "", "mine.rules:3:26: column"},
		{"mistake beside an aggregate", mean, "sum(durr) + count(dur)", "", "mine.rules:3:14: column"},
		{"too long", twice, strings.Repeat("distinct(", 500), "emp", "limit of 4000 bytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "rule mine in normalize {\n" + c.rule + "\nexample `" + c.before + "` => `" + c.after + "`\n}"
			set, model := load(t, rules.Options{Sources: []diag.Source{{Name: "mine.rules", Text: text}}})
			got := example.Check(set, set.Rules[0], nil, model).Error()
			if !strings.Contains(got, c.finding) || c.finding == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.finding)
			}
		})
	}
}
