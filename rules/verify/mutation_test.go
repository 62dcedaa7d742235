package verify_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/internal/prove"
	"github.com/planwright/planwright/rules/internal/provetest"
	"github.com/planwright/planwright/rules/verify"
)

// conjunctsOf cuts a guard at its top-level &&. One with a top-level || or ?: is a single conjunct.
func conjunctsOf(guard string) (conjuncts []string) {
	depth, start := 0, 0
	for i, c := range guard {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && (c == '|' || c == '?'):
			return []string{guard}
		case depth == 0 && strings.HasPrefix(guard[i:], "&&"):
			conjuncts, start = append(conjuncts, guard[start:i]), i+2
		}
	}
	return append(conjuncts, guard[start:])
}

// mutants gives the text of a rule without each of its guards in turn, by the guard.
func mutants(rule *rules.Rule) map[string]string {
	texts := map[string]string{}
	for _, clause := range rule.Syntax.Clauses {
		if clause.If == nil {
			continue
		}
		conjuncts := conjunctsOf(clause.If.Text)
		for i, dropped := range conjuncts {
			rest := slices.Clone(conjuncts)
			rest[i] = " true "
			texts[strings.Join(strings.Fields(dropped), " ")] = strings.Replace(rule.Text, "if "+clause.If.Text, "if "+strings.Join(rest, "&&"), 1)
		}
	}
	return texts
}

// TestMutants measures the search's power. It prints a line for each guard of each standard rule: the verdict on the
// rule without that guard, and whether the guard only asks for an estimate.
func TestMutants(t *testing.T) {
	if os.Getenv("PLANWRIGHT_MUTANTS") == "" {
		t.Skip("set PLANWRIGHT_MUTANTS=1 to run it; it takes minutes")
	}
	estimate := regexp.MustCompile(`^!?(together|splits|rows|scattered_rows|distinct_values)\(|products_allowed`)
	for _, rule := range load(t, "").Rules {
		for guard, text := range mutants(rule) {
			t.Run(rule.Name, func(t *testing.T) {
				t.Parallel()
				if text == rule.Text {
					t.Fatalf("%s was not dropped", guard)
				}
				kind := "logic"
				if estimate.MatchString(guard) {
					kind = "estimate"
				}
				result := check(t, text, verify.Options{})
				fmt.Printf("%s\t%s\t%s\t%s\n", result.Verdict, kind, rule.Name, guard)
				if kind == "estimate" && result.Verdict == verify.Refuted {
					t.Errorf("the rule is right only if %s:\n%s", guard, result.Counterexample)
				}
			})
		}
	}
}

// TestNoRefutedMutantIsProved drops each guard of the standard rules that are proved. What is still proved must pass its trials.
// Unless all mutants are asked for, the trials are few, and guards that only count or estimate are kept.
func TestNoRefutedMutantIsProved(t *testing.T) {
	solver, thorough := provetest.Solver(t, "z3"), os.Getenv("PLANWRIGHT_MUTANTS") != ""
	listed, err := os.ReadFile("../internal/prove/testdata/proved.txt")
	if err != nil {
		t.Fatal(err)
	}
	idle, options := regexp.MustCompile(`^!?(together|splits|rows|scattered_rows|len|size|leaves|reducers|is)\(`), verify.Options{}
	if !thorough {
		options.Trials = verify.MinTrials
	}
	for _, rule := range load(t, "").Rules {
		for guard, text := range mutants(rule) {
			if !thorough && (idle.MatchString(guard) || rule.Phase == "implement" || !slices.Contains(strings.Fields(string(listed)), rule.Name)) {
				continue
			}
			t.Run(rule.Name, func(t *testing.T) {
				t.Parallel()
				set := load(t, text)
				proof, err := prove.Rule(t.Context(), set, set.Rules[0], solver, time.Minute)
				if err != nil {
					t.Fatal(err)
				} else if t.Logf("proved %t without %s", proof.Proved, guard); !proof.Proved {
					return
				} else if result := check(t, text, options); result.Verdict == verify.Refuted {
					t.Errorf("it is proved without %s, but %s:\n%s", guard, result.Counterexample.Problem, result.Counterexample)
				}
			})
		}
	}
}
