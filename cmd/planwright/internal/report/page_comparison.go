package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/compare"
)

// comparisonPage is a comparison or a sweep as a page.
type comparisonPage struct {
	Title    string
	Parts    []comparisonPart
	Failures []failure
}

// comparisonPart is a table, and what is drawn or listed under it.
type comparisonPart struct {
	Sheet    *sheet
	Plots    []*plot
	Warnings []string
	Listings []listing
}

// listing is the plans of a query, in full.
type listing struct {
	ID, Query string
	Plans     []*compare.Candidate
}

func (p comparisonPage) write(out io.Writer) error {
	if err := startPage(out, p.Title); err != nil {
		return err
	}
	if err := pageTemplate().ExecuteTemplate(out, "comparison", p); err != nil {
		return err
	}
	_, err := io.WriteString(out, pageEnd)
	return err
}

// comparisonTitle tells one comparison from another in a browser's tab. It takes at least one item.
func comparisonTitle(contenders []compare.Contender, items []input.Item) string {
	names := make([]string, len(contenders))
	for i, c := range contenders {
		names[i] = c.Name
	}
	subject := itemName(items[0])
	if len(items) > 1 {
		subject = items[0].ID + " and " + strconv.Itoa(len(items)-1) + " more"
	}
	return subject + " under " + strings.Join(names, ", ")
}

func (c *Comparison) page(summary compare.Summary) comparisonPage {
	sheets := c.standingSheets(summary)
	planning, regret := comparisonPart{Sheet: sheets[0]}, comparisonPart{Sheet: sheets[1]}
	planning.Plots = []*plot{c.profile("Planning time", axis{Name: "time", unit: "s"}, func(e compare.Entry) float64 { return e.Search.Elapsed.Seconds() })}
	for y, yardstick := range c.Contest.Yardsticks {
		regret.Plots = append(regret.Plots, c.profile("Judged by "+yardstick.Name, axis{Name: "regret"}, func(e compare.Entry) float64 { return e.Plan.Regrets[y] }))
	}
	page := comparisonPage{Title: "Comparison: " + comparisonTitle(c.Contest.Contenders, c.items), Failures: c.failures, Parts: []comparisonPart{regret, planning}}
	if summary.Accuracies != nil {
		accuracy, models := comparisonPart{Sheet: sheets[2]}, len(summary.Accuracies)
		for m := range models {
			accuracy.Plots = append(accuracy.Plots, c.scatter(m, models), c.scatter(m, models+1))
		}
		page.Parts = append(page.Parts, accuracy)
	}
	if summary.Misses != nil {
		spread := comparisonPart{Sheet: c.spreadSheet(summary)}
		for e, spreads := range summary.Misses {
			spread.Plots = append(spread.Plots, c.missPlot(e, spreads))
		}
		page.Parts = append([]comparisonPart{{Sheet: c.meanLossSheet(summary)}, spread}, page.Parts...)
	}
	if c.Brief {
		return page
	}
	if summary.Misses != nil {
		page.Parts = append(page.Parts, comparisonPart{Sheet: c.lossSheet()}, comparisonPart{Sheet: c.missSheet()})
	}
	plans := comparisonPart{Sheet: c.plansSheet()}
	for i, o := range c.outcomes {
		for _, failure := range o.Failures {
			plans.Warnings = append(plans.Warnings, Complaints(c.items[i], nil, failure))
		}
		if len(o.Warnings) > 0 {
			plans.Warnings = append(plans.Warnings, Complaints(c.items[i], o.Warnings, nil))
		}
		plans.Listings = append(plans.Listings, listing{c.items[i].ID, c.items[i].Source.Text, o.Plans})
	}
	page.Parts = append(page.Parts, plans)
	return page
}

// profile draws a line for each contender, with its queries in the order of their values.
func (c *Comparison) profile(title string, y axis, value func(compare.Entry) float64) *plot {
	p := &plot{Title: title, X: axis{Name: "each contender's queries, from least to most", whole: true}, Y: y}
	for i, contender := range c.Contest.Contenders {
		s := p.newSeries(contender.Name)
		s.Line, s.Dotted = true, true
		for q, o := range c.outcomes {
			if e := o.Entries[i]; e.Plan != nil {
				s.add(0, value(e), fmt.Sprintf("%s, %s: %s", c.items[q].ID, contender.Name, Cost(value(e), y.unit)))
			}
		}
		slices.SortStableFunc(s.Points, func(a, b point) int { return cmp.Compare(a.Y, b.Y) })
		for rank := range s.Points {
			s.Points[rank].X = float64(rank + 1)
		}
	}
	return p.layOut()
}

// scatter draws each plan's cost under a model against a measurement.
func (c *Comparison) scatter(model, measured int) *plot {
	x, y := c.Contest.Yardsticks[model], c.Contest.Yardsticks[measured]
	p := &plot{Title: x.Name + " against " + y.Name, X: axis{Name: "cost", unit: x.Unit}, Y: axis{Name: y.Name, unit: y.Unit}}
	other, cheapest := p.newSeries("a dearer plan"), p.newSeries("a query's cheapest plan under "+x.Name) // the later is drawn on top
	cheapest.Dotted, other.Dotted = true, true
	for q, o := range c.outcomes {
		for _, plan := range o.Plans {
			s := other
			if plan.Regrets[model] == 1 {
				s = cheapest
			}
			s.add(plan.Costs[model], plan.Costs[measured],
				fmt.Sprintf("%s, plan %s: %s, measured %s", c.items[q].ID, plan.Name, Cost(plan.Costs[model], x.Unit), Cost(plan.Costs[measured], y.Unit)))
		}
	}
	return p.layOut()
}

func (s *Sweep) page() comparisonPage {
	page := comparisonPage{Title: "Sweep of " + s.Sweep.Param + ": " + comparisonTitle(s.Contenders, s.items), Failures: s.failures}
	for _, c := range s.courses {
		part := comparisonPart{Sheet: s.sheet(c), Warnings: slices.Clone(c.Warnings), Listings: []listing{{ID: c.id, Plans: c.Plans}}}
		for _, failure := range c.Failures {
			part.Warnings = append(part.Warnings, failure.Error())
		}
		if !c.Unaffected {
			part.Plots = []*plot{s.plot(c)}
		}
		page.Parts = append(page.Parts, part)
	}
	return page
}

// plot draws each plan's cost through the values of the grid and the ends of its stretches, so that lines meet at the marks.
func (s *Sweep) plot(c course) *plot {
	p := &plot{Title: "Each plan's cost; dashes mark the changes", X: axis{Name: s.Sweep.Param}, Y: axis{Name: "cost", unit: c.Unit}}
	for _, plan := range c.Plans {
		line := p.newSeries("plan " + plan.Name)
		line.Line = true
		for i, value := range s.Sweep.Values {
			line.add(value, plan.Costs[i], "")
		}
		for _, t := range c.Stretches {
			if t.Plan == plan {
				line.add(t.From, t.FromCost, "")
				line.add(t.To, t.ToCost, "")
			}
		}
		slices.SortStableFunc(line.Points, func(a, b point) int { return cmp.Compare(a.X, b.X) })
	}
	for _, t := range c.Stretches[1:] {
		p.Marks = append(p.Marks, tick{t.From, fmt.Sprintf("plan %s from %s", t.Plan.Name, parameterValue(t.From))})
	}
	return p.layOut()
}
