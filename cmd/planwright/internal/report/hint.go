package report

import (
	"errors"
	"regexp"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
)

var placeholderStyles = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"colon", regexp.MustCompile(`(?:^|[^:\w]):\w+`)},
	{"percent", regexp.MustCompile(`%(?:\(\w+\))?s\b`)},
	{"question", regexp.MustCompile(`\?`)},
}

// WithPlaceholderHint names the flag that may be missing, for a syntax error in a line that seems to have a placeholder.
func WithPlaceholderHint(err error) error {
	var placed *diag.Error
	if !errors.As(err, &placed) || placed.Hint != "" || !strings.HasPrefix(placed.Message, "syntax error") {
		return err
	}
	for _, style := range placeholderStyles {
		if found := style.pattern.FindString(placed.Excerpt); found != "" {
			placed.Hint = "if " + found[strings.IndexAny(found, ":%?"):] + " is a parameter, add --placeholders " + style.name
			break
		}
	}
	return err
}
