package sqlgen

import "strings"

// Text is built from the inside out, before its depth is known. So line breaks are written as marks, which layout
// resolves at the end. A mark starts with NUL, which no name or literal can hold.
const (
	mark    = "\x00"
	newline = mark + "n"
	indent  = mark + ">"
	outdent = mark + "<"
	soft    = mark + "s" // a line break that a single line needs no space for
)

// outerMark stands before a column of the enclosing block at some level. It prints as nothing.
func outerMark(level int) string { return mark + string(rune('A'+min(level, 'Z'-'A'))) }

// readsLevels reports whether a text has a column of one of the first n enclosing blocks.
func readsLevels(text string, n int) bool {
	for level := range min(n, 'Z'-'A'+1) {
		if strings.Contains(text, outerMark(level)) {
			return true
		}
	}
	return false
}

// maxIndent keeps the text linear in the depth of a tree.
const maxIndent = 40

// lineWidth is the length past which a list gets a line for each item.
const lineWidth = 90

func withoutMarks(text string) string { return strings.ReplaceAll(text, mark, "\uFFFD") }

// nested puts a statement in parentheses.
func nested(statement string) string { return "(" + indent + soft + statement + outdent + soft + ")" }

// commaList gives the items after a keyword, on its line if they are short.
func commaList(items []string) string {
	length := 0
	for _, item := range items {
		if length += len(item) + len(", "); length > lineWidth || strings.Contains(item, newline) {
			length = lineWidth + 1
			break
		}
	}
	if length <= lineWidth || len(items) == 1 {
		return " " + strings.Join(items, ", ")
	}
	return indent + newline + strings.Join(items, ","+newline) + outdent
}

func layout(text string, oneLine bool) string {
	if !strings.Contains(text, mark) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	depth := 0
	for {
		at := strings.Index(text, mark)
		if at < 0 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:at])
		switch found := text[at : at+len(newline)]; {
		case found == indent:
			depth++
		case found == outdent:
			depth--
		case found != newline && found != soft:
		case !oneLine:
			out.WriteByte('\n')
			for range min(depth, maxIndent) {
				out.WriteString("  ")
			}
		case found == newline:
			out.WriteByte(' ')
		}
		text = text[at+len(newline):]
	}
}
