package verify_test

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/rules/internal/provetest"
	"github.com/planwright/planwright/rules/verify"
)

func TestADatabaseConfirmsTheSolversValues(t *testing.T) {
	options := verify.Options{Trials: verify.MinTrials}
	rule := ruleOf("`($a * 7 + 3 = 864202) IS TRUE` if type(a) == \"integer\" => `false`")
	if result := check(t, rule, options); result.Verdict != verify.Passed || result.Proof != nil {
		t.Fatalf("with no solver: %+v", result)
	}
	options.Solver = provetest.Solver(t, "z3")
	result := check(t, rule, options)
	if result.Verdict != verify.Refuted || result.Proof.Proved || !strings.Contains(result.Counterexample.String(), "123457") {
		t.Errorf("got %+v", result)
	}
}

func TestAMissingSolverIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := verify.FindSolver(""); err == nil || !strings.Contains(err.Error(), "install z3") {
		t.Errorf("got %v", err)
	}
}

func TestAModelThatNoDatabaseConfirmsRefutesNothing(t *testing.T) {
	// The solver does not know the quotient of decimals.
	rule := ruleOf("`$a / 1 > 2` if type(a) == \"numeric\" => `$a > 2`")
	result := check(t, rule, verify.Options{Trials: verify.MinTrials, Solver: provetest.Solver(t, "z3")})
	if result.Verdict != verify.Passed || result.Proof.Proved || result.Proof.Reason == "" {
		t.Errorf("got %+v", result)
	}
}
