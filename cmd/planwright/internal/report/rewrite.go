package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rewriter"
)

// Rewrite is what became of an item that was to be rewritten.
type Rewrite struct {
	Item input.Item
	// Text takes the place of the item's, comments and all. It is the item's own if that failed.
	Text     string
	Fired    map[string]int
	Changes  []rewriter.Change
	Measured []Measurement
	Findings []rewriter.Finding
	Warnings []string
	Err      error
	// withheld says that the statement must not be run as it was written.
	withheld bool
	Explanation
}

// FailedRewrite gives an item back as it was; or under policies, which it has escaped, as a comment.
func FailedRewrite(item input.Item, err error, underPolicies bool) *Rewrite {
	r := &Rewrite{Item: item, Text: item.Source.Text, Err: err, withheld: underPolicies}
	if underPolicies {
		r.Text = "\n" + Comment("No policy could be applied to this statement:")
		for line := range strings.Lines(strings.TrimSpace(cmp.Or(item.Source.Text, item.Record))) {
			r.Text += Comment(strings.TrimRight(line, "\r\n"))
		}
	}
	return r
}

// FindingLines gives the place, the message and the lint of each finding.
func (r *Rewrite) FindingLines() string { return findingLines(r.Item, r.Findings) }

// Add takes in what the rules did to one of the item's statements.
func (r *Rewrite) Add(rewritten *rewriter.Rewritten) {
	for rule, n := range rewritten.Fired {
		r.Fired[rule] += n
	}
	r.Findings = append(r.Findings, rewritten.Findings...)
	r.Changes, r.Warnings = append(r.Changes, rewritten.Changes...), append(r.Warnings, rewritten.Warnings...)
}

// ChangeLines gives the place, the rule and the gain of each change. A statement that is printed anew has one line.
func (r *Rewrite) ChangeLines() string {
	var b strings.Builder
	source := r.Item.Source
	byPlace := func(a, b rewriter.Change) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }
	for _, c := range slices.Compact(slices.SortedStableFunc(slices.Values(r.Changes), byPlace)) {
		if fmt.Fprintf(&b, "%s:%d:%d: %s", printable(source.Name), c.Line, c.Column, c.Rule); c.Gain > 0 {
			fmt.Fprintf(&b, ", for about %s times less work", strconv.FormatFloat(roundedGain(c.Gain), 'f', -1, 64))
		}
		b.WriteByte('\n')
	}
	if r.Changes == nil && r.Changed() && r.Err == nil {
		line, column := source.Position(sql.Split(source)[0].Start)
		fmt.Fprintf(&b, "%s:%d:%d: %s\n", printable(source.Name), line, column, cmp.Or(strings.Join(slices.Sorted(maps.Keys(r.Fired)), ", "), "printed anew"))
	}
	for _, m := range r.Measured {
		fmt.Fprintf(&b, "%s:%d: %s\n", printable(source.Name), m.Line, printable(m.String()))
	}
	return b.String()
}

// roundedGain keeps the two digits that an estimate is good for.
func roundedGain(gain float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(gain, 'g', 2, 64), 64)
	return rounded
}

type changeRecord struct {
	Rule   string  `json:"rule"`
	Line   int     `json:"line"`
	Column int     `json:"column"`
	Gain   float64 `json:"gain,omitzero"`
}

// Changed reports whether the text is new.
func (r *Rewrite) Changed() bool { return r.Text != r.Item.Source.Text }

// Record gives the line of JSON. That of a failure has the statement too, so that none is lost.
func (r *Rewrite) Record() string {
	record := struct {
		ID       json.RawMessage `json:"id"`
		Error    errorFields     `json:"error,omitzero"`
		SQL      string          `json:"sql,omitempty"`
		Changed  bool            `json:"changed"`
		Rules    map[string]int  `json:"rules,omitzero"`
		Changes  []changeRecord  `json:"changes,omitempty"`
		Measured []Measurement   `json:"measured,omitempty"`
		Findings []findingRecord `json:"findings,omitempty"`
		Warnings []string        `json:"warnings,omitempty"`
		Explanation
	}{ID: ID(r.Item), SQL: strings.TrimSpace(r.Text), Changed: r.Changed(), Rules: r.Fired, Measured: r.Measured, Warnings: r.Warnings, Explanation: r.Explanation}
	for _, c := range r.Changes {
		record.Changes = append(record.Changes, changeRecord{c.Rule, c.Line, c.Column, roundedGain(c.Gain)})
	}
	record.Findings = findingRecords(r.Findings)
	if r.withheld {
		record.SQL = ""
	}
	if r.Err != nil {
		record.Error = newErrorFields(r.Err)
	}
	text, _ := Line(record) // strings and integers always encode
	return text
}

// Comment gives any text as one line of comment in SQL.
func Comment(text string) string { return "-- " + printable(text) + "\n" }

// RewriteSummary counts what became of a batch.
type RewriteSummary struct {
	Total, Changed, Failed int
	firings, statements    map[string]int
}

// Add counts one item.
func (s *RewriteSummary) Add(r *Rewrite) {
	if s.Total++; s.firings == nil {
		s.firings, s.statements = map[string]int{}, map[string]int{}
	}
	if r.Err != nil {
		s.Failed++
	} else if r.Changed() {
		s.Changed++
	}
	for rule, n := range r.Fired {
		s.firings[rule] += n
		s.statements[rule]++
	}
}

// String lists the rules that fired, the busiest first, and then the totals.
func (s *RewriteSummary) String() string {
	var b strings.Builder
	if len(s.firings) > 0 {
		fmt.Fprintf(&b, "%7s %7s  %s\n", "fired", "queries", "rule")
	}
	busiest := func(x, y string) int { return cmp.Or(s.firings[y]-s.firings[x], cmp.Compare(x, y)) }
	for _, rule := range slices.SortedFunc(maps.Keys(s.firings), busiest) {
		fmt.Fprintf(&b, "%7d %7d  %s\n", s.firings[rule], s.statements[rule], rule)
	}
	fmt.Fprintf(&b, "%d rewritten, %d unchanged, %d failed\n", s.Changed, s.Total-s.Changed-s.Failed, s.Failed)
	return b.String()
}
