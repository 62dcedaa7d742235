package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
)

// A plan can use the same rows twice in two ways: a rule has copied their group, or the query itself has them twice.

// keepsSeveral reports whether a tree has more than one result that a statement would keep.
func keepsSeveral(root *algebra.Rel) bool {
	kept := 0
	for r := range root.All() {
		if r.IsSelfContained() {
			kept++
		}
	}
	return kept > 1
}

// copiedGroups marks, by ID, those that some expression reads through two of its inputs, and all below them.
func (s *search) copiedGroups() []bool {
	copied := make([]bool, len(s.memo.Groups))
	var mark func(g *memo.Group)
	mark = func(g *memo.Group) {
		if !copied[g.ID()] {
			copied[g.ID()] = true
			for _, e := range g.Exprs {
				for _, input := range e.Node.Inputs {
					mark(s.memo.Group(input))
				}
			}
		}
	}
	for _, g := range s.memo.Groups {
		for _, e := range g.Exprs {
			if e.Copies(g) {
				for _, input := range e.Node.Inputs {
					mark(s.memo.Group(input))
				}
			}
		}
	}
	return copied
}

// twinGroups gives for a group all that have its rows under other columns, itself too, if there are any.
func (s *search) twinGroups() map[*memo.Group][]*memo.Group {
	uses := map[*algebra.Table]int{}
	for source := range s.machine.Env().Scans {
		uses[source.Table]++
	}
	known, repeated := make([]bool, len(s.memo.Groups)), make([]bool, len(s.memo.Groups))
	var readsRepeated func(r *algebra.Rel) bool
	readsRepeated = func(r *algebra.Rel) bool {
		if r.Class == nil {
			return r.Source != nil && uses[r.Source.Table] > 1 ||
				len(r.Inputs) > 0 && !slices.ContainsFunc(r.Inputs, func(input *algebra.Rel) bool { return !readsRepeated(input) })
		} else if id := r.Class.ID; !known[id] {
			known[id], repeated[id] = true, readsRepeated(r.Class.Basis)
		}
		return repeated[r.Class.ID]
	}
	shapes, byShape, twins := algebra.NewShapes(), map[uint64][]*memo.Group{}, map[*memo.Group][]*memo.Group{}
	for _, g := range s.memo.Groups {
		if len(g.Exprs) > 0 && readsRepeated(&g.Ref) {
			shape := shapes.Of(&g.Ref)
			if whole := g.Ref.Representative(); whole.IsSelfContained() { // it is kept with all its columns
				shape = shapes.Of(whole)
			}
			byShape[shape] = append(byShape[shape], g)
		}
	}
	for _, groups := range byShape {
		for _, g := range groups {
			if len(groups) > 1 {
				twins[g] = groups
			}
		}
	}
	return twins
}
