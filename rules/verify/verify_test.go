package verify_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/verify"
)

func load(t *testing.T, text string) *rules.Set {
	t.Helper()
	set, err := rules.Load(rules.Options{Sources: []diag.Source{{Name: "mine.rules", Text: text}}})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// check verifies the first rule of a text.
func check(t *testing.T, text string, options verify.Options) verify.Result {
	t.Helper()
	set := load(t, text)
	result, err := verify.Rule(t.Context(), set, set.Rules[0], options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func ruleOf(body string) string { return "rule mine in normalize {\n" + body + "\n}" }

func TestStandardRulesPass(t *testing.T) {
	set := load(t, "")
	for _, rule := range set.Rules {
		t.Run(rule.Name, func(t *testing.T) {
			t.Parallel()
			result, err := verify.Rule(t.Context(), set, rule, verify.Options{Trials: verify.MinTrials})
			if err != nil {
				t.Fatal(err)
			} else if c := result.Counterexample; c != nil {
				t.Fatalf("%s\n%s", c.Problem, c)
			} else if result.Verdict != verify.Passed || result.Trials < verify.MinTrials {
				t.Fatalf("%+v", result)
			}
		})
	}
}

const commuteLeft = "left_join[on](l, r) => left_join[on](r, l)"

func TestVerdicts(t *testing.T) {
	for body, want := range map[string]verify.Verdict{
		commuteLeft:                                   verify.Refuted,
		"sort[_](r) => r":                             verify.Refuted,
		"is_true(p) => p":                             verify.Refuted,
		"mul(_, 0) => 0":                              verify.Refuted,
		"project[_](r) => r":                          verify.Refuted,
		"except_all(l, r) => except(l, r)":            verify.Refuted,
		"apply_semi[on](l, r) => semi_join[on](l, r)": verify.Refuted,
		"select[p](limit[n; m](r)) => limit[n; m](select[p](r))":                             verify.Refuted,
		"limit[n; m](union_all(xs...)) => union_all(limit[n; m](x) for x in xs)":             verify.Refuted,
		"union_all(select[p](r), select[q](r)) => select[sql.or(sql.and(p), sql.and(q))](r)": verify.Refuted,
		"union_all(select[p](l), select[p](r)) => select[p](union_all(l, r))":                verify.Passed,
		"union_all(join[p](a, b), join[p](a, c)) => join[p](a, union_all(b, c))":             verify.Passed,
		"add(a, 0) => a": verify.Passed,
		"distinct(r)\nif len(columns(r)) > 1000\n=> r": verify.Untested,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			if result := check(t, ruleOf(body), verify.Options{}); result.Verdict != want {
				t.Errorf("want %s, got %+v", want, result)
			}
		})
	}
}

func TestCounterexampleIsSmallAndRepeats(t *testing.T) {
	first, second := check(t, ruleOf(commuteLeft), verify.Options{Seed: 3}), check(t, ruleOf(commuteLeft), verify.Options{Seed: 3})
	if !reflect.DeepEqual(first, second) {
		t.Errorf("one seed gave\n%s\nand\n%s", first.Counterexample, second.Counterexample)
	}
	if c := first.Counterexample; len(c.Before.Rows)+len(c.After.Rows) > 2 || strings.Count(c.Before.SQL, "SELECT") > 1 {
		t.Errorf("not shrunk:\n%s", c)
	}
}

func TestPostgreSQL(t *testing.T) {
	options := verify.Options{DSN: pgtest.Start(t).Database(t), Trials: verify.MinTrials}
	if result := check(t, ruleOf("full_join[on](l, r) => full_join[on](r, l)"), options); result.Verdict != verify.Passed {
		t.Errorf("%+v", result)
	}
	result := check(t, ruleOf(commuteLeft), options)
	if result.Verdict != verify.Refuted {
		t.Fatalf("%+v", result)
	}
	pgtest.Exec(t, options.DSN, result.Counterexample.String())
}

func TestCancelledSearchHasNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set := load(t, "")
	if _, err := verify.Rule(ctx, set, set.Rules[0], verify.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
