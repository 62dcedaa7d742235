package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Move is rows going from one site to another, said in words.
type Move struct {
	// What names the rows, as in "filtered emp1 ⋈ asg1".
	What     string
	From, To string
	// Fetched says that To asks for them row by row.
	Fetched bool
}

func (m Move) String() string {
	if m.Fetched {
		return fmt.Sprintf("from %s, ask %s for the matches in %s", m.To, m.From, m.What)
	}
	return fmt.Sprintf("ship %s from %s to %s", m.What, m.From, m.To)
}

// Moves lists what the plan sends between sites, earliest first. Rows that only pass through a site make one move.
func (p *Plan) Moves() []Move { return p.Root.moves(nil) }

func (n *Node) moves(moves []Move) []Move {
	source := n
	for source.Rel.Op == algebra.Ship {
		source = source.Inputs[0]
	}
	if n.Shared {
		return moves
	}
	for _, input := range source.Inputs {
		if moves = input.moves(moves); input.Site != source.Site {
			moves = append(moves, Move{input.what(), input.Site, source.Site, true})
		}
	}
	if source != n {
		moves = append(moves, Move{source.what(), source.Site, n.Site, false})
	}
	return moves
}

func (n *Node) what() string {
	r := n.Rel
	switch {
	case r.Fragment != nil && r.Fragment.Name == r.Source.Table.Name:
		return r.Source.Alias
	case r.Fragment != nil:
		return r.Fragment.Name
	case len(n.Inputs) == 0:
		return r.Op.Name
	}
	first := n.Inputs[0].what()
	switch op := r.Op.Logical(); {
	case op == algebra.Select && r.Stored() != nil:
		return "filtered " + first
	case op == algebra.Distinct:
		return "the keys of " + grouped(first)
	case op == algebra.Aggregate || op == algebra.GroupingSets:
		return "the groups of " + grouped(first)
	case op == algebra.Limit:
		return "the first rows of " + grouped(first)
	case op == algebra.SemiJoin && r.Census().Reducers > r.Inputs[0].Census().Reducers:
		return "reduced " + grouped(first)
	case len(n.Inputs) == 1:
		return first
	}
	return n.combined()
}

// combined names the output of an operator that has several inputs.
func (n *Node) combined() string {
	const shown = 4
	op := n.Rel.Op.Logical()
	sign, known := map[*algebra.Op]string{
		algebra.Join: "⋈", algebra.LeftJoin: "⟕", algebra.FullJoin: "⟗", algebra.SemiJoin: "⋉", algebra.AntiJoin: "▷", algebra.UnionAll: "∪",
	}[op]
	if !known {
		sign = op.Name
	}
	var names []string
	for _, input := range n.Inputs[:min(shown, len(n.Inputs))] {
		if name := input.what(); op == algebra.Join && !strings.ContainsAny(name, "(⟕⟗⋉▷∪") {
			names = append(names, strings.Split(name, " ⋈ ")...)
		} else {
			names = append(names, grouped(name))
		}
	}
	if op == algebra.Join {
		slices.Sort(names)
	}
	if len(n.Inputs) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, " "+sign+" ")
}

func grouped(name string) string {
	if strings.ContainsAny(name, "⋈⟕⟗⋉▷∪") {
		return "(" + name + ")"
	}
	return name
}
