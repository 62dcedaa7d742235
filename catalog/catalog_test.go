package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// TestFiles runs the scripts in testdata. `file name=N` writes a file, from a Go string literal if `quoted` is given.
// `load`, `sites`, `statistics`, `check` and `rows table=T` read their input as a catalog, and print that side of it;
// `schema` reads its input as a schema. `find names=(…)` says what some names mean in a query.
func TestFiles(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		if strings.Contains(path, "fuzz") || path == filepath.FromSlash(migrationCases) {
			return
		}
		dir := t.TempDir()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			name, text := "catalog.yaml", d.Input+"\n"
			if d.Cmd == "schema" {
				name = "schema.sql"
			}
			d.MaybeScanArgs(t, "name", &name)
			if d.HasArg("quoted") {
				var err error
				if text, err = strconv.Unquote(d.Input); err != nil {
					t.Fatal(err)
				}
			}
			write(t, dir, name, text)
			if d.Cmd == "file" {
				return ""
			}
			var out strings.Builder
			if c, err := Load(filepath.Join(dir, name)); err != nil {
				fmt.Fprintln(&out, err)
			} else {
				show(t, &out, c, d)
			}
			return strings.ReplaceAll(out.String(), dir+string(filepath.Separator), "")
		})
	})
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func show(t *testing.T, out *strings.Builder, c *Catalog, d *datadriven.TestData) {
	switch d.Cmd {
	case "load", "schema":
		for _, table := range c.Tables {
			showTable(out, table)
		}
		for _, name := range c.Names() {
			if view := c.View("", name); view != nil {
				fmt.Fprintf(out, "view %s%v: %s\n", name, view.Columns, view.Source.Text)
			}
		}
		for _, w := range c.Warnings {
			fmt.Fprintf(out, "warning at line %d: %s\n", w.Line, w.Message)
		}
	case "find":
		for name := range strings.FieldsSeq(d.CmdArgs[0].Vals[0]) {
			if table := c.Table(qualified(sqlName(name))); table == nil {
				fmt.Fprintf(out, "%s: none\n", name)
			} else {
				fmt.Fprintf(out, "%s: %s.%s, %s %s first, keys %v\n", name, table.Schema, table.Name, table.Columns[0].Name, table.Columns[0].Type, table.Keys)
			}
		}
	case "sites":
		fmt.Fprintf(out, "result %q, via %q\n", c.Result, c.Network.Via)
		for _, s := range c.Sites {
			fmt.Fprintf(out, "%v: speed %v, cannot [%v], %v, to the first %v\n", s, s.Speed, s.Cannot, s.Custom, c.Link(s.Name, c.Sites[0].Name))
		}
	case "statistics":
		for _, table := range c.Tables {
			showStatistics(out, table.Name, table, table.Statistics)
			for _, f := range table.Fragments {
				if f.Statistics != table.Statistics {
					showStatistics(out, f.Name, table, f.Statistics)
				}
			}
		}
	case "check":
		for _, e := range c.Check() {
			e.Excerpt = ""
			fmt.Fprintln(out, e)
		}
	case "rows":
		var name string
		d.ScanArgs(t, "table", &name)
		if err := c.ReadRows(c.Table("", name), func(row Row) error {
			fmt.Fprintf(out, "%d: %s in %s\n", row.Line, spell(row.Values...), namesOf(row.Fragments))
			return nil
		}); err != nil {
			fmt.Fprintln(out, err)
		}
	default:
		t.Fatalf("unknown command %s", d.Cmd)
	}
}

func namesOf(fragments []*algebra.Fragment) string {
	var names []string
	for _, f := range fragments {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

func spell(values ...algebra.Datum) string {
	var texts []string
	for _, value := range values {
		if value.Null {
			texts = append(texts, "NULL")
		} else {
			texts = append(texts, strconv.Quote(value.Text))
		}
	}
	return strings.Join(texts, " ")
}

func showFacts(out *strings.Builder, indent string, facts algebra.List) {
	name := func(c *algebra.Column) string { return c.Name }
	for _, fact := range facts {
		if !fact.Contains(algebra.Owner) {
			fmt.Fprintf(out, "%sfact %s\n", indent, sqlgen.Expression(fact, name))
			continue
		}
		owner := fact.Args[0]
		fmt.Fprintf(out, "%sowner %s of %s is %s\n", indent, owner.Name, owner.Args[0].Column.Name, fact.Args[1].Value.Text)
	}
}

func showTable(out *strings.Builder, t *algebra.Table) {
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name+" "+c.Type.String()+map[bool]string{true: "!"}[t.NotNull.Has(c)])
	}
	fmt.Fprintf(out, "%s(%s)\n", strings.TrimPrefix(t.Schema+"."+t.Name, "."), strings.Join(columns, ", "))
	for _, key := range t.Keys {
		fmt.Fprintf(out, "  key (%s)\n", listColumns(t, key))
	}
	for _, key := range t.ForeignKeys {
		fmt.Fprintf(out, "  (%s) refers to %s (%s)\n", listColumns(t, key.Columns), key.Target.Name, listColumns(key.Target, key.TargetColumns))
	}
	showFacts(out, "  ", t.Facts)
	for _, s := range t.Slices {
		if len(t.Slices) > 1 {
			fmt.Fprintf(out, "  slice (%s): %s\n", listColumns(t, s.Columns), namesOf(s.Fragments))
		}
	}
	for _, f := range t.Fragments {
		fmt.Fprintf(out, "  %s at %v as %v\n", f.Name, f.Sites, f.StoredAs)
		showFacts(out, "    ", f.Facts)
		for _, index := range f.Indexes {
			kind := []string{"index", "clustered", "ordered", "link"}[index.Kind]
			fmt.Fprintf(out, "    %s %s (%s)", kind, index.Name, listColumns(t, index.Columns))
			if index.Descending != nil {
				fmt.Fprint(out, " descending ", index.Descending)
			}
			fmt.Fprintln(out, map[bool]string{true: " unique"}[index.Unique])
		}
	}
}

func showStatistics(out *strings.Builder, name string, t *algebra.Table, s *algebra.Statistics) {
	fmt.Fprintf(out, "%s: %.4g rows\n", name, s.Rows)
	for i, c := range s.Columns {
		fmt.Fprintf(out, "  %s:", t.Columns[i].Name)
		for j, figure := range []float64{c.Distinct, c.Nulls, c.Width, c.Domain} {
			if figure != algebra.Unstated {
				fmt.Fprintf(out, " %s %.4g", figureKeys[j], figure)
			}
		}
		if c.Min != nil {
			fmt.Fprint(out, " min ", spell(*c.Min))
		}
		if c.Max != nil {
			fmt.Fprint(out, " max ", spell(*c.Max))
		}
		for _, common := range c.Common {
			fmt.Fprintf(out, " %s=%.2g", spell(common.Value), common.Fraction)
		}
		if len(c.Histogram) > 0 {
			fmt.Fprint(out, " histogram ", spell(c.Histogram...))
		}
		if c.Custom != nil {
			fmt.Fprint(out, " ", c.Custom)
		}
		fmt.Fprintln(out)
	}
}

func TestExpandDSN(t *testing.T) {
	site := Site{Name: "east", DSN: "postgres://me:pa$$word@${PLANWRIGHT_TEST_HOST}/db"}
	if _, err := site.ExpandDSN(); err == nil || !strings.Contains(err.Error(), "PLANWRIGHT_TEST_HOST") || strings.Contains(err.Error(), "pa$$word") {
		t.Errorf("want an error that names the variable and not the password, got %v", err)
	}
	t.Setenv("PLANWRIGHT_TEST_HOST", "localhost")
	if dsn, err := site.ExpandDSN(); err != nil || dsn != "postgres://me:pa$$word@localhost/db" {
		t.Errorf("got %q, %v", dsn, err)
	}
}

func TestLimits(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	columns := "c: int"
	for i := range maxColumns {
		columns += fmt.Sprintf(", c%d: int", i)
	}
	dir := t.TempDir()
	write(t, dir, "wide.csv", "a\n"+strings.Repeat(",", maxFields)+"1")
	for text, want := range map[string]string{
		"tables: {t: {data: wide.csv, columns: {a: int}}}": "limit of 65536 fields",
		aliases:                                       "aliases expand",
		"a: " + strings.Repeat("[", 20_000):           "nested deeper",
		strings.Repeat("- ", 20_000) + "a":            "nested deeper",
		"a: [" + strings.Repeat("1,", maxSigns) + "]": "larger than the limit",
		"tables: {t: {columns: {" + columns + "}}}":   "limit of 1600 columns",
		strings.Repeat("#", maxYAMLSize+1):            "larger than the limit",
	} {
		if _, err := Parse(diag.Source{Text: text}, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: want %q, got %.200v", text, want, err)
		}
	}
}

func TestTooManyFigures(t *testing.T) {
	r := jsonReader{source: &diag.Source{Text: "[1, 2]"}, values: maxJSONValues - 2}
	r.decoder = jsontext.NewDecoder(strings.NewReader(r.source.Text))
	if _, err := r.value(); !errors.Is(err, errTooManyValues) {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	const schema = "create table t (a int primary key, b text check (b > 'a')); create table u (a int references t) partition by range (a);" +
		"create table u1 partition of u for values from (minvalue) to (3); alter table t add c date; create view v as select 1"
	f.Add("schema: s.sql\ntables: {t: {data: t.csv, fragments: {t1: {where: a < 2}, t2: {where: a >= 2}}}}", schema, "a,b,c\n1,\"x\",\n2,,2020-01-01\n", "{}")
	f.Add("schema: s.sql\nstatistics: s.json\ntables: {u: {fragments: {x: {follows: t, join: u.a = t.a}}}}", schema, "", `{"t": {"rows": 4, "columns": {"a": {"mcv": [[1, 0.5]], "histogram": [1, 2]}}}}`)
	f.Add("sites: {a: &s {speed: 2}, b: {<<: *s}}\ntables:\n  t: {at: a, key: a, columns: {a: int, b: text, c: date}, rows: 3,\n    fragments: {x: {columns: [a, b]}, y: {columns: [a, c]}}}", "", "", "")
	f.Fuzz(func(t *testing.T, catalog, schema, data, statistics string) {
		if strings.Contains(catalog, "/") || strings.Contains(catalog, `\`) {
			t.Skip("it could name a file outside the folder")
		}
		dir := t.TempDir()
		write(t, dir, "s.sql", schema)
		write(t, dir, "t.csv", data)
		write(t, dir, "s.json", statistics)
		c, err := Parse(diag.Source{Name: "catalog.yaml", Text: catalog}, dir)
		if err != nil {
			return
		}
		for _, e := range c.Check() {
			if e.Line == 0 {
				t.Errorf("a finding has no place: %v", e)
			}
		}
		for _, table := range c.Tables {
			if len(table.Slices) == 0 {
				t.Errorf("%s has no slice", table.Name)
			}
			for _, f := range table.Fragments {
				if rows := f.Statistics.Rows; len(f.Sites) == 0 || len(f.Statistics.Columns) != len(table.Columns) || rows != algebra.Unstated && !(rows >= 0) {
					t.Errorf("%s is incomplete: %+v", f.Name, f.Statistics)
				}
			}
		}
	})
}
