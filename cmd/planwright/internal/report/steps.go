package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/run"
)

// Script gives an item's plan as the statements that its sites run.
func Script(item input.Item, c *catalog.Catalog, p *plan.Plan, dialect sqlgen.Dialect) (string, error) {
	steps, err := run.Cut(c, p)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	comment := func(format string, args ...any) {
		b.WriteString("-- " + printable(fmt.Sprintf(format, args...)) + "\n")
	}
	type copyAt struct {
		step *run.Step
		site string
	}
	stored := map[copyAt]bool{}
	for _, step := range steps {
		options := sqlgen.Options{Dialect: dialect, FixedOrder: c.Site(step.Site).Cannot.Has(catalog.Optimize)}
		sql, err := step.SQL(options)
		if err != nil {
			return "", fmt.Errorf("site %s, step %d: %w", step.Site, step.Number, err)
		}
		if step.Number > 1 {
			b.WriteString("\n")
		}
		comment("Step %d, at %s: %s, %s%s", step.Number, step.Site, counted(step.Rows, "row"), size(step.Bytes), purpose(step, len(steps)))
		if step.Keys != nil {
			comment("Runs for the rows of step %d as its parameters, many at a time.", step.Keys.Number)
		}
		for _, input := range step.Inputs {
			if !stored[copyAt{input, step.Site}] {
				stored[copyAt{input, step.Site}] = true
				fmt.Fprintf(&b, "%s; -- filled by step %d\n", spaced(input.Table, dialect), input.Number)
			}
		}
		b.WriteString(sql + ";\n")
	}
	return titled(item, Style{}, b.String()), nil
}

// spaced is a table's definition as a person would write it.
func spaced(t site.Table, d sqlgen.Dialect) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = d.QuoteName(c.Name) + " " + d.TypeName(c.Type)
	}
	name, list := d.TableName(t.Name...), strings.Join(columns, ", ")
	if definition, stated := d.Statement("create_temporary_table", name+" ", list); stated {
		return definition
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", name, list)
}

func purpose(step *run.Step, steps int) (text string) {
	if step.Number == steps {
		text = ", the answer"
	}
	if to := destinations(step); len(to) > 0 {
		text += ", shipped to " + strings.Join(to, ", then ")
	}
	return text
}

// destinations names the sites that a step's rows reach, those that are equally far together.
func destinations(step *run.Step) (stages []string) {
	for from, seen := []string{step.Site}, map[run.Hop]bool{}; ; {
		var next []string
		for _, hop := range step.Hops {
			if !seen[hop] && slices.Contains(from, hop.From) {
				next, seen[hop] = append(next, hop.To), true
			}
		}
		if from = next; next == nil {
			return stages
		}
		stages = append(stages, strings.Join(next, " and "))
	}
}

// sources names what a step reads.
func sources(step *run.Step) []string {
	names := []string{}
	for _, f := range step.Fragments() {
		names = append(names, f.Name)
	}
	for _, input := range step.Inputs {
		names = append(names, "step "+strconv.Itoa(input.Number))
	}
	if step.Keys != nil {
		names = append(names, "keys of step "+strconv.Itoa(step.Keys.Number))
	}
	return names
}

// measuredSteps sets what each step did beside what the plan expected.
func measuredSteps(result *run.Result) string {
	const widestList = 40
	p, costTitle := result.Plan, "est. cost"
	if p.Unit == "s" || p.Unit == "seconds" {
		costTitle = "est. time"
	}
	lines := [][]string{{"step", "site", "reads", "ships to", "est. rows", "rows", "est. bytes", "bytes", costTitle, "time"}}
	for i, step := range result.Steps {
		m := result.Measures[i]
		lines = append(lines, []string{
			strconv.Itoa(step.Number), printable(step.Site), clip(printable(strings.Join(sources(step), ", ")), widestList),
			clip(printable(strings.Join(destinations(step), " → ")), widestList), number(step.Rows), number(float64(m.Rows)),
			size(step.Bytes), size(float64(m.Bytes)), Cost(step.Cost, p.Unit), Cost(m.Elapsed.Seconds(), "s"),
		})
	}
	g := grid{widths: make([]int, len(lines[0])), right: []bool{true, false, false, false, true, true, true, true, true, true}}
	for _, line := range lines {
		g.fit(line)
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(g.line(line) + "\n")
	}
	b.WriteString(replans(result) + attempt(result.Attempt))
	fmt.Fprintf(&b, "shipped %s, %s (estimated %s, %s); took %s (estimated cost %s)\n",
		counted(result.Shipped.Rows, "row"), size(result.Shipped.Bytes), counted(p.Shipped.Rows, "row"), size(p.Shipped.Bytes),
		Cost(result.Elapsed.Seconds(), "s"), Cost(p.Cost, p.Unit))
	return b.String()
}

type stepRecord struct {
	Step      int      `json:"step"`
	Site      string   `json:"site"`
	Reads     []string `json:"reads"`
	To        []string `json:"to"`
	Estimated struct {
		Rows  float64 `json:"rows"`
		Bytes float64 `json:"bytes"`
		Cost  float64 `json:"cost"`
	} `json:"estimated"`
	Measured struct {
		Rows         int64   `json:"rows"`
		Bytes        int64   `json:"bytes"`
		Requests     int     `json:"requests"`
		Milliseconds float64 `json:"ms"`
	} `json:"measured"`
}

func stepRecords(result *run.Result) []stepRecord {
	records := make([]stepRecord, len(result.Steps))
	for i, step := range result.Steps {
		r, m := stepRecord{Step: step.Number, Site: step.Site, Reads: sources(step), To: []string{}}, result.Measures[i]
		for _, hop := range step.Hops {
			r.To = append(r.To, hop.To)
		}
		r.Estimated.Rows, r.Estimated.Bytes, r.Estimated.Cost = step.Rows, step.Bytes, step.Cost
		r.Measured.Rows, r.Measured.Bytes, r.Measured.Requests = m.Rows, m.Bytes, m.Requests
		r.Measured.Milliseconds = float64(m.Elapsed.Microseconds()) / 1000
		records[i] = r
	}
	return records
}
