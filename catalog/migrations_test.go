package catalog

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

const migrationCases = "testdata/migrations"

func loadScript(t *testing.T, text string) *Catalog {
	t.Helper()
	c, err := Load(filepath.Dir(write(t, t.TempDir(), "1.sql", text)))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMigrations(t *testing.T) {
	datadriven.RunTest(t, migrationCases, func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		show(t, &out, loadScript(t, d.Input), &datadriven.TestData{Cmd: "schema"})
		return out.String()
	})
}

// What we make of a migration is what we make of the dump of a server that has run it, and our text for each view
// gives the view's rows. Of a case that is `unsure` we may know less.
func TestMigrationsAgainstPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	datadriven.RunTest(t, migrationCases, func(t *testing.T, d *datadriven.TestData) string {
		dsn := server.Database(t)
		apply := exec.CommandContext(t.Context(), filepath.Join(server.Bin, "psql"), "-X", "--set=ON_ERROR_STOP=1", dsn)
		apply.Stdin = strings.NewReader(d.Input)
		if output, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", d.Pos, err, output)
		}
		compareWithServer(t, server, dsn, d.Input, d.HasArg("unsure"))
		return d.Expected
	})
}

var randomMigrations = flag.Int("migrations", 3, "how many random migrations to try on PostgreSQL")

// Statements are drawn over a few names, so that they meet, and those that the server takes are the migration.
func TestRandomMigrations(t *testing.T) {
	forms := strings.Split(`CREATE TABLE {t} ({c} int PRIMARY KEY, {c} int NOT NULL, {c} int UNIQUE)
CREATE TABLE {t} ({c} int NOT NULL UNIQUE, {c} int REFERENCES {t}, {c} int CHECK ({c} > 0))
CREATE TABLE {t} (LIKE {t} INCLUDING ALL)
CREATE TABLE {t} AS SELECT {c}, {c} + 1 AS {c} FROM {t}
CREATE OR REPLACE VIEW {v} AS SELECT * FROM {t}
CREATE VIEW {v} AS SELECT x.{c}, y.{c} AS z FROM {t} x JOIN {t} y ON x.{c} = y.{c}
CREATE VIEW {v} AS SELECT * FROM {v} WHERE {c} IS NOT NULL
CREATE INDEX ON {t} ({c})
CREATE UNIQUE INDEX ON {t} ({c}, {c})
CREATE UNIQUE INDEX ON {t} ({c}) WHERE {c} > 0
INSERT INTO {t} VALUES (1, 2, 3)
ALTER TABLE {t} ADD {c} int NOT NULL DEFAULT 5
ALTER TABLE {t} ADD PRIMARY KEY ({c})
ALTER TABLE {t} ADD UNIQUE ({c})
ALTER TABLE {t} ADD CHECK ({c} <> {c})
ALTER TABLE {t} ADD FOREIGN KEY ({c}) REFERENCES {t} ({c})
ALTER TABLE {t} ADD FOREIGN KEY ({c}) REFERENCES {t}
ALTER TABLE {t} ALTER {c} SET NOT NULL
ALTER TABLE {t} ALTER {c} DROP NOT NULL
ALTER TABLE {t} ALTER {c} TYPE bigint
ALTER TABLE {t} RENAME {c} TO {c}
ALTER TABLE {v} RENAME {c} TO {c}
ALTER TABLE {t} RENAME TO {n}
ALTER VIEW {v} RENAME TO {v}
ALTER TABLE {t} SET SCHEMA s
ALTER TABLE {t} DROP {c}
ALTER TABLE {t} DROP {c} CASCADE
ALTER TABLE {t} DROP CONSTRAINT {n}_pkey CASCADE
ALTER TABLE {t} DROP CONSTRAINT IF EXISTS {n}_{c}_key, DROP CONSTRAINT IF EXISTS {n}_{c}_fkey, DROP CONSTRAINT IF EXISTS {n}_{c}_check
ALTER INDEX {n}_{c}_idx RENAME TO {n}_{c}_key
DROP INDEX {n}_{c}_idx
DROP TABLE {t} CASCADE`, "\n")
	names := map[string][]string{
		"{t}": {"t", "u", "w", "t", "u", "s.t", "s.u"}, "{n}": {"t", "u", "w"}, "{v}": {"v1", "v2", "v3"}, "{c}": {"a", "b", "c", "d"},
	}
	server, hole := pgtest.Start(t), regexp.MustCompile(`\{.\}`)
	for seed := range *randomMigrations {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			dsn, random := server.Database(t), rand.New(rand.NewPCG(uint64(seed), 0))
			conn, err := site.Open(t.Context(), dsn, site.Write)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			var script strings.Builder
			for statement, left := "CREATE SCHEMA s", 600; left > 0; left-- {
				if conn.Exec(t.Context(), statement) == nil {
					script.WriteString(statement + ";\n")
				}
				statement = hole.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(h string) string { return names[h][random.IntN(len(names[h]))] })
			}
			t.Log(&script)
			compareWithServer(t, server, dsn, script.String(), false)
		})
	}
}

func compareWithServer(t *testing.T, server *pgtest.Server, dsn, script string, unsure bool) {
	t.Helper()
	dump, err := exec.CommandContext(t.Context(), filepath.Join(server.Bin, "pg_dump"), "--schema-only", dsn).Output()
	if err != nil {
		t.Fatal(err)
	}
	ours := loadScript(t, script)
	got, want := knowledge(t, ours), knowledge(t, loadScript(t, string(dump)))
	for _, line := range got {
		if !slices.Contains(want, line) && (!unsure || !strings.Contains(line, ": index ") || strings.HasSuffix(line, "unique")) {
			t.Errorf("PostgreSQL lacks %s", line)
		}
	}
	for _, line := range want {
		if !slices.Contains(got, line) && !unsure {
			t.Errorf("we lack %s", line)
		}
	}
	const sameRows = `DO $$ BEGIN ASSERT ARRAY(SELECT v::text FROM (%s) v ORDER BY 1) = ARRAY(SELECT v::text FROM %s v ORDER BY 1); END $$`
	for _, name := range ours.Names() {
		if view := ours.View("", name); view != nil {
			pgtest.Exec(t, dsn, fmt.Sprintf(sameRows, view.Source.Text, sqlgen.PostgreSQL.TableName(schemaOrDefault(view.Schema), name)))
		}
	}
}

// knowledge has a line for each thing that a catalog says.
func knowledge(t *testing.T, c *Catalog) (lines []string) {
	for _, name := range c.Names() {
		schema, bare := qualified(strings.Split(name, "."))
		q, err := sql.Bind(diag.Source{Text: "TABLE " + sqlgen.PostgreSQL.TableName(c.relation(schema, bare).schema, bare)}, c)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		for i, out := range q.Output {
			fmt.Fprintln(&text, "column", i, out.Name, out.Column.Type, out.Column.Type.Labels())
		}
		if table := c.Table(schema, bare); table != nil {
			var shown strings.Builder
			showTable(&shown, table)
			for position := range table.NotNull.IDs() {
				fmt.Fprintln(&text, "not null", position)
			}
			text.WriteString(strings.SplitN(shown.String(), "\n", 2)[1])
		}
		for line := range strings.Lines(strings.NewReplacer("public.", "", "[public ", "[").Replace(text.String())) {
			lines = append(lines, name+": "+strings.TrimSpace(line))
		}
	}
	return lines
}

// The statements of the cases, in any order, are at worst mistakes.
func FuzzMigrations(f *testing.F) {
	cases, err := diag.ReadFile(migrationCases)
	if err != nil {
		f.Fatal(err)
	}
	var statements []string
	for _, input := range regexp.MustCompile(`(?ms)^migrate.*?\n(.*?)^----`).FindAllStringSubmatch(cases.Text, -1) {
		for _, s := range sql.Split(diag.Source{Text: input[1]}) {
			statements = append(statements, s.Terminated())
		}
	}
	for seed := range uint64(20) {
		random, picks := rand.New(rand.NewPCG(seed, 0)), make([]byte, 300)
		for i := range picks {
			picks[i] = byte(random.IntN(len(statements)))
		}
		f.Add(picks, "DO 'BEGIN EXECUTE $a$ALTER TABLE $a$ || x; END'")
	}
	f.Fuzz(func(_ *testing.T, picks []byte, more string) {
		var script strings.Builder
		for _, pick := range picks {
			script.WriteString(statements[int(pick)%len(statements)] + "\n")
		}
		_, _ = sql.ReadDDL(diag.Source{Text: script.String() + more})
	})
}
