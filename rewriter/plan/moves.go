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
			moves = append(moves, Move{input.what(input), input.Site, source.Site, true})
		}
	}
	if source != n {
		moves = append(moves, Move{source.what(source), source.Site, n.Site, false})
	}
	return moves
}

// what names the output of n, which is moved as part of cargo's.
func (n *Node) what(cargo *Node) string {
	r := n.Rel
	switch {
	case r.Fragment != nil && r.Fragment.Name == r.Source.Table.Name:
		return r.Source.Alias
	case r.Fragment != nil:
		return r.Fragment.Name
	case len(n.Inputs) == 0:
		return r.Op.Name
	}
	first := n.Inputs[0].what(cargo)
	switch op := r.Op.Logical(); {
	case op == algebra.Select && r.Stored() != nil:
		return "filtered " + first
	case op == algebra.Distinct:
		return "the keys of " + grouped(first)
	case op == algebra.Aggregate || op == algebra.GroupingSets:
		return "the groups of " + grouped(first)
	case op == algebra.Limit:
		return "the first rows of " + grouped(first)
	case op == algebra.SemiJoin:
		return reduced(first)
	case op == algebra.AntiJoin:
		return "unmatched " + grouped(first)
	case len(n.Inputs) == 1:
		return first
	}
	return n.combined(first, cargo)
}

func reduced(name string) string { return "reduced " + grouped(strings.TrimPrefix(name, "reduced ")) }

// combined names the output of an operator that has several inputs, of which the first has been named.
func (n *Node) combined(first string, cargo *Node) string {
	const shown = 4
	names := []string{first}
	for _, input := range n.Inputs[1:min(shown, len(n.Inputs))] {
		names = append(names, input.what(cargo))
	}
	op := n.Rel.Op.Logical()
	if op == algebra.Join {
		return n.joined(names, cargo)
	}
	sign, known := map[*algebra.Op]string{algebra.LeftJoin: "⟕", algebra.FullJoin: "⟗", algebra.UnionAll: "∪"}[op]
	if !known {
		sign = op.Name
	}
	for i, name := range names {
		names[i] = grouped(name)
	}
	if len(n.Inputs) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, " "+sign+" ")
}

// joined names an inner join the same in whatever order it is done. A join with keys that go no further is a semijoin.
func (n *Node) joined(inputs []string, cargo *Node) string {
	var names []string
	for i, name := range inputs {
		switch {
		case n.Inputs[i].isKeys() && !n.Inputs[i].Rel.ColumnSet().Intersects(cargo.Rel.ColumnSet()):
			return reduced(inputs[1-i])
		case strings.ContainsAny(name, "(⟕⟗∪"):
			names = append(names, grouped(name))
		default:
			names = append(names, strings.Split(name, " ⋈ ")...)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ⋈ ")
}

func (n *Node) isKeys() bool {
	return n.Rel.Is(algebra.Distinct) || n.Rel.Op == algebra.Ship && n.Inputs[0].isKeys()
}

// grouped puts a name in parentheses if it has a sign outside any.
func grouped(name string) string {
	depth := 0
	for _, r := range name {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0 && strings.ContainsRune("⋈⟕⟗∪", r):
			return "(" + name + ")"
		}
	}
	return name
}
