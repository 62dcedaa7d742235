package dialect

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// Spell gives the text for a hole that stands for a constant's value. It is false if x is no constant of the right
// form. The texts of [Zoneless] and [Glob] have yet to be quoted, and the others are safe as they are.
func Spell(h Hole, x *algebra.Scalar) (string, bool) {
	if x.Op != algebra.Const || x.Value.Null {
		return "", false
	}
	text := x.Value.Text
	switch h {
	case Number:
		if x.Type.Kind == algebra.KindFloat && !strings.ContainsAny(text, "eE") {
			text += "e0" // without an exponent, most databases read a decimal
		}
		return text, x.Type.IsNumber() && IsNumeral(text)
	case Word:
		text = strings.ToLower(text)
		return text, text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
	case Hex:
		if x.Type.IsText() {
			return hex.EncodeToString([]byte(text)), true
		}
		bytes, ok := byteaValue(text)
		return hex.EncodeToString(bytes), ok
	case Zoneless:
		return strings.CutSuffix(text, "+00")
	case Glob:
		return GlobPattern(text)
	}
	span, err := algebra.ParseSpan(text)
	field := [...]int64{span.Months, span.Days, span.Microseconds}[h-Months]
	return strconv.FormatInt(field, 10), err == nil && x.Type.Kind == algebra.KindInterval
}

// byteaValue reads either of PostgreSQL's spellings of a bytea.
func byteaValue(text string) (bytes []byte, ok bool) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		bytes, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
		return bytes, err == nil
	}
	for {
		before, after, found := strings.Cut(text, `\`)
		if bytes = append(bytes, before...); !found {
			return bytes, true
		}
		if rest, doubled := strings.CutPrefix(after, `\`); doubled {
			bytes, text = append(bytes, '\\'), rest
			continue
		}
		octet, err := strconv.ParseUint(after[:min(3, len(after))], 8, 8)
		if err != nil || len(after) < 3 {
			return nil, false
		}
		bytes, text = append(bytes, byte(octet)), after[3:]
	}
}

// GlobPattern turns a LIKE pattern into one for GLOB. It is false if the pattern ends in its escape character.
func GlobPattern(pattern string) (string, bool) {
	var glob strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case r == '\\' && !escaped:
			escaped = true
			continue
		case r == '%' && !escaped:
			glob.WriteByte('*')
		case r == '_' && !escaped:
			glob.WriteByte('?')
		case r == '*' || r == '?' || r == '[':
			glob.WriteString("[" + string(r) + "]")
		default:
			glob.WriteRune(r)
		}
		escaped = false
	}
	return glob.String(), !escaped
}
