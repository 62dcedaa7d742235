package sqlitefn_test

import (
	dbsql "database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog/site/sqlitefn"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// mixed is the table m, a column a line: its name, its type and its five values. An empty value is NULL.
const mixed = `id|integer|1|2|3|4|5
n|numeric|1.0|1.00|-9.25||100
p|numeric(8,2)|1|10.5|9.99||-0.06
f|double precision|1.5|2.5|0.1||1e20
r|real|0.1|2|3.3||1
c|char(5)|ab|abc|b||9
v|varchar(9)|Ab%|a*b|10||9
d|date|2020-01-31|2020-02-29|1999-12-31||2020-02-29
ts|timestamp|2020-01-31 00:00|2020-02-29 10:11:12.5|2000-01-01||2021-01-01
i|interval|1 day|24 hours|1 mon||-2 days
b|boolean|true|false|||true
g|bigint|5|7|-2||9000000000
z|timestamptz|2020-01-31 02:00+02|2020-01-31T00:00:00Z|2020-02-29 23:30:00.50-05:30||2020-11-01 05:30
t|time|9:00|09:00:00|1:30 PM||23:59:59.5
u|uuid|A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11|a0eebc999c0b4ef8bb6d6bb9bd380a11|{b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}||00000000-0000-0000-0000-000000000000
j|jsonb|{"bb":1e2,"c":[true,null]}|{"c": [true, null], "bb": 100}|{"c":"\u00e9<\""}||7`

// site is an embedded database that holds m, and its schema.
type site struct {
	db *dbsql.DB
	m  *algebra.Table
}

func (s site) Table(_, _ string) *algebra.Table { return s.m }
func (site) View(_, _ string) *sql.View         { return nil }
func (site) Names() []string                    { return nil }

func open(t *testing.T) site {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(sqlitefn.Register())
	db, err := dbsql.Open("sqlite", ":memory:")
	check(err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)

	var columns algebra.Columns
	var declarations []string
	m, rows := &algebra.Table{Name: "m"}, make([][]any, 5)
	for line := range strings.SplitSeq(mixed, "\n") {
		fields := strings.Split(line, "|")
		columnType, err := sql.ParseType(fields[1])
		check(err)
		m.Columns = append(m.Columns, columns.New("m", fields[0], columnType))
		declarations = append(declarations, fields[0]+" "+sqlgen.SQLite.TypeName(columnType))
		for i, text := range fields[2:] {
			d := algebra.Datum{Null: true}
			if text != "" {
				d, err = algebra.ParseDatum(columnType, text)
				check(err)
			}
			value, err := sqlitefn.Value(columnType, d)
			check(err)
			rows[i] = append(rows[i], value)
		}
	}
	_, err = db.Exec("CREATE TABLE m (" + strings.Join(declarations, ", ") + ")")
	check(err)
	for _, row := range rows {
		_, err = db.Exec("INSERT INTO m VALUES (?"+strings.Repeat(", ?", len(row)-1)+")", row...)
		check(err)
	}
	return site{db, m}
}

func (s site) run(statement string, outputs []algebra.Output) ([]string, error) {
	rows, err := s.db.Query(statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var lines []string
	values, targets := make([]any, max(len(outputs), 1)), []any{}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		cells := make([]string, len(outputs))
		for i, output := range outputs {
			d, err := sqlitefn.Datum(output.Column.Type, values[i])
			if err != nil {
				return nil, err
			}
			if cells[i] = d.Text; d.Null {
				cells[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines, rows.Err()
}

func (s site) answer(t *testing.T, text string, ordered bool) string {
	t.Helper()
	q, err := sql.Bind(diag.Source{Text: text}, s)
	if err != nil {
		t.Fatal(err)
	}
	statement, err := sqlgen.Query(q, sqlgen.SQLite)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := s.run(statement, q.Output)
	if err != nil {
		return "error: " + err.Error()
	}
	if !ordered {
		slices.Sort(lines)
	}
	return strings.Join(lines, "\n")
}

func TestAnswers(t *testing.T) {
	s := open(t)
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			return s.answer(t, d.Input, d.HasArg("ordered"))
		})
	})
}

func TestPastTheLimitsOfSQLite(t *testing.T) {
	series := func(n int, format, separator string) string {
		terms := make([]string, n)
		for i := range terms {
			terms[i] = fmt.Sprintf(format, i+1, i)
		}
		return strings.Join(terms, separator)
	}
	s := open(t)
	for name, c := range map[string]struct{ query, want string }{
		"or":        {"SELECT count(*) FROM m WHERE " + series(5000, "id + 1 = %[1]d", " OR "), "5"},
		"and":       {"SELECT count(*) FROM m WHERE " + series(3000, "id + 2 <> 2 * %[1]d", " AND "), "3"},
		"sum":       {"SELECT " + series(1200, "id - %[2]d", " + ") + " FROM m WHERE id = 1", "-718200"},
		"append":    {"SELECT length(" + series(1200, "left(v, %[1]d)", " || ") + ") FROM m WHERE id = 5", "1200"},
		"union all": {"SELECT count(*) FROM (" + series(1000, "SELECT %[1]d / 2", " UNION ALL ") + ") x", "1000"},
		"union":     {"SELECT count(*) FROM (" + series(1000, "SELECT %[1]d / 2", " UNION ") + ") x", "501"},
		"join":      {"SELECT count(*) FROM m t0 " + series(150, "JOIN m t%[1]d ON t%[1]d.id = t%[2]d.id", " "), "5"},
	} {
		if got := s.answer(t, c.query, false); got != c.want {
			t.Errorf("%s: got %.200s, want %s", name, got, c.want)
		}
	}
}
