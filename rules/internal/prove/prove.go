package prove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/planwright/planwright/rules"
)

// Result is what came of the attempt to prove a rule.
type Result struct {
	Proved bool
	// Reason says why the rule is not proved, and Limits what a proof of it leaves out.
	Reason string
	Limits []string
	// Suspects are numbers on which the solver thinks that the rule goes wrong. Only a database can confirm that.
	Suspects []string
	// Script has the obligations in SMT-LIB.
	Script string
}

// mostCases bounds the ways through a rule: its choices of operators, numbers of parts, and parts that pass a filter.
const mostCases = 500

// Rule tries to prove one rule of a set with a solver, within a time. The error is the context's or the solver's.
func Rule(ctx context.Context, set *rules.Set, rule *rules.Rule, program string, limit time.Duration) (result Result, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	late := fmt.Sprintf("the solver found no proof in %s", limit)
	s, err := startSolver(limited, program)
	if err != nil && limited.Err() != nil {
		return Result{Reason: late}, context.Cause(ctx)
	} else if err != nil {
		return result, err
	}
	defer s.stop()
	s.isContradictory() // a program that cannot read the theory is of no use for any rule
	s.tell(term("\n; The rule " + rule.Name + ". Each question that is marked as a goal must be answered unsat."))
	result = proveCases(s, set, rule)
	switch result.Script = s.script.String(); {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case s.err != nil && limited.Err() != nil:
		return Result{Reason: late, Script: result.Script}, nil
	case s.err != nil && !s.hasAnswered:
		return Result{}, fmt.Errorf("the solver %s failed: %w", program, s.err)
	case s.err != nil:
		return Result{Reason: fmt.Sprintf("the solver failed: %v", s.err), Script: result.Script}, nil
	}
	return result, nil
}

func proveCases(s *solver, set *rules.Set, rule *rules.Rule) Result {
	limits, fires := map[string]bool{}, false
	var path []choice
	for range mostCases {
		c := newCase(s, set, rule, path)
		s.tell("(push 1)")
		err := c.try()
		s.tell("(pop 1)")
		if err != nil && !errors.Is(err, errImpossible) {
			return Result{Reason: c.describe(err), Suspects: c.suspects}
		}
		fires = fires || err == nil
		maps.Copy(limits, c.limits)
		if path = nextPath(c.path); path == nil && !fires {
			return Result{Reason: "its guards contradict each other, so a proof would say nothing"}
		} else if path == nil {
			return Result{Proved: true, Limits: slices.Sorted(maps.Keys(limits))}
		}
	}
	return Result{Reason: fmt.Sprintf("it has more than %d cases", mostCases)}
}

// choice is one of several ways to go on.
type choice struct{ taken, ways int }

// nextPath gives the choices that lead to the next case, or nil after the last.
func nextPath(path []choice) []choice {
	for i, c := range slices.Backward(path) {
		if c.taken+1 < c.ways {
			return append(slices.Clone(path[:i]), choice{c.taken + 1, c.ways})
		}
	}
	return nil
}
