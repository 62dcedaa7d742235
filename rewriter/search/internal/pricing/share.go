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
	if !repeatsLeaves(root.Rel) {
		return
	}
	sh := &sharing{algebra.NewShapes(), map[result]*plan.Node{}, map[*plan.Node][][2]string{}}
	sh.findOriginals(root)
	sh.mark(root, map[uint64]bool{})
}

// repeatsLeaves is false if no two leaves of a tree can be alike.
func repeatsLeaves(root *algebra.Rel) bool {
	seen := map[*algebra.Fragment]bool{}
	for r := range root.All() {
		if len(r.Inputs) == 0 {
			if seen[r.Fragment] {
				return true
			}
			seen[r.Fragment] = true
		}
	}
	return false
}

type result struct {
	site  string
	shape uint64
}

type sharing struct {
	shapes *algebra.Shapes
	first  map[result]*plan.Node
	// sent has the hops that each original's rows have made.
	sent map[*plan.Node][][2]string
}

// findOriginals notes a result only once it is complete: rows that leave a site and come back are not their own original.
func (sh *sharing) findOriginals(n *plan.Node) {
	for _, source := range n.Inputs {
		if n.Rel.Op != algebra.Ship || source.Rel.Op == algebra.Ship {
			sh.findOriginals(source)
			continue
		}
		key := result{source.Site, sh.shapes.Of(source.Rel)}
		source.Original = sh.first[key]
		sh.findOriginals(source)
		sh.first[key] = cmp.Or(sh.first[key], source)
	}
}

// mark is given the shapes that n's statement keeps, or nil where it keeps none.
func (sh *sharing) mark(n *plan.Node, kept map[uint64]bool) {
	var ships []*plan.Node
	for ; n.Rel.Op == algebra.Ship; n = n.Inputs[0] {
		ships = append(ships, n)
	}
	if ships != nil {
		original := cmp.Or(n.Original, n)
		earlier := sh.sent[original] // a hop that these ships make twice is no use by another
		for _, ship := range ships {
			hop := [2]string{ship.Inputs[0].Site, ship.Site}
			if ship.Shared = slices.Contains(earlier, hop); ship.Shared {
				return
			}
			sh.sent[original] = append(sh.sent[original], hop)
		}
		if n.Shared, kept = earlier != nil, map[uint64]bool{}; n.Shared {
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
