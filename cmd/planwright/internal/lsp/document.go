package lsp

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
)

// document is one version of a file: open in the editor, on disk, or embedded.
type document struct {
	path, text   string
	declarations []*declaration
	// An open document has these.
	uri     uri.URI
	version int32

	starts []int // of the lines, once they are needed
}

func newDocument(path, text string) *document {
	d := &document{path: path, text: text}
	if !d.isSQL() {
		d.outline()
	}
	return d
}

func (d *document) isSQL() bool      { return strings.EqualFold(filepath.Ext(d.path), ".sql") }
func (d *document) isModel() bool    { return strings.EqualFold(filepath.Ext(d.path), ".cost") }
func (d *document) isStandard() bool { return strings.HasPrefix(d.path, rules.StandardPrefix) }

// source is what the loaders read. Some editors pass a byte-order mark on.
func (d *document) source() diag.Source {
	return diag.Source{Name: d.path, Text: strings.TrimPrefix(d.text, "\ufeff")}
}

func (d *document) lineStarts() []int {
	if d.starts == nil {
		d.starts = []int{0}
		for i := range len(d.text) {
			if d.text[i] == '\n' {
				d.starts = append(d.starts, i+1)
			}
		}
	}
	return d.starts
}

// line gives a line, counted from 0, without its end. Past the last line is the end of the text.
func (d *document) line(n int) (start int, text string) {
	if n >= len(d.lineStarts()) {
		return len(d.text), ""
	}
	text, _, _ = strings.Cut(d.text[d.starts[n]:], "\n")
	return d.starts[n], strings.TrimSuffix(text, "\r")
}

func (d *document) offset(at protocol.Position) int {
	start, text := d.line(int(at.Line))
	units := 0
	for i, r := range text {
		if units >= int(at.Character) {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(text)
}

func (d *document) position(offset int) protocol.Position {
	line, exact := slices.BinarySearch(d.lineStarts(), offset)
	if !exact {
		line--
	}
	units := len(utf16.Encode([]rune(d.text[d.starts[line]:offset])))
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

func (d *document) span(from, to int) protocol.Range {
	return protocol.Range{Start: d.position(from), End: d.position(to)}
}

// offsetAt takes a line and a column as findings count them: from 1, and in characters.
func (d *document) offsetAt(line, column int) int {
	from, rest := d.line(max(line-1, 0))
	if from == 0 && strings.HasPrefix(rest, "\ufeff") {
		from, rest = len("\ufeff"), rest[len("\ufeff"):]
	}
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		from, rest = from+size, rest[size:]
	}
	return from
}

// spanOf gives the name or the mark that a finding points at.
func (d *document) spanOf(finding *diag.Error) protocol.Range {
	from := d.offsetAt(finding.Line, finding.Column)
	rest, _, _ := strings.Cut(d.text[from:], "\n")
	return d.span(from, from+wordLength(strings.TrimSuffix(rest, "\r")))
}
