package dsl

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
)

const indentation = "    "

// Format gives a file in the standard layout: a statement a line, four spaces a level, even spacing, and no more than
// one blank line. Comments stay, and so do line breaks within a statement and the kind of line end. Its error is a
// *[diag.Error].
func Format(source diag.Source) (string, error) {
	original := source.Text
	source.Text = strings.ReplaceAll(original, "\r\n", "\n")
	pieces, err := cut(source)
	if err != nil {
		return "", err
	}
	p, at := printer{}, 0
	for _, next := range pieces {
		p.print(source.Text[at:next.offset], next)
		at = next.offset + len(next.text)
	}
	text := p.out.String()

	// White space ends expressions, so an odd one might be read otherwise once it is tidied.
	again, err := cut(diag.Source{Text: text})
	if err != nil || !slices.EqualFunc(pieces, again, func(a, b piece) bool { return a.text == b.text && a.inExpression == b.inExpression }) {
		return "", &diag.Error{
			File: source.Name, Message: "the file cannot be formatted without changing its meaning",
			Hint: `"planwright check" finds malformed expressions`,
		}
	}
	if first, _, _ := strings.Cut(original, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text, nil
}

// printer writes pieces, and decides what comes between them.
type printer struct {
	out    strings.Builder
	last   piece
	blocks int   // how many braces are open
	open   []int // for each other open bracket, the level of its line
	level  int   // of the line in hand
}

// print writes a piece after the comments in the gap, which is what the file has before it.
func (p *printer) print(gap string, next piece) {
	lines := strings.Split(gap, "\n")
	if comment := strings.TrimSpace(lines[0]); comment != "" && p.out.Len() > 0 {
		p.out.WriteString(" " + comment)
		lines[0] = ""
	}
	commented := strings.TrimSpace(gap) != ""
	if commented || next.place >= beginsLine || len(lines) > 1 && !next.is("{") && !next.is(",") {
		p.breakLine(lines, next)
	} else if next.spaced {
		p.out.WriteByte(' ')
	}
	p.out.WriteString(next.text)

	switch p.last = next; {
	case next.is("{"):
		p.blocks++
	case next.is("}"):
		p.blocks--
	case next.opens():
		p.open = append(p.open, p.level)
	case next.closes() && len(p.open) > 0:
		p.open = p.open[:len(p.open)-1]
	}
}

// breakLine writes the comments that have lines of their own, and begins the line of the next piece.
func (p *printer) breakLine(gap []string, next piece) {
	inner := p.blocks
	if len(p.open) > 0 {
		inner = p.open[len(p.open)-1] + 1
	} else if next.place == within && !next.is("}") {
		inner++
	}
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	whole := gap[min(1, len(gap)-1) : len(gap)-1]
	blank := next.place == beginsParagraph && !slices.ContainsFunc(whole, isBlank)
	first := true
	begin := func(level int) {
		if p.out.Len() > 0 {
			p.out.WriteByte('\n')
			if blank && next.place != within && (!first || !p.last.is("{")) {
				p.out.WriteByte('\n')
			}
		}
		p.out.WriteString(strings.Repeat(indentation, level))
		p.level, blank, first = level, false, false
	}
	for i, line := range gap {
		if !isBlank(line) {
			begin(inner)
			p.out.WriteString(strings.TrimSpace(line))
		} else if i > 0 && i < len(gap)-1 {
			blank = true
		}
	}
	if next.closes() || next.is("{") {
		inner, blank = inner-1, false
	}
	blank = blank && next.text != ""
	begin(inner)
}
