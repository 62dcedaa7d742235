package sql

import (
	"strings"

	"github.com/planwright/planwright/dsl/diag"
)

// Statement is one statement of a script.
type Statement struct {
	// Source has the comments before the statement, the statement, its semicolon and a comment beside that. That of
	// the last statement has the rest of the script too.
	Source diag.Source
	// Source.Text[Start:End] is the statement alone. It is empty only in a script of nothing but comments and blanks.
	Start, End int
	// IsQuery is set if the statement starts as a query does. It may still fail to bind.
	IsQuery bool
	// IsWrite is set if it starts with INSERT, UPDATE, DELETE or MERGE.
	IsWrite bool
}

// Split cuts a script at its semicolons, without parsing it. The texts of the statements add up to the script.
// A psql command ends with its line, and COPY FROM stdin includes its data.
func Split(src diag.Source) []Statement {
	var statements []Statement
	script, last := src.Text, 0
	for from := 0; from < len(script); {
		statement, next := nextStatement(script, from)
		if statement.Start == statement.End && len(statements) > 0 {
			statements[len(statements)-1].Source.Text = script[last:]
			break
		}
		src.Text = script[from:next]
		statement.Source = src
		statements = append(statements, statement)
		line, column := src.Position(len(src.Text))
		src.Line, src.Column = line-1, column-1
		last, from = from, next
	}
	return statements
}

func nextStatement(script string, from int) (s Statement, next int) {
	var first, previous lexeme
	hasData, blocks := false, 0
	for l := range lexemes(script, from) {
		switch {
		case l.text == ";" && first.text == "":
			continue
		case l.text == ";" && hasData:
			return s, l.at + dataLength(script[l.at:])
		case l.text == ";" && blocks == 0:
			return s, l.end() + commentBeside(script[l.end():])
		case l.text == `\` && first.text == "":
			s.Start, s.End = l.at-from, len(script)-from
			if length := strings.IndexAny(script[l.at:], "\r\n"); length >= 0 {
				s.End = s.Start + length
			}
			return s, from + s.End
		case first.text == "":
			first, s.Start = l, l.at-from
			s.IsQuery, s.IsWrite = l.startsQuery() || l.text == "(", l.startsWrite()
		case first.is("copy") && previous.is("from") && l.is("stdin"):
			hasData = true
		case previous.is("begin") && l.is("atomic"), blocks > 0 && l.is("case"):
			blocks++
		case blocks > 0 && l.is("end"):
			blocks--
		}
		previous, s.End = l, l.end()-from
	}
	return s, len(script)
}

// dataLength measures the data of a COPY, which ends with a line that begins with the mark.
func dataLength(rest string) int {
	const mark = `\.`
	for at := 0; ; at += len(mark) {
		i := strings.Index(rest[at:], mark)
		if i < 0 {
			return len(rest)
		}
		if at += i; at > 0 && (rest[at-1] == '\n' || rest[at-1] == '\r') {
			return at + len(mark)
		}
	}
}

// commentBeside measures the comment that takes the rest of a line, if one does.
func commentBeside(rest string) int {
	comment := strings.TrimLeft(rest, " \t")
	if !strings.HasPrefix(comment, "--") {
		return 0
	}
	length, _ := measureLexeme(comment)
	return len(rest) - len(comment) + length
}
