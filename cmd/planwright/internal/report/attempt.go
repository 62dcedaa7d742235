package report

import (
	"fmt"

	"github.com/planwright/planwright/rewriter/run"
)

// attempt says what came of one, if it was made.
func attempt(a *run.Attempt) string {
	switch {
	case a == nil:
		return ""
	case a.Enough():
		return "these steps read only the first rows of a table, which were enough; the estimates below are for reading all\n"
	}
	return fmt.Sprintf("before these steps, the first rows of a table gave only %s of %s; that shipped %s and took %s\n",
		number(float64(a.Rows)), counted(float64(a.Wanted), "row"), size(a.Shipped.Bytes), Cost(a.Elapsed.Seconds(), "s"))
}

type attemptRecord struct {
	Enough  bool          `json:"enough"`
	Rows    int64         `json:"rows"`
	Shipped trafficRecord `json:"shipped"`
}

func newAttemptRecord(a *run.Attempt) *attemptRecord {
	if a == nil {
		return nil
	}
	return &attemptRecord{a.Enough(), a.Rows, trafficRecord(a.Shipped)}
}
