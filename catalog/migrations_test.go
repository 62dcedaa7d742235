package catalog

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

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
		dump, err := exec.CommandContext(t.Context(), filepath.Join(server.Bin, "pg_dump"), "--schema-only", dsn).Output()
		if err != nil {
			t.Fatal(err)
		}
		ours := loadScript(t, d.Input)
		got, want := knowledge(t, ours), knowledge(t, loadScript(t, string(dump)))
		for _, line := range got {
			if !slices.Contains(want, line) && (!d.HasArg("unsure") || !strings.Contains(line, ": index ") || strings.HasSuffix(line, "unique")) {
				t.Errorf("%s: PostgreSQL lacks %s", d.Pos, line)
			}
		}
		for _, line := range want {
			if !slices.Contains(got, line) && !d.HasArg("unsure") {
				t.Errorf("%s: we lack %s", d.Pos, line)
			}
		}
		for _, name := range ours.Names() {
			if view := ours.View("", name); view != nil {
				pgtest.Exec(t, dsn, fmt.Sprintf(`DO $$ BEGIN ASSERT ARRAY(SELECT v::text FROM (%s) v) = ARRAY(SELECT v::text FROM %s v); END $$`,
					view.Source.Text, sqlgen.PostgreSQL.TableName(schemaOrDefault(view.Schema), name)))
			}
		}
		return d.Expected
	})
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
