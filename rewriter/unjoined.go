package rewriter

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// unjoined warns of each list of tables that the query's conditions do not connect, which is more often a slip than
// a wish for their product.
func unjoined(r *algebra.Rel) (warnings []string) {
	var g queryGraph
	g.add(r)
	if parts := g.parts(); len(parts) > 1 {
		warnings = append(warnings, "no condition joins "+strings.Join(parts, " with ")+", so the query takes their product")
	}
	for _, r := range g.below {
		warnings = append(warnings, unjoined(r)...)
	}
	return warnings
}

// queryGraph is the relations that one block of a query joins, and the columns that each condition ties together.
type queryGraph struct {
	relations []*algebra.Rel
	ties      []algebra.ColSet
	below     []*algebra.Rel // the blocks inside this one
}

func (g *queryGraph) add(r *algebra.Rel) {
	switch {
	case r.Op == algebra.Select || r.Op == algebra.Join || r.Op == algebra.LeftJoin || r.Op == algebra.FullJoin:
		for _, input := range r.Inputs {
			g.add(input)
		}
		for _, conjunct := range r.Subs[0] {
			g.ties = append(g.ties, conjunct.Reads())
		}
	case r.Op.IsDependent() || r.Op.IsJoin():
		// A subquery is no relation of the block, but it ties what it reads to what it gives.
		g.add(r.Inputs[0])
		g.below = append(g.below, r.Inputs[1])
		g.ties = append(g.ties, r.ColumnSet().Minus(r.Inputs[0].ColumnSet()).Union(r.Reads()).Union(r.Inputs[1].Outer()))
	default:
		g.relations, g.below = append(g.relations, r), append(g.below, r.Inputs...)
	}
}

// parts names the relations of each connected part. A relation of one row multiplies nothing, and is left out.
func (g *queryGraph) parts() []string {
	if len(g.relations) < 2 {
		return nil
	}
	leaders := map[int]int{}
	var find func(id int) int
	find = func(id int) int {
		if leader, led := leaders[id]; led {
			leaders[id] = find(leader)
			return leaders[id]
		}
		return id
	}
	tie := func(columns algebra.ColSet) (leader int) {
		leader = -1
		for id := range columns.IDs() {
			if id = find(id); leader < 0 {
				leader = id
			} else if id != leader {
				leaders[id] = leader
			}
		}
		return leader
	}
	for _, columns := range g.ties {
		tie(columns)
	}
	for _, r := range g.relations {
		tie(r.ColumnSet())
	}
	var order []int
	names := map[int][]string{}
	for _, r := range g.relations {
		if leader := tie(r.ColumnSet()); leader >= 0 && (r.Source != nil || !r.HasKey(algebra.ColSet{})) {
			if !slices.Contains(order, leader) {
				order = append(order, leader)
			}
			names[leader] = append(names[leader], relationName(r))
		}
	}
	parts := make([]string, len(order))
	for i, leader := range order {
		parts[i] = "{" + strings.Join(names[leader], ", ") + "}"
	}
	return parts
}

func relationName(r *algebra.Rel) string {
	for node := range r.All() {
		if node.Source != nil {
			return node.Source.Alias
		}
	}
	return r.Op.Name
}
