package algebra

// Census counts some kinds of node in a tree, up to 2²⁹ of each.
type Census struct {
	// Leaves are the nodes without inputs, and Reducers the semijoins with a list of distinct keys.
	Nodes, Leaves, Reducers int32
}

// Census counts the nodes of r.
func (r *Rel) Census() Census {
	p := r.properties()
	if !p.need(hasCensus) {
		return p.census
	}
	const most = 1 << 29
	node := r.Representative()
	p.census.Nodes++
	if len(node.Inputs) == 0 {
		p.census.Leaves++
	} else if node.Is(SemiJoin) && node.Inputs[1].Representative().Is(Distinct) {
		p.census.Reducers++
	}
	for _, input := range node.Inputs {
		below := input.Census()
		p.census = Census{
			min(p.census.Nodes+below.Nodes, most), min(p.census.Leaves+below.Leaves, most), min(p.census.Reducers+below.Reducers, most),
		}
	}
	return p.census
}

// Scans counts, for each use of a table, the scans of its fragments in r.
func (r *Rel) Scans() map[*Source]int {
	scans := map[*Source]int{}
	r.countScans(scans)
	return scans
}

func (r *Rel) countScans(scans map[*Source]int) {
	if r = r.Representative(); r.Fragment != nil {
		scans[r.Source]++
	}
	for _, input := range r.Inputs {
		input.countScans(scans)
	}
}
