package trace

import (
	"slices"

	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

// Verdict is what became of a rule.
type Verdict string

// The verdicts.
const (
	// Used: it fired, and the result rests on that.
	Used Verdict = "used"
	// Lost: it fired, and the cheapest plan that uses it is not the one chosen.
	Lost Verdict = "lost"
	// Idle: it fired, but no whole plan uses what it made. The memo had that already, or no site can run it.
	Idle Verdict = "idle"
	// Declined: it proposed a change to a statement, which was no clear gain or could not be used.
	Declined Verdict = "declined"
	// Wholesale: the search applied its law without firing it.
	Wholesale Verdict = "wholesale"
	// Missed: it was tried, and never fired.
	Missed Verdict = "missed"
	// Untried: no node had an operator that its pattern begins with.
	Untried Verdict = "untried"
	// NotRun: none of its phases ran.
	NotRun Verdict = "not-run"
	// Disabled: it is turned off.
	Disabled Verdict = "disabled"
)

// Answer says why a rule did or did not shape the result.
type Answer struct {
	Rule    *rules.Rule
	Verdict Verdict
	rules.Count
	Uses int
	// Places are nodes at which it fired, in the notation: those that the result rests on, if any does.
	Places []string
	// Miss is the furthest that it got, if it [Missed].
	Miss *rules.Progress
	// Rival is the cheapest plan that uses it, if it [Lost], and Margin how much more that costs than the chosen one.
	Rival  *plan.Plan
	Margin float64
	// Proposal is its best, if it was [Declined].
	Proposal *Proposal
}

// maxPlaces keeps an answer short.
const maxPlaces = 5

// Why answers for a rule that [New] was told to follow.
func (t *Trace) Why(rule *rules.Rule) Answer {
	a := Answer{Rule: rule, Uses: t.Uses()[rule], Rival: t.Rivals[rule]}
	if count := t.Watch.Counts[rule]; count != nil {
		a.Count = *count
	}
	if rule.Phase == rules.PolicyPhase {
		a.Tries, a.Firings = a.Uses, a.Uses
	}
	for _, p := range t.Proposals {
		if p.Rule == rule && a.Uses == 0 && (a.Proposal == nil || p.Gain > a.Proposal.Gain || p.Obstacle != nil && p.SQL == a.Proposal.SQL) {
			a.Proposal = &p
		}
	}
	switch {
	case rule.Disabled:
		a.Verdict = Disabled
	case slices.Contains(t.Wholesale, rule) && !slices.ContainsFunc(t.Rewrites, func(s *Step) bool { return s.Rule == rule }):
		a.Verdict = Wholesale
	case a.Uses > 0:
		a.Verdict, a.Places = Used, t.places(rule, slices.Concat(t.Rewrites, t.Chain()))
	case a.Proposal != nil:
		a.Verdict = Declined
		if a.Proposal.SQL != "" {
			a.Places = []string{a.Proposal.SQL}
		}
	case a.Firings > 0:
		a.Verdict, a.Places = Idle, t.places(rule, t.Alternatives)
		if a.Rival != nil {
			a.Verdict, a.Margin = Lost, a.Rival.Cost-t.Plan.Cost
		}
	case a.Tries > 0:
		a.Verdict, a.Miss = Missed, t.Watch.Furthest[rule]
	case slices.ContainsFunc(rule.Phases, func(phase string) bool { return slices.Contains(t.Phases, phase) }):
		a.Verdict = Untried
	default:
		a.Verdict = NotRun
	}
	return a
}

func (t *Trace) places(rule *rules.Rule, steps []*Step) (places []string) {
	for _, step := range steps {
		if step.Rule == rule && len(places) < maxPlaces {
			places = append(places, step.Subject())
		}
	}
	if t.Plan != nil {
		for n := range t.Plan.Root.All() {
			if t.Derivations[n].Method == rule && len(places) < maxPlaces {
				places = append(places, notation.Tree(n.Rel))
			}
		}
	}
	if first := t.Watch.Furthest[rule]; places == nil && first != nil {
		return []string{first.Subject}
	}
	return places
}
