package algebra

// Census counts some kinds of node in a tree.
type Census struct {
	// Leaves are the nodes without inputs, and Reducers the semijoins with a list of distinct keys.
	Leaves, Reducers int32
}

// Census counts the nodes of r.
func (r *Rel) Census() Census {
	p := r.properties()
	if !p.need(hasCensus) {
		return p.census
	}
	node := r.Representative()
	if len(node.Inputs) == 0 {
		p.census.Leaves++
	} else if node.Is(SemiJoin) && node.Inputs[1].Representative().Is(Distinct) {
		p.census.Reducers++
	}
	for _, input := range node.Inputs {
		below := input.Census()
		p.census = Census{p.census.Leaves + below.Leaves, p.census.Reducers + below.Reducers}
	}
	return p.census
}
