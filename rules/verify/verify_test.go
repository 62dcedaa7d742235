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

	"github.com/planwright/planwright/catalog"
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
	} else if result.Verdict != verify.Passed || result.Trials == 0 {
		t.Fatalf("%+v", result)
	}
}

func TestStandardRulesPass(t *testing.T) {
	each(t, "", verify.Brief(), passes)
}

func TestRightRulesPass(t *testing.T) {
	each(t, "right.rules", verify.Brief(), passes)
	each(t, "right_sql.rules", verify.Brief(), passes)
}

func TestWrongRulesAreRefuted(t *testing.T) {
	// More trials than by default cost nothing here, and keep the test from turning on the luck of one seed.
	for _, name := range []string{"wrong.rules", "wrong_sql.rules"} {
		each(t, name, verify.Rough(5*verify.DefaultTrials), func(t *testing.T, result verify.Result) {
			if result.Verdict != verify.Refuted {
				t.Fatalf("%+v", result)
			}
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"`$a > $b` => `$a - $b > 0`":                                                  "operator does not exist",
		"`$a || $b`\nif type(a) == \"text\" => `$a + $b`":                             `type(a) is "text"`,
		"`$a > $b`\nif type(a) == \"integer\" && type(b) == type(a) => `$a - $b > 0`": "out of range for integer",
	} {
		if c := check(t, ruleOf(body), verify.Rough(0)).Counterexample; c == nil || !strings.Contains(c.Problem, want) {
			t.Errorf("%s: %v", body, c)
		}
	}
}

// shop verifies the rules of shop.rules whose names match.
func shop(t *testing.T, glob string, options verify.Options) map[string]verify.Result {
	t.Helper()
	var err error
	if options.Catalog, err = catalog.LoadLayout("testdata/shop.sql"); err != nil {
		t.Fatal(err)
	}
	set, err := rules.Load(rules.Options{Files: []string{"testdata/shop.rules"}, Schema: options.Catalog})
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]verify.Result{}
	for _, rule := range set.Rules {
		if matches, _ := filepath.Match(glob, rule.Name); matches && !rule.Standard {
			if results[rule.Name], err = verify.Rule(t.Context(), set, rule, options); err != nil {
				t.Fatal(err)
			}
		}
	}
	return results
}

func TestOwnTables(t *testing.T) {
	t.Parallel()
	results := shop(t, "*", verify.Options{Trials: verify.MinTrials})
	for name, result := range results {
		if !strings.HasPrefix(name, string(result.Verdict)) {
			t.Errorf("%s: %+v", name, result)
		}
	}
	for name, want := range map[string]string{
		"untested_summary": "declare turnover as a view", "untested_function": "the body of grade", "untested_without_rows": "constraints of area",
	} {
		if !strings.Contains(results[name].Reason, want) {
			t.Errorf("%s: %+v", name, results[name])
		}
	}
}

func TestOwnTablesOnPostgreSQL(t *testing.T) {
	t.Parallel()
	options := verify.Brief()
	options.DSN = pgtest.Start(t).Database(t)
	if result := shop(t, "passed_by_labels", options)["passed_by_labels"]; !strings.Contains(result.Reason, `type "stage" does not exist`) {
		t.Errorf("%+v", result)
	}
	ddl, err := os.ReadFile("testdata/shop.sql")
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Exec(t, options.DSN, string(ddl)+`INSERT INTO buyer VALUES (77, NULL, 'a@b', 'de'); INSERT INTO shop."Sale" VALUES (77, 1, 100, 'open', now())`)
	for name, want := range map[string]verify.Verdict{"passed_by_labels": verify.Passed, "untested_function": verify.Passed, "refuted_by_parent": verify.Refuted} {
		result := shop(t, name, options)[name]
		if result.Verdict != want {
			t.Errorf("%s: %+v", name, result)
		} else if want == verify.Refuted {
			pgtest.Exec(t, options.DSN, result.Counterexample.String())
		}
	}
	// This fails if the stored rows have changed.
	pgtest.Exec(t, options.DSN, `SELECT 1 / (array_agg(id) IS NOT DISTINCT FROM '{77}')::integer FROM buyer JOIN shop."Sale" ON buyer_id = id`)
}

func TestRuleAboutATableNeedsTheCatalog(t *testing.T) {
	set := load(t, ruleOf("distinct(t: `TABLE buyer`) => t"))
	if result, err := verify.Rule(t.Context(), set, set.Unbound[0], verify.Options{}); err != nil || !strings.Contains(result.Reason, "no catalog") {
		t.Errorf("%+v, %v", result, err)
	}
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
		"`gcd($a, $b)` => `gcd($b, $a)`":                                       "with --dsn",
	} {
		if result := check(t, ruleOf(body), verify.Brief()); result.Verdict != verify.Untested || !strings.Contains(result.Reason, want) {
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
	options := verify.Brief()
	options.DSN = pgtest.Start(t).Database(t)
	if result := check(t, ruleOf("full_join[on](l, r) => full_join[on](r, l)"), options); result.Verdict != verify.Passed {
		t.Errorf("%+v", result)
	}
	if result := check(t, ruleOf("`gcd($a, $b)` => `gcd($b, $a)`"), options); result.Verdict != verify.Passed {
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
