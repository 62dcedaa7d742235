package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
)

// Among many fragments a row's are found by bisection, which must cope with open ends and with one that spans others.
func TestRowsFindOneOfManyFragments(t *testing.T) {
	layout := "tables:\n  t:\n    data: t.csv\n    columns: {id: integer}\n    fragments:\n" +
		"      high: {where: id >= 200 AND id <> 500}\n      apart: {where: 'id IN (-7, 500)'}\n      low: {where: id < 0 AND id <> -7}\n"
	want := map[string]string{"-8": "low", "-7": "apart", "-1": "low", "200": "high", "500": "apart", "501": "high"}
	for i := 19; i >= 0; i-- {
		layout += fmt.Sprintf("      f%d: {where: id >= %d AND id < %d}\n", i, 10*i, 10*i+10)
		want[fmt.Sprint(10*i)], want[fmt.Sprint(10*i+9)] = fmt.Sprint("f", i), fmt.Sprint("f", i)
	}
	dir, lines := t.TempDir(), []string{"id"}
	for id := range want {
		lines = append(lines, id)
	}
	if err := os.WriteFile(filepath.Join(dir, "t.csv"), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Parse(diag.Source{Text: layout}, dir)
	if err != nil {
		t.Fatal(err)
	}
	err = c.ReadRows(c.Table("", "t"), func(row catalog.Row) error {
		if id := row.Values[0].Text; row.Fragments[0].Name == want[id] {
			delete(want, id)
		}
		return nil
	})
	if err != nil || len(want) > 0 {
		t.Errorf("not routed: %v, %v", want, err)
	}
}
