package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter"
)

// Lint is what the lints found in an item.
type Lint struct {
	Item     input.Item
	Findings []rewriter.Finding
	Warnings []string
	Err      error
	// PassedOver counts its statements that are neither queries nor writes.
	PassedOver int
	Explanation
}

// Lines gives the place, the message and the lint of each finding.
func (l *Lint) Lines() string { return findingLines(l.Item, l.Findings) }

func findingLines(item input.Item, findings []rewriter.Finding) string {
	var b strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&b, "%s:%d:%d: %s (%s)\n", printable(item.Source.Name), f.Line, f.Column, printable(f.Message), f.Rule)
	}
	return b.String()
}

type findingRecord struct {
	Rule      string `json:"rule"`
	Message   string `json:"message"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

func findingRecords(findings []rewriter.Finding) []findingRecord {
	records := []findingRecord{}
	for _, f := range findings {
		records = append(records, findingRecord(f))
	}
	return records
}

// Record gives the line of JSON.
func (l *Lint) Record() string {
	record := struct {
		ID       json.RawMessage `json:"id"`
		File     string          `json:"file,omitempty"`
		Error    errorFields     `json:"error,omitzero"`
		Findings []findingRecord `json:"findings"`
		Warnings []string        `json:"warnings,omitempty"`
		Explanation
	}{ID: ID(l.Item), File: l.Item.Path, Findings: findingRecords(l.Findings), Warnings: l.Warnings, Explanation: l.Explanation}
	if l.Err != nil {
		record.Error = newErrorFields(l.Err)
	}
	text, _ := Line(record) // strings and integers always encode
	return text
}

// LintSummary counts what was found in a batch.
type LintSummary struct{ Total, Findings, Failed, PassedOver int }

// Add counts one item.
func (s *LintSummary) Add(l *Lint) {
	s.Total, s.PassedOver = s.Total+1, s.PassedOver+l.PassedOver
	if s.Findings += len(l.Findings); l.Err != nil {
		s.Failed++
	}
}

func (s LintSummary) String() string {
	text := counted(float64(s.Findings), "finding") + " in " + counted(float64(s.Total), "statement")
	if s.PassedOver > 0 {
		text += fmt.Sprintf(", %d passed over as neither query nor write", s.PassedOver)
	}
	if s.Failed > 0 {
		text += fmt.Sprintf(", %d failed", s.Failed)
	}
	return text + "\n"
}
