package costfns

import "github.com/planwright/planwright/dsl/algebra"

// rescanned gives the rows that a subquery goes through again for each outer row: for a group, the fewest of any expression.
func (e *Estimator) rescanned(r *algebra.Rel, known map[*algebra.Rel]float64) float64 {
	if least, seen := known[r]; seen || r.Outer().IsEmpty() {
		return least
	}
	ways := []*algebra.Rel{r.Representative()}
	if r.Class != nil && len(r.Class.Members) > 0 {
		ways = r.Class.Members
	}
	known[r] = largest // for a group that is reached again from below
	for _, way := range ways {
		rows := e.Reread(way)
		for i, input := range way.Inputs {
			if i != way.Op.Probes() {
				rows += e.rescanned(input, known)
			}
		}
		known[r] = min(known[r], rows, e.rescannedByIndex(way, known))
	}
	return known[r]
}

// rescannedByIndex gives the fewest rows of any method that probes an operator's last input, while none has been chosen.
func (e *Estimator) rescannedByIndex(node *algebra.Rel, known map[*algebra.Rel]float64) float64 {
	least := largest
	if e.methodsChosen || node.Op != algebra.Select && !node.Op.IsJoin() {
		return least
	}
	if scan := node.Inputs[len(node.Inputs)-1].Stored(); scan != nil {
		for _, index := range scan.Indexes() {
			least = min(least, e.lookedUp(node, scan, algebra.List{index}))
		}
	}
	if left := node.Inputs[0]; len(node.Inputs) > 1 {
		least += e.Rows(left) + e.rescanned(left, known)
	}
	return least
}

// Reread gives the rows that one operator of a correlated subquery goes through for each outer row.
func (e *Estimator) Reread(node *algebra.Rel) (rows float64) {
	for i, input := range node.Inputs {
		if i == node.Op.Probes() {
			rows += e.lookedUp(node, probed(node), node.Subs[len(node.Op.Subscripts)-1])
		} else {
			rows += e.Rows(input)
		}
	}
	return rows
}

// lookedUp gives what the model counts for the rows that an operator finds in some indexes: once, or for each left row.
func (e *Estimator) lookedUp(node, scan *algebra.Rel, indexes algebra.List) float64 {
	rows, found := e.Rows(scan), 0.0
	for _, index := range indexes {
		found += max(rows*e.soughtShare(predicateOf(node), scan, index), 1)
	}
	if len(node.Inputs) > 1 {
		found *= e.Rows(node.Inputs[0])
	}
	return e.estimate("looked_up", rows, found)
}
