package sqlgen_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
)

func TestWorkloadOnDuckDB(t *testing.T) { runWorkload(t, openDuckDB(t)) }
func TestWorkloadOnTrino(t *testing.T)  { runWorkload(t, openTrino(t)) }

type workloadQuery struct {
	ID, SQL string
	Ordered bool
}

// runWorkload rewrites the queries of the folder in PLANWRIGHT_WORKLOAD for a database, and compares their rows there
// with those of the originals on PostgreSQL. The folder has schema.sql, data/TABLE.csv, and queries/*.sql or cases.jsonl.
func runWorkload(t *testing.T, conn site.Conn) {
	folder := os.Getenv("PLANWRIGHT_WORKLOAD")
	if folder == "" {
		t.Skip("PLANWRIGHT_WORKLOAD does not name a folder")
	}
	judge, err := site.Open(t.Context(), pgtest.Start(t).Database(t), site.Write)
	must(t, err)
	defer judge.Close()
	c, err := catalog.Load(filepath.Join(folder, "schema.sql"))
	must(t, err)
	for _, name := range c.Names() {
		if table := c.Table("", name); table != nil {
			loadTable(t, folder, table, judge, conn)
		}
	}
	indexes, _ := os.ReadFile(filepath.Join(folder, "indexes.sql")) // they only save time
	must(t, judge.Exec(t.Context(), string(indexes)+";ANALYZE"))
	optimizer, err := rewriter.New(rewriter.Config{Catalog: c})
	must(t, err)
	counts, queries := map[string]int{}, readQueries(t, folder)
	for _, q := range queries {
		rewritten, err := optimizer.Rewrite(t.Context(), q.SQL, rewriter.RewriteOptions{Dialect: conn.Dialect()})
		if err != nil {
			counts["refused"]++
			t.Logf("%s is refused: %v", q.ID, err)
			continue
		}
		var types []algebra.Type
		for _, output := range rewritten.Query.Output {
			types = append(types, output.Column.Type)
		}
		want, err := rowsOf(t, judge, strings.TrimRight(q.SQL, "; \n"), types)
		must(t, err)
		switch got, err := rowsOf(t, conn, rewritten.SQL, types); {
		case err != nil:
			counts["failed"]++
			t.Logf("%s fails there: %v", q.ID, err)
		case !sameRows(types, want, got, q.Ordered):
			t.Errorf("%s has %d rows for PostgreSQL's %d, or other ones:\n%s\n%.300v\n%.300v", q.ID, len(got), len(want), rewritten.SQL, got[:min(len(got), 3)], want[:min(len(want), 3)])
		default:
			counts["agree"]++
		}
	}
	if t.Logf("of %d queries: %v", len(queries), counts); counts["agree"] == 0 {
		t.Error("no query agrees")
	}
}

func loadTable(t *testing.T, folder string, table *algebra.Table, conns ...site.Conn) {
	text, err := os.ReadFile(filepath.Join(folder, "data", table.Name+".csv"))
	must(t, err)
	// An empty field is NULL, unless it is in quotes.
	const empty = "\x1d"
	marked := strings.NewReplacer(`,"",`, ","+empty+",", `,""`+"\n", ","+empty+"\n").Replace(string(text))
	records, err := csv.NewReader(strings.NewReader(marked)).ReadAll()
	must(t, err)
	stored := site.Table{Name: []string{table.Name}}
	for _, c := range table.Columns {
		stored.Columns = append(stored.Columns, site.Column{Name: c.Name, Type: c.Type})
	}
	for _, conn := range conns {
		must(t, conn.Exec(t.Context(), stored.Definition(conn.Dialect())))
		must(t, conn.Copy(t.Context(), stored, func(emit site.Emit) error {
			for _, record := range records[1:] {
				row := make([]algebra.Datum, len(record))
				for i, field := range record {
					if row[i].Null = field == ""; field != "" {
						row[i], err = algebra.ParseDatum(table.Columns[i].Type, strings.TrimPrefix(field, empty))
						must(t, err)
					}
				}
				must(t, emit(row))
			}
			return nil
		}))
	}
}

func readQueries(t *testing.T, folder string) (queries []workloadQuery) {
	paths, err := filepath.Glob(filepath.Join(folder, "queries", "*.sql"))
	must(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		queries = append(queries, workloadQuery{ID: filepath.Base(path), SQL: string(text)})
	}
	if queries != nil {
		return queries
	}
	text, err := os.ReadFile(filepath.Join(folder, "cases.jsonl"))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		var q workloadQuery
		must(t, json.Unmarshal([]byte(line), &q))
		queries = append(queries, q)
	}
	return queries
}

func rowsOf(t *testing.T, conn site.Conn, sql string, types []algebra.Type) (rows [][]algebra.Datum, err error) {
	err = conn.Query(t.Context(), sql, types, func(row []algebra.Datum) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return rows, err
}

// sameRows compares numerics to 12 digits.
func sameRows(types []algebra.Type, a, b [][]algebra.Datum, ordered bool) bool {
	compare := func(x, y []algebra.Datum) int {
		for i, t := range types {
			switch {
			case (&conformance{digits: 12}).same(t, x[i], y[i]):
			case x[i].Null:
				return 1
			case y[i].Null:
				return -1
			default:
				return algebra.CompareData(t.Kind, x[i], y[i])
			}
		}
		return 0
	}
	if !ordered {
		slices.SortFunc(a, compare)
		slices.SortFunc(b, compare)
	}
	return slices.EqualFunc(a, b, func(x, y []algebra.Datum) bool { return compare(x, y) == 0 })
}

func TestDuckDBConforms(t *testing.T) {
	(&conformance{
		conn: openDuckDB(t), digits: 12, goesOn: `out of range|overflow|underflow|nfinit|negative power|non-integer power|2147483647`,
		differs: `^(var|stddev)_pop.*Infinity|^right.*-2147483648`, // PostgreSQL's own count overflows in the second
		fails:   `nfinit|(?i)out of range|overflow|\(BC\)|nan`,
	}).run(t)
}

func TestTrinoConforms(t *testing.T) {
	(&conformance{
		conn: openTrino(t), digits: 12, places: 15, brief: true, goesOn: `out of range|overflow|underflow`,
		fails: `(?i)out of range|overflow|(0001|9999)-|Escape character`,
	}).run(t)
}
