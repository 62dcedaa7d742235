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
// whether a statement means what that one does, and as much of the author's text is kept as it allows.
func (k *Block) Replace(printed string, same func(statement string) bool) string {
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
		m := merger{trials: mostMergeTrials, same: func(text string) bool { return same(whole(text)) }}
		text = m.merge(old, text)
	}
	return whole(text)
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
	line := source[strings.LastIndexByte(source[:at], '\n')+1 : at]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if len(indent) < len(line) {
		indent += "  "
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
	var out strings.Builder
	previous := lexeme{}
	for l := range lexemes(printed, 0) {
		switch gap := printed[previous.end():l.at]; {
		case strings.TrimSpace(gap) != "" || strings.Contains(old, previous.text+gap+l.text): // it is the author's own
			out.WriteString(gap)
		case !flat || !strings.Contains(gap, "\n"):
			out.WriteString(strings.ReplaceAll(gap, "\n", lineBreak))
		case previous.text != "(" && l.text != ")":
			out.WriteByte(' ')
		}
		if previous = l; lower && !own[l.text] && !strings.ContainsAny(l.text, `'"$`) {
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
