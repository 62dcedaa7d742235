package report

import (
	"fmt"
	"strings"

	"github.com/planwright/planwright/rewriter/run"
)

// replans says when and why the rest of a query was planned again.
func replans(result *run.Result) string {
	var b strings.Builder
	for _, r := range result.Replans {
		measured := float64(result.Measures[r.After.Number-1].Rows)
		fmt.Fprintf(&b, "after step %d (%s, estimated %s): ", r.After.Number, counted(measured, "row"), number(r.After.Rows))
		if r.Err != nil {
			b.WriteString(printable(r.Err.Error()) + "\n")
		} else {
			fmt.Fprintf(&b, "planned again; the rest costs %s and ships %s\n", Cost(r.Plan.Cost, r.Plan.Unit), size(r.Plan.Shipped.Bytes))
		}
		if r.Last {
			b.WriteString("that used up the query's allowance of planning\n")
		}
	}
	return b.String()
}

type replanRecord struct {
	After int      `json:"after"`
	Miss  float64  `json:"miss"`
	Cost  *float64 `json:"cost,omitempty"`
	Error string   `json:"error,omitempty"`
}

func replanRecords(result *run.Result) (records []replanRecord) {
	for _, r := range result.Replans {
		record := replanRecord{After: r.After.Number, Miss: r.Miss}
		if r.Err != nil {
			record.Error = r.Err.Error()
		} else {
			record.Cost = &r.Plan.Cost
		}
		records = append(records, record)
	}
	return records
}
