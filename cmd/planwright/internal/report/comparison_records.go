package report

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/compare"
)

func writeLine[Record any](out io.Writer, record Record) error {
	text, err := Line(record)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}

func inMilliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

type outcomeRecord struct {
	ID         json.RawMessage   `json:"id"`
	Differs    bool              `json:"differs"`
	Contenders []entryRecord     `json:"contenders"`
	Plans      []candidateRecord `json:"plans"`
	Warnings   []string          `json:"warnings,omitempty"`
	Failures   []string          `json:"failures,omitempty"`
}

type entryRecord struct {
	Name   string       `json:"name"`
	Plan   string       `json:"plan,omitempty"`
	Search searchRecord `json:"search,omitzero"`
	*diagnosisRecord
}

type candidateRecord struct {
	Name      string            `json:"name"`
	Cost      map[string]figure `json:"cost"`
	Regret    map[string]figure `json:"regret"`
	Shipments string            `json:"shipments"`
	Algebra   string            `json:"algebra"`
}

func (c *Comparison) outcomeRecord(item input.Item, o *compare.Outcome) outcomeRecord {
	r := outcomeRecord{ID: ID(item), Differs: o.Differs(), Warnings: o.Warnings}
	for i, e := range o.Entries {
		entry := entryRecord{Name: c.Contest.Contenders[i].Name, diagnosisRecord: c.diagnosisRecord(e.Diagnosis)}
		if e.Plan != nil {
			entry.Plan, entry.Search = e.Plan.Name, searchRecord{e.Search.Strategy, e.Search.Complete, inMilliseconds(e.Search.Elapsed), o.Bounded[i]}
		}
		r.Contenders = append(r.Contenders, entry)
	}
	for _, p := range o.Plans {
		candidate := candidateRecord{p.Name, map[string]figure{}, map[string]figure{}, movesInWords(p.Moves, p.Site), p.Text}
		for y, yardstick := range c.Contest.Yardsticks {
			candidate.Cost[yardstick.Name], candidate.Regret[yardstick.Name] = figure(p.Costs[y]), figure(p.Regrets[y])
		}
		r.Plans = append(r.Plans, candidate)
	}
	for _, failure := range o.Failures {
		r.Failures = append(r.Failures, failure.Error())
	}
	return r
}

type summaryRecord struct {
	Summary struct {
		Queries    int               `json:"queries"`
		Differing  int               `json:"differing"`
		Units      map[string]string `json:"units"`
		Contenders []standingRecord  `json:"contenders"`
		Models     []accuracyRecord  `json:"models,omitempty"`
		Misses     []spreadRecord    `json:"misses,omitempty"`
	} `json:"summary"`
}

type standingRecord struct {
	Name      string                 `json:"name"`
	Plans     int                    `json:"plans"`
	Differing int                    `json:"differing"`
	Complete  int                    `json:"complete"`
	Planning  float64                `json:"ms"`
	Slowest   float64                `json:"slowest_ms"`
	Regret    map[string]scoreRecord `json:"regret"`
	Loss      map[string]lossRecord  `json:"loss,omitempty"`
}

type scoreRecord struct {
	Judged   int    `json:"judged"`
	Cheapest int    `json:"cheapest"`
	Mean     figure `json:"mean"`
	Worst    figure `json:"worst"`
	Relative figure `json:"against_first"`
}

type accuracyRecord struct {
	Name        string            `json:"name"`
	Plans       int               `json:"plans"`
	Correlation map[string]figure `json:"correlation"`
	QError      map[string]figure `json:"q_error"`
}

func (c *Comparison) summaryRecord(summary compare.Summary) (record summaryRecord) {
	r := &record.Summary
	r.Queries, r.Differing, r.Units = summary.Queries, summary.Differing, map[string]string{}
	for i, s := range summary.Standings {
		regret := map[string]scoreRecord{}
		for y, yardstick := range c.Contest.Yardsticks {
			score := s.Scores[y]
			r.Units[yardstick.Name] = yardstick.Unit
			regret[yardstick.Name] = scoreRecord{score.Judged, score.Best, figure(score.Regret.Mean), figure(score.Regret.Worst), figure(score.Relative)}
		}
		r.Contenders = append(r.Contenders, standingRecord{
			c.Contest.Contenders[i].Name, s.Planned, s.Differing, s.Complete, inMilliseconds(s.Planning), inMilliseconds(s.Slowest), regret,
			c.meanLossRecords(s.Losses),
		})
	}
	r.Misses = c.spreadRecords(summary)
	for m, a := range summary.Accuracies {
		r.Models = append(r.Models, accuracyRecord{
			Name: c.Contest.Yardsticks[m].Name, Plans: a.Plans,
			Correlation: map[string]figure{
				"time": figure(a.Time.Overall), "time_in_a_query": figure(a.Time.Within),
				"bytes": figure(a.Bytes.Overall), "bytes_in_a_query": figure(a.Bytes.Within),
			},
			QError: map[string]figure{"median": figure(a.Rows.Median), "p90": figure(a.Rows.High), "worst": figure(a.Rows.Worst)},
		})
	}
	return record
}

// outcomeRows has a row for each query and contender, and one for each plan that none chose.
func (c *Comparison) outcomeRows() *sheet {
	s := &sheet{}
	s.words("query", "contender", "complete")
	s.numbers("planning_ms")
	s.words("plan", "shipments")
	for _, y := range c.Contest.Yardsticks {
		s.numbers("cost: "+y.Name, "regret: "+y.Name)
	}
	c.lossColumns(s)
	add := func(p *compare.Candidate, d *compare.Diagnosis, row ...string) {
		if p != nil {
			row = append(row, p.Name, movesInWords(p.Moves, p.Site))
			for y := range p.Costs {
				row = append(row, figureCells(p.Costs[y], p.Regrets[y])...)
			}
		}
		if d != nil {
			for _, l := range d.Losses {
				row = append(row, factorCells(l)...)
			}
		}
		s.add(append(row, make([]string, len(s.Head)-len(row))...)...)
	}
	for q, o := range c.outcomes {
		for i, e := range o.Entries {
			row := []string{c.items[q].ID, c.Contest.Contenders[i].Name}
			if e.Plan != nil {
				row = append(row, strconv.FormatBool(e.Search.Complete), figure(inMilliseconds(e.Search.Elapsed)).String())
			}
			add(e.Plan, e.Diagnosis, row...)
		}
		for _, p := range o.Plans {
			if len(c.choosers(o, p)) == 0 {
				add(p, nil, c.items[q].ID, "", "", "")
			}
		}
	}
	return s
}

// summaryRows has a row for each contender, which ends with the accuracy of its model if plans were run.
func (c *Comparison) summaryRows(summary compare.Summary) *sheet {
	s := &sheet{}
	s.words("contender")
	s.numbers("plans", "differing", "complete", "planning_ms")
	for _, y := range c.Contest.Yardsticks {
		s.numbers("mean regret: "+y.Name, "worst regret: "+y.Name, "against first: "+y.Name)
	}
	if summary.Accuracies != nil {
		s.numbers("correlation: time", "correlation: time in a query", "correlation: bytes", "correlation: bytes in a query",
			"q-error: median", "q-error: p90", "q-error: worst")
	}
	c.lossColumns(s)
	for i, standing := range summary.Standings {
		contender := c.Contest.Contenders[i]
		row := []float64{float64(standing.Planned), float64(standing.Differing), float64(standing.Complete), inMilliseconds(standing.Planning)}
		for _, score := range standing.Scores {
			row = append(row, score.Regret.Mean, score.Regret.Worst, score.Relative)
		}
		if summary.Accuracies != nil {
			a := summary.Accuracies[slices.IndexFunc(c.Contest.Yardsticks, func(y compare.Yardstick) bool { return y.Name == contender.Model })]
			row = append(row, a.Time.Overall, a.Time.Within, a.Bytes.Overall, a.Bytes.Within, a.Rows.Median, a.Rows.High, a.Rows.Worst)
		}
		for _, l := range standing.Losses {
			row = append(row, l.Mean.Search, l.Mean.Estimates, l.Mean.Formulas)
		}
		s.add(append([]string{contender.Name}, figureCells(row...)...)...)
	}
	return s
}
