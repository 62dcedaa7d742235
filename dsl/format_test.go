package dsl

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/diag"
)

func mustFormat(t *testing.T, text string) string {
	t.Helper()
	formatted, err := Format(diag.Source{Name: "t", Text: text})
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return formatted
}

func TestFormat(t *testing.T) {
	datadriven.RunTest(t, "testdata/format", func(t *testing.T, d *datadriven.TestData) string {
		text, err := Format(diag.Source{Name: "t", Text: d.Input})
		if err != nil {
			return err.Error()
		}
		if again := mustFormat(t, text); again != text {
			t.Errorf("formatted again:\n%s", again)
		}
		return text
	})
}

func TestFormatBlankLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "",
		" \n\n":                            "",
		"\n\n// a\n\n\n// b":               "// a\n\n// b\n",
		"use \"a\"\r\n\r\n\r\nuse  \"b\"":  "use \"a\"\r\n\r\nuse \"b\"\r\n",
		"model m {\n\nunit \"s\"\n\n}\n\n": "model m {\n    unit \"s\"\n}\n",
	} {
		if got := mustFormat(t, text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func shippedFiles(t *testing.T) (sources []diag.Source) {
	for _, pattern := range []string{"../rules/packs/*.rules", "../costfns/models/*.cost", "../examples/*/*.rules", "../examples/*/*.cost"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			source, err := diag.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sources = append(sources, source)
		}
	}
	return sources
}

// Blanks strewn between tokens are all undone. Comments strewn there all stay, and formatting again changes nothing.
func TestFormatUndoesNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	comments := func(text string) (all []string) {
		file, _ := Parse(diag.Source{Text: text}) // it was formatted, so it parses
		for _, comment := range file.Comments {
			all = append(all, comment.Text)
		}
		return all
	}
	for _, source := range shippedFiles(t) {
		pieces, err := cut(source)
		if err != nil {
			t.Fatal(err)
		}
		strew := func(noise ...string) string {
			var text strings.Builder
			at := 0
			for _, p := range pieces {
				text.WriteString(source.Text[at:p.offset])
				if at = p.offset; !p.inExpression || !strings.Contains(noise[0], "\n") {
					text.WriteString(noise[random.IntN(len(noise))])
				}
			}
			return text.String()
		}
		if got := mustFormat(t, strew("", " ", "\t ")); got != mustFormat(t, source.Text) {
			t.Errorf("%s with blanks:\n%s", source.Name, got)
		}
		noisy := strew(" // a\n", "\n\n", "\n// b\n\n// c\n", "", "", "")
		once := mustFormat(t, noisy)
		if mustFormat(t, once) != once || !slices.Equal(comments(once), comments(noisy)) {
			t.Errorf("%s with comments is not steady, or loses some:\n%s", source.Name, once)
		}
	}
}

func TestShippedFilesAreFormatted(t *testing.T) {
	for _, source := range shippedFiles(t) {
		if mustFormat(t, source.Text) != source.Text {
			t.Errorf("run: go run ./cmd/planwright fmt %s", strings.TrimPrefix(filepath.ToSlash(source.Name), "../"))
		}
	}
}

func TestCommentDoesNotSwallowLinesThatEndWithCR(t *testing.T) {
	if _, err := Format(diag.Source{Text: "// a\ruse \"b\"\r"}); err == nil || !strings.Contains(err.Error(), "carriage return") {
		t.Errorf("got %v", err)
	}
}
