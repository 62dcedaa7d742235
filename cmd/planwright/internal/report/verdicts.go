package report

import (
	"fmt"
	"io"

	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/verify"
)

// Verdicts prints what verify found, a rule at a time.
type Verdicts struct {
	Out    io.Writer
	Format string
	counts map[verify.Verdict]int
}

type verdictRecord struct {
	ID   string `json:"id"`
	Pack string `json:"pack"`
	File string `json:"file"`
	Line int    `json:"line"`
	verify.Result
}

var verdictInks = map[verify.Verdict]ink{verify.Passed: "32", verify.Refuted: "1;31", verify.Untested: "1;33"}

// Add prints the verdict on a rule.
func (v *Verdicts) Add(rule *rules.Rule, result verify.Result) (err error) {
	if v.counts == nil {
		v.counts = map[verify.Verdict]int{}
	}
	v.counts[result.Verdict]++
	text := StyleFor(v.Out).paint(verdictInks[result.Verdict], fmt.Sprintf("%-8s", result.Verdict)) + "  " + rule.Name
	switch place := fmt.Sprintf(" (%s:%d): ", printable(rule.File), rule.Line); {
	case v.Format == JSON:
		if text, err = Line(verdictRecord{rule.Name, rule.Pack, rule.File, rule.Line, result}); err != nil {
			return err
		}
	case result.Verdict == verify.Refuted:
		text += place + result.Counterexample.Problem + "\n\n" + result.Counterexample.String() + "\n"
	case result.Verdict == verify.Untested:
		text += place + result.Reason + "\n"
	default:
		text += fmt.Sprintf(": %d firings\n", result.Trials)
	}
	_, err = io.WriteString(v.Out, text)
	return err
}

// Sum prints the totals, unless the format is JSON.
func (v *Verdicts) Sum() error {
	if v.Format == JSON {
		return nil
	}
	text := fmt.Sprintf("%d passed, %d refuted, %d untested.", v.counts[verify.Passed], v.counts[verify.Refuted], v.counts[verify.Untested])
	if v.counts[verify.Passed] > 0 {
		text += " Passing is evidence, not proof."
	}
	_, err := fmt.Fprintln(v.Out, text)
	return err
}
