package catalog

import (
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

func TestStatisticsOnDemand(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "boss.csv", "id\n1\n2\n3\n")
	write(t, dir, "kind.csv", "id\n1\n")
	other := write(t, dir, "other.csv", "id\n1\n")
	path := write(t, dir, "catalog.yaml", `
tables:
  other: {data: other.csv, columns: {id: int}}
  kind: {data: kind.csv, key: id, columns: {id: int}}
  boss: {data: boss.csv, key: id, columns: {id: int}, fragments: {b1: {where: id < 3}, b2: {where: id >= 3}}}
  job:
    rows: 90
    columns: {boss: int, kind: {type: int, references: kind}}
    fragments: {j1: {follows: b1, join: boss = id}, j2: {follows: b2, join: boss = id}}`)
	eager, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "other.csv", "id\nx\n")
	c, err := LoadOnDemand(path)
	if err != nil {
		t.Fatal(err)
	}
	prepare := func(query string) error {
		q, err := sql.Bind(diag.Source{Text: query}, c)
		if err != nil {
			return err
		}
		return c.Prepare(q)
	}
	var queries sync.WaitGroup
	for range 4 {
		queries.Go(func() {
			if err := prepare("SELECT (SELECT count(*) FROM job)"); err != nil {
				t.Error(err)
			}
			if err := prepare("SELECT * FROM other"); err == nil || !strings.Contains(err.Error(), "other.csv:2:1") {
				t.Errorf("a bad file gave %v", err)
			}
		})
	}
	queries.Wait()
	for _, name := range []string{"kind", "b1", "b2", "j1", "j2"} {
		got, want := c.Fragment(name).Statistics, eager.Fragment(name).Statistics
		if got.Rows == algebra.Unstated || !reflect.DeepEqual(got, want) {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}

	if err := os.Remove(other); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadOnDemand(path); err == nil || !strings.Contains(err.Error(), "catalog.yaml:3:17: cannot read") {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestLayoutComesBeforeStatistics(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "stats.json", `{"job": {"rows": 1}}`)
	path := write(t, dir, "catalog.yaml", "statistics: stats.json\ntables: {job: {columns: {id: int}}}")
	c, err := LoadInStages(path, func(c *Catalog) {
		if _, err := sql.Bind(diag.Source{Text: "SELECT id FROM job"}, c); err != nil {
			t.Error(err)
		}
		write(t, dir, "stats.json", `{"job": {"rows": 90}}`)
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Fragment("job").Statistics.Rows; got != 90 {
		t.Errorf("job has %v rows, want 90", got)
	}
}
