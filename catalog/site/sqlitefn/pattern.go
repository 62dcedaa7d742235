package sqlitefn

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// patternSource is one of PostgreSQL's regular expressions.
type patternSource struct {
	text       string
	ignoreCase bool
}

// pattern finds a match wherever PostgreSQL does, with the letters of the C locale.
type pattern struct {
	*regexp.Regexp
	// The two may choose different matches if a quantifier is lazy, and different texts for a group if it is ambiguous.
	lazy, ambiguous bool
	mayBeEmpty      bool // some match may have no characters
}

// patternToken matches a class, an escape, a quantifier, the start of a group, or a character.
var patternToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\[\^?\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|\\.|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\(\?:?|.`)
})

// classItem matches a named class, or a character or an escape with the end of its range.
var classItem = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\[:[a-z]+:\]|\[[.=:]|(\\.|.)(?:-(\\.|.))?`)
})

// compilePattern translates what package regexp can match in the same way, and refuses the rest.
var compilePattern = memoize(func(source patternSource) (pattern, error) {
	var p pattern
	out, previous, ok := "(?s)", "", true
	for _, token := range patternToken().FindAllString(source.text, -1) {
		translated, known := token, true
		switch first := token[0]; {
		case first == '*' || first == '+' || first == '?' || first == '{' && len(token) > 1:
			p.lazy = p.lazy || len(token) > 1 && strings.HasSuffix(token, "?")
			p.ambiguous = p.ambiguous || previous == ")" && token != "?"
		case token == "|":
			p.ambiguous = true
		case first == '[' && len(token) > 1:
			translated, known = translateClass(token, source.ignoreCase)
		case first == '\\':
			translated, known = translateEscape(token)
		case token == "(?" || token == "{":
			known = false
		case source.ignoreCase && isLetter(first):
			translated = "[" + strings.ToLower(token) + strings.ToUpper(token) + "]"
		}
		out, previous, ok = out+translated, token, ok && known
	}
	var err error
	if p.Regexp, err = regexp.Compile(out); err != nil || !ok {
		return p, source.refusal()
	}
	p.Longest()
	p.mayBeEmpty, _ = regexp.MatchString(strings.ReplaceAll(out, `\b`, "^"), "")
	return p, nil
})

func (s patternSource) refusal() error {
	return fmt.Errorf("an SQLite site cannot use the regular expression %.60q here", s.text)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// translateEscape gives an escape that stands outside a class.
func translateEscape(token string) (string, bool) {
	switch token {
	case `\A`:
		return `\A`, true
	case `\Z`:
		return `\z`, true
	case `\y`:
		return `\b`, true
	}
	item, ok := translateItem(token)
	return "[" + item + "]", ok
}

// translateItem gives a character or an escape as a part of a class.
func translateItem(token string) (string, bool) {
	switch token {
	case `\d`, `\D`, `\w`, `\W`, `\n`, `\r`, `\t`, `\f`, `\v`:
		return token, true
	case `\s`:
		return "[:space:]", true
	case `\S`:
		return "[:^space:]", true
	case `\`:
		return "", false
	}
	character, escaped := strings.CutPrefix(token, `\`)
	c := character[0]
	return fmt.Sprintf(`\x{%x}`, []rune(character)[0]), !escaped || !isLetter(c) && (c < '0' || c > '9')
}

func translateClass(token string, ignoreCase bool) (string, bool) {
	body, negated := strings.CutPrefix(token[1:len(token)-1], "^")
	out, ok := "[", body != ""
	if negated {
		out += "^"
	}
	for _, m := range classItem().FindAllStringSubmatch(body, -1) {
		if m[1] == "" {
			if ignoreCase && (m[0] == "[:upper:]" || m[0] == "[:lower:]") {
				m[0] = "[:alpha:]"
			}
			out, ok = out+m[0], ok && strings.HasSuffix(m[0], ":]") && m[0] != "[:cntrl:]"
			continue
		}
		item, known := translateItem(m[1])
		if m[2] != "" {
			end, knownEnd := translateItem(m[2])
			item, known = item+"-"+end, known && knownEnd && strings.HasPrefix(item, `\x`) && strings.HasPrefix(end, `\x`)
		}
		if ignoreCase && known {
			item += otherCases(item)
		}
		out, ok = out+item, ok && known
	}
	return out + "]", ok
}

// otherCases gives the letters whose other case a part of a class has. Go's own flag would fold more than ASCII.
func otherCases(item string) (letters string) {
	class, err := regexp.Compile("[" + item + "]")
	for c := byte('A'); err == nil && c <= 'z'; c++ {
		if isLetter(c) && class.Match([]byte{c}) {
			letters += string(c ^ 0x20)
		}
	}
	return letters
}
