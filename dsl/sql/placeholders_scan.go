package sql

import (
	"slices"
	"strconv"
	"strings"
)

// placeholder is one as the author wrote it. A positional one has no name.
type placeholder struct {
	from, to int
	name     string
	shape    shape
	nullable bool
}

// placeholderScan is what a driver finds in a statement before PostgreSQL sees it.
type placeholderScan struct {
	style Placeholders
	text  string
	ls    []lexeme

	found    []placeholder
	escapes  []edit // of ?? and sqlc.embed
	percents []edit // of %%
	marks    map[string][]string
	highest  int // of the author's own $n
	stray    int // the offset of the first % that psycopg would refuse or misread, or -1
	casts    bool
}

func scanPlaceholders(style Placeholders, text string) *placeholderScan {
	s := &placeholderScan{style: style, text: text, ls: slices.Collect(lexemes(text, 0)), marks: map[string][]string{}, stray: -1}
	var open brackets
	for i := 0; i < len(s.ls); i++ {
		open.pass(s.ls, i)
		f, last := s.sqlc(i)
		if f.to == 0 && last == i {
			f, last = s.styled(i, open)
		}
		if f.to > 0 {
			next := lexemeAt(s.ls, last+1).text
			isAlone := lexemeAt(s.ls, i-1).text == "(" && next == ")"
			switch {
			case lexemeAt(s.ls, i-1).is("in"):
				f.shape = wholeList
			case open.isInList() && (isAlone || f.shape == listItems && (next == ")" || next == ",")):
				f.shape = listItems
			default:
				f.shape = oneValue
			}
			s.found, s.casts = append(s.found, f), s.casts || strings.HasPrefix(text[f.to:], "::")
		}
		i = last
	}
	return s
}

func lexemeAt(ls []lexeme, i int) lexeme {
	if i < 0 || i >= len(ls) {
		return lexeme{}
	}
	return ls[i]
}

// brackets has those that are open: "(", "[", or "in" for the parenthesis after IN.
type brackets []string

func (b *brackets) pass(ls []lexeme, i int) {
	switch text := ls[i].text; {
	case text == "(" && lexemeAt(ls, i-1).is("in"):
		*b = append(*b, "in")
	case text == "(" || text == "[":
		*b = append(*b, text)
	case (text == ")" || text == "]") && len(*b) > 0:
		*b = (*b)[:len(*b)-1]
	}
}

func (b brackets) isInList() bool    { return len(b) > 0 && b[len(b)-1] == "in" }
func (b brackets) isSubscript() bool { return len(b) > 0 && b[len(b)-1] == "[" }

// parameterNumber gives the n of $n.
func (l lexeme) parameterNumber() (int, bool) {
	digits, isMarked := strings.CutPrefix(l.text, "$")
	if !isMarked {
		return 0, false
	}
	number, err := strconv.Atoi(digits)
	return number, err == nil
}

// name gives the name that a word or a quoted identifier stands for.
func (l lexeme) name() string {
	if len(l.text) > 1 && l.text[0] == '"' {
		return strings.ReplaceAll(l.text[1:len(l.text)-1], `""`, `"`)
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, l.text)
}

// endsOperand reports whether an operator may follow, and so no value can.
func (l lexeme) endsOperand() bool {
	return l.text != "" && (isWordByte(l.text[0]) || strings.Contains(`)]'"$?`, l.text[:1])) && !l.is(
		"select", "distinct", "all", "where", "and", "or", "not", "case", "when", "then", "else", "on", "by", "having", "limit", "offset",
		"like", "ilike", "between", "symmetric", "in", "to", "escape", "from", "for", "returning", "zone", "first", "next", "variadic")
}

// starAt gives "t.*" if it begins at a lexeme, or "".
func starAt(ls []lexeme, i int) string {
	if lexemeAt(ls, i+1).text != "." || lexemeAt(ls, i+2).text != "*" {
		return ""
	}
	return ls[i].name() + ".*"
}

// sqlc reads one of sqlc's macros at a lexeme, and gives the index of its last lexeme.
func (s *placeholderScan) sqlc(i int) (f placeholder, last int) {
	at := func(offset int) lexeme { return lexemeAt(s.ls, i+offset) }
	if !at(0).is("sqlc") || at(1).text != "." || at(3).text != "(" || at(5).text != ")" || !at(2).is("arg", "narg", "slice", "embed") {
		return f, i
	}
	from, to := at(0).at, at(5).end()
	if at(2).is("embed") {
		star := at(4).name() + ".*"
		s.escapes, s.marks[star] = append(s.escapes, edit{from, to, at(4).text + ".*"}), append(s.marks[star], s.text[from:to])
		return f, i + 5
	}
	f = placeholder{from: from, to: to, name: "@" + at(4).name(), nullable: at(2).is("narg")}
	if at(4).text[0] == '\'' {
		f.name = "@" + strings.Trim(at(4).text, "'")
	}
	if at(2).is("slice") {
		f.shape = listItems
	}
	return f, i + 5
}

// styled reads what the style has at a lexeme, and gives the index of its last lexeme.
func (s *placeholderScan) styled(i int, open brackets) (f placeholder, last int) {
	l, previous, next := s.ls[i], lexemeAt(s.ls, i-1), lexemeAt(s.ls, i+1)
	rest, touches := s.text[l.end():], previous.end() == l.at
	beginsName := rest != "" && isWordByte(rest[0]) && !strings.Contains(next.text, "'")
	beginsNumber := beginsName && rest[0] >= '0' && rest[0] <= '9'
	if number, is := l.parameterNumber(); is {
		s.highest = max(s.highest, min(number, maxParameter))
	} else if star := starAt(s.ls, i); star != "" {
		s.marks[star] = append(s.marks[star], "")
	}
	switch {
	case s.style == PercentPlaceholders:
		return s.percent(i)
	case s.style == ColonPlaceholders && l.text == ":":
		if strings.HasPrefix(rest, ":") {
			return f, i + 1
		}
		isSlice := open.isSubscript() && (beginsNumber || previous.endsOperand())
		if (beginsName || strings.HasPrefix(rest, "'")) && !isSlice && (!touches || !previous.endsOperand()) {
			return placeholder{from: l.at, to: next.end(), name: ":" + next.text}, i + 1
		}
	case s.style == AtPlaceholders && l.text == "@":
		isOperator := touches && (previous.is("@", "<", "^") || previous.endsOperand())
		if (beginsName && !beginsNumber || strings.HasPrefix(rest, `"`)) && !isOperator {
			return placeholder{from: l.at, to: next.end(), name: "@" + strings.Trim(next.text, `"`)}, i + 1
		}
	case s.style == QuestionPlaceholders && l.text == "?":
		switch {
		case strings.HasPrefix(rest, "?"):
			s.escapes, s.marks["?"] = append(s.escapes, edit{l.at, next.end(), "?"}), append(s.marks["?"], "??")
			return f, i + 1
		case previous.endsOperand() && (strings.HasPrefix(rest, "|") || strings.HasPrefix(rest, "&")), touches && previous.text == "@":
			s.marks["?"] = append(s.marks["?"], "?")
		case beginsNumber:
			return placeholder{from: l.at, to: next.end(), name: "?" + next.text}, i + 1
		default:
			return placeholder{from: l.at, to: l.end()}, i
		}
	}
	return f, i
}

// percent reads as psycopg does, which knows nothing of quotes.
func (s *placeholderScan) percent(i int) (f placeholder, last int) {
	l := s.ls[i]
	if l.text == "%" {
		name, format := "", i+1
		if strings.HasPrefix(s.text[l.end():], "(") {
			if end := slices.IndexFunc(s.ls[i:min(i+maxNameLexemes, len(s.ls))], func(l lexeme) bool { return l.text == ")" }); end > 0 {
				name, format = s.text[l.at:s.ls[i+end].at], i+end+1
			}
		}
		if letter := lexemeAt(s.ls, format); letter.at == s.ls[format-1].end() && slices.Contains([]string{"s", "b", "t"}, letter.text) {
			return placeholder{from: l.at, to: letter.end(), name: name}, format
		}
		if strings.HasPrefix(s.text[l.end():], "%") {
			s.percents = append(s.percents, edit{l.at, l.at + 2, "%"})
			return f, i + 1
		}
	}
	for at := 0; at < len(l.text); at++ {
		if strings.HasPrefix(l.text[at:], "%%") {
			s.percents = append(s.percents, edit{l.at + at, l.at + at + 2, "%"})
			at++
		} else if l.text[at] == '%' && s.stray < 0 {
			s.stray = l.at + at
		}
	}
	return f, i
}

const maxNameLexemes = 16 // of %(a name)s
