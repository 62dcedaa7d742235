package words

import (
	"strings"
	"unicode"

	"github.com/planwright/planwright/dsl"
)

// SQL gives that which is all of a subscript, or nil.
func SQL(sub dsl.Expr) *dsl.Quoted {
	text, opens := strings.CutPrefix(sub.Text, "`")
	if text, closes := strings.CutSuffix(text, "`"); opens && closes && !strings.Contains(text, "`") {
		return &dsl.Quoted{Pos: sub.Pos, Text: text}
	}
	return nil
}

// LoneHole gives the name in SQL that is nothing but a hole, or "".
func LoneHole(q *dsl.Quoted) string {
	if name, isHole := strings.CutPrefix(strings.TrimSpace(q.Text), "$"); isHole && FitsName(name) {
		return name
	}
	return ""
}

// FitsName reports whether a text has only letters, digits and underscores.
func FitsName(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
