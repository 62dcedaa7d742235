package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/compare"
)

// ComparisonFormats are the formats of a comparison and of a sweep, the default first.
var ComparisonFormats = []string{"table", "csv", JSON, HTML}

// Comparison gathers the outcomes of a contest.
type Comparison struct {
	Contest *compare.Contest
	// Brief leaves out all but the summary.
	Brief bool

	items    []input.Item
	outcomes []*compare.Outcome
	failures []failure
}

// Fail takes a query that has no outcome, for the page to list.
func (c *Comparison) Fail(item input.Item, err error) {
	c.failures = append(c.failures, newFailure(item, err))
}

// Add takes the next outcome. Only JSON is printed at once.
func (c *Comparison) Add(out io.Writer, format string, item input.Item, o *compare.Outcome) error {
	c.items, c.outcomes = append(c.items, item), append(c.outcomes, o)
	if format != JSON || c.Brief {
		return nil
	}
	return writeLine(out, c.outcomeRecord(item, o))
}

// Finish prints the rest of the report.
func (c *Comparison) Finish(out io.Writer, format string) error {
	summary := c.Contest.Summarize(c.outcomes)
	switch {
	case format == JSON:
		return writeLine(out, c.summaryRecord(summary))
	case format == HTML:
		return c.page(summary).write(out)
	case format == "csv" && c.Brief:
		return c.summaryRows(summary).writeCSV(out)
	case format == "csv":
		return c.outcomeRows().writeCSV(out)
	case c.Brief:
		return writeSheets(out, c.summarySheets(summary)...)
	case summary.Misses != nil:
		return writeSheets(out, append([]*sheet{c.plansSheet(), c.lossSheet(), c.missSheet()}, c.summarySheets(summary)...)...)
	}
	return writeSheets(out, append([]*sheet{c.plansSheet()}, c.summarySheets(summary)...)...)
}

func (c *Comparison) plansSheet() *sheet {
	s := &sheet{Title: "Plans, with their regret where another is cheaper"}
	s.words("query", "plan", "chosen by")
	for _, y := range c.Contest.Yardsticks {
		s.numbers(y.Name)
	}
	s.words("shipments")
	for i, o := range c.outcomes {
		id := c.items[i].ID
		for _, p := range o.Plans {
			chosen := c.choosers(o, p)
			if len(chosen) > 1 && len(chosen) == len(o.Entries) {
				chosen = []string{"all"}
			}
			row := []string{id, p.Name, cmp.Or(strings.Join(chosen, ", "), notKnown)}
			for y, yardstick := range c.Contest.Yardsticks {
				row = append(row, costAndRegret(p.Costs[y], p.Regrets[y], yardstick.Unit))
			}
			s.add(append(row, shipments(p, o.Plans))...)
			id = ""
		}
	}
	return s
}

func (c *Comparison) choosers(o *compare.Outcome, p *compare.Candidate) []string {
	names := []string{}
	for i, e := range o.Entries {
		if e.Plan == p {
			names = append(names, c.Contest.Contenders[i].Name)
		}
	}
	return names
}

func costAndRegret(cost, regret float64, unit string) string {
	switch {
	case math.IsNaN(cost):
		return notKnown
	case regret == 1:
		return Cost(cost, unit)
	}
	return Cost(cost, unit) + " ×" + fixed(regret)
}

// shipments says what a plan ships where, or which earlier plan ships the same.
func shipments(p *compare.Candidate, all []*compare.Candidate) string {
	words := movesInWords(p.Moves, p.Site)
	for _, earlier := range all {
		if earlier == p {
			break
		}
		if movesInWords(earlier.Moves, earlier.Site) == words {
			return "as " + earlier.Name + ", with other work at the sites"
		}
	}
	return words
}

func (c *Comparison) summarySheets(summary compare.Summary) []*sheet {
	if summary.Misses == nil {
		return c.standingSheets(summary)
	}
	return append(c.standingSheets(summary), c.meanLossSheet(summary), c.spreadSheet(summary))
}

func (c *Comparison) standingSheets(summary compare.Summary) []*sheet {
	first := c.Contest.Contenders[0].Name
	planning := &sheet{Title: fmt.Sprintf("Planning: the plans differ for %d of %s", summary.Differing, queries(summary.Queries))}
	planning.words("contender")
	planning.numbers("plans", "unlike "+first, "complete", "time", "slowest")
	for i, s := range summary.Standings {
		planning.add(c.Contest.Contenders[i].Name, strconv.Itoa(s.Planned), strconv.Itoa(s.Differing), strconv.Itoa(s.Complete),
			Cost(s.Planning.Seconds(), "s"), Cost(s.Slowest.Seconds(), "s"))
	}
	regret := &sheet{Title: "Regret: a chosen plan's cost over that of the cheapest"}
	regret.words("judged by", "contender")
	regret.numbers("cheapest", "mean", "worst", "against "+first)
	for y, yardstick := range c.Contest.Yardsticks {
		name := yardstick.Name
		for i, standing := range summary.Standings {
			s := standing.Scores[y]
			regret.add(name, c.Contest.Contenders[i].Name, fmt.Sprintf("%d of %d", s.Best, s.Judged),
				fixed(s.Regret.Mean), fixed(s.Regret.Worst), fixed(s.Relative))
			name = ""
		}
	}
	if summary.Accuracies == nil {
		return []*sheet{planning, regret}
	}
	accuracy := &sheet{Title: "Models against measurement: rank correlation, and the q-error of row estimates"}
	accuracy.words("model")
	accuracy.numbers("plans", "time", "in a query", "bytes", "in a query", "median q", "90% q", "worst q")
	for m, a := range summary.Accuracies {
		accuracy.add(c.Contest.Yardsticks[m].Name, strconv.Itoa(a.Plans), fixed(a.Time.Overall), fixed(a.Time.Within),
			fixed(a.Bytes.Overall), fixed(a.Bytes.Within), fixed(a.Rows.Median), fixed(a.Rows.High), fixed(a.Rows.Worst))
	}
	return []*sheet{planning, regret, accuracy}
}

func queries(n int) string {
	if n == 1 {
		return "1 query"
	}
	return strconv.Itoa(n) + " queries"
}
