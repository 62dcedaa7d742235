package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/planwright/planwright/rules"
	"github.com/planwright/planwright/rules/verify"
)

// Verdicts prints what verify found, a rule at a time.
type Verdicts struct {
	Out    io.Writer
	Format string
	counts map[verify.Verdict]int
	// proved counts the proofs, of those that were tried.
	proved, tried int
}

type verdictRecord struct {
	ID   string `json:"id"`
	Pack string `json:"pack"`
	File string `json:"file"`
	Line int    `json:"line"`
	verify.Result
	// These are there only if a proof was asked for.
	Phases []string `json:"phases,omitempty"`
	*verify.Proof
}

var verdictInks = map[verify.Verdict]ink{verify.Passed: "32", verify.Refuted: "1;31", verify.Untested: "1;33"}

// Add prints the verdict on a rule.
func (v *Verdicts) Add(rule *rules.Rule, result verify.Result) (err error) {
	if v.counts == nil {
		v.counts = map[verify.Verdict]int{}
	}
	v.counts[result.Verdict]++
	record, word := verdictRecord{rule.Name, rule.Pack, rule.File, rule.Line, result, nil, result.Proof}, string(result.Verdict)
	if result.Proof != nil {
		v.tried, record.Phases = v.tried+1, rule.Phases
		if result.Proof.Proved {
			v.proved++
		}
		if result.Proof.Proved && result.Verdict == verify.Passed {
			word = "proved"
		}
	}
	text := StyleFor(v.Out).paint(verdictInks[result.Verdict], fmt.Sprintf("%-8s", word)) + "  " + rule.Name
	switch place := fmt.Sprintf(" (%s:%d): ", printable(rule.File), rule.Line); {
	case v.Format == JSON:
		if text, err = Line(record); err != nil {
			return err
		}
	case result.Verdict == verify.Refuted:
		text += place + result.Counterexample.Problem + "\n\n" + result.Counterexample.String() + "\n"
	case result.Verdict == verify.Untested && result.Proof != nil && result.Proof.Reason == result.Reason:
		text += place + result.Reason + "\n"
	case result.Verdict == verify.Untested:
		text += place + result.Reason + proofNote(result.Proof) + "\n"
	case word == "proved":
		text += bounds(result.Proof) + "\n"
	default:
		text += fmt.Sprintf(": %d firings%s\n", result.Trials, proofNote(result.Proof))
	}
	_, err = io.WriteString(v.Out, text)
	return err
}

func proofNote(proof *verify.Proof) string {
	switch {
	case proof == nil:
		return ""
	case proof.Proved:
		return "; proved" + bounds(proof)
	}
	return "; not proved: " + printable(proof.Reason)
}

func bounds(proof *verify.Proof) string {
	if len(proof.Bounds) == 0 {
		return ""
	}
	return ", for " + strings.Join(proof.Bounds, " and ")
}

// Sum prints the totals, unless the format is JSON.
func (v *Verdicts) Sum() error {
	if v.Format == JSON {
		return nil
	}
	text := fmt.Sprintf("%d passed, %d refuted, %d untested.", v.counts[verify.Passed], v.counts[verify.Refuted], v.counts[verify.Untested])
	if v.tried > 0 {
		text += fmt.Sprintf(" %d of %d proved.", v.proved, v.tried)
	} else if v.counts[verify.Passed] > 0 {
		text += " Passing is evidence, not proof."
	}
	_, err := fmt.Fprintln(v.Out, text)
	return err
}
