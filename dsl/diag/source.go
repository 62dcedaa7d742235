package diag

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most bytes of a file that is read whole.
const MaxFileSize = 64 << 20

// Source is a text and the name under which its mistakes are reported.
type Source struct {
	Name string
	Text string
	// Line and Column are how many lines and characters come before Text, where it is cut from a larger file.
	Line, Column int
}

// Decode drops a byte-order mark from r, and reads UTF-16 where the mark says so.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile reads a whole text file.
func ReadFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxFileSize)))
	}
	if _, err := io.Copy(&text, io.LimitReader(Decode(file), MaxFileSize+1)); err != nil {
		return Source{}, err
	}
	if text.Len() > MaxFileSize {
		return Source{}, fmt.Errorf("%s: the file is larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	return Source{Name: path, Text: text.String()}, nil
}

// IsOddSpace reports whether r looks like a space, or like nothing, and is not ASCII.
func IsOddSpace(r rune) bool {
	return r == '\u00a0' || r >= '\u2000' && (r <= '\u200b' || r == '\u202f' || r == '\u3000')
}

// OddSpace makes the error for such a character at a byte offset.
func (s Source) OddSpace(offset int) *Error {
	r, _ := utf8.DecodeRuneInString(s.Text[offset:])
	return s.Errorf(offset, "this is the character %U, which only looks like a space; type a plain one", r)
}

// Position gives the line and column, both from 1, of a byte offset. Columns count characters.
func (s Source) Position(offset int) (line, column int) {
	before := s.Text[:min(max(offset, 0), len(s.Text))]
	start := strings.LastIndexByte(before, '\n') + 1
	column = utf8.RuneCountInString(before[start:]) + 1
	if start == 0 {
		column += s.Column
	}
	return s.Line + strings.Count(before, "\n") + 1, column
}

// Errorf makes an error that points at a byte offset.
func (s Source) Errorf(offset int, format string, args ...any) *Error {
	offset = min(max(offset, 0), len(s.Text))
	start := strings.LastIndexByte(s.Text[:offset], '\n') + 1
	text, _, _ := strings.Cut(s.Text[start:], "\n")
	if start == 0 {
		text = strings.Repeat(" ", s.Column) + text
	}
	line, column := s.Position(offset)
	return &Error{
		File: s.Name, Line: line, Column: column,
		Message: fmt.Sprintf(format, args...), Excerpt: strings.TrimRight(text, "\r"),
	}
}
