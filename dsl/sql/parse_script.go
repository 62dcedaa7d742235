package sql

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
)

// Scan gives the statements that [Split] would, holding only a few in memory. It ends at the first error.
func Scan(name string, r io.Reader) iter.Seq2[Statement, error] {
	// The last statement so far may be cut short, or be the start of a comment that belongs to the one before.
	const unsure, chunk = 2, 32 << 10
	return func(yield func(Statement, error) bool) {
		pending, buffer := diag.Source{Name: name}, make([]byte, chunk)
		for {
			// Doubling keeps the time linear in the length of a long statement.
			least := 1
			if len(pending.Text) > chunk {
				least = len(pending.Text)
				buffer = make([]byte, least)
			}
			n, err := io.ReadAtLeast(r, buffer, least)
			ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			if err != nil && !ended {
				yield(Statement{}, err)
				return
			}
			pending.Text += string(buffer[:n])
			statements := Split(pending)
			for i, s := range statements {
				if len(s.Source.Text) > diag.MaxFileSize {
					yield(Statement{}, fmt.Errorf("the statement after line %d is longer than the limit of %d MiB; the rest was not read",
						s.Source.Line, diag.MaxFileSize>>20))
					return
				}
				if !ended && i >= len(statements)-unsure {
					continue
				}
				if !yield(s, nil) {
					return
				}
				if !ended {
					next := statements[i+1].Source
					pending.Text, pending.Line, pending.Column = pending.Text[len(s.Source.Text):], next.Line, next.Column
				}
			}
			if ended {
				return
			}
		}
	}
}

// Replace gives the statement's source with other SQL in the statement's place. The comments around it stay, those
// inside it move above it, and lines end as they did.
func (s Statement) Replace(text string) string {
	source := s.Source.Text
	lineEnd := "\n"
	if strings.Contains(source, "\r\n") {
		lineEnd = "\r\n"
	}
	var b strings.Builder
	b.WriteString(source[:s.Start])
	from := s.Start
	for l := range lexemes(source[:s.End], s.Start) {
		if comment := strings.TrimSpace(source[from:l.at]); comment != "" {
			b.WriteString(comment + lineEnd)
		}
		from = l.end()
	}
	from = 0
	for l := range lexemes(text, 0) {
		b.WriteString(strings.ReplaceAll(text[from:l.at], "\n", lineEnd))
		b.WriteString(l.text)
		from = l.end()
	}
	return b.String() + source[s.End:]
}

// Terminated gives the statement's source with a semicolon, if it lacks one, so that another statement may follow.
func (s Statement) Terminated() string {
	text := s.Source.Text
	for l := range lexemes(text, s.End) {
		if l.text == ";" {
			return text
		}
	}
	if s.Start == s.End || text[s.Start] == '\\' {
		return text
	}
	return text[:s.End] + ";" + text[s.End:]
}
