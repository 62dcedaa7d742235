package signature_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

var generate = flag.Bool("generate", false, "write postgresql.tsv anew, from the server in PG_BIN")

const extensions = `CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION pg_trgm; CREATE EXTENSION "uuid-ossp"; CREATE EXTENSION pgcrypto`

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The server may be older than the table's, so only most of its rows need be there.
func TestGeneratedTable(t *testing.T) {
	dsn := pgtest.Start(t).Database(t)
	pgtest.Exec(t, dsn, extensions)
	conn, err := site.Open(t.Context(), dsn, site.Read)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var rows []string
	err = conn.Query(t.Context(), read(t, "catalogs.sql"), []algebra.Type{algebra.Text}, func(row []algebra.Datum) error {
		rows = append(rows, row[0].Text+"\n")
		return nil
	})
	if err == nil && *generate {
		err = os.WriteFile("postgresql.tsv", []byte(strings.Join(rows, "")), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	have := slices.Collect(strings.Lines(read(t, "postgresql.tsv")))
	missing := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { _, found := slices.BinarySearch(have, row); return found })
	if len(missing) > len(rows)/20 {
		t.Errorf("%d of the server's %d rows are missing, such as %q", len(missing), len(rows), missing[0])
	}
}

func TestRowsAreSorted(t *testing.T) {
	for _, name := range []string{"postgresql.tsv", "forms.tsv"} {
		if !slices.IsSorted(slices.Collect(strings.Lines(read(t, name)))) {
			t.Errorf("%s is not sorted", name)
		}
	}
}

func TestFactsNameWhatExists(t *testing.T) {
	table := signature.NewTable()
	table.AddExtension("pg_trgm", "")
	for line := range strings.Lines(read(t, "facts.txt")) {
		for entry := range strings.FieldsSeq(line) {
			name, types, _ := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
			begins := func(r *signature.Routine) bool {
				var names []string
				for _, p := range r.Params {
					names = append(names, p.Type.Name)
				}
				return strings.HasPrefix(strings.Join(names, ","), types)
			}
			overloads := slices.Concat(table.Overloads(name), table.Overloads(strings.ReplaceAll(name, "_A", " A")))
			if line[0] == ' ' && signature.Builtin(name) == nil && !slices.ContainsFunc(overloads, begins) {
				t.Errorf("there is no %s", entry)
			}
		}
	}
}
