package sql

import (
	"maps"
	"slices"
	"strings"
)

// Spell turns SQL over Source's numbers back into the author's spelling. It reports false if the program could not
// pass the same arguments to the result: a placeholder has vanished, positional ones differ in number or order, or a
// list has been taken apart.
func (n *Numbered) Spell(text string) (string, bool) {
	switch {
	case text == n.Source.Text:
		return n.author.Text, true
	case !maps.Equal(numbersIn(text), numbersIn(n.Source.Text)):
		return "", false
	case n.style == PercentPlaceholders && !n.doubles && strings.Count(text, "%") != strings.Count(n.Source.Text, "%"):
		return "", false // nothing shows whether the program has the driver read percent signs
	case len(n.edits) == 0 && !n.style.mayBeIn(text):
		return text, true
	}
	ls := slices.Collect(lexemes(text, 0))
	edits, ok := n.spellParameters(ls)
	placeholders := len(edits)
	marks, marksFit := n.spellMarks(ls)
	if !ok || !marksFit {
		return "", false
	}
	edits = append(edits, marks...)
	slices.SortFunc(edits, func(a, b edit) int { return a.from - b.from })
	spelt := edited(text, edits)
	// What is printed anew may look like a placeholder, as the slice a[:n] does, or run into one.
	if len(scanPlaceholders(n.style, spelt).found) != placeholders {
		return "", false
	}
	return spelt, true
}

func numbersIn(text string) map[int]bool {
	if !strings.Contains(text, "$") {
		return nil
	}
	numbers := map[int]bool{}
	for l := range lexemes(text, 0) {
		if number, is := l.parameterNumber(); is {
			numbers[number] = true
		}
	}
	return numbers
}

// parameterAt gives the parameter that a lexeme is the first number of, with its spelling there; or nil.
func (n *Numbered) parameterAt(l lexeme) (*parameter, string) {
	number, _ := l.parameterNumber()
	p := n.parameters[number]
	if p == nil {
		return nil, ""
	}
	zeros := len(l.text) - 1 - len(strings.TrimLeft(l.text[1:], "0"))
	return p, p.spellings[min(zeros, len(p.spellings)-1)]
}

func (n *Numbered) spellParameters(ls []lexeme) (edits []edit, ok bool) {
	var open brackets
	var positional []int
	for i := 0; i < len(ls); i++ {
		open.pass(ls, i)
		p, spelling := n.parameterAt(ls[i])
		if p == nil {
			if number, _ := ls[i].parameterNumber(); n.parameters[number-1] != nil && n.parameters[number-1].shape != oneValue {
				return nil, false
			}
			continue
		}
		first, last := i, i
		if p.shape != oneValue {
			second, _ := lexemeAt(ls, i+2).parameterNumber()
			if !open.isInList() || !ls[i-1].is("(", ",") || lexemeAt(ls, i+1).text != "," || second != p.number+1 || !lexemeAt(ls, i+3).is(")", ",") {
				return nil, false
			}
			i, last = i+2, i+2
		}
		if p.shape == wholeList {
			if first, last = first-1, last+1; ls[first].text != "(" || ls[last].text != ")" {
				return nil, false
			}
		}
		if spelling[0] == ':' && !n.casts && lexemeAt(ls, last+1).text == ":" && lexemeAt(ls, last+2).text == ":" {
			spelling = "(" + spelling + ")"
		}
		if _, is := slices.BinarySearch(n.positional, p.number); is {
			positional = append(positional, p.number)
		}
		edits = append(edits, edit{ls[first].at, ls[last].end(), spelling})
	}
	return edits, slices.Equal(positional, n.positional)
}

// spellMarks restores %%, ?? and sqlc.embed. The last two are known by their order.
func (n *Numbered) spellMarks(ls []lexeme) (edits []edit, ok bool) {
	places := map[string][]edit{}
	for i, l := range ls {
		switch star := starAt(ls, i); {
		case star != "":
			places[star] = append(places[star], edit{from: l.at, to: ls[i+2].end()})
		case l.text == "?" && n.style == QuestionPlaceholders:
			places["?"] = append(places["?"], edit{l.at, l.end(), "??"})
		case n.doubles && strings.Contains(l.text, "%"):
			edits = append(edits, edit{l.at, l.end(), strings.ReplaceAll(l.text, "%", "%%")})
		}
	}
	for mark, spellings := range n.marks {
		if len(places[mark]) == len(spellings) {
			for i, spelling := range spellings {
				places[mark][i].text = spelling
			}
		} else if slices.ContainsFunc(spellings, func(spelling string) bool { return spelling != "" && spelling != "??" }) {
			return nil, false
		}
	}
	for _, all := range places {
		edits = append(edits, slices.DeleteFunc(all, func(e edit) bool { return e.text == "" })...)
	}
	return edits, true
}
