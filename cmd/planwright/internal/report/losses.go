package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/rewriter/compare"
)

func lossCells(l compare.Loss) []string {
	return []string{fixed(l.Total), fixed(l.Search), fixed(l.Estimates), fixed(l.Formulas)}
}

func (c *Comparison) meanLossSheet(summary compare.Summary) *sheet {
	s := &sheet{Title: "Mean loss under true counts = search × estimates × formulas"}
	s.words("judged by", "contender")
	s.numbers("queries", "loss", "search", "estimates", "formulas", "worst loss")
	for m := range summary.Standings[0].Losses {
		name := c.Contest.Yardsticks[m].Name
		for i, standing := range summary.Standings {
			l := standing.Losses[m]
			s.add(slices.Concat([]string{name, c.Contest.Contenders[i].Name, strconv.Itoa(l.Queries)}, lossCells(l.Mean), []string{fixed(l.Worst)})...)
			name = ""
		}
	}
	return s
}

func (c *Comparison) lossSheet() *sheet {
	s := &sheet{Title: "Loss of each plan, with the plans that a better search and then true counts give"}
	s.words("query", "contender", "plans", "judged by")
	s.numbers("loss", "search", "estimates", "formulas")
	for q, o := range c.outcomes {
		id := c.items[q].ID
		for i, e := range o.Entries {
			if e.Diagnosis == nil {
				continue
			}
			name, plans := c.Contest.Contenders[i].Name, e.Plan.Name+" "+e.Diagnosis.Searched.Name+" "+e.Diagnosis.Informed.Name
			for m, l := range e.Diagnosis.Losses {
				s.add(append([]string{id, name, plans, c.Contest.Yardsticks[m].Name}, lossCells(l)...)...)
				id, name, plans = "", "", ""
			}
		}
	}
	return s
}

func (c *Comparison) missSheet() *sheet {
	s := &sheet{Title: "Misses in each chosen plan, inputs first"}
	s.words("query", "contender", "operator")
	s.numbers("estimate", "rows", "miss")
	s.words("", "over")
	for q, o := range c.outcomes {
		id := c.items[q].ID
		for i, e := range o.Entries {
			if e.Diagnosis == nil {
				continue
			}
			name := c.Contest.Contenders[i].Name
			for _, m := range e.Diagnosis.Misses {
				s.add(id, name, m.Operator, number(math.Round(m.Estimate)), number(math.Round(m.Rows)), fixed(m.QError()), direction(m), strings.Join(m.Tables, ", "))
				id, name = "", ""
			}
		}
	}
	return s
}

func direction(m compare.Miss) string {
	switch {
	case fixed(m.QError()) == fixed(1):
		return ""
	case m.Ratio() < 1:
		return "low"
	}
	return "high"
}

func (c *Comparison) spreadSheet(summary compare.Summary) *sheet {
	s := &sheet{Title: "Misses over all counted subplans: the q-error by number of joins"}
	s.words("estimates of")
	s.numbers("joins", "subplans", "mean", "median", "90%", "worst", "under half", "over twice")
	for e, spreads := range summary.Misses {
		name := c.Contest.Estimators[e].Name
		for _, m := range spreads {
			s.add(name, strconv.Itoa(m.Joins), strconv.Itoa(m.Subplans), fixed(m.QError.Mean), fixed(m.QError.Median), fixed(m.QError.High),
				fixed(m.QError.Worst), strconv.Itoa(m.Low), strconv.Itoa(m.High))
			name = ""
		}
	}
	return s
}

// mostDots is how many subplans with one number of joins are drawn. More are thinned evenly, and the extremes stay.
const mostDots = 200

// missPlot draws an estimator's misses by number of joins.
func (c *Comparison) missPlot(estimator int, spreads []compare.MissSpread) *plot {
	p := &plot{Title: "Estimates of " + c.Contest.Estimators[estimator].Name, X: axis{Name: "joins", whole: true}, Y: axis{Name: "estimate / true rows", ratio: true}}
	dots, median := p.newSeries("a subplan"), p.newSeries("the median")
	dots.Dotted, median.Dotted, median.Line = true, true, true
	byJoins := map[int][]point{}
	for q, o := range c.outcomes {
		for _, m := range o.Misses[estimator] {
			label := fmt.Sprintf("%s, %s of %s: estimated %s, and has %s", c.items[q].ID, m.Operator, strings.Join(m.Tables, ", "), number(m.Estimate), number(m.Rows))
			byJoins[m.Joins()] = append(byJoins[m.Joins()], point{Y: m.Ratio(), Label: label})
		}
	}
	for _, spread := range spreads {
		all, x := byJoins[spread.Joins], float64(spread.Joins)
		slices.SortStableFunc(all, func(a, b point) int { return cmp.Compare(a.Y, b.Y) })
		for i, shown := 0, min(len(all), mostDots); i < shown; i++ {
			// Steps of the golden ratio spread equal values evenly across a column.
			const width = 0.4
			at := all[i*(len(all)-1)/max(shown-1, 1)]
			dots.add(x+width*(math.Mod(0.5+float64(i)*math.Phi, 1)-0.5), at.Y, at.Label)
		}
		middle := all[(len(all)-1)/2].Y
		median.add(x, middle, fmt.Sprintf("the median of %d: %.3g", len(all), middle))
	}
	return p.layOut()
}

type lossRecord struct {
	Total     figure `json:"total"`
	Search    figure `json:"search"`
	Estimates figure `json:"estimates"`
	Formulas  figure `json:"formulas"`
}

func newLossRecord(l compare.Loss) lossRecord {
	return lossRecord{figure(l.Total), figure(l.Search), figure(l.Estimates), figure(l.Formulas)}
}

type diagnosisRecord struct {
	Searched string                `json:"searched_plan"`
	Informed string                `json:"informed_plan"`
	Loss     map[string]lossRecord `json:"loss"`
	Misses   []rowMissRecord       `json:"misses"`
}

type rowMissRecord struct {
	Operator string   `json:"operator"`
	Tables   []string `json:"tables"`
	Estimate figure   `json:"estimate"`
	Rows     figure   `json:"rows"`
	QError   figure   `json:"q_error"`
	Ratio    figure   `json:"ratio"`
}

func (c *Comparison) diagnosisRecord(d *compare.Diagnosis) *diagnosisRecord {
	if d == nil {
		return nil
	}
	r := &diagnosisRecord{d.Searched.Name, d.Informed.Name, map[string]lossRecord{}, []rowMissRecord{}}
	for m, l := range d.Losses {
		r.Loss[c.Contest.Yardsticks[m].Name] = newLossRecord(l)
	}
	for _, m := range d.Misses {
		r.Misses = append(r.Misses, rowMissRecord{m.Operator, m.Tables, figure(m.Estimate), figure(m.Rows), figure(m.QError()), figure(m.Ratio())})
	}
	return r
}

func (c *Comparison) meanLossRecords(losses []compare.MeanLoss) map[string]lossRecord {
	records := map[string]lossRecord{}
	for m, l := range losses {
		records[c.Contest.Yardsticks[m].Name] = newLossRecord(l.Mean)
	}
	return records
}

type spreadRecord struct {
	Estimator string            `json:"estimator"`
	Joins     int               `json:"joins"`
	Subplans  int               `json:"subplans"`
	QError    map[string]figure `json:"q_error"`
	Low       int               `json:"under_half"`
	High      int               `json:"over_twice"`
}

func (c *Comparison) spreadRecords(summary compare.Summary) (records []spreadRecord) {
	for e, spreads := range summary.Misses {
		for _, s := range spreads {
			q := map[string]figure{"mean": figure(s.QError.Mean), "median": figure(s.QError.Median), "p90": figure(s.QError.High), "worst": figure(s.QError.Worst)}
			records = append(records, spreadRecord{c.Contest.Estimators[e].Name, s.Joins, s.Subplans, q, s.Low, s.High})
		}
	}
	return records
}

// lossColumns adds to a spreadsheet the three factors under each judge. Their product is the regret.
func (c *Comparison) lossColumns(s *sheet) {
	for _, y := range c.Contest.Yardsticks {
		if c.Contest.Estimators != nil && !y.Measured {
			s.numbers("search: "+y.Name, "estimates: "+y.Name, "formulas: "+y.Name)
		}
	}
}

func factorCells(l compare.Loss) []string { return figureCells(l.Search, l.Estimates, l.Formulas) }
