package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/rewriter/trace"
)

type ruleStatsRecord struct {
	ruleAt
	Tries        int     `json:"tries"`
	Firings      int     `json:"firings"`
	Milliseconds float64 `json:"ms"`
	Uses         int     `json:"uses"`
	Queries      int     `json:"queries"`
	Wholesale    bool    `json:"wholesale,omitempty"`
}

// Stats gives what the rules did over a workload, as a table or as one line of JSON.
func Stats(rows []trace.RuleStats, queries int, json bool) string {
	never := []string{}
	for _, r := range rows {
		if r.Firings == 0 && !r.Wholesale {
			never = append(never, r.Rule.Name)
		}
	}
	if !json {
		return statsTable(rows, queries) + neverFired(never)
	}
	record := struct {
		ID      string            `json:"id"`
		Queries int               `json:"queries"`
		Stats   []ruleStatsRecord `json:"stats"`
		Never   []string          `json:"never_fired"`
	}{"stats", queries, []ruleStatsRecord{}, never}
	for _, r := range rows {
		record.Stats = append(record.Stats, ruleStatsRecord{newRuleAt(r.Rule), r.Tries, r.Firings, r.Time.Seconds() * 1000, r.Uses, r.Queries, r.Wholesale})
	}
	text, _ := Line(record) // strings and finite numbers always encode
	return text
}

func statsTable(rows []trace.RuleStats, queries int) string {
	const layout = "%11s %11s %9s %7s %7s  %s\n"
	var b strings.Builder
	if queries == 1 {
		b.WriteString("\nrules over 1 query\n")
	} else {
		fmt.Fprintf(&b, "\nrules over %d queries\n", queries)
	}
	fmt.Fprintf(&b, layout, "tries", "firings", "time", "uses", "queries", "rule")
	count := func(n int) string { return number(float64(n)) }
	for _, r := range rows {
		name := r.Rule.Name
		if r.Wholesale {
			name += " *"
		} else if r.Firings == 0 && r.Tries == 0 {
			continue
		}
		fmt.Fprintf(&b, layout, count(r.Tries), count(r.Firings), scaled(r.Time.Seconds(), timeUnits), count(r.Uses), count(r.Queries), name)
	}
	if slices.ContainsFunc(rows, func(r trace.RuleStats) bool { return r.Wholesale }) {
		b.WriteString("* a law that the search applies wholesale: that work is not among the tries, firings and time\n")
	}
	return b.String()
}

func neverFired(names []string) string {
	const width = 100
	if len(names) == 0 {
		return ""
	}
	var b strings.Builder
	line := fmt.Sprintf("never fired (%d):", len(names))
	for _, name := range names {
		if len(line)+len(name) >= width {
			b.WriteString(line + "\n")
			line = " "
		}
		line += " " + name
	}
	return b.String() + line + "\n"
}
