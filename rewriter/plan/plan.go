package plan

import (
	"iter"
	"slices"
	"time"

	"github.com/planwright/planwright/dsl/algebra"
)

// Plan is a priced way to answer a query.
type Plan struct {
	// Query has the physical tree as its root.
	Query *algebra.Query
	Root  *Node
	// Cost is what the model minimizes, in its Unit: "s", "bytes" and so on, or "" if it names none.
	Cost float64
	// Saved is what Cost would be higher if each [Node.Shared] were paid for again.
	Saved   float64
	Unit    string
	Model   string
	Shipped Traffic
	// SendsEqualColumnsOnce says that a shipment leaves out a column that always equals another, as the model has priced it.
	SendsEqualColumnsOnce bool
	Search                Search
	// Bounded lists the bounds that cut the search. "pair_parts within 6 tables" says that this rule saw only the cheapest
	// orders of a larger join, and "sharing within 128 trials" that more shipments might have been worth sharing.
	Bounded  []string
	Warnings []string
	// Locale is the one that it was made for. It gives the right answer under any value of a setting that is unknown.
	Locale algebra.Locale
	// Alternatives, if asked for, are the cheapest plans that differ in what is shipped where, this one first.
	Alternatives []*Plan
}

// Node is one operator of a plan.
type Node struct {
	Rel *algebra.Rel
	// Site is where the output is: for a ship, where it arrives.
	Site        string
	Rows, Bytes float64
	// Counted says that Rows was given to the optimizer, and is not its own estimate.
	Counted bool
	// Cost is that of the operator with its inputs, Own that of the operator alone. Own is the sum of Parts.
	Cost, Own float64
	Parts     []Part
	// Sent is what the operator puts on the network.
	Sent Traffic
	// Shared marks a shipment or a result that an earlier node of the plan has already. It and its inputs cost nothing more.
	Shared bool
	// Original is the earlier node that computes the same rows at the same site, perhaps under other columns. It is set on
	// what a shipment carries, and makes the plan a graph: the rows are computed once, wherever they go.
	Original *Node
	Inputs   []*Node
}

// Part is one named term of an operator's cost, and the formula that gave it.
type Part struct {
	Name    string // "" if the formula is not split
	Value   float64
	Formula string
	File    string
	Line    int
	Inputs  []Input
}

// Input is a value that a formula read.
type Input struct {
	Name  string
	Value float64
}

// Traffic is what crosses the network.
type Traffic struct {
	Rows, Bytes, Messages float64
}

// Search says how a plan was found.
type Search struct {
	Strategy string
	// Complete is false if a budget or the clock ended the search, or the strategy is a heuristic.
	Complete bool
	Elapsed  time.Duration
	// Work counts the alternatives that were priced. Unlike Elapsed, it is the same each time.
	Work int
}

// Operands gives a node's inputs; or of an operator that is defined by a tree, those that it was declared with.
func (n *Node) Operands() []*Node {
	m := n.Rel.Op.Meaning()
	if m == nil {
		return n.Inputs
	}
	operands := make([]*Node, len(m.Inputs))
	for i, at := range m.Inputs {
		operands[i] = n
		for _, input := range append(slices.Clip(at.Path), at.Position) {
			operands[i] = operands[i].Inputs[input]
		}
	}
	return operands
}

// All yields n and every node below it, parents first.
func (n *Node) All() iter.Seq[*Node] { return func(yield func(*Node) bool) { n.walk(yield) } }

func (n *Node) walk(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Inputs, func(input *Node) bool { return !input.walk(yield) })
}

// Fragments names the fragments that the plan reads, each once, sorted.
func (p *Plan) Fragments() []string {
	names := []string{}
	for n := range p.Root.All() {
		if n.Rel.Fragment != nil {
			names = append(names, n.Rel.Fragment.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Plus adds two amounts of traffic.
func (t Traffic) Plus(u Traffic) Traffic {
	return Traffic{t.Rows + u.Rows, t.Bytes + u.Bytes, t.Messages + u.Messages}
}

// Uncounted gives how many of the plan's joins have estimated rows, where others may be [Node.Counted], and how many it has.
func (p *Plan) Uncounted() (estimated, joins int) {
	for n := range p.Root.All() {
		if !n.Rel.Op.Logical().IsJoin() {
			continue
		}
		if joins++; !n.Counted {
			estimated++
		}
	}
	return estimated, joins
}
