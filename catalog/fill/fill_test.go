package fill_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/mysqltest"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

const layout = `
sites: {a: {}, b: {}}
tables:
  note:
    key: id
    columns: {id: integer, body: text, day: date}
    data: note.csv
    fragments:
      bodies: {columns: [id, body], at: [a, b], table: '"My Schema"."it''s"'}
      early: {columns: [id, day], where: "id <= 10", at: a}
      late: {columns: [id, day], where: "id > 10", at: b}`

// load fills two databases with some rows, of which the first three are awkward.
func load(t *testing.T, rows int, a, b string, replace bool) error {
	t.Helper()
	data := "id,body,day\n1,\"tab\t\\N \"\"line\"\"\nend\",2024-02-29\n2,\"\",\n3,,\n"
	for id := 4; id <= rows; id++ {
		data += fmt.Sprintf("%d,%s,2024-01-01\n", id, strings.Repeat("x", 100))
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "note.csv"), []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Parse(diag.Source{Text: layout}, dir)
	if err != nil {
		t.Fatal(err)
	}
	c.Site("a").DSN, c.Site("b").DSN = a, b
	_, err = fill.Sites(t.Context(), c, fill.Options{Replace: replace})
	return err
}

func expect(t *testing.T, dsn, query, want string) {
	t.Helper()
	conn, err := site.Open(t.Context(), dsn, site.Read)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var got []byte
	err = conn.Query(t.Context(), query, []algebra.Type{algebra.Text}, func(row []algebra.Datum) error {
		got = site.AppendRow(got, row)
		return nil
	})
	if err != nil || string(got) != want+"\n" {
		t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	a, b := server.Database(t), server.Database(t)
	if err := load(t, 1000, a, b, false); err != nil {
		t.Fatal(err)
	}
	expect(t, b, `SELECT body FROM "My Schema"."it's" WHERE id <= 3 ORDER BY id`, `tab\t\\N "line"\nend`+"\n\n"+`\N`)
	expect(t, a, `SELECT sum(id) FROM "My Schema"."it's"`, "500500")
	expect(t, b, `SELECT reltuples || ' ' || relhasindex FROM pg_class WHERE relname = 'late'`, "990 true")

	// Whatever stops one site leaves the other as it was.
	refused(t, load(t, 5, a, b, false), "--replace")
	pgtest.Exec(t, b, "CREATE VIEW mine AS SELECT * FROM late")
	refused(t, load(t, 5, a, b, true), "site b: cannot drop")
	refused(t, load(t, 5, a, fmt.Sprintf("postgres://me@127.0.0.1:%d/x", pgtest.FreePort(t)), true), "site b")
	refused(t, load(t, 5, a, b+"&sslmode=prefer&dbname=missing", true), `database "missing" does not exist`)
	refused(t, load(t, 5, a, a+"&application_name=other", true), "the very same dsn")
	expect(t, a, "SELECT count(*) FROM early", "10")

	if err := load(t, 5, a, a, true); err != nil {
		t.Fatal(err)
	}
	expect(t, a, "SELECT count(*) FROM early UNION ALL SELECT count(*) FROM late", "5\n0")
}

func TestMySQL(t *testing.T) {
	server := mysqltest.Start(t)
	a, b := server.Database(t), server.Database(t)
	if err := load(t, 1000, a, a, false); err != nil {
		t.Fatal(err)
	}
	expect(t, a, "SELECT body FROM `My Schema`.`it's` WHERE id <= 3 ORDER BY id", `tab\t\\N "line"\nend`+"\n\n"+`\N`)
	const tables = "SELECT GROUP_CONCAT(table_name ORDER BY table_name) FROM information_schema.tables WHERE table_schema IN (DATABASE(), 'My Schema')"

	// A failure leaves the tables as they were, and no others.
	refused(t, load(t, 5, a, a, false), "--replace")
	pgtest.Exec(t, b, "CREATE TABLE late (id int PRIMARY KEY); CREATE TABLE mine (id int, FOREIGN KEY (id) REFERENCES late (id))")
	refused(t, load(t, 5, a, b, true), "site b: cannot drop late because of the foreign key of mine")
	pgtest.Exec(t, b, "DROP TABLE mine; CREATE USER guest@localhost; GRANT SELECT, CREATE, DROP ON *.* TO guest@localhost")
	refused(t, load(t, 5, a, strings.Replace(b, "root@", "guest@", 1), true), "INSERT command denied")
	pgtest.Exec(t, b, "REVOKE CREATE, DROP ON *.* FROM guest@localhost")
	err := load(t, 5, a, strings.Replace(b, "root@", "guest@", 1), true)
	if refused(t, err, "denied"); strings.Contains(err.Error(), "drop the tables") {
		t.Errorf("no table was made, but: %v", err)
	}
	expect(t, a, "SELECT count(*) FROM early", "10")
	expect(t, a, tables, "early,it's,late")
	expect(t, b, tables, "it's,late")

	if err := load(t, 5, a, a, true); err != nil {
		t.Fatal(err)
	}
	expect(t, a, "SELECT count(*) FROM early UNION ALL SELECT count(*) FROM late", "5\n0")
	expect(t, a, tables, "early,it's,late")
}

func TestLoadCreatesTypes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"schema.sql": `CREATE EXTENSION citext WITH SCHEMA extras;
			CREATE TYPE app.level AS ENUM ('low', 'high'); CREATE TYPE pair AS (level app.level, n integer);
			CREATE TYPE span AS RANGE (subtype = float8); CREATE COLLATION "Bytes" (locale = 'C'); CREATE TYPE unused AS ENUM ('x');
			CREATE TABLE ticket (level app.level, pairs pair[], span span, owner extras.citext, title text COLLATE "Bytes")`,
		"ticket.csv": "level,pairs,span,owner,title\nhigh,\"{\"\"(low,1)\"\"}\",\"[1,2)\",Ann,a\nlow,,,ANN,b\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := catalog.Parse(diag.Source{Text: "{schema: schema.sql, sites: {a: {}}, tables: {ticket: {data: ticket.csv}}}"}, dir)
	if err != nil {
		t.Fatal(err)
	}
	server := pgtest.Start(t)
	for _, dsn := range []string{filepath.Join(dir, "a.db"), server.Database(t)} {
		c.Site("a").DSN = dsn
		for range 2 {
			if _, err := fill.Sites(t.Context(), c, fill.Options{Replace: true}); err != nil {
				t.Fatal(err)
			}
		}
	}
	expect(t, c.Site("a").DSN, "SELECT concat_ws(' ', max(level), count(DISTINCT owner), max(upper(span)), to_regtype('unused')) FROM ticket", "high 1 2")

	c.Site("a").DSN = server.Database(t)
	pgtest.Exec(t, c.Site("a").DSN, "CREATE SCHEMA app; CREATE TYPE app.level AS ENUM ('high', 'low')")
	_, err = fill.Sites(t.Context(), c, fill.Options{})
	refused(t, err, "labels differ")
}
