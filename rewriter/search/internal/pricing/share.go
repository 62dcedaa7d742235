package pricing

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// markShared finds what a plan has twice. What is shipped from a site in several places is computed once, and goes over
// each link once. What is self-contained is computed once in each statement.
func markShared(root *plan.Node) {
	type result struct {
		site  string
		shape uint64
	}
	sh, first := &sharing{algebra.NewShapes(), map[*plan.Node][][2]string{}}, map[result]*plan.Node{}
	for n := range root.All() {
		for _, source := range n.Inputs {
			if n.Rel.Op == algebra.Ship && source.Rel.Op != algebra.Ship {
				key := result{source.Site, sh.shapes.Of(source.Rel)}
				source.Original, first[key] = first[key], cmp.Or(first[key], source)
			}
		}
	}
	sh.mark(root, map[uint64]bool{})
}

type sharing struct {
	shapes *algebra.Shapes
	// sent has the hops that each original's rows have made.
	sent map[*plan.Node][][2]string
}

// mark is given the shapes that n's statement keeps, or nil where it keeps none.
func (sh *sharing) mark(n *plan.Node, kept map[uint64]bool) {
	var ships []*plan.Node
	for ; n.Rel.Op == algebra.Ship; n = n.Inputs[0] {
		ships = append(ships, n)
	}
	if ships != nil {
		original := cmp.Or(n.Original, n)
		computed := sh.sent[original] != nil
		for _, ship := range ships {
			hop := [2]string{ship.Inputs[0].Site, ship.Site}
			if ship.Shared = slices.Contains(sh.sent[original], hop); ship.Shared {
				return
			}
			sh.sent[original] = append(sh.sent[original], hop)
		}
		if n.Shared, kept = computed, map[uint64]bool{}; computed {
			return
		}
	}
	if kept != nil && n.Rel.IsSelfContained() {
		shape := sh.shapes.Of(n.Rel)
		if n.Shared = kept[shape]; n.Shared {
			return
		}
		kept[shape] = true
	}
	for _, input := range n.Inputs {
		switch {
		case input.Site != n.Site:
			sh.mark(input, map[uint64]bool{})
		case !n.Rel.Outer().IsEmpty():
			sh.mark(input, nil)
		default:
			sh.mark(input, kept)
		}
	}
}
