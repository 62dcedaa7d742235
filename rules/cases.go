package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// maxCases keeps parts that each hold a wide union from being taken apart.
const maxCases = 4096

// casesOf lists the cases of all parts, and for each the position of its part.
func casesOf(e env, parts rels) (all rels, owners []int) {
	for i, part := range parts {
		own := rels{part}
		if len(all) < maxCases {
			own = cases(e, part)
		}
		all, owners = append(all, own...), append(owners, slices.Repeat([]int{i}, len(own))...)
	}
	return all, owners
}

// cases gives trees such that each row of r has the facts of one of them. Little is known of a union of one site's
// parts as a whole, so these are r with each part of its first such union in that union's place.
func cases(e env, r rel) (found rels) {
	switch node := r.Representative(); node.Op.Logical() {
	case algebra.UnionAll:
		if e.Host.Together(r, r) {
			found, _ = casesOf(e, node.Inputs)
		}
	case algebra.Join:
		if found = casesBelow(e, node, 0); found == nil {
			found = casesBelow(e, node, 1)
		}
	case algebra.Select, algebra.Project, algebra.LeftJoin, algebra.SemiJoin, algebra.AntiJoin, algebra.Distinct,
		algebra.Aggregate, algebra.Window:
		found = casesBelow(e, node, 0)
	}
	if found == nil {
		return rels{r}
	}
	// A group has fewer columns than its members.
	for i := range found {
		found[i] = algebra.New(algebra.Project, algebra.Subs{r.Columns()}, found[i])
	}
	return found
}

// casesBelow gives a node with each case of one input in that input's place, or nil if that has only one.
func casesBelow(e env, node rel, at int) rels {
	found := cases(e, node.Inputs[at])
	if len(found) == 1 {
		return nil
	}
	for i, below := range found {
		inputs := slices.Clone(node.Inputs)
		inputs[at] = below
		found[i] = &algebra.Rel{Op: node.Op, Subs: node.Subs, Inputs: inputs}
	}
	return found
}
