package report

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/cmd/planwright/internal/input"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/run"
)

// AnswerFormats are the formats of a query's rows, the default first.
var AnswerFormats = []string{"table", "csv", JSON}

// Answer says how a query's rows are printed.
type Answer struct {
	Format  string
	Style   Style
	Analyze bool
}

// Write prints a result a row at a time. What was measured goes to notes, unless the format has a place for it.
func (a Answer) Write(ctx context.Context, out, notes io.Writer, item input.Item, result *run.Result) (err error) {
	// The writer keeps its first error for the flush.
	w := bufio.NewWriter(out)
	rows := func(emit site.Emit) error {
		return result.Rows(func(row []algebra.Datum) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return emit(row)
		})
	}
	switch a.Format {
	case JSON:
		err = a.writeRecord(w, item, result, rows)
	case "csv":
		// A quote that is never closed keeps any reader from taking the rows so far for the answer.
		if err = writeCSV(w, result.Columns, rows); err != nil {
			fmt.Fprint(w, `"incomplete: `+strings.ReplaceAll(printable(err.Error()), `"`, "'")+"\n")
		}
	default:
		if !item.Alone {
			fmt.Fprint(w, a.Style.paint(bold, "-- "+printable(item.ID))+"\n")
		}
		err = a.writeTable(w, result.Columns, rows)
	}
	if a.Format != JSON && !item.Alone {
		fmt.Fprint(w, "\n")
	}
	if err = cmp.Or(err, w.Flush()); err == nil && a.Analyze && a.Format != JSON {
		_, err = io.WriteString(notes, measuredSteps(result))
	}
	return err
}

// writeTable goes through the rows twice: for the widths, and to print them.
func (a Answer) writeTable(w *bufio.Writer, columns []site.Column, rows site.Rows) error {
	t, cells := grid{widths: make([]int, len(columns))}, make([]string, len(columns))
	shown := func(row []algebra.Datum) []string {
		for i, d := range row {
			if cells[i] = printable(d.Text); d.Null {
				cells[i] = "NULL"
			}
		}
		return cells
	}
	var names []string
	for _, c := range columns {
		names, t.right = append(names, printable(c.Name)), append(t.right, c.Type.IsNumber())
	}
	t.fit(names)
	count := 0.0
	err := rows(func(row []algebra.Datum) error {
		count++
		t.fit(shown(row))
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprint(w, a.Style.paint(bold, t.line(names))+"\n"+a.Style.paint(faint, t.rule())+"\n")
	err = rows(func(row []algebra.Datum) error {
		_, err := w.WriteString(t.line(shown(row)) + "\n")
		return err
	})
	fmt.Fprint(w, a.Style.paint(faint, "("+counted(count, "row")+")")+"\n")
	return err
}

// grid lines up cells in columns.
type grid struct {
	widths []int
	right  []bool
}

// fit widens the columns for a row. One long value does not widen every row.
func (g grid) fit(cells []string) {
	const widest = 120
	for i, cell := range cells {
		g.widths[i] = max(g.widths[i], min(uniseg.StringWidth(cell), widest))
	}
}

func (g grid) line(cells []string) string {
	var b strings.Builder
	for i, cell := range cells {
		if padding := strings.Repeat(" ", max(0, g.widths[i]-uniseg.StringWidth(cell))); g.right[i] {
			b.WriteString(padding + cell + "  ")
		} else {
			b.WriteString(cell + padding + "  ")
		}
	}
	return strings.TrimRight(b.String(), " ")
}

func (g grid) rule() string {
	dashes := make([]string, len(g.widths))
	for i, width := range g.widths {
		dashes[i] = strings.Repeat("─", width)
	}
	return strings.Join(dashes, "  ")
}

// writeCSV tells NULL from the empty string as PostgreSQL does, which encoding/csv cannot.
func writeCSV(w *bufio.Writer, columns []site.Column, rows site.Rows) error {
	fields := make([]string, len(columns))
	for i, c := range columns {
		fields[i] = csvField(c.Name, true)
	}
	fmt.Fprint(w, strings.Join(fields, ",")+"\n")
	return rows(func(row []algebra.Datum) error {
		for i, d := range row {
			if t := columns[i].Type; d.Null {
				fields[i] = ""
			} else {
				fields[i] = csvField(d.Text, t.IsText() || t.Kind == algebra.KindOther || t.Kind == algebra.KindUnknown)
			}
		}
		_, err := w.WriteString(strings.Join(fields, ",") + "\n")
		return err
	})
}

// csvField quotes where that is needed, and puts an apostrophe before a text that a spreadsheet would compute.
func csvField(value string, isText bool) string {
	if isText && len(value) > 1 && strings.ContainsAny(value[:1], "=+-@\t\r") && !isJSONNumber(value) {
		value = "'" + value
	}
	if value == "" || value == `\.` || strings.ContainsAny(value, ",\"\r\n") || strings.TrimSpace(value) != value {
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	}
	return value
}

func isJSONNumber(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "-0123456789") && json.Valid([]byte(text))
}

// measuresRecord is what is known of a query once it has ended.
type measuresRecord struct {
	Shipped trafficRecord  `json:"shipped"`
	Steps   []stepRecord   `json:"steps,omitempty"`
	Replans []replanRecord `json:"replans,omitempty"`
	Attempt *attemptRecord `json:"attempt,omitempty"`
}

func (a Answer) measures(result *run.Result) *measuresRecord {
	m := &measuresRecord{Shipped: trafficRecord(result.Shipped)}
	if a.Analyze {
		m.Steps, m.Replans, m.Attempt = stepRecords(result), replanRecords(result), newAttemptRecord(result.Attempt)
	}
	return m
}

// writeRecord writes one line of JSON. Only what is not known before the rows comes after them: the measures of a query
// that is still running, or its error.
func (a Answer) writeRecord(w *bufio.Writer, item input.Item, result *run.Result, rows site.Rows) error {
	record := struct {
		ID      json.RawMessage `json:"id"`
		Columns []string        `json:"columns"`
		*measuresRecord
		Warnings []string `json:"warnings"`
	}{ID: ID(item), Columns: []string{}, Warnings: append([]string{}, result.Plan.Warnings...)}
	for _, c := range result.Columns {
		record.Columns = append(record.Columns, c.Name)
	}
	if !result.Streaming() {
		record.measuresRecord = a.measures(result)
	}
	head, err := Line(record)
	if err != nil {
		return err
	}
	fmt.Fprint(w, strings.TrimSuffix(head, "}\n")+`,"rows":[`)
	cells, separator := make([]string, len(result.Columns)), ""
	err = rows(func(row []algebra.Datum) error {
		for i, d := range row {
			cells[i] = jsonValue(result.Columns[i].Type, d)
		}
		_, err := w.WriteString(separator + "[" + strings.Join(cells, ",") + "]")
		separator = ","
		return err
	})
	tail := "}\n"
	if err != nil {
		tail, _ = Line(newErrorFields(err)) // strings and integers always encode
		tail = `,"error":` + strings.TrimSpace(tail) + "}\n"
	} else if result.Streaming() {
		tail, err = Line(a.measures(result))
		tail = "," + strings.TrimPrefix(tail, "{")
	}
	fmt.Fprint(w, "]"+tail)
	return err
}

// Waiting says what a run is held up by.
func Waiting(site string, step int) string {
	if step == 0 {
		return fmt.Sprintf("waiting for site %s to accept a connection; --timeout sets a limit\n", printable(site))
	}
	return fmt.Sprintf("waiting for site %s to run step %d; --timeout sets a limit\n", printable(site), step)
}

// jsonValue keeps every digit of a number. NaN and the infinities, which JSON lacks, are strings.
func jsonValue(t algebra.Type, d algebra.Datum) string {
	switch {
	case d.Null:
		return "null"
	case t.Kind == algebra.KindBool, t.IsNumber() && isJSONNumber(d.Text):
		return d.Text
	case t.Kind == algebra.KindTimestamp:
		d.Text = strings.Replace(d.Text, " ", "T", 1)
	}
	quoted, _ := Line(d.Text) // a string always encodes
	return strings.TrimSuffix(quoted, "\n")
}
