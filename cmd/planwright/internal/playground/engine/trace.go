package engine

import (
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/cmd/planwright/internal/report"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// mostSteps keeps a rule that fires without end from flooding the page.
const mostSteps = 1000

// Trace is what the rules did to a statement.
type Trace struct {
	// Kept names the policies, tuning rules and lints that took effect.
	Kept     []string `json:"kept,omitempty"`
	Rewrites []Step   `json:"rewrites,omitempty"`
	// Search has the firings that the plan rests on.
	Search []Step `json:"search,omitempty"`
	// Omitted counts the steps of both kinds that are left out.
	Omitted int `json:"omitted,omitzero"`
	// Log is what a classical strategy says of its search, and Why what --why prints.
	Log string `json:"log,omitzero"`
	Why string `json:"why,omitzero"`
}

// Step is one firing of a rule.
type Step struct {
	Rule string   `json:"rule"`
	Diff []string `json:"diff"`
}

// Rule is a rule as its file has it.
type Rule struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Doc      string `json:"doc,omitzero"`
	Text     string `json:"text"`
	Standard bool   `json:"standard,omitzero"`
}

func (w *work) trace(t *trace.Trace) *Trace {
	described := &Trace{Log: strings.Join(t.Log, "\n")}
	steps := func(firings []*trace.Step) (steps []Step) {
		described.Omitted += max(len(firings)-mostSteps, 0)
		for _, firing := range firings[:min(len(firings), mostSteps)] {
			steps = append(steps, Step{Rule: w.cite(firing.Rule), Diff: firing.Diff()})
		}
		return steps
	}
	described.Rewrites, described.Search = steps(t.Rewrites), steps(t.Chain())
	for _, rule := range t.Kept {
		described.Kept = append(described.Kept, w.cite(rule))
	}
	var why report.Explanation
	for _, rule := range w.followed {
		why.AddWhy(t, rule)
	}
	described.Why = strings.TrimSpace(why.Under(input.Item{Alone: true}, report.Style{}))
	return described
}

func (w *work) chain(d trace.Derivation) (names []string) {
	for _, law := range d.Laws {
		names = append(names, w.cite(law))
	}
	for _, step := range d.Steps {
		names = append(names, w.cite(step.Rule))
	}
	if d.Method != nil {
		names = append(names, w.cite(d.Method))
	}
	return names
}

// cite gives a rule's name, and has the answer carry its text.
func (w *work) cite(r *rules.Rule) string {
	w.rules[r.Name] = Rule{File: r.File, Line: r.Line, Doc: r.Doc, Text: r.Text, Standard: r.Standard}
	return r.Name
}
