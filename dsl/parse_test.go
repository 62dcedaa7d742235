package dsl

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/diag"
)

const sample = `// Says why.
// In two lines.
rule push in normalize {
    select[p](op: (join | left_join)[on](l, r))
    let mine = filter(p, covers(l, #)) // a remark
    if len(mine) > 0
        && true
    => union_all(op[on](x, r) for x in parts(l) if true)
}
model m extends free { param a = 1
    cost ship { net = a * bytes } }
`

func TestMistakes(t *testing.T) {
	datadriven.RunTest(t, "testdata/mistakes", func(_ *testing.T, d *datadriven.TestData) string {
		if _, err := Parse(diag.Source{Name: "my.rules", Text: d.Input}); err != nil {
			return err.Error()
		}
		return "ok"
	})
}

func TestLineEndsAndMarks(t *testing.T) {
	for _, saved := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		text, _ := io.ReadAll(diag.Decode(strings.NewReader(saved)))
		file, err := Parse(diag.Source{Text: string(text)})
		if err != nil {
			t.Fatal(err)
		}
		decl := file.Decls[0]
		got := strings.Join([]string{
			file.Doc(decl.Pos.Offset), decl.Rule.Clauses[0].Let.Value.Text,
			strings.Join(strings.Fields(decl.Rule.Clauses[1].If.Text), " "), file.Decls[1].Model.Statements[0].Param.Value.Text,
		}, "|")
		if want := "Says why. In two lines.|filter(p, covers(l, #))|len(mine) > 0 && true|1"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNestingIsCapped(t *testing.T) {
	for _, text := range []string{"rule r in p { " + strings.Repeat("not(", 1e6), "fn f() = " + strings.Repeat("[", 1e6)} {
		if _, err := Parse(diag.Source{Text: text}); err == nil || !strings.Contains(err.Error(), "limit of 100") {
			t.Errorf("got %v, want the limit named", err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for end := range len(sample) {
		f.Add(sample[:end])
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse(diag.Source{Text: text})
		var placed *diag.Error
		if err != nil && (!errors.As(err, &placed) || placed.Line < 1 || placed.Error() == "") {
			t.Errorf("an error without a place: %v", err)
		}
	})
}
