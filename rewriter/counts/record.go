package counts

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/planwright/planwright/costfns"
)

// Record gives the rows of one subplan of a query. It names the subplan by Key, or else by Tables.
type Record struct {
	// Query is a [QueryName].
	Query string
	// Tables has the aliases of an inner join of whole tables, under all the conditions that read only those.
	Tables []string
	// Rows is NaN in a record that is yet to be filled in.
	Rows float64
	Key  costfns.Key
	// Estimate and SQL are written for people and estimators, and are not read.
	Estimate float64
	SQL      string
	// Line is where it was read.
	Line int
}

var queryFile = regexp.MustCompile(`(?i)^(?:.*[/\\])?([^/\\]+)\.(?:sql|jsonl|plan)(:\d+)?$`)

// QueryName gives the name that a query's id has in a file of counts. A path loses its folder and its extension, so that
// queries/q3.sql and its saved plan ../q3.plan are both q3.
func QueryName(id string) string { return queryFile.ReplaceAllString(id, "$1$2") }

// Write writes the record as one line, in one call.
func (r Record) Write(out io.Writer) error {
	line := struct {
		Query    string      `json:"query"`
		Tables   []string    `json:"tables,omitempty"`
		Rows     *float64    `json:"rows"`
		Estimate json.Number `json:"estimate"`
		Key      string      `json:"key,omitempty"`
		SQL      string      `json:"sql,omitempty"`
	}{Query: r.Query, Tables: r.Tables, Estimate: json.Number(fmt.Sprintf("%.1f", r.Estimate)), SQL: r.SQL}
	if r.Rows >= 0 {
		line.Rows = &r.Rows
	}
	if r.Key != 0 {
		line.Key = r.Key.String()
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}
