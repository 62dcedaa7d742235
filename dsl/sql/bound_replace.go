package sql

import (
	"slices"
	"strings"
)

// Replace gives the expression's extent, and other text for it in its author's style.
func (e *Expression) Replace(printed string) (start, end int, text string) {
	start, end, _ = e.Extent()
	old := e.bound.Source.Text[start:end]
	text = e.bound.restyled(printed, start, end)
	return start, end, lostComments(old, text, e.bound.lineBreak(start)) + text
}

// Replace gives the statement with other text for the block, in its author's style. If same is not nil, it is asked
// whether a statement means what that one does, and as much of the author's text is kept as it allows; with
// redundant, even the conditions that the printed text does without.
func (k *Block) Replace(printed string, same func(statement string) bool, redundant bool) string {
	start, end, _ := k.Extent()
	source := k.bound.Source.Text
	old, text := source[start:end], k.bound.restyled(printed, start, end)
	whole := func(text string) string {
		if k.IsArm && !standsAsArm(text) {
			text = "(" + text + ")"
		}
		return source[:start] + lostComments(old, text, k.bound.lineBreak(start)) + text + source[end:]
	}
	if same != nil {
		m := merger{trials: mostMergeTrials, redundant: redundant, same: func(text string) bool { return same(whole(text)) }}
		text = aligned(m.merge(old, text), old, indentAt(source, start))
	}
	return whole(text)
}

// indentAt gives the blanks that begin the line of a place.
func indentAt(text string, at int) string {
	line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// aligned shifts the lines within each new pair of brackets, so that it closes under the line on which it opens. The
// text's first line has the indentation given.
func aligned(text, old, indent string) string {
	text = indent + text
	all := slices.Collect(lexemes(text, 0))
	var out strings.Builder
	done := 0
	for i := 0; i < len(all); i++ {
		last := i
		for depth := all[i].opens(); depth > 0 && last+1 < len(all); depth += all[last].opens() {
			last++
		}
		if last == i || !strings.Contains(text[all[last-1].end():all[last].at], "\n") || strings.Contains(old, text[all[i].at:all[last].end()]) {
			continue
		}
		out.WriteString(text[done:all[i].end()])
		shift := strings.NewReplacer("\n"+indentAt(text, all[last].at), "\n"+indentAt(out.String(), out.Len()))
		for ; i < last; i++ {
			gap := text[all[i].end():all[i+1].at]
			if !strings.Contains(gap, "/*") { // a comment's own lines stay
				gap = shift.Replace(gap)
			}
			out.WriteString(gap + all[i+1].text)
		}
		done = all[last].end()
	}
	return (out.String() + text[done:])[len(indent):]
}

// printedStep is one level of the printer's indentation.
const printedStep = "  "

// indentStep gives one level of the author's: a tab or four blanks, if all the lines are indented by those.
func (b *Bound) indentStep() string {
	var indents []string
	previous := lexeme{}
	for l := range lexemes(b.Source.Text, 0) {
		if strings.Contains(b.Source.Text[previous.end():l.at], "\n") && indentAt(b.Source.Text, l.at) != "" {
			indents = append(indents, indentAt(b.Source.Text, l.at))
		}
		previous = l
	}
	for _, step := range []string{"\t", "    "} {
		if indents != nil && !slices.ContainsFunc(indents, func(indent string) bool { return strings.ReplaceAll(indent, step, "") != "" }) {
			return step
		}
	}
	return printedStep
}

func standsAsArm(text string) bool {
	return !slices.ContainsFunc(clausesOf(text), func(c piece) bool { return c.key == "with" || c.key == "union" || c.key == "order" || c.key == "limit" })
}

// lineBreak gives the end of a line, and the indentation of what stands at a place.
func (b *Bound) lineBreak(at int) string {
	source, lineEnd := b.Source.Text, "\n"
	if strings.Contains(source, "\r\n") {
		lineEnd = "\r\n"
	}
	line, indent := source[strings.LastIndexByte(source[:at], '\n')+1:at], indentAt(source, at)
	if len(indent) < len(line) && !strings.HasSuffix(strings.TrimSpace(line), ")") { // after a WITH clause, it is no deeper
		indent += b.indentStep()
	}
	return lineEnd + indent
}

// longestLine is the most that a block which was on one line may grow to, beyond its length, and stay there.
const longestLine = 60

// restyled gives printed SQL the letter case, the line ends and the indentation of the text that it replaces.
func (b *Bound) restyled(printed string, start, end int) string {
	old, own := b.Source.Text[start:end], map[string]bool{}
	for l := range lexemes(old, 0) {
		own[l.text] = true
	}
	first := firstLexeme(b.Source.Text, 0).text
	lower, lineBreak := first != "(" && first == strings.ToLower(first), b.lineBreak(start)
	flat := !strings.Contains(old, "\n") && len(printed) <= len(old)+longestLine
	reindent := strings.NewReplacer("\n", lineBreak, printedStep, b.indentStep())
	var out strings.Builder
	var earlier, previous lexeme
	for l := range lexemes(printed, 0) {
		switch gap := printed[previous.end():l.at]; {
		case strings.TrimSpace(gap) != "" || !strings.Contains(gap, "\n") || strings.Contains(old, printed[earlier.at:l.end()]): // it is the author's own
			out.WriteString(gap)
		case !flat:
			out.WriteString(reindent.Replace(gap))
		case previous.text != "(" && l.text != ")":
			out.WriteByte(' ')
		}
		if earlier, previous = previous, l; lower && !own[l.text] && !strings.ContainsAny(l.text, `'"$`) {
			l.text = strings.ToLower(l.text)
		}
		out.WriteString(l.text)
	}
	return out.String()
}

// lostComments gives those of a text that its replacement lacks, each with a line break.
func lostComments(old, replacement, lineBreak string) (comments string) {
	for at := 0; at < len(old); {
		length, blank := measureLexeme(old[at:])
		if comment := strings.TrimSpace(old[at : at+length]); blank && comment != "" && !strings.Contains(replacement, comment) {
			comments += comment + lineBreak
		}
		at += length
	}
	return comments
}
