package dsl

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// MaxNesting is how deep brackets of any kind may nest.
const MaxNesting = 100

const (
	nameToken lexer.TokenType = -2 - iota
	numberToken
	stringToken
	quotedToken
	exprToken
	punctuationToken
)

// scanner cuts a file into tokens. It knows where an expression begins from the tokens before it.
type scanner struct {
	source    diag.Source
	at        int
	line      int // of lineAt
	lineAt    int
	depth     int
	inPartial bool // between `partial` and `final`, where = is followed by a tree
	inShape   bool // between `operator` and its =, which is too
	tokens    []lexer.Token
	comments  []Comment
}

func (s *scanner) emit(kind lexer.TokenType, start int, value string) {
	s.line += strings.Count(s.source.Text[s.lineAt:start], "\n")
	s.lineAt = start
	s.tokens = append(s.tokens, lexer.Token{Type: kind, Value: value, Pos: lexer.Position{Offset: start, Line: s.line + 1}})
}

// back gives the value of the nth token from the end, if it is a name or punctuation.
func (s *scanner) back(n int) string {
	if n > len(s.tokens) {
		return ""
	}
	if token := s.tokens[len(s.tokens)-n]; token.Type == nameToken || token.Type == punctuationToken {
		return token.Value
	}
	return ""
}

func (s *scanner) rest() string { return s.source.Text[s.at:] }

func (s *scanner) skipComment() {
	text, _, _ := strings.Cut(s.rest(), "\n")
	s.comments = append(s.comments, Comment{Offset: s.at, Text: strings.TrimRight(text, " \t\r")})
	s.at += len(text)
}

func (s *scanner) skipBlanks() {
	for {
		s.at = len(s.source.Text) - len(strings.TrimLeftFunc(s.rest(), unicode.IsSpace))
		if !strings.HasPrefix(s.rest(), "//") {
			return
		}
		s.skipComment()
	}
}

func (s *scanner) scan() *diag.Error {
	for s.skipBlanks(); s.rest() != ""; s.skipBlanks() {
		if err := s.scanToken(); err != nil {
			return err
		}
		if s.expressionFollows() {
			if err := s.scanExpression(); err != nil {
				return err
			}
		}
	}
	for _, comment := range s.comments {
		if i := strings.IndexByte(comment.Text, '\r'); i >= 0 { // it would swallow the lines after it
			return s.source.Errorf(comment.Offset+i, "this line ends with a carriage return alone; save the file with LF or CRLF line ends")
		}
	}
	s.emit(lexer.EOF, s.at, "")
	return nil
}

func (s *scanner) expressionFollows() bool {
	switch s.back(1) {
	case "[", ";", "if", "minimize":
		return true
	case "in":
		return s.back(3) == "for" || s.back(3) == "beside"
	case "=":
		inShape := s.inShape
		s.inShape = false
		return s.back(3) != "with" && !s.inPartial && !inShape
	case "at":
		return len(s.tokens) > 1 && s.tokens[len(s.tokens)-2].Type == stringToken
	}
	return false
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (s *scanner) scanToken() *diag.Error {
	start, rest := s.at, s.rest()
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case isNameRune(first):
		word, kind := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameRune))], nameToken
		if unicode.IsDigit(first) {
			kind = numberToken
		}
		s.inPartial = word == "partial" && s.back(1) == "{" && s.back(2) == ")" || s.inPartial && word != "final"
		s.inShape = s.inShape && word != "implements" || s.back(1) == "operator" && s.depth == 0 && s.back(2) != "=>" && s.back(2) != "=" && word != "in"
		s.at += len(word)
		s.emit(kind, start, word)
		return nil
	case first == '"' || first == '`':
		text, _, closed := strings.Cut(rest[1:], string(first))
		if !closed || first == '"' && strings.Contains(text, "\n") {
			return s.source.Errorf(start, "this %c is never closed", first)
		}
		s.at += len(text) + 2
		if first == '"' {
			s.emit(stringToken, start, text)
		} else {
			s.emit(quotedToken, start, text)
		}
		return nil
	}
	return s.scanPunctuation(first)
}

func (s *scanner) scanPunctuation(first rune) *diag.Error {
	marks := []string{"=>", "...", "=", "(", ")", "[", "]", "{", "}", ",", ";", ":", "|"}
	i := slices.IndexFunc(marks, func(mark string) bool { return strings.HasPrefix(s.rest(), mark) })
	switch {
	case i < 0:
		err := s.source.Errorf(s.at, "unexpected %q", first)
		err.Hint = s.hint(first)
		return err
	case first == '(':
		if s.depth++; s.depth > MaxNesting {
			return s.tooDeep()
		}
	case first == ')':
		s.depth--
	}
	s.emit(punctuationToken, s.at, marks[i])
	s.at += len(marks[i])
	return nil
}

// hint guesses what was meant by a character that begins no token.
func (s *scanner) hint(first rune) string {
	switch rest := s.rest(); {
	case strings.HasPrefix(rest, "->") || first == '→' || first == '⇒':
		return "a replacement follows =>"
	case first == '#' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*"):
		return "a comment begins with //"
	case first == '\'' || s.back(1) == "use" || s.back(2) == "use" || s.back(2) == "extends":
		return "a path or a text goes in double quotes"
	case first == '-':
		return "a name has only letters, digits and _"
	}
	return ""
}

func (s *scanner) tooDeep() *diag.Error {
	return s.source.Errorf(s.at, "brackets nest deeper than the limit of %d", MaxNesting)
}

// scanExpression takes all up to the line's end, or to a mark that ends an expression, outside any nesting.
func (s *scanner) scanExpression() *diag.Error {
	inBrackets := s.back(1) == "[" || s.back(1) == ";"
	s.skipBlanks()
	start, end, text := s.at, s.at, s.source.Text
	var open []int
	for s.at < len(text) && (len(open) > 0 || !s.endsExpression(text[start:end], inBrackets)) {
		switch c := text[s.at]; {
		case strings.HasPrefix(s.rest(), "//"):
			s.skipComment()
			continue
		case c == '"' || c == '\'' || c == '`':
			if err := s.skipString(c); err != nil {
				return err
			}
		case c == '(' || c == '[' || c == '{':
			if open = append(open, s.at); len(open) > MaxNesting {
				return s.tooDeep()
			}
		case c == ')' || c == ']' || c == '}':
			opener := open[len(open)-1]
			if strings.IndexByte("([{", text[opener]) != strings.IndexByte(")]}", c) {
				return s.source.Errorf(opener, "this %c is never closed", text[opener])
			}
			open = open[:len(open)-1]
		}
		if s.at++; text[s.at-1] > ' ' {
			end = s.at
		}
	}
	if len(open) > 0 {
		return s.source.Errorf(open[0], "this %c is never closed", text[open[0]])
	}
	if end > start {
		s.emit(exprToken, start, text[start:end])
	}
	return nil
}

func (s *scanner) skipString(quote byte) *diag.Error {
	start, text := s.at, s.source.Text
	for s.at++; s.at < len(text) && text[s.at] != '\n'; s.at++ {
		switch text[s.at] {
		case quote:
			return nil
		case '\\':
			s.at++
		}
	}
	return s.source.Errorf(start, "this %c is never closed", quote)
}

func (s *scanner) endsExpression(sofar string, inBrackets bool) bool {
	rest := s.rest()
	switch rest[0] {
	case ';', ')', ']', '}':
		return true
	case ',':
		return !inBrackets
	case '=':
		return strings.HasPrefix(rest, "=>")
	case ' ', '\t':
		word := rest[1 : len(rest)-len(strings.TrimLeftFunc(rest[1:], isNameRune))]
		return !inBrackets && (word == "if" || word == "beside")
	case '\n':
		// An operator at the end of this line or the start of the next carries the expression on.
		const operators = "&|?:+-*<>"
		next := strings.TrimLeft(rest, " \t\r\n")
		divides := strings.HasSuffix(sofar, "/") || strings.HasPrefix(next, "/") && !strings.HasPrefix(next, "//")
		return !inBrackets && !divides && strings.TrimRight(sofar, operators) == sofar && strings.TrimLeft(next, operators) == next
	}
	return false
}
