package sql_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

type company map[string]*algebra.Table

func newCompany(t testing.TB) company {
	tables := company{}
	for name, columns := range map[string]string{
		"emp":  "id int; name text; dept_id int; pay numeric(8,2); hired date; grade char(2)",
		"dept": "id int; name varchar(20); budget bigint",
	} {
		table, made := &algebra.Table{Name: name, Keys: [][]int{{0}}}, &algebra.Columns{}
		for column := range strings.SplitSeq(columns, "; ") {
			columnName, spelling, _ := strings.Cut(column, " ")
			columnType, err := sql.ParseType(spelling)
			if err != nil {
				t.Fatal(err)
			}
			table.Columns = append(table.Columns, made.New(name, columnName, columnType))
		}
		tables[name] = table
	}
	return tables
}

func (c company) Table(schema, name string) *algebra.Table {
	if schema != "" && schema != "public" {
		return nil
	}
	return c[name]
}

func (c company) View(_, name string) *sql.View {
	text, found := map[string]string{
		"rich":   "SELECT id, pay * 12 AS yearly FROM emp WHERE pay > 100",
		"loop":   "SELECT * FROM loop",
		"broken": "SELECT names FROM emp",
	}[name]
	if !found {
		return nil
	}
	return &sql.View{Name: name, Columns: []string{"who"}, Source: diag.Source{Name: "views.sql", Text: text}}
}

func (c company) Names() []string { return slices.Sorted(maps.Keys(c)) }

type declared struct {
	company
	declarations *sql.Declarations
}

func (d declared) Declarations() *sql.Declarations { return d.declarations }

// showList writes expressions with their column identities and the types of their constants.
func showList(list algebra.List) string {
	texts := make([]string, len(list))
	for i, x := range list {
		switch x.Op {
		case algebra.Ref:
			texts[i] = fmt.Sprintf("%s#%d", x.Column.Name, x.Column.ID)
		case algebra.As:
			texts[i] = showList(algebra.List{x.Column.Ref()}) + " := " + showList(x.Args)
		case algebra.Const:
			if texts[i] = x.Value.Text; x.Value.Null {
				texts[i] = "NULL"
			}
			if x.Type != algebra.Integer {
				texts[i] += "::" + x.Type.String()
			}
		case algebra.Param:
			texts[i] = "$" + x.Name + "::" + x.Type.String()
		case algebra.Cast:
			texts[i] = fmt.Sprintf("cast(%s as %s)", showList(x.Args), x.Type)
		default:
			head := []string{x.Op.Name, strings.ReplaceAll(x.Name, algebra.Hole, "…")}
			for bit, name := range []string{"distinct", "desc", "nulls_first", "volatile"} {
				if x.Flags&(1<<bit) != 0 {
					head = append(head, name)
				}
			}
			texts[i] = strings.Join(slices.DeleteFunc(head, func(s string) bool { return s == "" }), ":") + "(" + showList(x.Args) + ")"
		}
	}
	return strings.Join(texts, ", ")
}

func showTree(r *algebra.Rel, indent string) string {
	if r.Source != nil {
		return fmt.Sprintf("%s%s from #%d\n", indent, r.Source.Table.Name, r.Source.Columns[0].ID)
	}
	var subs []string
	for i := range r.Op.Subscripts {
		subs = append(subs, showList(r.Subs[i]))
	}
	text := fmt.Sprintf("%s%s[%s]\n", indent, r.Op, strings.Join(subs, "; "))
	for _, input := range r.Inputs {
		text += showTree(input, indent+"  ")
	}
	return text
}

// checkInvariants holds a query to what package algebra promises of every tree.
func checkInvariants(t testing.TB, q *algebra.Query) {
	if !q.Root.Outer().IsEmpty() {
		t.Errorf("the tree reads columns that nothing gives:\n%s", showTree(q.Root, ""))
	}
	for _, out := range q.Output {
		if !q.Root.ColumnSet().Has(out.Column) {
			t.Errorf("output %s is not exposed", out.Name)
		}
	}
	for r := range q.Root.All() {
		if r.Columns().Defined().Len() != len(r.Columns()) {
			t.Errorf("%s exposes a column twice", r.Op)
		}
		for i := 1; i < len(r.Inputs); i++ {
			first, other := r.Inputs[0].ColumnSet(), r.Inputs[i].ColumnSet()
			if alike := r.Op.IsSetOperator() || r.Op.IsRecursive(); alike && !first.Equal(other) || !alike && first.Intersects(other) {
				t.Errorf("the inputs of %s have the wrong columns:\n%s", r.Op, showTree(r, ""))
			}
		}
	}
}

// TestBind runs testdata/bind. Each line of input is a case: "bind" shows its tree, "outputs" its result's columns,
// and "items", "keys" and "condition" read it as a list over emp, with dept as the outer query. "schema" gives
// the rest of its file other tables.
func TestBind(t *testing.T) {
	tables := newCompany(t)
	var schema sql.Schema
	run := func(t *testing.T, command string, src diag.Source) (string, error) {
		if kind := slices.Index([]string{"items", "keys", "condition"}, command); kind >= 0 {
			made := &algebra.Columns{}
			items, err := sql.BindList(src, sql.ListKind(kind), &sql.Environment{
				Columns: algebra.NewSource(made, tables["emp"], "e").Columns,
				Outer:   algebra.NewSource(made, tables["dept"], "d").Columns,
			})
			text := ""
			for _, item := range items {
				text += strings.TrimSpace(item.Name+" "+showList(algebra.List{item.Expr})) + "\n"
			}
			return text, err
		}
		q, err := sql.Bind(src, schema)
		if err != nil {
			return "", err
		}
		if checkInvariants(t, q); command == "bind" {
			return showTree(q.Root, ""), nil
		}
		var outputs []string
		for _, out := range q.Output {
			outputs = append(outputs, out.Name+" "+out.Column.Type.String())
		}
		for i, param := range q.Params {
			outputs = append(outputs, fmt.Sprintf("$%d %s", i+1, param))
		}
		return strings.Join(outputs, ", ") + "\n", nil
	}
	datadriven.Walk(t, "testdata/bind", func(t *testing.T, path string) {
		schema = tables
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			if d.Cmd == "schema" {
				ddl, findings := sql.ReadDDL(diag.Source{Name: "schema.sql", Text: d.Input})
				defined := declared{company{}, ddl.Declarations}
				for _, table := range ddl.Tables {
					defined.company[table.Table.Name] = table.Table
				}
				for _, finding := range findings {
					fmt.Fprintln(&out, finding)
				}
				schema = defined
				return out.String()
			}
			for line := range strings.SplitSeq(d.Input, "\n") {
				text, err := run(t, d.Cmd, diag.Source{Name: "q.sql", Text: line})
				if err != nil {
					text = err.Error() + "\n"
				}
				out.WriteString(text)
			}
			return out.String()
		})
	})
}

func TestBindCondition(t *testing.T) {
	columns := newCompany(t)["emp"].Columns
	for text, want := range map[string]string{
		"emp.id <= 7 AND hired > '2020-1-2'":         "le(id#0, 7), gt(hired#4, 2020-01-02::date)",
		"name = ANY ((ARRAY['a'::varchar])::text[])": "in_list(name#1, a::text)",
		"id = $1":           "c:1:6: a parameter is not allowed here",
		"id IN (SELECT 1)":  "c:1:4: a subquery in this condition is not supported",
		"id > 1 ORDER BY 1": "c:1:1: expected expressions alone, without the clauses of a query",
	} {
		conjuncts, err := sql.BindCondition(diag.Source{Name: "c", Text: text}, columns)
		got := showList(conjuncts)
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func FuzzBind(f *testing.F) {
	schema := newCompany(f)
	for _, seed := range []string{
		"select e.id, (select max(budget) from dept d where d.id = e.dept_id) from emp e order by 2, pay limit $1",
		"select name, sum(pay), rank() over (order by sum(pay)) from emp group by rollup (name, id + 1) having count(*) > 1",
		"with a(x) as (values (1), (null)) select * from a union select id from rich full join dept on who = id",
		"select distinct on (id) * from emp natural left join dept, lateral (select pay) p where (id, 1) <> all (select 1, 2)",
		"select case grade when 'a' then interval '1' day end, name like 'a!%' escape '!' from emp; -- $$ /* '",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src, joined := diag.Source{Text: text}, ""
		for _, statement := range sql.Split(src) {
			joined += statement.Source.Text
		}
		if joined != text {
			t.Errorf("Split changed the script to %q", joined)
		}
		if q, err := sql.Bind(src, schema); err == nil {
			checkInvariants(t, q)
		} else if strings.Contains(err.Error(), "internal error while") {
			t.Error(err)
		}
	})
}
