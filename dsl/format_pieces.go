package dsl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
	exprfile "github.com/expr-lang/expr/file"
	exprlexer "github.com/expr-lang/expr/parser/lexer"

	"github.com/planwright/planwright/dsl/diag"
)

// place says where a piece stands on its line.
type place uint8

const (
	within          place = iota // a statement, whose further lines are indented
	mayBeginLine                 // as a statement does, if the author put it so
	beginsLine                   // always
	beginsParagraph              // after a blank line
)

// piece is a token of the file or of an expression in it, as it is written. The last piece of a file is empty.
type piece struct {
	text         string
	offset       int
	inExpression bool
	spaced       bool // from the piece before it, if they share a line
	place        place
}

func (p piece) is(mark string) bool { return !p.inExpression && p.text == mark }
func (p piece) opens() bool         { return p.text == "(" || p.text == "[" || p.text == "{" }
func (p piece) closes() bool        { return p.text == ")" || p.text == "]" || p.text == "}" }

// cut parses a file and gives its pieces. Only white space and comments lie between them.
func cut(source diag.Source) ([]piece, error) {
	file, err := Parse(source)
	if err != nil {
		return nil, err
	}
	s := scanner{source: source}
	if err := s.scan(); err != nil {
		return nil, err
	}
	l := layout{tokens: s.tokens, places: make([]place, len(s.tokens))}
	l.file(file)

	var pieces []piece
	for i, token := range s.tokens {
		next := piece{text: token.Value, offset: token.Pos.Offset, place: l.places[i], spaced: i > 0 && spaced(s.tokens[i-1], token)}
		switch token.Type {
		case exprToken:
			pieces = append(pieces, cutExpression(next)...)
			continue
		case stringToken, quotedToken:
			next.text = source.Text[next.offset : next.offset+len(token.Value)+2]
		}
		pieces = append(pieces, next)
	}
	return pieces, nil
}

// spaced reports whether a space belongs between two tokens of a declaration or a tree.
func spaced(before, after lexer.Token) bool {
	is := func(token lexer.Token, marks ...string) bool {
		return token.Type == punctuationToken && slices.Contains(marks, token.Value)
	}
	if is(after, "(", "[") && (before.Type == nameToken || is(before, ")", "]")) {
		return false
	}
	return !is(before, "(", "[") && !is(after, ")", "]", ",", ";", ":", "...") && (!is(before, "{") || !is(after, "}"))
}

// cutExpression leaves an expression whole if it is malformed, or has a comment of expr's own kind.
func cutExpression(whole piece) []piece {
	whole.inExpression = true
	tokens, err := exprlexer.Lex(exprfile.NewSource(whole.text))
	if err != nil || strings.Contains(whole.text, "/*") {
		return []piece{whole}
	}
	var offsets []int // of each character, which is what expr counts
	for offset := range whole.text {
		offsets = append(offsets, offset)
	}
	offsets = append(offsets, len(whole.text))

	var pieces []piece
	questions := []int{0} // for each open bracket, how many ? await their :
	afterValue, glued := false, !whole.spaced
	for _, token := range tokens {
		if token.Kind == exprlexer.EOF {
			break
		}
		from, to := offsets[token.From], offsets[token.To]
		next := piece{text: whole.text[from:to], offset: whole.offset + from, inExpression: true, spaced: !glued}
		waiting := &questions[len(questions)-1]
		glued = false
		switch text := next.text; {
		case next.opens():
			next.spaced, glued, questions = next.spaced && !afterValue, true, append(questions, 0)
		case next.closes():
			next.spaced, questions = false, questions[:max(len(questions)-1, 1)]
		case text == ",":
			next.spaced = false
		case text == "?":
			*waiting++
		case text == ":" && *waiting > 0:
			*waiting--
		case text == ":" || text == "." || text == "?.":
			next.spaced, glued = next.spaced && !afterValue, true
		case text == "!" || text == "-" || text == "+":
			glued = !afterValue
		}
		isMember := len(pieces) > 0 && pieces[len(pieces)-1].text == "." // as in sql.not, which is no operator
		afterValue = isMember || next.closes() || next.text == "#" || token.Kind != exprlexer.Operator && token.Kind != exprlexer.Bracket
		pieces = append(pieces, next)
	}
	return pieces
}

// layout finds the tokens that begin lines.
type layout struct {
	tokens []lexer.Token
	places []place
}

// index gives the number of the token at a position.
func (l layout) index(at lexer.Position) int {
	i, _ := slices.BinarySearchFunc(l.tokens, at.Offset, func(t lexer.Token, offset int) int { return cmp.Compare(t.Pos.Offset, offset) })
	return i
}

func (l layout) lineAt(at lexer.Position) { l.places[l.index(at)] = beginsLine }

// lineBefore begins a line at the keyword that comes before a position.
func (l layout) lineBefore(at lexer.Position) { l.places[l.index(at)-1] = beginsLine }

func (l layout) file(file *File) {
	isBlock := func(d *Decl) bool { return d.Use == nil && d.Fn == nil && d.Operator == nil }
	for i, token := range l.tokens {
		if token.EOF() || token.Type == punctuationToken && token.Value == "}" && l.tokens[i-1].Value != "{" {
			l.places[i] = beginsLine
		}
	}
	for i, decl := range file.Decls {
		if l.lineAt(decl.Pos); i > 0 && (isBlock(decl) || isBlock(file.Decls[i-1])) {
			l.places[l.index(decl.Pos)] = beginsParagraph
		}
		switch {
		case decl.AnyRule() != nil:
			l.rule(decl.AnyRule())
		case decl.Model != nil:
			l.model(decl.Model)
		case decl.Split != nil:
			l.lineBefore(decl.Split.Partials[0].Name.Pos)
			l.lineBefore(decl.Split.Final.Pos)
		case decl.Pipeline != nil:
			for _, step := range decl.Pipeline.Steps {
				l.lineAt(step.Pos)
			}
		}
	}
}

func (l layout) rule(rule *Rule) {
	l.lineAt(rule.Pattern.Pos)
	for _, clause := range rule.Clauses {
		l.lineAt(clause.Pos)
	}
	if l.lineBefore(rule.Outcome()); len(rule.Clauses) == 0 {
		l.places[l.index(rule.Outcome())-1] = mayBeginLine
	}
	for _, law := range rule.Laws {
		l.lineBefore(law.Name.Pos)
	}
	for _, example := range rule.Examples {
		l.lineBefore(example.Before.Pos)
	}
}

func (l layout) model(model *Model) {
	for _, statement := range model.Statements {
		if l.lineAt(statement.Pos); statement.Formula == nil {
			continue
		}
		for _, part := range statement.Formula.Parts {
			// A sole part may share its line with both braces.
			before, after := l.index(part.Name.Pos)-1, l.index(part.Value.Pos)+1
			if len(statement.Formula.Parts) == 1 && l.tokens[before].Pos.Line == l.tokens[after].Pos.Line {
				l.places[after] = within
			} else {
				l.lineAt(part.Name.Pos)
			}
		}
	}
}
