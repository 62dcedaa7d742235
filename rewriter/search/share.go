package search

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// markShared finds what a plan has twice. What is shipped from a site in several places is computed once, and goes over
// each link once. What is self-contained is computed once in each statement.
func markShared(root *plan.Node) {
	(&sharing{algebra.NewShapes(), map[consignment][][2]string{}}).mark(root, map[uint64]bool{})
}

type sharing struct {
	shapes *algebra.Shapes
	// sent has the hops that rows have made.
	sent map[consignment][][2]string
}

// consignment is some rows at the site that computes them.
type consignment struct {
	site  string
	shape uint64
}

// mark is given the shapes that n's statement keeps, or nil where it keeps none.
func (sh *sharing) mark(n *plan.Node, kept map[uint64]bool) {
	var ships []*plan.Node
	for ; n.Rel.Op == algebra.Ship; n = n.Inputs[0] {
		ships = append(ships, n)
	}
	if ships != nil {
		from := consignment{n.Site, sh.shapes.Of(n.Rel)}
		computed := sh.sent[from] != nil
		for _, ship := range ships {
			hop := [2]string{ship.Inputs[0].Site, ship.Site}
			if ship.Shared = slices.Contains(sh.sent[from], hop); ship.Shared {
				return
			}
			sh.sent[from] = append(sh.sent[from], hop)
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
