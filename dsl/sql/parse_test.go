package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

func TestSplit(t *testing.T) {
	script := "-- first; really\r\nselect ';', \"a;\", $x$;$x$, E'\\';' /* ; /* ; */ */;; selec (oops;\n" +
		"\\connect db\nCOPY t FROM stdin;\nit's\n\\.\n(values ($1)) -- end\n"
	var got []string
	joined := ""
	for _, s := range sql.Split(diag.Source{Text: script}) {
		line, column := s.Source.Position(s.Start)
		got = append(got, fmt.Sprintf("%d:%d %t %s", line, column, s.IsQuery, s.Source.Text[s.Start:s.End]))
		joined += s.Source.Text
	}
	want := []string{
		`2:1 true select ';', "a;", $x$;$x$, E'\';'`, "2:53 false selec (oops", `3:1 false \connect db`,
		"4:1 false COPY t FROM stdin", "7:1 true (values ($1))",
	}
	if !slices.Equal(got, want) || joined != script {
		t.Errorf("got %q, joined as %q", got, joined)
	}
}

func TestParseType(t *testing.T) {
	for text, want := range map[string]string{
		"INT": "integer", "decimal(15, 2)": "numeric(15,2)", "character varying(3)": "varchar(3)", "char": "char(1)",
		"float(10)": "real", "timestamp(3) without time zone": "timestamp", "bigserial": "bigint", "int[]": "integer[]",
		`"a""; drop"`: `"a""; drop"`, "int x": "", "int + 1": "", "numeric(0)": "", "": "",
	} {
		if got, err := sql.ParseType(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%s: got %s, %v; want %q", text, got, err, want)
		}
	}
}

func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1, i)
	}
	return strings.Join(parts, separator)
}

func nested(n int, before, core, after string) string {
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

func largeQueries() map[string]string {
	return map[string]string{
		"in list":   "select id from emp where id in (" + series(100_000, "%[1]d", ",") + ")",
		"ors":       "select id from emp where " + series(5000, "id = %[1]d", " or "),
		"union":     series(1000, "select id, %[1]d from emp", " union "),
		"joins":     "select e0.id from emp e0 " + series(1000, "join emp e%[1]d on e%[1]d.id = e%[2]d.dept_id", " "),
		"subquery":  nested(200, "select id from (", "select id from emp", ") t"),
		"17 tables": "select min(e0.name) from emp e0, " + series(16, "emp e%[1]d", ",") + " where " + series(16, "e%[1]d.id = e%[2]d.id and e%[1]d.name like 'a%%'", " and "),
	}
}

func TestLargeQueriesBind(t *testing.T) {
	for name, text := range largeQueries() {
		if _, err := sql.Bind(diag.Source{Text: text}, newCompany(t)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"nested deeper than": "select " + nested(100_000, "(", "1", ")"),
		"operators in a row": "select " + nested(100_000, "not ", "true", ""),
		"nested too deeply":  "select " + nested(40, "((select ", "1", ") + 1)"),
		"larger than the":    "select " + nested(40, "(", "true", " between false and true)"),
		"too large once":     "with t0 as (select * from emp), " + series(40, "t%[1]d as (select a.* from t%[2]d a, t%[2]d b)", ",") + " table t40",
		"grouping sets":      "select 1 from emp group by cube (" + series(40, "id + %[1]d", ",") + ")",
		"not UTF-8":          "select 'caf\xe9'",
	} {
		if _, err := sql.Bind(diag.Source{Text: text}, newCompany(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func BenchmarkBind(b *testing.B) {
	schema := newCompany(b)
	for name, text := range largeQueries() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := sql.Bind(diag.Source{Text: text}, schema); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
