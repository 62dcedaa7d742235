package algebra

// Census counts some kinds of node in a tree, up to 2²⁹ of each.
type Census struct {
	// Leaves are the nodes without inputs, and Reducers the semijoins with a list of distinct keys or a summary of keys.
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
	} else if node.Is(SemiJoin) && (node.Inputs[1].Representative().Is(Distinct) || node.Inputs[1].IsSummary()) {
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

// IsSummary reports whether r sums up some keys: as their least and greatest, or as the words of a Bloom filter.
func (r *Rel) IsSummary() bool {
	if r = r.Representative(); !r.Is(Aggregate) {
		return false
	}
	keys, aggs := r.Subs[0], r.Subs[1]
	has := func(i int, property string) bool { return aggs[i].Body().HasProperty(property) }
	return len(keys) == 0 && len(aggs) == 2 && has(0, "gives_least") && has(1, "gives_greatest") || len(keys) == 1 && len(aggs) == 1 && has(0, "unites_bits")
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
