package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rules"
)

// progress is how far a group has been explored.
type progress struct {
	pass int
	// reach counts the group's members and those of their inputs.
	reach int
	// foreign says that a rule has added a join that the enumerator has not seen.
	foreign bool
}

// explored is what there was below a member when rules were last tried on it.
type explored struct {
	stage, near, far int
}

// exploreAll runs the phases of the search in turn, each until no rule adds anything or its budget is spent.
func (s *search) exploreAll(root *group) {
	for i, index := range s.stages {
		s.stage, s.index, s.spent, s.firings = i+1, index, 0, rules.Tally{}
		for before := -1; before != len(s.members) && !s.exhausted(); {
			before = len(s.members)
			s.pass++
			s.explore(root)
		}
		if s.spent > s.budget {
			_, busiest := s.firings.Busiest()
			s.giveUp("the phase " + s.rules.Pipeline.Explore[i] + " used up its budget, mostly on " + busiest)
		}
		if i == 0 {
			s.settle()
			s.estimator.Forget()
		}
	}
}

func (s *search) exhausted() bool { return s.spent > s.budget || s.late() }

// overdrawn ends even the last firings that the groups above get once the budget is spent: a tall tree has many.
func (s *search) overdrawn() bool { return s.spent > 2*s.budget || s.timedOut }

func (s *search) explore(g *group) {
	if g.pass == s.pass {
		return
	}
	g.pass = s.pass
	reach := 0
	for i := 0; i < len(g.members) && !s.exhausted(); i++ {
		m, now := g.members[i], explored{stage: s.stage}
		for _, input := range m.node.Inputs {
			below := s.group(input)
			s.explore(below)
			now.near, now.far = now.near+len(below.members), now.far+below.reach
		}
		if reach += 1 + now.near; g.fixed {
			continue
		}
		// A rule is tried again only if something that its pattern can see is new.
		depth := 1
		switch {
		case m.explored == now:
			continue
		case m.stage == now.stage && m.near == now.near:
			depth = 3
		case m.stage == now.stage:
			depth = 2
		}
		m.explored = now
		for _, rule := range s.machine.Candidates(s.index, m.node) {
			if rule.Depth() >= depth && !s.overdrawn() && s.shouldFire(rule, m) {
				s.fire(rule, g, m)
			}
		}
	}
	g.reach = reach
}

// shouldFire leaves to the enumerator what it has done, or would take too long to do by rules.
func (s *search) shouldFire(rule *rules.Rule, m *member) bool {
	if len(rule.Laws) == 0 || rule.States(rules.Commutative) || s.firesLaws {
		return true
	}
	if s.identify(m.node).leaves > s.smallBlock || s.options.Decide == TreeFirst {
		return false
	}
	return !m.enumerated || slices.ContainsFunc(m.node.Inputs, func(input *algebra.Rel) bool { return s.group(input).foreign })
}

func (s *search) fire(rule *rules.Rule, g *group, from *member) {
	s.rule, s.origin = rule, from
	for _, replacement := range s.machine.FireAll(rule, from.node, nil) {
		if s.overdrawn() {
			break
		}
		s.machine.Validate(rule, &g.ref, replacement)
		members, all := len(g.members), len(s.members)
		if added := s.insertInto(g, replacement); added != nil && len(g.members) > members && added.node.Op.IsJoin() {
			added.enumerated = from.enumerated && rule.States(rules.Commutative)
			g.foreign = g.foreign || !added.enumerated
		}
		// What a union of many parts adds is in proportion to the query, and is not what the budget is to stop.
		s.spent += 1 + min(len(s.members)-all, 8)
		// A member of a huge or very wide join takes time in proportion to it.
		if size := g.leaves + len(g.ref.Columns()); g.leaves > maxVertices || size > 2*maxVertices && int(g.ref.Census().Leaves) > s.largeBlock {
			s.spent += size / 8
		}
		s.firings[rule]++
	}
	s.rule, s.origin = nil, nil
}
