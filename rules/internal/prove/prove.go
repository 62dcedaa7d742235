package prove

import (
	"cmp"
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

	// mayYield says that the solver might find a proof if it were run in another way.
	mayYield bool
}

// mostCases bounds the ways through a rule: its choices of operators, numbers of parts, and parts that pass a filter.
const mostCases = 500

// Rule tries to prove one rule of a set with a solver, within a time. The error is the context's or the solver's.
func Rule(ctx context.Context, set *rules.Set, rule *rules.Rule, program string, limit time.Duration) (first Result, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for i, how := range settings(program) {
		result, err := attemptWith(limited, set, rule, program, how)
		switch {
		case ctx.Err() != nil:
			return Result{}, context.Cause(ctx)
		case result.Proved:
			return result, nil
		case limited.Err() != nil && i == 0:
			return Result{Reason: fmt.Sprintf("the solver found no proof in %s", limit), Script: result.Script}, nil
		case i == 0:
			if first = result; err != nil || !result.mayYield {
				return result, err
			}
		}
	}
	return first, nil
}

func attemptWith(ctx context.Context, set *rules.Set, rule *rules.Rule, program string, how setting) (result Result, err error) {
	s, err := startSolver(ctx, program, how)
	if err != nil {
		return result, err
	}
	defer s.stop()
	if s.isContradictory() || s.err != nil {
		return result, fmt.Errorf("the solver %s does not take the theory: %w", program, cmp.Or(s.err, errImpossible))
	}
	s.tell(term("\n; The rule " + rule.Name + ". Each question that is marked as a goal must be answered unsat."))
	if result = proveCases(s, set, rule); s.err != nil {
		result = Result{Reason: fmt.Sprintf("the solver failed: %v", s.err)}
	}
	result.Script = s.script.String()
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
			var o obstacle
			return Result{Reason: c.describe(err), Suspects: c.suspects, mayYield: errors.As(err, &o) && !o.isGap && len(c.silent) == 0}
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
