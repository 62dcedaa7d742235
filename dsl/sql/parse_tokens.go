package sql

import (
	"iter"
	"strings"
)

// lexeme is a word, a quoted text or one other character, with its byte offset.
type lexeme struct {
	text string
	at   int
}

func (l lexeme) end() int { return l.at + len(l.text) }

// is reports whether the lexeme is one of some keywords.
func (l lexeme) is(words ...string) bool {
	for _, word := range words {
		if len(word) == len(l.text) && strings.EqualFold(word, l.text) {
			return true
		}
	}
	return false
}

func (l lexeme) startsQuery() bool { return l.is("select", "with", "values", "table") }

func (l lexeme) startsWrite() bool { return l.is("insert", "update", "delete", "merge") }

// opens gives 1 for a bracket that opens, -1 for one that closes, and else 0.
func (l lexeme) opens() int {
	switch l.text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

// lexemes cuts text from an offset on, leaving out blanks and comments. Unlike the parser's scanner it accepts
// anything: a quote or a comment that is never closed is one lexeme.
func lexemes(text string, from int) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		for at := from; at < len(text); {
			length, blank := measureLexeme(text[at:])
			if !blank && !yield(lexeme{text[at : at+length], at}) {
				return
			}
			at += length
		}
	}
}

func measureLexeme(s string) (length int, blank bool) {
	switch c := s[0]; {
	case isBlank(c):
		for length < len(s) && isBlank(s[length]) {
			length++
		}
		return length, true
	case c == '\'' || c == '"':
		return quotedLength(s, false), false
	case (c == 'e' || c == 'E') && strings.HasPrefix(s[1:], "'"):
		return 1 + quotedLength(s[1:], true), false
	case isWordByte(c):
		for length < len(s) && (isWordByte(s[length]) || s[length] == '$') {
			length++
		}
		return length, false
	case c == '$':
		return dollarQuotedLength(s), false
	case strings.HasPrefix(s, "--"):
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			return end, true
		}
		return len(s), true
	case strings.HasPrefix(s, "/*"):
		return commentLength(s)
	}
	return 1, false
}

func isBlank(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80
}

func quotedLength(s string, backslashes bool) int {
	for i := 1; i < len(s); i++ {
		switch {
		case backslashes && s[i] == '\\', s[i] == s[0] && i+1 < len(s) && s[i+1] == s[0]:
			i++
		case s[i] == s[0]:
			return i + 1
		}
	}
	return len(s)
}

func dollarQuotedLength(s string) int {
	i := 1
	for i < len(s) && isWordByte(s[i]) {
		i++
	}
	if i == len(s) || s[i] != '$' || s[1] >= '0' && s[1] <= '9' {
		return i
	}
	if _, rest, closed := strings.Cut(s[i+1:], s[:i+1]); closed {
		return len(s) - len(rest)
	}
	return len(s)
}

func commentLength(s string) (length int, closed bool) {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(s), false
}
