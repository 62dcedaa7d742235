package report

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
)

// Of more than mostAlike inputs with the same operators, samples are drawn.
const mostAlike, samples = 8, 2

// fold parts the inputs of a wide union into those to draw, and sets of others that are like one of those.
func fold(inputs []*plan.Node) (drawn []*plan.Node, folded [][]*plan.Node) {
	if len(inputs) <= mostAlike {
		return inputs, nil
	}
	kinds, alike := make([]uint64, len(inputs)), map[uint64][]*plan.Node{}
	for i, input := range inputs {
		kinds[i] = skeleton(input)
		alike[kinds[i]] = append(alike[kinds[i]], input)
	}
	seen := map[uint64]int{}
	for i, input := range inputs {
		all := alike[kinds[i]]
		if seen[kinds[i]]++; len(all) <= mostAlike || seen[kinds[i]] <= samples {
			drawn = append(drawn, input)
		} else if seen[kinds[i]] == samples+1 {
			folded = append(folded, all[samples:])
		}
	}
	return drawn, folded
}

// skeleton is the same for plans of the same operators, whatever their subscripts and sites.
func skeleton(n *plan.Node) uint64 {
	hash := uint64(n.Rel.Op.ID())
	for _, input := range n.Operands() {
		hash = algebra.Mix(hash, skeleton(input))
	}
	return algebra.Mix(hash, uint64(len(n.Operands())))
}
