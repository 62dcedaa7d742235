package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

type whyRecord struct {
	ruleAt
	Verdict trace.Verdict `json:"verdict"`
	Summary string        `json:"summary"`
	Tries   int           `json:"tries"`
	Firings int           `json:"firings"`
	Uses    int           `json:"uses"`
	Places  []string      `json:"places,omitempty"`
	Miss    *missRecord   `json:"miss,omitempty"`
	Rival   *rivalRecord  `json:"rival,omitempty"`
}

type missRecord struct {
	Part    rules.Part        `json:"part"`
	Line    int               `json:"line"`
	Column  int               `json:"column"`
	Text    string            `json:"text"`
	Found   string            `json:"found,omitempty"`
	Subject string            `json:"subject"`
	Values  map[string]string `json:"values"`

	finding *diag.Error
	values  []rules.Value
}

type rivalRecord struct {
	Cost   float64    `json:"cost"`
	Margin float64    `json:"margin"`
	Plan   nodeRecord `json:"plan"`

	plan *plan.Plan
}

// AddWhy adds the answer for a rule that the trace followed.
func (e *Explanation) AddWhy(t *trace.Trace, rule *rules.Rule) {
	a := t.Why(rule)
	record := whyRecord{
		ruleAt: newRuleAt(rule), Verdict: a.Verdict, Summary: verdictText(t, a), Tries: a.Tries, Firings: a.Firings, Uses: a.Uses, Places: a.Places,
	}
	if m := a.Miss; m != nil {
		record.Miss = &missRecord{
			Part: m.Part, Line: m.Line, Column: m.Column, Text: m.Text, Found: m.Found, Subject: m.Subject, Values: map[string]string{},
			finding: rule.Source.Source.Errorf(m.Offset, "%s", printable(m.String())), values: m.Values,
		}
		for _, value := range m.Values {
			record.Miss.Values[value.Name] = value.Text
		}
	}
	if p := a.Rival; p != nil {
		record.Rival = &rivalRecord{p.Cost, a.Margin, newNodeRecord(notation.NewLabels(p.Query.Root), p.Root), p}
	}
	e.Why = append(e.Why, record)
}

func verdictText(t *trace.Trace, a trace.Answer) string {
	fired := "fired " + counted(float64(a.Firings), "time")
	switch phase := a.Rule.Phase; {
	case phase == rules.LintPhase && a.Verdict == trace.Used:
		return "has " + counted(float64(a.Uses), "finding")
	case phase == rules.LintPhase && a.Verdict == trace.Idle:
		return "matched, and a planwright:ignore comment turns it off"
	case phase == rules.PolicyPhase && a.Verdict == trace.Used:
		return "was applied to " + counted(float64(a.Uses), "use") + " of a table"
	case phase == rules.PolicyPhase:
		return "was not applied: the statement uses no table that it is for"
	}
	switch a.Verdict {
	case trace.Used:
		if a.Uses == a.Firings {
			return fired + ", and the result rests on that"
		}
		return fmt.Sprintf("%s, and the result has %s of it", fired, counted(float64(a.Uses), "use"))
	case trace.Lost:
		return fired + ", and " + lossText(t, a)
	case trace.Declined:
		return "proposed a change, and " + declinedText(a.Proposal)
	case trace.Idle:
		if t.Plan == nil {
			return fired + ", where no change is made: under a lock, over a write, or in a statement that relies on a subquery's order"
		}
		reasons := "the search had that already, or the sites cannot run it"
		if t.Pruned {
			reasons = "it was on join orders that were dropped as too dear, or " + reasons
		}
		return fired + ", but no whole plan uses what it made: " + reasons
	case trace.Wholesale:
		if a.Rule.States(rules.Projective) {
			return "states a law that the search applies wholesale: no operator hands on a column that nothing reads"
		}
		return fmt.Sprintf("states a law that the join enumerator applies wholesale, and that placed %s of the plan; --strategy exhaustive fires it instead",
			counted(float64(a.Uses), "join"))
	case trace.Missed:
		return "was tried " + counted(float64(a.Tries), "time") + " and never fired. It came nearest here:"
	case trace.Untried:
		var roots []string
		for _, op := range a.Rule.Roots {
			roots = append(roots, op.Name)
		}
		return fmt.Sprintf("was never tried: its pattern begins with %s, and in %s there was none, or an earlier rule took it",
			strings.Join(roots, " or "), a.Rule.Phase)
	case trace.NotRun:
		return fmt.Sprintf("was never tried: it is in %s, and the phases that ran are %s", a.Rule.Phase, strings.Join(t.Phases, ", "))
	}
	return "is turned off, by --disable or --bare"
}

func declinedText(p *trace.Proposal) string {
	switch {
	case p.Obstacle != nil:
		return "it cannot be used: " + p.Obstacle.Error()
	case math.IsInf(p.Needed, 0):
		return "the statement does too little work to be worth one"
	case p.Gain < p.Needed:
		return fmt.Sprintf("the work would be divided by about %g, where %g is needed", roundedGain(p.Gain), roundedGain(p.Needed))
	case p.Worst < 1:
		return fmt.Sprintf("it might gain %g times, but might also lose %g times: the statistics do not say", roundedGain(p.Gain), roundedGain(1/p.Worst))
	}
	return "another was taken, or it would open no better way to the rows"
}

func lossText(t *trace.Trace, a trace.Answer) string {
	chosen, among := t.Plan, ""
	if t.Pruned {
		among = ", among the join orders that were kept,"
	}
	costs := fmt.Sprintf("the cheapest plan that uses it%s costs %s against %s", among, Cost(a.Rival.Cost, chosen.Unit), Cost(chosen.Cost, chosen.Unit))
	const rounding = 1e-9
	switch {
	case a.Margin < -rounding*chosen.Cost:
		return "lost only because the search pays twice for what is shared: " + costs
	case a.Margin <= rounding*chosen.Cost:
		return "lost a tie: " + costs
	case chosen.Cost == 0:
		return fmt.Sprintf("lost by %s: %s", Cost(a.Margin, chosen.Unit), costs)
	}
	return fmt.Sprintf("lost by %s (%s %%): %s", Cost(a.Margin, chosen.Unit), number(100*a.Margin/chosen.Cost), costs)
}

func (w *whyRecord) write(b *strings.Builder, style Style) {
	line := func(name, text string) { b.WriteString("  " + name + " " + clip(printable(text), longestLabel) + "\n") }
	fmt.Fprintf(b, "\n%s %s\n", style.paint(bold, w.String()), w.Summary)
	switch {
	case w.Miss != nil:
		b.WriteString(w.Miss.finding.Error() + "\n")
		line("at", w.Miss.Subject)
		for _, value := range w.Miss.values {
			line(value.Name+" =", value.Text)
		}
	case w.Rival != nil:
		b.WriteString(planTree(style, w.Rival.plan))
	default:
		for _, place := range w.Places {
			line("at", place)
		}
	}
}
