package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
)

// Line gives a record as one line of JSON.
func Line[Record any](record Record) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return b.String(), err
}

// ID gives the "id" of an item's record: a string, unless it was given as a number.
func ID(item input.Item) json.RawMessage {
	if item.NumericID {
		return json.RawMessage(item.ID)
	}
	text, _ := Line(item.ID) // a string always encodes
	return json.RawMessage(text)
}

type errorRecord struct {
	ID    json.RawMessage `json:"id"`
	Error errorFields     `json:"error"`
}

type errorFields struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	File    string `json:"file,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// ErrorRecord gives the line of JSON for an item that failed. Of several findings it has the first.
func ErrorRecord(item input.Item, err error) string {
	text, _ := Line(errorRecord{ID(item), newErrorFields(err)}) // strings and integers always encode
	return text
}

func newErrorFields(err error) errorFields {
	if placed := (*diag.Error)(nil); errors.As(err, &placed) {
		return errorFields{placed.Message, placed.Line, placed.Column, placed.File, placed.Hint}
	}
	return errorFields{Message: err.Error()}
}

// Complaints gives an item's warnings and error for a person, each saying which item it is about.
func Complaints(item input.Item, warnings []string, err error) string {
	var b strings.Builder
	for _, warning := range warnings {
		fmt.Fprintf(&b, "%s: warning: %s\n", printable(item.ID), warning)
	}
	if err == nil {
		return b.String()
	}
	var placed *diag.Error
	if !errors.As(err, &placed) || item.Err == nil && (placed.File != item.Source.Name || placed.Line == 0) {
		b.WriteString(printable(item.ID) + ": ")
	}
	return b.String() + err.Error() + "\n"
}

type planRecord struct {
	ID           json.RawMessage     `json:"id"`
	Cost         float64             `json:"cost"`
	Unit         string              `json:"unit"`
	Model        string              `json:"model"`
	Rows         float64             `json:"rows"`
	Site         string              `json:"site"`
	Shipped      trafficRecord       `json:"shipped"`
	Fragments    []string            `json:"fragments"`
	Plan         nodeRecord          `json:"plan"`
	Search       searchRecord        `json:"search"`
	Warnings     []string            `json:"warnings"`
	Alternatives []alternativeRecord `json:"alternatives,omitempty"`
}

// trafficRecord is a [plan.Traffic] in JSON.
type trafficRecord struct {
	Rows     float64 `json:"rows"`
	Bytes    float64 `json:"bytes"`
	Messages float64 `json:"messages"`
}

type searchRecord struct {
	Strategy     string   `json:"strategy"`
	Complete     bool     `json:"complete"`
	Milliseconds float64  `json:"ms"`
	Bounded      []string `json:"bounded,omitempty"`
}

type nodeRecord struct {
	Op     string             `json:"op"`
	Label  string             `json:"label"`
	Site   string             `json:"site"`
	Rows   float64            `json:"rows"`
	Bytes  float64            `json:"bytes"`
	Cost   float64            `json:"cost"`
	Own    float64            `json:"own"`
	Parts  map[string]float64 `json:"parts,omitempty"`
	Sent   trafficRecord      `json:"sent,omitzero"`
	Shared bool               `json:"shared,omitempty"`
	Inputs []nodeRecord       `json:"inputs"`
}

func newPlanRecord(item input.Item, p *plan.Plan) planRecord {
	return planRecord{
		ID: ID(item), Cost: p.Cost, Unit: p.Unit, Model: p.Model, Rows: p.Root.Rows, Site: p.Root.Site,
		Shipped: trafficRecord(p.Shipped), Fragments: p.Fragments(),
		Plan:     newNodeRecord(notation.NewLabels(p.Query.Root), p.Root),
		Search:   searchRecord{p.Search.Strategy, p.Search.Complete, float64(p.Search.Elapsed.Microseconds()) / 1000, p.Bounded},
		Warnings: append([]string{}, p.Warnings...), Alternatives: alternativeRecords(p),
	}
}

func newNodeRecord(labels *notation.Labels, n *plan.Node) nodeRecord {
	record := nodeRecord{
		Op: n.Rel.Op.Name, Label: labels.Operator(n.Rel), Site: n.Site, Rows: n.Rows, Bytes: n.Bytes,
		Cost: n.Cost, Own: n.Own, Parts: map[string]float64{}, Sent: trafficRecord(n.Sent), Shared: n.Shared,
		Inputs: make([]nodeRecord, len(n.Operands())),
	}
	for _, part := range n.Parts {
		if part.Name != "" {
			record.Parts[part.Name] += part.Value
		}
	}
	for i, input := range n.Operands() {
		record.Inputs[i] = newNodeRecord(labels, input)
	}
	return record
}
