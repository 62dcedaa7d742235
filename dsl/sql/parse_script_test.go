package sql_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

func TestScanAgreesWithSplitWhereverReadsEnd(t *testing.T) {
	const script = "SELECT 'é;'; SELECT $a$;$a$;;\r\n\\set x 1\nCOPY t FROM stdin;\na;b;c;d\n\\.\n" +
		"CREATE FUNCTION f() BEGIN ATOMIC SELECT 1; SELECT 2; SELECT 3; END; /* ; */ SELECT 2; -- end;\n/* ; */"
	long := strings.Repeat(script, 500) + "SELECT '" + strings.Repeat(";", 200_000) + "';" + script
	for text, r := range map[string]io.Reader{script: iotest.OneByteReader(strings.NewReader(script)), long: strings.NewReader(long)} {
		var got []sql.Statement
		for s, err := range sql.Scan("f", r) {
			if got = append(got, s); err != nil {
				t.Fatal(err)
			}
		}
		if want := sql.Split(diag.Source{Name: "f", Text: text}); !slices.Equal(got, want) {
			t.Errorf("a script of %d bytes: the %d statements differ from Split's %d", len(text), len(got), len(want))
		}
	}
}

func TestReplaceKeepsCommentsAndLineEnds(t *testing.T) {
	s := sql.Split(diag.Source{Text: "-- a\r\nSELECT '--' -- b\r\n, 2; -- c"})[0]
	if got, want := s.Replace("SELECT\n'\n'"), "-- a\r\n-- b\r\nSELECT\r\n'\n'; -- c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
