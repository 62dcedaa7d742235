package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns/fit"
	"github.com/planwright/planwright/rewriter/calibrate"
	"github.com/planwright/planwright/rewriter/compare"
)

type calibrationRecord struct {
	ID      string           `json:"id"`
	Model   string           `json:"model"`
	Links   []linkRecord     `json:"links"`
	Params  []estimateRecord `json:"params"`
	Before  accuracy         `json:"before"`
	After   accuracy         `json:"after"`
	HeldOut accuracy         `json:"held_out"`
	Runs    []timingRecord   `json:"runs"`
}

type linkRecord struct {
	Site      string  `json:"site"`
	Latency   float64 `json:"latency"`
	Bandwidth float64 `json:"bandwidth"`
}

type estimateRecord struct {
	Name    string     `json:"name"`
	Old     float64    `json:"old"`
	Value   float64    `json:"value"`
	Error   float64    `json:"standard_error,omitempty"`
	Status  fit.Status `json:"status"`
	With    []string   `json:"with,omitempty"`
	RestsOn string     `json:"rests_on,omitempty"`
}

type timingRecord struct {
	Query    string  `json:"query"`
	Measured float64 `json:"measured"`
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
	HeldOut  float64 `json:"held_out"`
}

// accuracy says how well costs agree with measured times. What is not finite is nil.
type accuracy struct {
	Median      *float64 `json:"median_factor"`
	Worst       *float64 `json:"worst_factor"`
	Correlation *float64 `json:"rank_correlation"`
}

func accuracyOf(costs []float64, runs []fit.Run) accuracy {
	ifFinite := func(x float64) *float64 {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil
		}
		return &x
	}
	var measured []float64
	for _, run := range runs {
		measured = append(measured, run.Measured)
	}
	median, worst := fit.Factors(costs, runs)
	return accuracy{ifFinite(median), ifFinite(worst), ifFinite(compare.Spearman(costs, measured))}
}

func (a accuracy) cells(title string) []string {
	cell := func(layout string, x *float64) string {
		if x == nil {
			return "-"
		}
		return fmt.Sprintf(layout, *x)
	}
	return []string{title, cell("%.2f×", a.Median), cell("%.2f×", a.Worst), cell("%.2f", a.Correlation)}
}

// Calibration gives what a calibration found, as tables or as one line of JSON. Its model was saved at a path.
func Calibration(r *calibrate.Result, c *catalog.Catalog, path string, json bool) (string, error) {
	before, after, heldOut := accuracyOf(r.Before, r.Runs), accuracyOf(r.After, r.Runs), accuracyOf(r.HeldOut, r.Runs)
	if json {
		record := calibrationRecord{"calibration", path, []linkRecord{}, []estimateRecord{}, before, after, heldOut, nil}
		for _, l := range r.Links {
			record.Links = append(record.Links, linkRecord{l.Site, l.Latency, l.Bandwidth})
		}
		for _, p := range r.Params {
			record.Params = append(record.Params, estimateRecord(p))
		}
		for i, run := range r.Runs {
			record.Runs = append(record.Runs, timingRecord{run.Group, run.Measured, r.Before[i], r.After[i], r.HeldOut[i]})
		}
		return Line(record)
	}
	params := [][]string{{"param", "was", "now", "finding"}}
	for _, p := range r.Params {
		params = append(params, []string{p.Name, number(p.Old), number(p.Value), p.Finding()})
	}
	text := measuredLinks(r.Links, c) + "\n" + ruled([]bool{false, true, true, false}, params) + "\n" +
		ruled([]bool{false, true, true, true}, [][]string{
			{counted(float64(len(r.Runs)), "plan"), "median error", "worst", "rank correlation"},
			before.cells("before"), after.cells("after"), heldOut.cells("after, held out"),
		}) + "\n"
	if before.Median != nil && (heldOut.Median == nil || *heldOut.Median > *before.Median) {
		text += "On the queries held out, the new model does worse than the old: calibrate on more of them.\n"
	}
	return text + "wrote " + printable(path) + "\n", nil
}

// ruled lays out rows under the first, with some columns to the right.
func ruled(right []bool, rows [][]string) string {
	g := grid{widths: make([]int, len(right)), right: right}
	for _, row := range rows {
		g.fit(row)
	}
	text := g.line(rows[0]) + "\n" + g.rule() + "\n"
	for _, row := range rows[1:] {
		text += g.line(row) + "\n"
	}
	return text
}

// measuredLinks takes this process to stand at the site that shipments pass through, or else at the result's.
func measuredLinks(links []calibrate.Link, c *catalog.Catalog) string {
	if len(links) == 0 {
		return "No site is a server, so there is no link to measure.\n"
	}
	here, rows := cmp.Or(c.Network.Via, c.Result), [][]string{{"link to", "latency", "bandwidth"}}
	var entries strings.Builder
	for _, l := range links {
		rows = append(rows, []string{printable(l.Site), scaled(l.Latency, timeUnits), size(l.Bandwidth) + "/s"})
		if here != "" && l.Site != here {
			fmt.Fprintf(&entries, "    - {between: [%q, %q], latency: %.6f, bandwidth: %.0f}\n",
				here, l.Site, l.Latency, l.Bandwidth)
		}
	}
	text := ruled([]bool{false, true, true}, rows)
	if entries.Len() > 0 {
		text += "\nTo state them, put this under the catalog's network, and calibrate again:\n  links:\n" + entries.String()
	}
	return text
}
