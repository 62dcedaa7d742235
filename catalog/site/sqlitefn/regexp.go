package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

func regexpFunctions() []definition {
	return []definition{
		{"pg_regexp", 3, func(args []driver.Value) (driver.Value, error) { // the third is ~, ~*, !~ or !~*
			operator := text(args[2])
			p, err := compilePattern(patternSource{text(args[1]), strings.HasSuffix(operator, "*")})
			if err != nil {
				return nil, err
			}
			return p.MatchString(text(args[0])) != strings.HasPrefix(operator, "!"), nil
		}},
		{"pg_regexp_substring", 2, regexpSubstring},
		{"pg_regexp_replace", 3, regexpReplace},
		{"pg_similar_to_escape", 1, similarToRegexp},
	}
}

// regexpSubstring gives the first group of the first match, or all of it if there is no group.
func regexpSubstring(args []driver.Value) (driver.Value, error) {
	s, source := text(args[0]), patternSource{text: text(args[1])}
	p, err := compilePattern(source)
	if err != nil || p.lazy || p.ambiguous && p.NumSubexp() > 0 {
		return nil, source.refusal()
	}
	match, group := p.FindStringSubmatchIndex(s), min(p.NumSubexp(), 1)
	if match == nil || match[2*group] < 0 {
		return nil, nil
	}
	return s[match[2*group]:match[2*group+1]], nil
}

func regexpReplace(args []driver.Value) (driver.Value, error) {
	s, flags := text(args[0]), ""
	if len(args) > 3 {
		flags = text(args[3])
	}
	if strings.Trim(flags, "gi") != "" {
		return nil, fmt.Errorf("an SQLite site cannot use the flags %.20q of regexp_replace", flags)
	}
	source := patternSource{text(args[1]), strings.Contains(flags, "i")}
	template, usesGroups := replacement(text(args[2]))
	p, err := compilePattern(source)
	if err != nil || p.lazy || p.ambiguous && usesGroups {
		return nil, source.refusal()
	}
	most := 1
	if strings.Contains(flags, "g") {
		most = -1
	}
	var out []byte
	done := 0
	for _, match := range p.FindAllStringSubmatchIndex(s, most) {
		// Go passes over an empty match right after another match, and PostgreSQL does not.
		if most < 0 && match[1] > match[0] && template != "" && p.mayBeEmpty {
			return nil, source.refusal()
		}
		out, done = p.ExpandString(append(out, s[done:match[0]]...), template, s, match), match[1]
		if len(out) > maxText {
			return nil, errTooLong
		}
	}
	return string(out) + s[done:], nil
}

// replacement turns the replacement of regexp_replace into a template of package regexp.
func replacement(s string) (template string, usesGroups bool) {
	template = backslashed().ReplaceAllStringFunc(strings.ReplaceAll(s, "$", "$$"), func(escape string) string {
		switch c := escape[1]; {
		case c == '&':
			return "${0}"
		case c == '\\':
			return `\`
		case c >= '1' && c <= '9':
			usesGroups = true
			return "${" + escape[1:] + "}"
		}
		return escape
	})
	return template, usesGroups
}

// similarToRegexp turns a pattern of SIMILAR TO into a regular expression.
func similarToRegexp(args []driver.Value) (driver.Value, error) {
	escape := `\`
	if len(args) > 1 {
		escape = text(args[1])
	}
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("invalid escape string")
	}
	var out strings.Builder
	escaped, inClass := false, false
	for _, r := range text(args[0]) {
		piece := string(r)
		switch {
		case escaped && r == '"', inClass && r == '[' && !escaped:
			return nil, fmt.Errorf("an SQLite site cannot use the pattern %.60q", text(args[0]))
		case escaped:
			piece, escaped = `\`+piece, false
		case piece == escape:
			piece, escaped = "", true
		case r == '\\', !inClass && strings.ContainsRune(".^$", r):
			piece = `\` + piece
		case inClass || r == '[':
			inClass = r != ']'
		case r == '%':
			piece = ".*"
		case r == '_':
			piece = "."
		case r == '(':
			piece = "(?:"
		}
		out.WriteString(piece)
	}
	return "^(?:" + out.String() + ")$", nil
}
