package catalog

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
)

// manyRows writes a table in two fragments. A fifth of its rows are of kind "hot", and each group has two rows.
func manyRows(t testing.TB, rows int) string {
	var data strings.Builder
	data.WriteString("id,grp,kind\n")
	for i := range rows {
		kind := fmt.Sprint("k", i%1000)
		if i%5 == 0 {
			kind = "hot"
		}
		fmt.Fprintf(&data, "%d,%d,%s\n", i, i/2, kind)
	}
	dir := t.TempDir()
	write(t, dir, "t.csv", data.String())
	return write(t, dir, "c.yaml", `tables: {t: {data: t.csv, columns: {id: int, grp: int, kind: text},
  fragments: {low: {where: id < 1000}, high: {where: id >= 1000}}}}`)
}

func mustLoad(t testing.TB, path string) *Catalog {
	t.Helper()
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestGatheringPastTheSampleIsCloseAndRepeats(t *testing.T) {
	const rows = 100_000
	path := manyRows(t, rows)
	c := mustLoad(t, path)
	s := c.Tables[0].Statistics
	for name, pair := range map[string][2]float64{
		"distinct groups": {s.Columns[1].Distinct, rows / 2},
		"distinct kinds":  {s.Columns[2].Distinct, 801},
		"share of hot":    {s.Columns[2].Common[0].Fraction, 0.2},
		"median id":       {s.Columns[0].Histogram[50].Number, rows / 2},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.08 {
			t.Errorf("%s: got %v, want about %v", name, pair[0], pair[1])
		}
	}
	if s.Columns[0].Max.Number != rows-1 || c.Fragment("low").Statistics.Rows != 1000 || len(s.Columns[1].Common) > 0 {
		t.Errorf("want an exact maximum and count, and no common group: %+v", s)
	}
	if !reflect.DeepEqual(s, mustLoad(t, path).Tables[0].Statistics) {
		t.Error("a second load gives other figures")
	}
}

func BenchmarkGather(b *testing.B) {
	path := manyRows(b, 100_000)
	for b.Loop() {
		mustLoad(b, path)
	}
}

func BenchmarkThousandFragments(b *testing.B) {
	text := "tables:\n  t:\n    key: id\n    rows: 1e6\n    columns: {id: {type: int, min: 0, max: 10000}}\n    fragments:\n"
	followers := "  u:\n    columns: {id: {type: int, not_null: true, references: t}}\n    fragments:\n"
	for i := range 1000 {
		text += fmt.Sprintf("      t%d: {where: id >= %d AND id < %d}\n", i, i*10, i*10+10)
		followers += fmt.Sprintf("      u%d: {follows: t%[1]d, join: u.id = t.id}\n", i)
	}
	path := write(b, b.TempDir(), "c.yaml", text+followers)
	for b.Loop() {
		mustLoad(b, path)
	}
}

func BenchmarkFiveThousandTables(b *testing.B) {
	var schema, tables strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&schema, "CREATE TABLE t%d (id int PRIMARY KEY, up int REFERENCES t0, name text);\n", i)
		fmt.Fprintf(&tables, "  t%d: {at: local, rows: 10}\n", i)
	}
	dir := b.TempDir()
	write(b, dir, "s.sql", schema.String())
	path := write(b, dir, "c.yaml", "schema: s.sql\ntables:\n"+tables.String())
	for b.Loop() {
		mustLoad(b, path)
	}
}
