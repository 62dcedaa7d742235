package system_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

var generate = flag.Bool("generate", false, "write postgresql.sql anew, from the server in PG_BIN")

// The server may be of another version than the file, so only most of its lines need be there.
func TestGeneratedDefinitions(t *testing.T) {
	conn, err := site.Open(t.Context(), pgtest.Start(t).Database(t), site.Read)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var lines []string
	var missing int
	have := source(t, "postgresql.sql").Text
	if err := conn.Query(t.Context(), source(t, "catalogs.sql").Text, []algebra.Type{algebra.Text}, func(row []algebra.Datum) error {
		if lines = append(lines, row[0].Text+"\n"); !strings.Contains(have, row[0].Text) {
			missing++
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if *generate {
		if err := os.WriteFile("postgresql.sql", []byte(strings.Join(lines, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if missing > len(lines)/4 {
		t.Errorf("%d of the server's %d definitions are missing", missing, len(lines))
	}
}

func source(t *testing.T, name string) diag.Source {
	t.Helper()
	src, err := diag.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func TestEveryDefinitionIsFound(t *testing.T) {
	src := source(t, "postgresql.sql")
	all, findings := sql.ReadDDL(src)
	if len(findings) > 0 || len(all.Tables) != strings.Count(src.Text, "\n") {
		t.Fatal(len(all.Tables), findings)
	}
	for _, want := range all.Tables {
		if got, ok := sql.SystemTable(want.Table.Schema, want.Table.Name); !ok || len(got.Table.Columns) != len(want.Table.Columns) {
			t.Errorf("%s is not found", want.Table.Name)
		}
	}
}
