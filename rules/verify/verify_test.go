package verify_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/verify"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the search makes much garbage and keeps little
	m.Run()
}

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

// each verifies the rules of a file of testdata, or with no name the standard ones.
func each(t *testing.T, name string, options verify.Options, judge func(*testing.T, verify.Result)) {
	t.Helper()
	var text []byte
	if name != "" {
		var err error
		if text, err = os.ReadFile(filepath.Join("testdata", name)); err != nil {
			t.Fatal(err)
		}
	}
	set := load(t, string(text))
	for _, rule := range set.Rules {
		if rule.Standard && name != "" {
			continue
		}
		t.Run(rule.Name, func(t *testing.T) {
			t.Parallel()
			result, err := verify.Rule(t.Context(), set, rule, options)
			if err != nil {
				t.Fatal(err)
			}
			judge(t, result)
		})
	}
}

func passes(t *testing.T, result verify.Result) {
	t.Helper()
	if c := result.Counterexample; c != nil {
		t.Fatalf("%s\n%s", c.Problem, c)
	} else if result.Verdict != verify.Passed || result.Trials < verify.MinTrials {
		t.Fatalf("%+v", result)
	}
}

func TestStandardRulesPass(t *testing.T) {
	each(t, "", verify.Options{Trials: verify.MinTrials}, passes)
}

func TestRightRulesPass(t *testing.T) {
	each(t, "right.rules", verify.Options{Trials: verify.MinTrials}, passes)
}

func TestWrongRulesAreRefuted(t *testing.T) {
	// More trials than by default cost nothing here, and keep the test from turning on the luck of one seed.
	each(t, "wrong.rules", verify.Rough(5*verify.DefaultTrials), func(t *testing.T, result verify.Result) {
		if result.Verdict != verify.Refuted {
			t.Fatalf("%+v", result)
		}
	})
}

const commuteLeft = "left_join[on](l, r) => left_join[on](r, l)"

func TestRuleThatNeverFiresIsUntested(t *testing.T) {
	t.Parallel()
	if result := check(t, ruleOf("not(p)\nif len(args(p)) > 1000\n=> p"), verify.Options{}); result.Verdict != verify.Untested {
		t.Errorf("%+v", result)
	}
}

func TestWhatCannotBeTestedIsNamed(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"select[p](lock_rows[l](r)) => lock_rows[l](select[p](r))":             "lock_rows",
		"delete_rows[c; a](distinct(r), s, t) => delete_rows[c; a](r, s, t)":   "delete_rows",
		"recursive_union[n; c](distinct(r), s) => recursive_union[n; c](r, s)": "recursive_union",
		"distinct(r: function_scan) => r":                                      "generate_series",
		"project_set[items](distinct(r)) => project_set[items](r)":             "generate_series",
		"is_null(x: whole_row) => false":                                       "whole_row",
	} {
		if result := check(t, ruleOf(body), verify.Options{Trials: verify.MinTrials}); result.Verdict != verify.Untested || !strings.Contains(result.Reason, want) {
			t.Errorf("%s: %+v", body, result)
		}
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
	t.Parallel()
	options := verify.Options{DSN: pgtest.Start(t).Database(t), Trials: verify.MinTrials}
	if result := check(t, ruleOf("full_join[on](l, r) => full_join[on](r, l)"), options); result.Verdict != verify.Passed {
		t.Errorf("%+v", result)
	}
	// Each script runs, whichever database found it, and leaves nothing in the way of the next.
	var scripts string
	for body, dsn := range map[string]string{
		commuteLeft:              options.DSN,
		"like(x, p) => eq(x, p)": "",
		"sub(add(a, b), b) => a": "",
		"project_set[items](distinct(r)) => project_set[items](r)": options.DSN,
		"distinct(r) => r": "",
		"limit[n; _](r)\nif len(n) == 1 && number(n[0]) > 50\n=> r": "",
	} {
		result := check(t, ruleOf(body), verify.Options{DSN: dsn})
		if result.Verdict != verify.Refuted {
			t.Fatalf("%s: %+v", body, result)
		}
		scripts += result.Counterexample.String()
	}
	pgtest.Exec(t, options.DSN, scripts)
}

func TestCancelledSearchHasNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set := load(t, "")
	if _, err := verify.Rule(ctx, set, set.Rules[0], verify.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
