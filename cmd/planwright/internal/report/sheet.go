package report

import (
	"io"
	"math"
	"strconv"
	"strings"
)

// sheet is a table that a screen and a page both show.
type sheet struct {
	Title string
	// Head names the columns, and Right says which hold numbers.
	Head  []string
	Right []bool
	Rows  [][]string
}

func (s *sheet) words(names ...string)   { s.columns(false, names) }
func (s *sheet) numbers(names ...string) { s.columns(true, names) }

func (s *sheet) columns(right bool, names []string) {
	for _, name := range names {
		s.Head, s.Right = append(s.Head, name), append(s.Right, right)
	}
}

func (s *sheet) add(cells ...string) { s.Rows = append(s.Rows, cells) }

// writeSheets lines up each sheet's columns, and cuts the lines that are too long for a screen.
func writeSheets(out io.Writer, sheets ...*sheet) error {
	style := StyleFor(out)
	var blocks []string
	for _, s := range sheets {
		g, rows := grid{make([]int, len(s.Head)), s.Right}, append([][]string{s.Head}, s.Rows...)
		for _, row := range rows {
			for i := range row {
				row[i] = printable(row[i])
			}
			g.fit(row)
		}
		lines := []string{style.paint(bold, printable(s.Title))}
		for _, row := range rows {
			line := g.line(row)
			if style.Width > 0 && !s.Right[len(s.Right)-1] {
				line = clip(line, style.Width)
			}
			lines = append(lines, line)
		}
		lines[1] = style.paint(faint, lines[1])
		blocks = append(blocks, strings.Join(lines, "\n")+"\n")
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n"))
	return err
}

// writeCSV gives the sheet to a spreadsheet, in which its words stay text.
func (s *sheet) writeCSV(out io.Writer) error {
	var b strings.Builder
	for r, row := range append([][]string{s.Head}, s.Rows...) {
		fields := make([]string, len(row))
		for i, cell := range row {
			if cell != "" {
				fields[i] = csvField(cell, r == 0 || !s.Right[i])
			}
		}
		b.WriteString(strings.Join(fields, ",") + "\n")
	}
	_, err := io.WriteString(out, b.String())
	return err
}

const notKnown = "-"

// fixed gives a ratio or a correlation.
func fixed(x float64) string {
	switch {
	case math.IsNaN(x):
		return notKnown
	case math.IsInf(x, 0):
		return "∞"
	case x >= 100:
		return number(x)
	}
	return strconv.FormatFloat(x, 'f', 2, 64)
}

// figure is a number for scripts, which may be unknown or infinite.
type figure float64

// String gives nothing for a number that is not known.
func (f figure) String() string {
	switch x := float64(f); {
	case math.IsNaN(x):
		return ""
	case math.IsInf(x, 0):
		return "Infinity"
	}
	return strconv.FormatFloat(float64(f), 'g', 12, 64)
}

// MarshalJSON gives null for a number that is not known, and a string for infinity.
func (f figure) MarshalJSON() ([]byte, error) {
	switch x := float64(f); {
	case math.IsNaN(x):
		return []byte("null"), nil
	case math.IsInf(x, 0):
		return []byte(strconv.Quote(f.String())), nil
	}
	return []byte(f.String()), nil
}

func figureCells(xs ...float64) (cells []string) {
	for _, x := range xs {
		cells = append(cells, figure(x).String())
	}
	return cells
}
