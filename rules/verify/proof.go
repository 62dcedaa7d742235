package verify

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/internal/prove"
)

// DefaultProofTimeout is how long a solver has for one rule unless [Options] say otherwise.
const DefaultProofTimeout = 20 * time.Second

// Proof is what came of the attempt to prove a rule.
type Proof struct {
	Proved bool `json:"proved"`
	// Reason says why the rule is not proved, and Bounds what its proof is limited to.
	Reason string   `json:"not_proved,omitempty"`
	Bounds []string `json:"proved_for,omitempty"`
	// Obligations is what the solver was asked, in SMT-LIB. It is "" if the rule was refuted first.
	Obligations string `json:"-"`
}

// FindSolver gives the path of a program for [Options.Solver], or with no name that of z3 or else cvc5. If there is none,
// the error says how to get one.
func FindSolver(name string) (string, error) { return prove.FindSolver(name) }

// withProof adds a proof, or the reason for none, to the result of the trials. Where the solver suspects some values, a
// database tries those.
func withProof(ctx context.Context, set *rules.Set, rule *rules.Rule, options Options, result Result) (Result, error) {
	if result.Proof = (&Proof{Reason: "it is refuted"}); result.Verdict == Refuted {
		return result, nil
	}
	found, err := prove.Rule(ctx, set, rule, options.Solver, cmp.Or(options.ProofTimeout, DefaultProofTimeout))
	if err != nil {
		return result, err
	}
	result.Proof = &Proof{found.Proved, found.Reason, found.Limits, found.Script}
	if len(found.Suspects) == 0 {
		return result, nil
	}
	options.Trials = MinTrials
	again, err := try(ctx, set, rule, options, found.Suspects)
	if again.Verdict == Refuted {
		result.Verdict, result.Reason, result.Counterexample = Refuted, "", again.Counterexample
	}
	return result, err
}

// suspect has a solver's numbers tried as literals, and as most of the values of some more fillings.
func (v *verifier) suspect(numbers []string) {
	v.suspects = numbers
	for _, text := range numbers {
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			v.numbers = with(v.numbers, n)
		}
	}
}

func (v *verifier) suspected(t algebra.Type) algebra.List {
	if !t.IsNumber() {
		return nil
	}
	return slices.Clip(constants(t, v.suspects))
}
