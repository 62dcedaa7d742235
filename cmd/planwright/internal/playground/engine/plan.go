package engine

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
)

// Plan has its figures spelt as the commands print them.
type Plan struct {
	Cost     string `json:"cost"`
	Model    string `json:"model"`
	Shipped  string `json:"shipped"`
	Messages string `json:"messages"`
	Strategy string `json:"strategy"`
	Complete bool   `json:"complete"`
	// Moves says in words what is shipped where.
	Moves        string   `json:"moves,omitzero"`
	Root         Operator `json:"root"`
	Alternatives []*Plan  `json:"alternatives,omitempty"`
}

// Operator is a node of a plan.
type Operator struct {
	Label string `json:"label"`
	Site  string `json:"site"`
	// From is where a shipment starts.
	From  string `json:"from,omitzero"`
	Rows  string `json:"rows"`
	Bytes string `json:"bytes"`
	Cost  string `json:"cost"`
	Total string `json:"total"`
	Sends bool   `json:"sends,omitzero"`
	// Shared marks what an earlier operator has already. Its inputs are left out.
	Shared bool   `json:"shared,omitzero"`
	Terms  []Term `json:"terms,omitempty"`
	// Rules made it from the rewritten query, in this order.
	Rules  []string   `json:"rules,omitempty"`
	Inputs []Operator `json:"inputs,omitempty"`
}

// Term is a part of an operator's cost.
type Term struct {
	Name    string `json:"name,omitzero"`
	Value   string `json:"value"`
	Formula string `json:"formula"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Inputs are the values that the formula read, as "rows = 10".
	Inputs []string `json:"inputs,omitempty"`
}

func number(x float64) string { return report.Cost(x, "") }

func size(bytes float64) string { return report.Cost(bytes, "bytes") }

func (w *work) describe(p *plan.Plan, t *trace.Trace) *Plan {
	var moves []string
	for _, move := range p.Moves() {
		moves = append(moves, move.String())
	}
	d := drawing{work: w, labels: notation.NewLabels(p.Query.Root), unit: p.Unit, derivations: t.Derivations}
	described := &Plan{
		Cost: report.Cost(p.Cost, p.Unit), Model: p.Model, Shipped: size(p.Shipped.Bytes), Messages: number(p.Shipped.Messages),
		Strategy: p.Search.Strategy, Complete: p.Search.Complete, Moves: strings.Join(moves, "; "), Root: d.operator(p.Root),
	}
	for _, other := range p.Alternatives {
		alone := *other
		alone.Alternatives = nil // the first may be p itself
		described.Alternatives = append(described.Alternatives, w.describe(&alone, t))
	}
	return described
}

type drawing struct {
	*work
	labels      *notation.Labels
	unit        string
	derivations map[*plan.Node]trace.Derivation
}

func (d drawing) operator(n *plan.Node) Operator {
	op := Operator{
		Label: d.labels.Operator(n.Rel), Site: n.Site, Rows: number(n.Rows), Bytes: size(n.Bytes),
		Cost: report.OwnCost(n, d.unit), Total: report.Cost(n.Cost, d.unit), Sends: n.Sent != plan.Traffic{}, Shared: n.Shared,
		Rules: d.chain(d.derivations[n]),
	}
	if n.Rel.Is(algebra.Ship) {
		op.From = n.Inputs[0].Site
	}
	if n.Shared {
		return op
	}
	for _, part := range n.Parts {
		term := Term{Name: part.Name, Value: report.Cost(part.Value, d.unit), Formula: part.Formula, File: part.File, Line: part.Line}
		for _, input := range part.Inputs {
			term.Inputs = append(term.Inputs, fmt.Sprintf("%s = %s", input.Name, number(input.Value)))
		}
		op.Terms = append(op.Terms, term)
	}
	for _, input := range n.Operands() {
		op.Inputs = append(op.Inputs, d.operator(input))
	}
	return op
}
