package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/rewriter/compare"
)

// Sweep gathers what becomes of each query's plan over a sweep.
type Sweep struct {
	Contenders []compare.Contender
	Sweep      *compare.Sweep

	courses []course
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
	Contender string `json:"contender"`
	From      figure `json:"from"`
	To        figure `json:"to"`
	Plan      string `json:"plan"`
	FromCost  figure `json:"from_cost"`
	ToCost    figure `json:"to_cost"`
	Unit      string `json:"unit"`
	Shipments string `json:"shipments"`
	Algebra   string `json:"algebra"`
}

// Add takes the next query's courses. Only JSON is printed at once.
func (s *Sweep) Add(out io.Writer, format string, item input.Item, courses []*compare.Course) error {
	record := sweepRecord{ID: ID(item), Param: s.Sweep.Param}
	for i, c := range courses {
		name := s.Contenders[i].Name
		s.courses = append(s.courses, course{c, item.ID, name})
		for _, t := range c.Stretches {
			record.Stretches = append(record.Stretches, stretchRecord{
				name, figure(t.From), figure(t.To), t.Plan.Name, figure(t.FromCost), figure(t.ToCost), c.Unit,
				movesInWords(t.Plan.Moves, t.Plan.Site), t.Plan.Text,
			})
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
	table.numbers(s.Sweep.Param+" from", "to", "cost from", "to")
	table.words("plan", "shipments")
	for _, t := range c.Stretches {
		table.add(strconv.FormatFloat(t.From, 'g', 7, 64), strconv.FormatFloat(t.To, 'g', 7, 64), Cost(t.FromCost, c.Unit), Cost(t.ToCost, c.Unit),
			t.Plan.Name, shipments(t.Plan, c.Plans))
	}
	return table
}

func (s *Sweep) rows() *sheet {
	table := &sheet{}
	table.words("query", "contender", "param", "plan", "shipments")
	table.numbers("from", "to", "from_cost", "to_cost")
	for _, c := range s.courses {
		for _, t := range c.Stretches {
			words := []string{c.id, c.contender, s.Sweep.Param, t.Plan.Name, movesInWords(t.Plan.Moves, t.Plan.Site)}
			table.add(append(words, figureCells(t.From, t.To, t.FromCost, t.ToCost)...)...)
		}
	}
	return table
}
