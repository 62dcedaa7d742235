package dialect

import (
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/diag"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	wordToken               // a name or a number
	stringToken             // "…"
	literalToken            // '…'
	backtickToken           // `…`
	operatorToken
	punctuationToken
)

type token struct {
	kind       tokenKind
	text       string // without its quotes
	start, end int
	first      bool // of its line
}

// scanner has the token in hand. It reports a mistake by a panic with a *diag.Error, which [Load] recovers.
type scanner struct {
	src diag.Source
	token
}

const operatorCharacters = "+-*/<>=~!@#%^&|?"

func isWordByte(c byte) bool {
	return c == '_' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || isDigit(c)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next gives the token in hand, and reads the one after it.
func (s *scanner) next() token {
	taken, text := s.token, s.src.Text
	at, first := s.skipBlanks()
	s.token = token{start: at, end: at + 1, first: first, kind: punctuationToken}
	if at == len(text) {
		s.kind, s.end = endToken, at
		return taken
	}
	switch c := text[at]; {
	case isWordByte(c):
		s.kind = wordToken
		for s.end < len(text) && (isWordByte(text[s.end]) || text[s.end] == '.' && s.end+1 < len(text) && isWordByte(text[s.end+1])) {
			s.end++
		}
	case c == '"':
		s.quoted(stringToken)
		return taken
	case c == '\'':
		s.quoted(literalToken)
		return taken
	case c == '`':
		s.quoted(backtickToken)
		return taken
	case strings.IndexByte(operatorCharacters, c) >= 0:
		s.kind = operatorToken
		for s.end < len(text) && strings.IndexByte(operatorCharacters, text[s.end]) >= 0 && !strings.HasPrefix(text[s.end:], "//") {
			s.end++
		}
	case strings.HasPrefix(text[at:], "..."):
		s.end = at + len("...")
	case strings.HasPrefix(text[at:], "::"):
		s.end = at + len("::")
	case strings.IndexByte("(),{}", c) < 0:
		r, _ := utf8.DecodeRuneInString(text[at:])
		if diag.IsOddSpace(r) {
			panic(s.src.OddSpace(at))
		}
		panic(s.src.Errorf(at, "unexpected %q", r))
	}
	s.text = text[at:s.end]
	return taken
}

func (s *scanner) skipBlanks() (at int, newLine bool) {
	text := s.src.Text
	for at = s.end; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n':
			newLine = true
		case c == '/' && strings.HasPrefix(text[at:], "//"):
			line, _, _ := strings.Cut(text[at:], "\n")
			at += len(line) - 1
		case c != ' ' && c != '\t' && c != '\r':
			return at, newLine
		}
	}
	return at, newLine
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// quoted reads up to the closing quote. In double quotes, a line break and the blanks around it are one blank.
func (s *scanner) quoted(kind tokenKind) {
	text := s.src.Text
	for ; s.end < len(text) && text[s.end] != text[s.start]; s.end++ {
		if text[s.end] == 0 {
			panic(s.src.Errorf(s.end, "unexpected NUL"))
		}
		if kind == stringToken && text[s.end] == '\\' {
			s.end++
		}
	}
	if s.end >= len(text) {
		panic(s.src.Errorf(s.start, "this %c is never closed", text[s.start]))
	}
	s.kind, s.text = kind, text[s.start+1:s.end]
	s.end++
	if kind == stringToken && strings.Contains(s.text, `\`) {
		s.text = unescape.Replace(s.text)
	}
	if kind == stringToken && strings.Contains(s.text, "\n") {
		lines := strings.Split(s.text, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimSpace(line)
		}
		s.text = strings.TrimSpace(strings.Join(lines, " "))
	}
}

// is reports whether the token in hand is a given word, operator or punctuation.
func (s *scanner) is(text string) bool {
	return s.text == text && (s.kind == wordToken || s.kind >= operatorToken)
}

func (s *scanner) accept(text string) bool {
	found := s.is(text)
	if found {
		s.next()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		panic(s.expected(`"` + text + `"`))
	}
}

func (s *scanner) take(kind tokenKind, what string) token {
	if s.kind != kind {
		panic(s.expected(what))
	}
	return s.next()
}

func (s *scanner) expected(what string) *diag.Error {
	if s.kind == endToken {
		return s.src.Errorf(s.start, "expected %s, but the file ends", what)
	}
	return s.src.Errorf(s.start, "expected %s", what)
}

// startsCall reports whether the token in hand is the name of a function: a parenthesis or a comma touches it.
func (s *scanner) startsCall() bool {
	rest := s.src.Text[s.end:]
	return (s.kind == wordToken || s.kind == stringToken) && (strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ","))
}
