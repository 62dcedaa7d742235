package diag

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
	"github.com/rivo/uniseg"
)

// Error is one finding at one place in a file.
type Error struct {
	File         string
	Line, Column int // from 1; 0 where the finding has no place
	Message      string
	Hint         string
	Excerpt      string // the line that the finding is on
	Warning      bool
}

// excerptReach is how many characters are shown on either side of the caret.
const excerptReach = 100

// Error gives the place, the cause, the line with a caret, and the hint.
func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.Line > 0:
		fmt.Fprintf(&b, "%s:%d:%d: ", e.File, e.Line, e.Column)
	case e.File != "":
		b.WriteString(e.File + ": ")
	}
	if e.Warning {
		b.WriteString("warning: ")
	}
	b.WriteString(e.Message)
	if line := []rune(e.Excerpt); len(line) > 0 && e.Column > 0 {
		at := min(e.Column-1, len(line))
		from := max(at-excerptReach, 0)
		b.WriteString("\n" + strings.Map(visible, string(line[from:min(at+excerptReach, len(line))])) + "\n")
		for _, r := range line[from:at] {
			b.WriteString(blank(r))
		}
		b.WriteByte('^')
	}
	if e.Hint != "" {
		b.WriteString("\n" + e.Hint)
	}
	return b.String()
}

// visible keeps a control character in a file from acting on the terminal.
func visible(r rune) rune {
	if r != '\t' && unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}

// blank gives as much space as a terminal gives a character.
func blank(r rune) string {
	if r == '\t' {
		return "\t"
	}
	return strings.Repeat(" ", uniseg.StringWidth(string(visible(r))))
}

// Suggest adds the candidate that is close to name as the hint, if one is.
func (e *Error) Suggest(name string, candidates []string) *Error {
	if best := Closest(name, candidates); best != "" {
		e.Hint = fmt.Sprintf("did you mean %q?", best)
	}
	return e
}

// Closest gives the candidate that name is most likely a misspelling of, or "". Two letters swapped are one edit.
func Closest(name string, candidates []string) string {
	const longestName = 200
	if len(name) > longestName {
		return ""
	}
	best, bestDistance := "", min(len(name)/3+2, len(name))
	for _, candidate := range candidates {
		distance := edlib.OSADamerauLevenshteinDistance(strings.ToLower(name), strings.ToLower(candidate))
		if strings.HasSuffix(candidate, "."+name) { // only its qualifier is missing
			distance = 1
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// List is several findings, in the order in which they were made.
type List []*Error

// Error gives every finding.
func (l List) Error() string {
	texts := make([]string, len(l))
	for i, e := range l {
		texts[i] = e.Error()
	}
	return strings.Join(texts, "\n")
}

// Unwrap lets errors.As reach the findings.
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, e := range l {
		errs[i] = e
	}
	return errs
}

// Err gives the findings that are not warnings, or nil if there are none.
func (l List) Err() error {
	var faults List
	for _, e := range l {
		if !e.Warning {
			faults = append(faults, e)
		}
	}
	if faults == nil {
		return nil
	}
	return faults
}
