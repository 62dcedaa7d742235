package report

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rules"
)

type ruleRecord struct {
	ID       string `json:"id"`
	Pack     string `json:"pack"`
	Phase    string `json:"phase"`
	Doc      string `json:"doc"`
	Text     string `json:"text"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Disabled bool   `json:"disabled"`
}

// Rules lists rules, a line each. With globs, it shows in full those whose name or pack matches.
func Rules(out io.Writer, format string, all []*rules.Rule, globs []string) error {
	chosen, err := Matching(all, globs)
	if err != nil {
		return err
	}
	var b strings.Builder
	switch {
	case format == JSON:
		for _, r := range chosen {
			line, err := Line(ruleRecord{r.Name, r.Pack, r.Phase, r.Doc, r.Text, r.File, r.Line, r.Disabled})
			if err != nil {
				return err
			}
			b.WriteString(line)
		}
	case len(globs) > 0:
		for _, r := range chosen {
			writeRule(&b, r)
		}
	default:
		table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "pack\trule\tphase\twhat it does")
		for _, r := range chosen {
			fmt.Fprintf(table, "%s\t%s%s\t%s\t%s\n", r.Pack, r.Name, disabledMark(r), r.Phase, firstSentence(r.Doc))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	_, err = io.WriteString(out, b.String())
	return err
}

// Matching gives the rules whose name or pack matches one of the globs, or all if there is none.
func Matching(all []*rules.Rule, globs []string) ([]*rules.Rule, error) {
	if len(globs) == 0 {
		return all, nil
	}
	var names []string
	for _, r := range all {
		names = append(names, r.Name, r.Pack)
	}
	for _, glob := range globs {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(glob, name) }) {
			return nil, (&diag.Error{Message: fmt.Sprintf("no rule or pack matches %q", glob)}).Suggest(glob, names)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(r *rules.Rule) bool {
		return !slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, r.Name) || matches(glob, r.Pack) })
	}), nil
}

// matches takes a malformed glob to match nothing.
func matches(glob, name string) bool {
	found, _ := path.Match(glob, name)
	return found
}

func writeRule(b *strings.Builder, r *rules.Rule) {
	if b.Len() > 0 {
		b.WriteByte('\n')
	}
	fmt.Fprintf(b, "// %s:%d%s\n", r.File, r.Line, disabledMark(r))
	for line := range strings.Lines(strings.TrimSpace(r.Doc)) {
		b.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
	b.WriteString(strings.TrimSpace(r.Text) + "\n")
}

func disabledMark(r *rules.Rule) string {
	if r.Disabled {
		return " (disabled)"
	}
	return ""
}

func firstSentence(doc string) string {
	text := strings.Join(strings.Fields(doc), " ")
	if sentence, _, cut := strings.Cut(text, ". "); cut {
		return sentence + "."
	}
	return text
}
