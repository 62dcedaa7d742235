package hypergraph

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// A join that is done fragment by fragment has the rows of the whole join. The estimates of its parts do not add up to that,
// if only because each is at least one row. So (a1 ⋈ b) ∪ (a2 ⋈ b) is estimated as (a1 ∪ a2) ⋈ b.

// factored gives the join of unions that some parts are the pieces of, or nil if they are not.
func factored(parts []*algebra.Rel, rows Rows) *algebra.Rel {
	top := operatorOf(parts[0])
	if top.Op == algebra.Select || top.Op == algebra.Project {
		below := make([]*algebra.Rel, len(parts))
		for i, part := range parts {
			node := operatorOf(part)
			if node.Op != top.Op || !node.Subs[0].Equal(top.Subs[0]) {
				return nil
			}
			below[i] = node.Inputs[0]
		}
		if join := factored(below, rows); join != nil {
			return algebra.New(top.Op, top.Subs, join)
		}
	}
	if !Reorderable(top) {
		return nil
	}
	joins := make([]factors, len(parts))
	for i, part := range parts {
		joins[i].add(part)
		if len(joins[i].vertices) != len(joins[0].vertices) || len(joins[i].conjuncts) != len(joins[0].conjuncts) {
			return nil
		}
	}
	whole, cut := factors{slices.Clone(joins[0].vertices), joins[0].conjuncts}, false
	for i, v := range whole.vertices {
		all, ofFirst := pieces{byLeaves: map[uint64]*algebra.Rel{}}, 0
		for _, join := range joins {
			at := slices.IndexFunc(join.vertices, v.resembles)
			if at < 0 || !all.add(join.vertices[at].Rel, rows) {
				return nil
			}
			ofFirst = cmp.Or(ofFirst, len(all.list))
		}
		if len(all.list) > ofFirst {
			whole.vertices[i].Rel, cut = algebra.New(algebra.UnionAll, algebra.Subs{}, all.list...), true
		}
	}
	if !cut {
		return nil
	}
	return whole.tree(rows)
}

// resembles reports whether two vertices differ at most in the fragments that they read.
func (v Vertex) resembles(w Vertex) bool {
	return v.Op == w.Op && v.On.UnorderedHash() == w.On.UnorderedHash() && v.Columns.Equal(w.Columns) &&
		(!v.Columns.IsEmpty() || nameOf(v.Rel) == nameOf(w.Rel))
}

// pieces are relations of which no two read the same fragments.
type pieces struct {
	list     []*algebra.Rel
	byLeaves map[uint64]*algebra.Rel
}

// add takes in the parts of a union, each once. It is false if one has other rows of fragments that are there already.
func (p *pieces) add(r *algebra.Rel, rows Rows) bool {
	if node := r.Representative(); node.Op == algebra.UnionAll {
		return !slices.ContainsFunc(node.Inputs, func(part *algebra.Rel) bool { return !p.add(part, rows) })
	}
	leaves, key := map[uint64]bool{}, uint64(0)
	gatherLeaves(r, leaves)
	for leaf := range leaves {
		key += leaf
	}
	if known := p.byLeaves[key]; known != nil {
		return float32(rows(known)) == float32(rows(r))
	}
	p.list, p.byLeaves[key] = append(p.list, r), r
	return true
}

// ReadOf identifies a fragment of one use of a table, at whichever copy. An alias would not: saving a plan changes some.
func ReadOf(scan *algebra.Rel) uint64 {
	return algebra.MixText(scan.Columns().Hash(), scan.Fragment.Name)
}

func gatherLeaves(r *algebra.Rel, leaves map[uint64]bool) {
	if r = r.Representative(); r.Fragment != nil {
		leaves[ReadOf(r)] = true
	}
	for _, input := range r.Inputs {
		gatherLeaves(input, leaves)
	}
}
