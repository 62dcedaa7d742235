package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// A plan is a tree, so an input that a rule has copied, as a semijoin does for its keys, is written out at each use.
// One such copy at each join of a chain doubles the plan each time, which no cost tells against.
const (
	// A plan may have this many operators, and this many more for each of the query's.
	baseOperators    = 10_000
	operatorsPerNode = 20
	// smallCopy is how many leaves a group may have and at first keep its copying members, in a plan that was too large.
	smallCopy = 8
)

// tooLarge reports whether the plan that was chosen for a group has too many operators.
func (s *search) tooLarge(g *group, order algebra.List, site int) bool {
	return s.unfold(g, order, site, baseOperators+operatorsPerNode*int(g.ref.Census().Nodes)) < 0
}

// unfold goes the way of [search.extract], and gives how much room is left. It stops once that is negative.
func (s *search) unfold(g *group, order algebra.List, site, room int) int {
	c := s.bestInOrder(g, order)[site]
	switch room--; {
	case room < 0:
		return room
	case c.node == nil && c.from != none:
		return s.unfold(g, nil, int(c.from), room)
	case c.node == nil:
		return s.unfold(g, nil, site, room)
	case c.node.Op == algebra.Sort:
		return s.unfold(s.group(c.node.Inputs[0]), order, site, room)
	}
	for i := range c.node.Inputs {
		at := site
		if i == fetchedInput(c.node) {
			at = int(c.from)
		}
		if i != probedInput(c.node) && room >= 0 {
			input, inputOrder := s.inputGoal(c.node, i, order)
			room = s.unfold(input, inputOrder, at, room)
		}
	}
	return room
}

// dropCopies takes out the members that read more leaves than their group has, but for groups of up to spared leaves.
func (s *search) dropCopies(spared int32) {
	s.giveUp("the cheapest plan repeated its parts too often to be written out, so large parts are not copied")
	for _, g := range s.groups {
		leaves := g.ref.Census().Leaves
		copies := func(m *member) bool { return m.rule != nil && m.node.Census().Leaves > leaves }
		if leaves <= spared || !slices.ContainsFunc(g.members, copies) {
			continue
		}
		if kept := slices.DeleteFunc(slices.Clone(g.members), copies); len(kept) > 0 {
			s.clear(g)
			for _, m := range kept {
				s.enrol(g, m)
			}
		}
	}
}
