package diag

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// HidePasswords stars out what may be a password in a DSN. It keeps the text's length, so that a caret stays right.
func HidePasswords(text string) string {
	if !strings.Contains(text, "@") && !strings.Contains(strings.ToLower(text), "password") {
		return text
	}
	for _, pattern := range []string{`(://[^:/\s]*:)(.*)(@)`, `(?i)(password\s*[=:]\s*)('(?:\\.|[^'])*'|\S+)()`} {
		secret := regexp.MustCompile(pattern)
		text = secret.ReplaceAllStringFunc(text, func(match string) string {
			parts := secret.FindStringSubmatch(match)
			return parts[1] + strings.Repeat("*", utf8.RuneCountInString(parts[2])) + parts[3]
		})
	}
	return text
}
