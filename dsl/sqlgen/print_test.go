package sqlgen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// company has the tables emp and dept. Each has one fragment, emp1 or dept1, stored in the schema hr.
type company struct{}

func (company) View(_, _ string) *sql.View { return nil }
func (company) Names() []string            { return nil }

func (company) Table(_, name string) *algebra.Table {
	declared, ok := map[string]string{
		"emp":  "id integer; name text; dept integer; pay numeric(8,2); hired date",
		"dept": "id integer; name text; order integer",
	}[name]
	if !ok {
		return nil
	}
	var columns algebra.Columns
	table := &algebra.Table{Name: name, Keys: [][]int{{0}}}
	whole := &algebra.Fragment{Name: name + "1", Table: table, StoredAs: []string{"hr", name}}
	for i, column := range strings.Split(declared, "; ") {
		columnName, typeName, _ := strings.Cut(column, " ")
		t, _ := sql.ParseType(typeName)
		table.Columns, whole.Columns = append(table.Columns, columns.New(name, columnName, t)), append(whole.Columns, i)
	}
	table.Fragments = []*algebra.Fragment{whole}
	return table
}

func (c company) Fragment(name string) *algebra.Fragment {
	if table := c.Table("", strings.TrimSuffix(name, "1")); table != nil && table.Name != name {
		return table.Fragments[0]
	}
	return nil
}

func read(t testing.TB, text string) *algebra.Query {
	t.Helper()
	q, err := sql.Bind(diag.Source{Text: text}, company{})
	if notation.Is(text) {
		q, err = notation.Parse(diag.Source{Text: text}, company{}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func shipped(r *algebra.Rel) *sqlgen.Table {
	if !r.Is(algebra.Ship) {
		return nil
	}
	table := &sqlgen.Table{Name: "received"}
	for i, c := range r.Columns() {
		table.Columns = append(table.Columns, algebra.Output{Name: fmt.Sprint("c", i+1), Column: c.Column})
	}
	return table
}

// The command is a dialect, its arguments are options, and the input is SQL or the notation. A "statement" is read as
// for rewriting, and may lock or write.
func TestGoldens(t *testing.T) {
	datadriven.Walk(t, "testdata/printing", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			o := sqlgen.Options{Compact: d.HasArg("compact"), CollateC: d.HasArg("collate"), FixedOrder: d.HasArg("fixed")}
			for _, dialect := range []sqlgen.Dialect{sqlgen.SQLite, sqlgen.MySQL, sqlgen.DuckDB, sqlgen.Trino} {
				if d.Cmd == dialect.String() {
					o.Dialect = dialect
				}
			}
			if d.HasArg("steps") {
				o.Stored = shipped
			}
			var q *algebra.Query
			if d.HasArg("statement") {
				bound, err := sql.BindStatement(diag.Source{Name: "q.sql", Text: d.Input}, company{}, sql.KeepAll)
				if err != nil {
					return err.Error()
				}
				q = bound.Query
			} else {
				q = read(t, d.Input)
			}
			text, err := o.Print(q.Root, q.Output)
			if err != nil {
				return "error: " + err.Error()
			}
			return text
		})
	})
}

func TestCompactFormIgnoresNames(t *testing.T) {
	var texts []string
	for _, names := range [][]any{{"e", "total"}, {"staff", "cost"}} {
		q := read(t, fmt.Sprintf("SELECT %[2]s FROM (SELECT sum(%[1]s.pay) AS %[2]s FROM emp %[1]s LIMIT 1) x WHERE %[2]s > 0", names...))
		text, err := sqlgen.Options{Compact: true}.Print(q.Root, q.Output)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	if texts[0] != texts[1] {
		t.Errorf("the same step prints in two ways:\n%s\n%s", texts[0], texts[1])
	}
}

func TestIndexedBy(t *testing.T) {
	q := read(t, "select[id = 1](scan[emp1])")
	scan := q.Root.Stored()
	index := &algebra.Index{Name: "by_id", Columns: []int{0}}
	scan.Fragment.Indexes = []*algebra.Index{index}
	lookup := &algebra.Op{
		Name: "lookup", Arity: 1, Method: &algebra.Method{Implements: algebra.Select, Keeps: -1, Probes: 0, Fetches: -1},
		Subscripts: []algebra.Subscript{algebra.Select.Subscripts[0], {Name: "index", Role: algebra.IndexNames}},
	}
	root := algebra.New(lookup, algebra.Subs{q.Root.Subs[0], {scan.Source.IndexRef(index)}}, scan)
	o := sqlgen.Options{
		Dialect: sqlgen.SQLite, Compact: true, FixedOrder: true,
		IndexName: func(f *algebra.Fragment, index *algebra.Index) string { return f.Name + "_" + index.Name },
	}
	got, err := o.Print(root, q.Output[:1])
	if want := `SELECT a.id FROM "hr.emp" a INDEXED BY emp1_by_id WHERE a.id = 1`; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func ExampleExpression() {
	var columns algebra.Columns
	order := columns.New("", "order", algebra.Integer).Ref()
	x := algebra.NewScalar(algebra.Mul, algebra.NewScalar(algebra.Sub, order, algebra.Int(-1)), algebra.Int(2))
	fmt.Println(sqlgen.Expression(x, func(c *algebra.Column) string { return sqlgen.QuoteName(c.Name) }))
	// Output: ("order" - -1) * 2
}

func BenchmarkNineTables(b *testing.B) {
	from, where := "emp e0", "e0.name LIKE '%a%'"
	for i := 1; i < 9; i++ {
		from += fmt.Sprintf(", emp e%d", i)
		where += fmt.Sprintf(" AND e%d.id = e%d.dept AND e%[1]d.name IN ('a', 'b')", i, i-1)
	}
	q := read(b, "SELECT min(e0.name), min(e8.hired) FROM "+from+" WHERE "+where)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := sqlgen.Query(q, sqlgen.PostgreSQL); err != nil {
			b.Fatal(err)
		}
	}
}
