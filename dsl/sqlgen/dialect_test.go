package sqlgen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

const declaredSchema = `
CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('sad', 'so-so', 'glad');
CREATE FUNCTION lower(mood) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT 1';
CREATE TABLE t (
	id integer PRIMARY KEY, n integer, name text, code varchar(5), pay numeric(8,2), day date, doc jsonb, email citext,
	feeling mood, word text COLLATE "sv-x-icu", bytes text COLLATE "C"
)`

// "file" loads its input as a dialect, or with as=NAME saves it. Any other command is a dialect, which prints its input;
// "mine" is the last one loaded.
func TestDialects(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("schema.sql", []byte(declaredSchema), 0o644))
	c, err := catalog.Load("schema.sql")
	must(t, err)
	var mine sqlgen.Dialect
	datadriven.Walk(t, filepath.Join(packageFolder, "testdata", "dialects"), func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "file" {
				name := "mine.dialect"
				d.MaybeScanArgs(t, "as", &name)
				must(t, os.WriteFile(name, []byte(d.Input), 0o644))
				if mine, err = sqlgen.LoadDialect(name); err != nil {
					return err.Error()
				}
				return "ok"
			}
			o := optionsOf(t, d)
			if o.Dialect = mine; d.Cmd != "mine" {
				o.Dialect, err = sqlgen.LoadDialect(d.Cmd)
				must(t, err)
			}
			q, err := sql.Bind(diag.Source{Text: d.Input}, c)
			must(t, err)
			root := overFragments(q.Root)
			text, err := o.Print(root, q.Output)
			if objects := slices.ContainsFunc(slices.Collect(root.All()), func(r *algebra.Rel) bool { return o.Check(r) != nil }); objects != (err != nil) {
				t.Errorf("%s: Check objects: %v, but Print gives %v", d.Pos, objects, err)
			}
			if err != nil {
				return "error: " + err.Error()
			}
			return text
		})
	})
}

var packageFolder, _ = os.Getwd()

func optionsOf(t *testing.T, d *datadriven.TestData) sqlgen.Options {
	o := sqlgen.Options{CollateC: d.HasArg("collate")}
	var lacked []string
	var zone string
	if d.MaybeScanArgs(t, "lacks", &lacked) {
		o.Lacks = func(name string) bool { return slices.Contains(lacked, strings.Trim(name, `"`)) }
	}
	if d.MaybeScanArgs(t, "zone", &zone) {
		location, err := time.LoadLocation(zone)
		must(t, err)
		o.Now, o.TimeZone = time.Date(2024, 2, 29, 20, 0, 0, 0, time.UTC), location
	}
	if d.HasArg("foreign") {
		o.Form = func(*algebra.Fragment, int) sqlgen.Form { return sqlgen.Foreign }
	}
	return o
}

func overFragments(r *algebra.Rel) *algebra.Rel {
	if r.Op == algebra.Global {
		return algebra.NewScan(r.Source, r.Source.Table.Fragments[0])
	}
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = overFragments(input)
	}
	return r.With(r.Subs, inputs...)
}

func TestShippedDialectsHaveNoMistakes(t *testing.T) {
	for _, name := range sqlgen.Dialects() {
		d, err := sqlgen.LoadDialect(name)
		must(t, err)
		if err := d.Mistakes(); err != nil || d.String() != name {
			t.Errorf("%s is called %s: %v", name, d, err)
		}
	}
}

func TestRepeatedArgumentsAreBounded(t *testing.T) {
	q := read(t, "SELECT "+strings.Repeat("nullif(", 60)+"pay"+strings.Repeat(", dept)", 60)+" FROM emp")
	if _, err := sqlgen.Query(q, sqlgen.SQLite); err == nil || !strings.Contains(err.Error(), "repeats its arguments") {
		t.Errorf("got %v", err)
	}
}
