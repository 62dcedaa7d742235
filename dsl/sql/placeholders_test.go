package sql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/diag"
)

// A command is a style. The first line of its input is numbered and parsed, and the others are spelt back.
func TestPlaceholders(t *testing.T) {
	datadriven.RunTest(t, "testdata/placeholders", func(t *testing.T, d *datadriven.TestData) string {
		style, err := ParsePlaceholders(d.Cmd)
		if err != nil || style.String() != d.Cmd {
			t.Fatal(style, err)
		}
		lines := strings.Split(d.Input, "\n")
		src := diag.Source{Name: "q.sql", Text: lines[0], Line: 4}
		n, err := style.Number(src)
		if err != nil {
			return err.Error()
		}
		if _, err := parseAfter("", n.Source); err != nil {
			return n.Locate(err).Error()
		}
		if spelt, _ := n.Spell(n.Source.Text + " "); spelt != src.Text+" " || len(Split(src)) != 1 {
			t.Errorf("%s came back as %s", src.Text, spelt)
		}
		if end := n.Offset(len(n.Source.Text)); end != len(src.Text) {
			t.Errorf("the end of %s is at %d", src.Text, end)
		}
		out := n.Source.Text + "\n"
		for _, line := range lines[1:] {
			spelt, ok := n.Spell(line)
			out += strings.TrimSpace(fmt.Sprintln(ok, spelt)) + "\n"
		}
		return out
	})
}

func FuzzPlaceholders(f *testing.F) {
	for style := range placeholderStyles {
		f.Add(uint8(style), "SELECT sqlc.embed(t), a[1:n], '%%' WHERE a IN :x AND b ?? @y AND c IN (?) AND d = %(z)s AND e = $1")
	}
	f.Fuzz(func(t *testing.T, style uint8, text string) {
		if n, err := Placeholders(style).Number(diag.Source{Text: text}); err == nil {
			if spelt, ok := n.Spell(" " + n.Source.Text); ok && n.Offset(len(n.Source.Text)) != len(text) {
				t.Errorf("%q came back as %q", text, spelt)
			}
		}
	})
}
