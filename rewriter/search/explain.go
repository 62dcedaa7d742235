package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// explain fills in the trace, once the plan is made. It spoils the memo.
func (s *search) explain(p *plan.Plan, from *physical.Extraction) {
	s.planner.FireAll()
	s.machine.Watch(nil)
	t := s.trace
	t.Plan, t.Wholesale, t.Pruned = p, slices.Concat(s.laws.Narrowing, s.enumerated()), s.loader.Pruned
	t.Phases = append(append(t.Phases, s.rules.Pipeline.Explore...), s.rules.Pipeline.Implement)
	steps := s.firings(t)
	t.Derivations = map[*plan.Node]trace.Derivation{}
	for n := range p.Root.All() {
		if c, chosen := from.Choices[n]; chosen {
			t.Derivations[n] = derive(c, steps, t.Wholesale)
		}
	}
	uses, groups := t.Uses(), s.memo.Groups
	t.Rivals = map[*rules.Rule]*plan.Plan{}
	for _, rule := range t.Watch.Follow {
		if count := t.Watch.Counts[rule]; uses[rule] == 0 && count != nil && count.Firings > 0 && !slices.Contains(t.Wholesale, rule) {
			t.Rivals[rule] = s.cheapestUsing(rule, groups)
		}
	}
}

// firings lists the firings that gave a group an expression, and gives for each expression the one that made it.
func (s *search) firings(t *trace.Trace) map[*memo.Expr]*trace.Step {
	steps, homes := map[*memo.Expr]*trace.Step{}, map[*memo.Expr]*memo.Group{}
	for _, g := range s.memo.Groups {
		for _, e := range g.Exprs {
			homes[e] = g
		}
	}
	// A replacement's top joins the group of its origin. What is below it has the same rule and origin, in other groups.
	var claim func(e *memo.Expr, step *trace.Step)
	claim = func(e *memo.Expr, step *trace.Step) {
		steps[e] = step
		for _, input := range e.Node.Inputs {
			for _, below := range s.memo.Group(input).Exprs {
				if below.Rule == e.Rule && below.Origin == e.Origin && steps[below] == nil && homes[below] != homes[e.Origin] {
					claim(below, step)
				}
			}
		}
	}
	listed := map[trace.Step]*trace.Step{}
	for _, tops := range []bool{true, false} {
		for _, g := range s.memo.Groups {
			for _, e := range g.Exprs {
				if e.Origin != nil && steps[e] == nil && (homes[e.Origin] == g) == tops {
					firing := trace.Step{Rule: e.Rule, Before: e.Origin.Node, After: topOf(e, g, homes[e.Origin])}
					if listed[firing] == nil {
						listed[firing], t.Alternatives = &firing, append(t.Alternatives, &firing)
					}
					step := listed[firing]
					claim(e, step)
				}
			}
		}
	}
	return steps
}

// topOf gives the top of the replacement that put e into g. The group of its origin, home, may have had that already.
func topOf(e *memo.Expr, g, home *memo.Group) *algebra.Rel {
	if home != nil && home != g {
		for _, top := range home.Exprs {
			if top.Rule == e.Rule && slices.Contains(top.Node.Inputs, &g.Ref) {
				return top.Node
			}
		}
	}
	return e.Node
}

func derive(c physical.Choice, steps map[*memo.Expr]*trace.Step, wholesale []*rules.Rule) trace.Derivation {
	d, e := trace.Derivation{Method: c.Rule}, c.Expr
	for ; e != nil && e.Origin != nil; e = e.Origin {
		if steps[e] != nil {
			d.Steps = append(d.Steps, steps[e])
		}
	}
	slices.Reverse(d.Steps)
	if e == nil || !e.Enumerated {
		return d
	}
	for _, rule := range wholesale {
		// Inner joins are ordered by commutativity and associativity, and the others placed among them by exchange.
		if slices.ContainsFunc(rule.Laws, func(law rules.Law) bool {
			return law.Op == e.Node.Op && law.Name != rules.Projective && (law.Name == rules.Exchange) == (law.Op != algebra.Join)
		}) {
			d.Laws = append(d.Laws, rule)
		}
	}
	return d
}
