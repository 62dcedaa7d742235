package report

import "fmt"

// Verdict is what a server's runs of a statement and its rewrite have shown.
type Verdict string

// The verdicts. A rewrite is kept only if it is Faster.
const (
	Faster      Verdict = "faster"
	NotFaster   Verdict = "not_faster"
	Different   Verdict = "different"
	NotCompared Verdict = "not_compared"
	NotRun      Verdict = "not_run"
)

// Measurement is a verdict with its grounds.
type Measurement struct {
	// Line is where the statement begins.
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	// Rows is set if both texts gave the same.
	Rows *int64 `json:"rows,omitempty"`
	// Original and Rewritten are the medians of Runs times each.
	Original  float64 `json:"original_ms,omitempty"`
	Rewritten float64 `json:"rewritten_ms,omitempty"`
	Runs      int     `json:"runs,omitempty"`
}

func (m Measurement) String() string {
	times := fmt.Sprintf("measured %.3f ms as written and %.3f ms rewritten", m.Original, m.Rewritten)
	switch {
	case m.Verdict == Faster:
		return times
	case m.Verdict == NotRun:
		return "left as written, and not run: " + m.Reason
	case m.Reason != "":
		return "left as written: " + m.Reason
	}
	return "left as written: " + times + ", which is no clear gain"
}
