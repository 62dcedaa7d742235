package notation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a name or a keyword
	quotedName
	literal
	symbol
	unclosed // a string, quoted name or comment that never ends
)

// token is a piece of text. The lexer knows just enough SQL to find where a subscript and its items end.
type token struct {
	kind       tokenKind
	text       string
	start, end int
}

func (t token) is(text string) bool {
	return (t.kind == word || t.kind == symbol) && strings.EqualFold(t.text, text)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// written gives a name without its quotes, in the letter case that it was typed in.
func (t token) written() string {
	if t.kind == quotedName {
		return strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	}
	return t.text
}

// name gives a name as PostgreSQL reads it: ASCII letters outside quotes are in lower case.
func (t token) name() string {
	if t.kind == quotedName {
		return t.written()
	}
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, t.text)
}

type lexer struct {
	text string
	at   int
}

// next gives the next token that is not space or a comment.
func (l *lexer) next() token {
	for {
		start := l.at
		rest := l.text[start:]
		r, size := utf8.DecodeRuneInString(rest)
		kind := symbol
		switch {
		case rest == "":
			kind = endOfText
		case unicode.IsSpace(r):
			l.at += size
			continue
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"):
			l.at = len(l.text) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' }))
			continue
		case strings.HasPrefix(rest, "/*"):
			if size = commentLength(rest); size > 0 {
				l.at += size
				continue
			}
		case r == '"':
			kind, size = quotedName, quotedLength(rest, 0, false)
		case r == '\'':
			kind, size = literal, quotedLength(rest, 0, false)
		case strings.HasPrefix(rest, "E'"), strings.HasPrefix(rest, "e'"):
			kind, size = literal, quotedLength(rest, 1, true)
		case r == '$':
			kind, size = literal, dollarLength(rest)
		case isWordRune(r):
			kind, size = word, len(rest)-len(strings.TrimLeftFunc(rest, isWordRune))
			if r >= '0' && r <= '9' {
				kind = literal
			}
		}
		if size < 0 {
			kind, size = unclosed, len(rest)
		}
		l.at += size
		return token{kind: kind, text: rest[:size], start: start, end: l.at}
	}
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && !unicode.IsSpace(r)
}

// quotedLength measures text up to the match of the quote at open, or gives -1.
func quotedLength(text string, open int, backslashes bool) int {
	for i := open + 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\':
			i++
		case text[i] != text[open]:
		case i+1 < len(text) && text[i+1] == text[open]:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// dollarLength measures a parameter, or a string between two $tag$ marks.
func dollarLength(text string) int {
	rest := strings.TrimLeftFunc(text[1:], func(r rune) bool { return r != '$' && isWordRune(r) })
	size := len(text) - len(rest)
	if !strings.HasPrefix(rest, "$") {
		return size
	}
	mark := text[:size+1]
	body, _, closed := strings.Cut(text[len(mark):], mark)
	if !closed {
		return -1
	}
	return len(body) + 2*len(mark)
}

// commentLength measures a block comment, which may hold others, or gives -1.
func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// statementWords begin the SQL statements that could be taken for a bare table or an operator.
var statementWords = []string{
	"abort", "analyse", "analyze", "begin", "checkpoint", "cluster", "commit", "copy", "end", "explain", "reindex",
	"rollback", "select", "table", "vacuum", "values", "with",
}

// Is reports whether text is in the notation rather than in SQL. It looks only at how the text begins.
func Is(text string) bool {
	if strings.HasPrefix(strings.TrimSpace(text), "//") {
		return true
	}
	l := lexer{text: text}
	first, second := l.next(), l.next()
	switch {
	case !first.isName():
		return false
	case second.is("["):
		return true
	case first.kind == word && slices.Contains(statementWords, first.name()):
		return false
	}
	return second.kind == endOfText || second.is("(") || second.is("as") || second.is(".")
}
