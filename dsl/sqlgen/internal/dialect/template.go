package dialect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Hole says what goes into a place in a template.
type Hole uint8

// The holes. Those up to [AsOutput] stand for an argument, and those from [Number] to [Glob] for a constant's value.
const (
	Argument Hole = iota
	Raw           // not converted to the type that the function takes
	AsEqual
	AsOrder
	AsOutput
	Number
	Word
	Hex
	Zoneless
	Months
	Days
	Microseconds
	Glob
	Size
	Scale
	TypeOf
	Original // PostgreSQL's name for the type, as a string
	Positions
	Labels
	Signature
	Ordinal // of a parameter
	DistinctClause
	OrderClause
	OverClause
	Text // no hole
)

var holeNames = []string{
	Raw: "raw", AsEqual: "equal", AsOrder: "order", AsOutput: "output", Number: "number", Word: "word", Hex: "hex",
	Zoneless: "zoneless", Months: "months", Days: "days", Microseconds: "microseconds", Glob: "glob", Size: "size", Scale: "scale",
	TypeOf: "type", Original: "original", Positions: "positions", Labels: "labels", Signature: "signature", Ordinal: "ordinal",
	DistinctClause: "distinct", OrderClause: "order", OverClause: "over",
}

// Part is a piece of text or a hole.
type Part struct {
	Hole Hole
	Text string
	// Arg counts from 0, and is -1 for the result. With Rest, the later arguments follow, with commas between them.
	Arg  int
	Rest bool
	// Least is the precedence that needs no parentheses here. With Chains, neither does a run of ||.
	Least  Precedence
	Chains bool
	// Implied marks an aggregate's clause that the line did not place itself.
	Implied bool
	// Unframed marks an OVER that leaves out its frame.
	Unframed bool
	quoted   bool
}

// Template is the right side of a line, in the database's own SQL.
type Template struct {
	Parts      []Part
	Precedence Precedence
	// Aggregate is Parts with a place for each of an aggregate's clauses. It is nil if the template has no call.
	Aggregate []Part
	Collates  bool // it has a COLLATE
}

// IsIdentity reports whether the template is "$1".
func (t *Template) IsIdentity() bool {
	return len(t.Parts) == 1 && t.Parts[0].Hole == Argument && t.Parts[0].Arg == 0
}

// OnlyCollates reports whether the template is "$1 COLLATE name".
func (t *Template) OnlyCollates() bool {
	return len(t.Parts) == 2 && t.Parts[0].Hole == Argument && t.Precedence == PrecCollate
}

// accepts reports whether the arguments are such that each hole can be filled.
func (t *Template) accepts(args algebra.List) bool {
	for _, part := range t.Parts {
		if part.Hole != Text && !part.Rest && part.Arg >= len(args) {
			return false
		}
		if part.Hole >= Number && part.Hole <= Glob {
			if _, ok := Spell(part.Hole, args[part.Arg]); !ok {
				return false
			}
		}
	}
	return true
}

func compile(l *Line) (*Template, error) {
	t, text, quoted := &Template{}, l.dialect.expand(l.Body, l.Name), false
	for text != "" {
		before, after, found := strings.Cut(text, "$")
		t.addText(before)
		quoted = quoted != (strings.Count(before, "'")%2 == 1)
		if !found {
			break
		}
		part, rest, err := readHole(l, after)
		switch {
		case strings.HasPrefix(after, "$"):
			t.addText("$")
			rest = after[1:]
		case quoted && (err != nil || !standsInQuotes(part.Hole)):
			t.addText("$") // of a JSON path or a regular expression
			rest = after
		case err != nil:
			return nil, err
		default:
			part.quoted = quoted
			t.Parts = append(t.Parts, part)
		}
		text = rest
	}
	if quoted || len(t.Parts) == 0 {
		return nil, l.Errorf("this SQL is empty, or has a string that is never closed")
	}
	lexemes := lex(t.Parts)
	if problem := t.analyze(lexemes); problem != "" && l.Kind != Type {
		return nil, l.Errorf("this SQL has %s", problem)
	}
	if l.Kind == Function {
		t.placeClauses(lexemes)
	}
	return t, nil
}

// standsInQuotes reports whether a hole's text is made of letters and digits.
func standsInQuotes(h Hole) bool { return h >= Number && h <= Scale && h != Zoneless && h != Glob }

func (t *Template) addText(text string) {
	if last := len(t.Parts) - 1; last >= 0 && t.Parts[last].Hole == Text {
		t.Parts[last].Text += text
	} else if text != "" {
		t.Parts = append(t.Parts, Part{Hole: Text, Text: text})
	}
}

// readHole reads what follows a $: a number, a *, or a name with perhaps a colon and one of those.
func readHole(l *Line, text string) (part Part, rest string, err error) {
	numbered := func(text string) bool { return text != "" && (text[0] == '*' || text[0] >= '1' && text[0] <= '9') }
	if !numbered(text) {
		name := leadingWord(text)
		i := slices.Index(holeNames, name)
		if part.Unframed = name == "window"; part.Unframed {
			i = int(OverClause)
		}
		if i <= 0 {
			known := slices.Clone(holeNames[1:])
			for constant := range l.dialect.constants {
				known = append(known, constant)
			}
			slices.Sort(known)
			return part, "", l.Errorf("$%s has no meaning; write $$ for a dollar sign", name).Suggest(name, known)
		}
		part.Hole, text = Hole(i), text[len(name):]
		if !strings.HasPrefix(text, ":") || !numbered(text[1:]) {
			if part.Hole == AsOrder {
				part.Hole = OrderClause
			}
			if part.Hole >= Size {
				part.Arg = -1
			}
			return part, text, checkHole(l, part)
		}
		text = text[1:]
	}
	if text[0] != '*' {
		part.Arg, text = int(text[0]-'1'), text[1:]
	}
	// In $1*$2 the star multiplies.
	if after, starred := strings.CutPrefix(text, "*"); starred && (after == "" || strings.IndexByte("),] ", after[0]) >= 0) {
		part.Rest, text = true, after
	}
	return part, text, checkHole(l, part)
}

func checkHole(l *Line, part Part) error {
	switch {
	case part.Arg >= len(l.Params) && !l.Variadic && (!part.Rest || part.Arg > 0):
		return l.Errorf("there is no argument %d: the line has %d", part.Arg+1, len(l.Params))
	case part.Rest && part.Hole > AsOutput:
		return l.Errorf("$%s is of one argument", holeNames[part.Hole])
	case part.Hole >= DistinctClause && l.Kind != Function:
		return l.Errorf("$%s is for aggregates", holeNames[part.Hole])
	case part.Hole == Ordinal && l.Kind != Parameter, part.Hole == Signature && l.Kind > Cast,
		l.Kind == Parameter && part.Hole <= AsOutput, l.Kind == Type && part.Hole != Size && part.Hole != Scale,
		l.Kind > Cast && part.Hole > Argument && part.Hole <= AsOutput:
		return l.Errorf("this kind of line has no use for $%s", cmp.Or(holeNames[part.Hole], "1"))
	}
	return nil
}

// placeClauses finds the aggregates' calls: those before an $over, or else the first call that is not a CAST.
func (t *Template) placeClauses(lexemes []lexeme) {
	has := func(h Hole) bool { return slices.ContainsFunc(t.Parts, func(part Part) bool { return part.Hole == h }) }
	type place struct{ part, offset int }
	clauses := map[place][]Hole{}
	for i, open := range lexemes {
		if open.text != "(" || i == 0 || open.partner == 0 || !lexemes[i-1].isCall || lexemes[i-1].text == "CAST" {
			continue
		}
		closing, last := lexemes[open.partner], open.partner+1 == len(lexemes)
		if has(OverClause) && (last || t.Parts[lexemes[open.partner+1].part].Hole != OverClause) {
			continue
		}
		if !has(DistinctClause) {
			clauses[place{open.part, open.offset + 1}] = []Hole{DistinctClause}
		}
		if at := (place{closing.part, closing.offset}); !has(OrderClause) {
			clauses[at] = append(clauses[at], OrderClause)
		}
		if !has(OverClause) {
			clauses[place{closing.part, closing.offset + 1}] = []Hole{OverClause}
			break
		}
	}
	if len(clauses) == 0 && !has(OverClause) {
		return
	}
	for i, part := range t.Parts {
		start := 0
		for offset := range len(part.Text) + 1 {
			for _, hole := range clauses[place{i, offset}] {
				t.Aggregate = append(t.Aggregate, Part{Hole: Text, Text: part.Text[start:offset]}, Part{Hole: hole, Implied: true})
				start = offset
			}
		}
		part.Text = part.Text[start:]
		t.Aggregate = append(t.Aggregate, part)
	}
}
