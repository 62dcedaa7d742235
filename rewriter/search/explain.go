package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// explainer is the state of a search that is traced.
type explainer struct {
	trace *trace.Trace
	// chosen has the choice behind each operator that was extracted.
	chosen map[*plan.Node]choice
	// isDouble has the groups that were made to price rivals.
	isDouble map[*algebra.Class]bool
}

// watch begins to record, if the context asks for it.
func (s *search) watch() {
	if t := trace.FromContext(s.ctx); t != nil {
		s.explainer = &explainer{trace: t, chosen: map[*plan.Node]choice{}, isDouble: map[*algebra.Class]bool{}}
		s.machine.Watch(&t.Watch)
	}
}

func (e *explainer) note(n *plan.Node, c choice) {
	if e != nil {
		e.chosen[n] = c
	}
}

// explain fills in the trace, once the plan is made. It spoils the memo.
func (s *search) explain(q *algebra.Query, root *group, p *plan.Plan) {
	if s.explainer == nil {
		return
	}
	s.machine.Watch(nil)
	t := s.explainer.trace
	t.Plan, t.Wholesale = p, s.wholesale()
	t.Phases = append(append(t.Phases, s.rules.Pipeline.Explore...), s.rules.Pipeline.Implement)
	t.Pruned = slices.ContainsFunc(s.groups, func(g *group) bool { return g.surveyed })
	steps := s.alternatives(t)
	t.Derivations = map[*plan.Node]trace.Derivation{}
	for n := range p.Root.All() {
		if c, chosen := s.explainer.chosen[n]; chosen {
			t.Derivations[n] = derive(c, steps, t.Wholesale)
		}
	}
	uses := t.Uses()
	t.Rivals = map[*rules.Rule]*plan.Plan{}
	for _, rule := range t.Watch.Follow {
		if count := t.Watch.Counts[rule]; uses[rule] == 0 && count != nil && count.Firings > 0 && !slices.Contains(t.Wholesale, rule) {
			t.Rivals[rule] = s.cheapestUsing(rule, q, root)
		}
	}
}

// wholesale lists the rules whose laws the enumerator and the memo apply by themselves.
func (s *search) wholesale() []*rules.Rule {
	return slices.DeleteFunc(slices.Clone(s.rules.Rules), func(rule *rules.Rule) bool {
		return rule.Disabled || !slices.ContainsFunc(rule.Laws, func(law rules.Law) bool {
			if law.Name == rules.Projective {
				return s.narrows
			}
			return !s.firesLaws && s.reorders[law.Op.ID()]
		})
	})
}

// alternatives lists the firings that gave a group a member, and gives for each member the firing that made it.
func (s *search) alternatives(t *trace.Trace) map[*member]*trace.Step {
	steps, homes := map[*member]*trace.Step{}, map[*member]*group{}
	for _, g := range s.groups {
		for _, m := range g.members {
			homes[m] = g
		}
	}
	// A replacement's top joins the group of its origin. What is below it has the same rule and origin, in other groups.
	var claim func(m *member, step *trace.Step)
	claim = func(m *member, step *trace.Step) {
		steps[m] = step
		for _, input := range m.node.Inputs {
			for _, below := range s.group(input).members {
				if below.rule == m.rule && below.origin == m.origin && steps[below] == nil && homes[below] != homes[m.origin] {
					claim(below, step)
				}
			}
		}
	}
	listed := map[trace.Step]*trace.Step{}
	for _, tops := range []bool{true, false} {
		for _, g := range s.groups {
			for _, m := range g.members {
				if m.origin != nil && steps[m] == nil && (homes[m.origin] == g) == tops {
					firing := trace.Step{Rule: m.rule, Before: m.origin.node, After: topOf(m, g, homes[m.origin])}
					if listed[firing] == nil {
						listed[firing], t.Alternatives = &firing, append(t.Alternatives, &firing)
					}
					step := listed[firing]
					claim(m, step)
				}
			}
		}
	}
	return steps
}

// topOf gives the top of the replacement that put m into g. The group of its origin, home, may have had that already.
func topOf(m *member, g, home *group) *algebra.Rel {
	if home != nil && home != g {
		for _, top := range home.members {
			if top.rule == m.rule && slices.Contains(top.node.Inputs, &g.ref) {
				return top.node
			}
		}
	}
	return m.node
}

func derive(c choice, steps map[*member]*trace.Step, wholesale []*rules.Rule) trace.Derivation {
	d, m := trace.Derivation{Method: c.rule}, c.member
	for ; m != nil && m.origin != nil; m = m.origin {
		if steps[m] != nil {
			d.Steps = append(d.Steps, steps[m])
		}
	}
	slices.Reverse(d.Steps)
	if m == nil || !m.enumerated {
		return d
	}
	for _, rule := range wholesale {
		// Inner joins are ordered by commutativity and associativity, and the others placed among them by exchange.
		if slices.ContainsFunc(rule.Laws, func(law rules.Law) bool {
			return law.Op == m.node.Op && law.Name != rules.Projective && (law.Name == rules.Exchange) == (law.Op != algebra.Join)
		}) {
			d.Laws = append(d.Laws, rule)
		}
	}
	return d
}
