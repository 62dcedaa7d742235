package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/compare"
)

// Sweep gathers what becomes of each query's plan over a sweep.
type Sweep struct {
	Contenders []compare.Contender
	Sweep      *compare.Sweep
	// Measured says that the plans were run.
	Measured bool

	items    []input.Item
	courses  []course
	failures []failure
}

// Fail takes a query that has no course, for the page to list.
func (s *Sweep) Fail(item input.Item, err error) {
	s.failures = append(s.failures, newFailure(item, err))
}

// course is that of one query under one contender.
type course struct {
	*compare.Course
	id, contender string
}

type sweepRecord struct {
	ID        json.RawMessage `json:"id"`
	Param     string          `json:"param"`
	Stretches []stretchRecord `json:"stretches"`
}

type stretchRecord struct {
	Contender string  `json:"contender"`
	From      figure  `json:"from"`
	To        figure  `json:"to"`
	Plan      string  `json:"plan"`
	FromCost  figure  `json:"from_cost"`
	ToCost    figure  `json:"to_cost"`
	Unit      string  `json:"unit"`
	Shipments string  `json:"shipments"`
	Algebra   string  `json:"algebra"`
	Regret    figure  `json:"search_regret"`
	Time      *figure `json:"measured_time,omitempty"`
	Bytes     *figure `json:"measured_bytes,omitempty"`
}

// measured gives the seconds and the bytes of a stretch's plan, or NaN if it did not run.
func measured(t compare.Stretch) (seconds, bytes float64) {
	if t.Run == nil {
		return math.NaN(), math.NaN()
	}
	return t.Run.Elapsed.Seconds(), t.Run.Shipped.Bytes
}

// Add takes the next query's courses. Only JSON is printed at once.
func (s *Sweep) Add(out io.Writer, format string, item input.Item, courses []*compare.Course) error {
	s.items = append(s.items, item)
	record := sweepRecord{ID: ID(item), Param: s.Sweep.Param}
	for i, c := range courses {
		name := s.Contenders[i].Name
		s.courses = append(s.courses, course{c, item.ID, name})
		for _, t := range c.Stretches {
			stretch := stretchRecord{
				Contender: name, From: figure(t.From), To: figure(t.To), Plan: t.Plan.Name, FromCost: figure(t.FromCost), ToCost: figure(t.ToCost),
				Unit: c.Unit, Shipments: movesInWords(t.Plan.Moves, t.Plan.Site), Algebra: t.Plan.Text, Regret: figure(t.Regret),
			}
			if s.Measured {
				seconds, bytes := measured(t)
				stretch.Time, stretch.Bytes = (*figure)(&seconds), (*figure)(&bytes)
			}
			record.Stretches = append(record.Stretches, stretch)
		}
	}
	if format != JSON {
		return nil
	}
	return writeLine(out, record)
}

// Finish prints the rest of the report.
func (s *Sweep) Finish(out io.Writer, format string) error {
	switch format {
	case JSON:
		return nil
	case HTML:
		return s.page().write(out)
	case "csv":
		return s.rows().writeCSV(out)
	}
	var sheets []*sheet
	for _, c := range s.courses {
		sheets = append(sheets, s.sheet(c))
	}
	return writeSheets(out, sheets...)
}

func (s *Sweep) sheet(c course) *sheet {
	table := &sheet{Title: fmt.Sprintf("%s under %s: %s of plan", c.id, c.contender, counted(float64(len(c.Stretches)-1), "change"))}
	if c.Unaffected {
		table.Title = fmt.Sprintf("%s under %s: one plan, as the model has no %s", c.id, c.contender, s.Sweep.Param)
	}
	const visibleRegret = 1.005
	missed := slices.ContainsFunc(c.Stretches, func(t compare.Stretch) bool { return t.Regret >= visibleRegret })
	if table.numbers(s.Sweep.Param+" from", "to", "cost from", "to"); missed {
		table.numbers("search's regret")
	}
	if s.Measured {
		table.numbers("measured time", "measured bytes")
	}
	table.words("plan", "shipments")
	leastTime, leastBytes := math.Inf(1), math.Inf(1)
	for _, t := range c.Stretches {
		if seconds, bytes := measured(t); t.Run != nil {
			leastTime, leastBytes = min(leastTime, seconds), min(leastBytes, bytes)
		}
	}
	for _, t := range c.Stretches {
		row := []string{parameterValue(t.From), parameterValue(t.To), Cost(t.FromCost, c.Unit), Cost(t.ToCost, c.Unit)}
		if missed {
			row = append(row, fixed(t.Regret))
		}
		if seconds, bytes := measured(t); s.Measured {
			row = append(row, overLeast(seconds, leastTime, "s"), overLeast(bytes, leastBytes, "bytes"))
		}
		table.add(append(row, t.Plan.Name, shipments(t.Plan, c.Plans))...)
	}
	return table
}

func overLeast(value, least float64, unit string) string {
	if value == least {
		return Cost(value, unit)
	}
	return costAndRegret(value, value/least, unit)
}

func (s *Sweep) rows() *sheet {
	table := &sheet{}
	table.words("query", "contender", "param", "plan", "shipments")
	if table.numbers("from", "to", "from_cost", "to_cost"); s.Measured {
		table.numbers("measured_time", "measured_bytes")
	}
	for _, c := range s.courses {
		for _, t := range c.Stretches {
			words := []string{c.id, c.contender, s.Sweep.Param, t.Plan.Name, movesInWords(t.Plan.Moves, t.Plan.Site)}
			row := append(words, figureCells(t.From, t.To, t.FromCost, t.ToCost)...)
			if s.Measured {
				row = append(row, figureCells(measured(t))...)
			}
			table.add(row...)
		}
	}
	return table
}
