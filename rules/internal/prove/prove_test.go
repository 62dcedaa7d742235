package prove

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/internal/provetest"
)

var update = flag.Bool("update", false, "rewrite the list of the standard rules that are proved")

const provedList = "testdata/proved.txt"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// each tries to prove the rules of a file, or with no path the standard ones.
func each(t *testing.T, path string, judge func(*testing.T, *rules.Rule, Result)) {
	program := provetest.Solver(t, "z3")
	set, err := rules.Load(rules.Options{Files: strings.Fields(path)})
	check(t, err)
	t.Run(filepath.Base(path), func(t *testing.T) {
		for _, rule := range set.Rules {
			if rule.Standard && path != "" {
				continue
			}
			t.Run(rule.Name, func(t *testing.T) {
				t.Parallel()
				result, err := Rule(t.Context(), set, rule, program, 5*time.Minute)
				check(t, err)
				if strings.Contains(result.Reason, "the solver") {
					t.Error(result.Reason)
				}
				judge(t, rule, result)
			})
		}
	})
}

func TestRightRulesAreProved(t *testing.T) {
	each(t, "testdata/right.rules", func(t *testing.T, rule *rules.Rule, result Result) {
		if !result.Proved {
			t.Error(result.Reason)
		}
		if strings.Contains(rule.Text, "IS NULL") != slices.Contains(result.Limits, noRowValues) {
			t.Errorf("the bounds are %q", result.Limits)
		}
	})
}

func TestAFailureSaysWhy(t *testing.T) {
	each(t, "testdata/unproved.rules", func(t *testing.T, rule *rules.Rule, result Result) {
		if result.Proved || !strings.Contains(result.Reason, rule.Doc) {
			t.Errorf("got %q, want %q", result.Reason, rule.Doc)
		}
	})
}

func TestNoWrongRuleIsProved(t *testing.T) {
	for _, path := range []string{"testdata/wrong.rules", "../../verify/testdata/wrong.rules", "../../verify/testdata/wrong_sql.rules"} {
		each(t, path, func(t *testing.T, rule *rules.Rule, result Result) {
			if result.Proved {
				t.Error(rule.Text)
			}
		})
	}
}

func TestTheOtherSolver(t *testing.T) {
	set, err := rules.Load(rules.Options{Files: []string{"testdata/right.rules", "testdata/unproved.rules"}})
	check(t, err)
	want := map[string]bool{"swap_parts": true, "lower_filter_of_sort": true, "wide_difference": true, "drop_right": false}
	for _, rule := range set.Rules {
		if proved, listed := want[rule.Name]; listed {
			result, err := Rule(t.Context(), set, rule, provetest.Solver(t, "cvc5"), time.Minute)
			if check(t, err); result.Proved != proved {
				t.Errorf("%s: proved %t %s", rule.Name, result.Proved, result.Reason)
			}
		}
	}
}

func TestStandardRules(t *testing.T) {
	var mutex sync.Mutex
	var proved []string
	logical, logicalProved := 0, 0
	each(t, "", func(_ *testing.T, rule *rules.Rule, result Result) {
		mutex.Lock()
		defer mutex.Unlock()
		if result.Proved {
			proved = append(proved, rule.Name)
		}
		if !slices.Contains(rule.Phases, "implement") {
			if logical++; result.Proved {
				logicalProved++
			}
		}
	})
	if t.Logf("%d of %d outside the implement phase are proved", logicalProved, logical); 2*logicalProved < logical {
		t.Fail()
	}
	slices.Sort(proved)
	if *update {
		check(t, os.WriteFile(provedList, []byte(strings.Join(proved, "\n")+"\n"), 0o600))
	}
	listed, err := os.ReadFile(provedList)
	check(t, err)
	for _, name := range strings.Fields(string(listed)) {
		// Another version of the solver may give up elsewhere.
		if provetest.Required() && !slices.Contains(proved, name) {
			t.Errorf("%s is no longer proved; -update takes it off the list", name)
		}
	}
}

func TestOthersCanCheckTheObligations(t *testing.T) {
	set, err := rules.Load(rules.Options{Files: []string{"testdata/right.rules"}})
	check(t, err)
	result, err := Rule(t.Context(), set, set.Rules[1], provetest.Solver(t, "z3"), time.Minute)
	check(t, err)
	command := strings.Fields(strings.TrimPrefix(result.Script[:strings.Index(result.Script, " < FILE")], "; To check this file: "))
	solver := exec.CommandContext(t.Context(), command[0], command[1:]...)
	solver.Stdin = strings.NewReader(result.Script)
	answers, err := solver.Output()
	check(t, err)
	if goals := strings.Count(result.Script, "; Goal: "); goals == 0 || strings.Count(string(answers), "unsat") != goals {
		t.Errorf("%d goals got the answers %s", goals, answers)
	}
	if !slices.Equal(result.Limits, []string{"unions of up to 3 parts"}) {
		t.Errorf("the bounds are %q", result.Limits)
	}
}

func TestATimeLimitIsNoProof(t *testing.T) {
	set, err := rules.Load(rules.Options{Files: []string{"testdata/right.rules"}})
	check(t, err)
	result, err := Rule(t.Context(), set, set.Rules[0], provetest.Solver(t, "z3"), time.Nanosecond)
	if check(t, err); result.Proved || !strings.Contains(result.Reason, "no proof in 1ns") {
		t.Errorf("got %q", result.Reason)
	}
}

// A meaning under a name that no function has would never be used.
func TestEachMeaningIsOfAFunction(t *testing.T) {
	known := map[term]bool{"disjoint_on.RRL": true, "matching.RRL": true}
	for _, f := range rules.Functions() {
		symbol := term(f.Name()) + "."
		for _, sort := range f.Params {
			symbol += smtSorts[sort].letter
		}
		known[symbol], known[symbol+".given"] = true, true
	}
	for symbol := range stated() {
		if name := string(symbol); strings.Contains(name, ".") && !strings.HasPrefix(name, "is.") && !known[symbol] {
			t.Errorf("there is no function %s", symbol)
		}
	}
}
