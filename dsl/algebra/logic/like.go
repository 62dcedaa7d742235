package logic

import (
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/algebra"
)

// The wildcards of a pattern that has been read.
const anyRun, anyOne rune = -1, -2

// readPattern resolves the escapes of a LIKE pattern. It is false if the pattern ends in one.
func readPattern(pattern string) ([]rune, bool) {
	runes, escaped := make([]rune, 0, len(pattern)), false
	for _, r := range pattern {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
			continue
		case r == '%':
			r = anyRun
		case r == '_':
			r = anyOne
		}
		runes = append(runes, r)
	}
	return runes, !escaped
}

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

func evalLike(op *algebra.Op, a, b operand) (algebra.Datum, bool) {
	const maxSteps = 1 << 24
	text, written := a.Text, b.Text
	if a.Kind != algebra.KindText || b.Kind != algebra.KindText || len(text)*len(written) > maxSteps {
		return null, false
	}
	if op == algebra.ILike {
		if !isASCII(text) || !isASCII(written) {
			return null, false
		}
		text, written = strings.ToLower(text), strings.ToLower(written)
	}
	if !strings.ContainsAny(written, `_\`) {
		return boolean(hasPieces(text, written)), true
	}
	pattern, ok := readPattern(written)
	return boolean(matches([]rune(text), pattern)), ok
}

// hasPieces matches a pattern whose only wildcard is %.
func hasPieces(text, pattern string) bool {
	piece, pattern, more := strings.Cut(pattern, "%")
	text, found := strings.CutPrefix(text, piece)
	for found && more {
		if piece, pattern, more = strings.Cut(pattern, "%"); !more {
			return strings.HasSuffix(text, piece)
		}
		_, text, found = strings.Cut(text, piece)
	}
	return found && text == ""
}

func matches(text, pattern []rune) bool {
	t, p := 0, 0
	resumeText, resumePattern := 0, -1 // after the last %
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == anyRun:
			p++
			resumeText, resumePattern = t, p
		case p < len(pattern) && (pattern[p] == anyOne || pattern[p] == text[t]):
			t, p = t+1, p+1
		case resumePattern < 0:
			return false
		default:
			resumeText++
			t, p = resumeText, resumePattern
		}
	}
	for p < len(pattern) && pattern[p] == anyRun {
		p++
	}
	return p == len(pattern)
}

// likeRange gives a range that holds every value that passes a LIKE, and whether every value in it does.
func (s *solver) likeRange(x *algebra.Scalar) (passing valueSet, exact bool) {
	subject, pattern := x.Args[0], x.Args[1]
	if !subject.Type.IsText() || pattern.Op != algebra.Const || pattern.Type.Kind != algebra.KindText || pattern.Value.Null {
		return everything, false
	}
	prefix, rest := pattern.Value.Text, ""
	if i := strings.IndexAny(prefix, `%_\`); i >= 0 {
		prefix, rest = prefix[:i], prefix[i:]
	}
	exact = rest != "" && strings.Trim(rest, "%") == ""
	switch {
	case subject.Type.Kind == algebra.KindChar && strings.HasSuffix(prefix, " "): // the blanks may be padding
		prefix, exact = strings.TrimRight(prefix, " "), false
	case subject.Type.Kind == algebra.KindText && rest == "":
		return s.between(cut{value: &pattern.Value}, cut{value: &pattern.Value, n: 1}), true
	}
	if prefix == "" {
		return everything, exact
	}
	next := []byte(prefix)
	next[len(next)-1]++ // UTF-8 has no byte 0xFF
	return s.between(cut{value: &algebra.Datum{Text: prefix}}, cut{value: &algebra.Datum{Text: string(next)}}), exact
}
