package notation_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
)

// schema is tables by name.
type schema map[string]*algebra.Table

func (s schema) Table(_, name string) *algebra.Table { return s[name] }
func (s schema) View(_, _ string) *sql.View          { return nil }
func (s schema) Names() []string                     { return slices.Sorted(maps.Keys(s)) }

func (s schema) Fragment(name string) *algebra.Fragment {
	for _, table := range s {
		for _, fragment := range table.Fragments {
			if fragment.Name == name {
				return fragment
			}
		}
	}
	return nil
}

// add declares a table of text columns and one of integers, last. Each fragment has an index on the first.
func (s schema) add(name string, columns []string, fragments ...string) {
	table := &algebra.Table{Name: name}
	var all algebra.Columns
	var positions []int
	for i, column := range columns {
		t := algebra.Text
		if i == len(columns)-1 {
			t = algebra.Integer
		}
		table.Columns, positions = append(table.Columns, all.New(name, column, t)), append(positions, i)
	}
	for _, fragment := range fragments {
		table.Fragments = append(table.Fragments, &algebra.Fragment{
			Name: fragment, Table: table, Columns: positions, Sites: []string{"hq", "us-east"},
			Indexes: []*algebra.Index{{Name: name + "_pkey", Columns: []int{0}}},
		})
	}
	s[name] = table
}

func company() schema {
	s := schema{}
	s.add("emp", []string{"eno", "ename", "title", "pay"}, "emp1", "emp2")
	s.add("asg", []string{"eno", "resp", "dur"}, "asg1", "asg2")
	s.add("Odd ]name", []string{"select", "a;b"}, "Odd ]name")
	return s
}

func physical(name string, implements *algebra.Op, probes int) *algebra.Op {
	op := &algebra.Op{
		Name: name, Arity: implements.Arity, Subscripts: slices.Clone(implements.Subscripts),
		Method: &algebra.Method{Implements: implements, Keeps: -1, Probes: probes, Fetches: -1},
	}
	if probes >= 0 {
		op.Subscripts = append(op.Subscripts, algebra.Subscript{Name: "index", Role: algebra.IndexNames})
	}
	return op
}

var operators = []*algebra.Op{
	physical("hash_join", algebra.Join, -1),
	physical("index_scan", algebra.Select, 0),
	physical("index_join", algebra.Join, 1),
}

func parse(text string) (*algebra.Query, error) {
	return notation.Parse(diag.Source{Name: "in", Text: text}, company(), operators)
}

// result describes what a query's rows look like to the user.
func result(q *algebra.Query) string {
	var columns []string
	for _, out := range q.Output {
		columns = append(columns, out.Name)
	}
	return fmt.Sprintf("-- columns: %s; sort keys: %d", strings.Join(columns, ", "), len(q.Root.Order()))
}

// readBack prints a query, and checks that the text is read as a query that prints the same.
func readBack(t *testing.T, q *algebra.Query) string {
	t.Helper()
	text := notation.Print(q)
	again, err := parse(text)
	if err != nil {
		t.Fatalf("cannot read back\n%s\n%v", text, err)
	}
	want := text + "\n" + result(q)
	if got := notation.Print(again) + "\n" + result(again); got != want {
		t.Fatalf("printed\n%s\nread back as\n%s", want, got)
	}
	if !notation.Is(text) {
		t.Errorf("taken for SQL: %s", text)
	}
	return want
}

// TestData runs the files of testdata. The command "tree" reads the notation and "sql" reads SQL.
func TestData(t *testing.T) {
	datadriven.Walk(t, "testdata/cases", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			q, err := parse(d.Input)
			if d.Cmd == "sql" {
				q, err = sql.Bind(diag.Source{Name: "in", Text: d.Input}, company())
			}
			if err != nil {
				return err.Error()
			}
			return readBack(t, q)
		})
	})
}

func TestIs(t *testing.T) {
	for text, want := range map[string]bool{
		"select[a](r)": true, "-- note\r\n SELECT [a](r)": true, "// note\nemp": true, "emp": true, "emp as e": true,
		"distinct(emp)": true, "values[a int; (1)]": true, `"Emp"`: true,
		"select (1)": false, "SELECT a[1] FROM t": false, "values (1)": false, "(select 1)": false, "table emp": false,
		"WITH x AS (SELECT 1) TABLE x": false, "COMMIT": false, "explain (costs) select 1": false, "": false,
		"selec 1": false, "-- emp(r)": false,
	} {
		if got := notation.Is(text); got != want {
			t.Errorf("Is(%q) = %v", text, got)
		}
	}
}

func TestNestingIsCapped(t *testing.T) {
	for _, text := range []string{strings.Repeat("distinct(", 1e6), "select[" + strings.Repeat("(", 1e6)} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), "deeper than the limit") {
			t.Errorf("%.20s…: %v", text, err)
		}
	}
}

func TestFragmentsShareColumns(t *testing.T) {
	q, err := parse("union_all(emp1, scan[emp2], emp)")
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range q.Root.Inputs {
		if input.Source == nil || input.Source != q.Root.Inputs[0].Source {
			t.Errorf("%s has a source of its own", notation.Tree(input))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"project[ename](join[emp.eno = asg.eno](emp, select[resp = 'Manager'](asg)))",
		"output[n AS m](limit[1; 2](sort[n DESC](aggregate[eno; count(*) AS n](ship[hq](scan[asg1 as a at hq])))))",
		"union_all(values[a integer; (1), (NULL)], empty[b bigint], project[dur](asg)) // end",
		"apply_exists[m; emp.eno = asg.eno](emp, index_scan[dur > pay; asg_pkey](asg1))",
		"grouping_sets[eno, resp; sum(dur) AS s; (eno), ()](asg)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := parse(text)
		if err != nil {
			return
		}
		if !q.Root.Outer().IsEmpty() {
			t.Errorf("%s reads columns that it does not have", notation.Tree(q.Root))
		}
		if _, err := parse(notation.Print(q)); err != nil {
			t.Errorf("cannot read back: %v", err)
		}
	})
}

func BenchmarkParseLongJoin(b *testing.B) {
	text := "emp as t0"
	for i := 1; i < 1000; i++ {
		text = fmt.Sprintf("join[t%d.eno = t%d.eno](%s, emp as t%[2]d)", i-1, i, text)
	}
	for b.Loop() {
		if _, err := parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
