package sqlitefn

import (
	"crypto/md5"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// maxText is the longest text that PostgreSQL makes.
const maxText = 1 << 28

var errTooLong = errors.New("requested length too large")

func onText(name string, f func(string) driver.Value) definition {
	return definition{name, 1, func(args []driver.Value) (driver.Value, error) { return f(text(args[0])), nil }}
}

func textFunctions() []definition {
	return []definition{
		{"pg_glob", 1, func(args []driver.Value) (driver.Value, error) {
			if glob, ok := sqlgen.Glob(text(args[0])); ok {
				return glob, nil
			}
			return nil, errors.New("LIKE pattern must not end with escape character")
		}},
		{"pg_respell", 2, func(args []driver.Value) (driver.Value, error) {
			return stored(algebra.Type{Kind: algebra.KindOther, Name: text(args[0])}, text(args[1]))
		}},
		{"pg_like_escape", 2, likeEscape},
		{"pg_lpad", 2, pad(func(s, fill string) string { return fill + s })},
		{"pg_rpad", 2, pad(func(s, fill string) string { return s + fill })},
		{"pg_repeat", 2, func(args []driver.Value) (driver.Value, error) {
			s, n := text(args[0]), max(integer(args[1]), 0)
			if float64(n)*float64(len(s)) > maxText {
				return nil, errTooLong
			}
			return strings.Repeat(s, int(n)), nil
		}},
		{"pg_replace", 3, func(args []driver.Value) (driver.Value, error) {
			if text(args[1]) == "" {
				return args[0], nil
			}
			return strings.ReplaceAll(text(args[0]), text(args[1]), text(args[2])), nil
		}},
		{"pg_split_part", 3, splitPart},
		{"pg_translate", 3, translate},
		{"pg_chr", 1, func(args []driver.Value) (driver.Value, error) {
			if n := integer(args[0]); n > 0 && n <= utf8.MaxRune && utf8.ValidRune(rune(n)) {
				return string(rune(n)), nil
			}
			return nil, fmt.Errorf("%v is not the code of a character", args[0])
		}},
		onText("pg_ascii", func(s string) driver.Value { return int64([]rune(s + "\x00")[0]) }),
		onText("pg_md5", func(s string) driver.Value { return fmt.Sprintf("%x", md5.Sum([]byte(s))) }),
		onText("pg_initcap", initcap),
		onText("pg_reverse", func(s string) driver.Value {
			runes := []rune(s)
			slices.Reverse(runes)
			return string(runes)
		}),
	}
}

func pad(attach func(s, fill string) string) function {
	return func(args []driver.Value) (driver.Value, error) {
		runes, width, fill := []rune(text(args[0])), int(max(integer(args[1]), 0)), " "
		if len(args) > 2 {
			fill = text(args[2])
		}
		if width > maxText {
			return nil, errTooLong
		}
		missing := width - len(runes)
		if missing <= 0 || fill == "" {
			return string(runes[:min(width, len(runes))]), nil
		}
		filling := []rune(strings.Repeat(fill, missing/utf8.RuneCountInString(fill)+1))
		return attach(string(runes), string(filling[:missing])), nil
	}
}

// likeEscape rewrites a pattern to have the backslash as its escape character.
func likeEscape(args []driver.Value) (driver.Value, error) {
	escape := text(args[1])
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("invalid escape string")
	}
	var out strings.Builder
	escaped := false
	for _, r := range text(args[0]) {
		starts := !escaped && string(r) == escape
		if starts || r == '\\' && !escaped {
			out.WriteByte('\\')
		}
		if escaped = starts; !starts {
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

func splitPart(args []driver.Value) (driver.Value, error) {
	parts, n := []string{text(args[0])}, int(integer(args[2]))
	if separator := text(args[1]); separator != "" {
		parts = strings.Split(parts[0], separator)
	}
	switch {
	case n == 0:
		return nil, errors.New("field position must not be zero")
	case max(n, -n) > len(parts):
		return "", nil
	case n < 0:
		return parts[len(parts)+n], nil
	}
	return parts[n-1], nil
}

func translate(args []driver.Value) (driver.Value, error) {
	from, to := []rune(text(args[1])), []rune(text(args[2]))
	return strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, text(args[0])), nil
}

// format knows %s and %%. Its arguments are texts, and NULL is an empty one.
func format(_ *callContext, args []driver.Value) (driver.Value, error) {
	if len(args) == 0 || args[0] == nil {
		return nil, nil
	}
	var out strings.Builder
	for rest, values := text(args[0]), args[1:]; ; rest = rest[1:] {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		switch rest = after; {
		case !found:
			return out.String(), nil
		case strings.HasPrefix(rest, "%"):
			out.WriteByte('%')
		case !strings.HasPrefix(rest, "s") || len(values) == 0:
			return nil, errors.New("an SQLite site formats only %s, with an argument for each, and %%")
		default:
			if values[0] != nil {
				out.WriteString(text(values[0]))
			}
			values = values[1:]
		}
	}
}

// initcap knows the letters of the C locale.
func initcap(s string) driver.Value {
	const caseBit = 'a' - 'A'
	out, inWord := []byte(s), false
	for i, c := range out {
		lower := c | caseBit
		letter := lower >= 'a' && lower <= 'z'
		if letter && inWord {
			out[i] = lower
		} else if letter {
			out[i] = lower - caseBit
		}
		inWord = letter || c >= '0' && c <= '9'
	}
	return string(out)
}
