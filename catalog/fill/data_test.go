package fill_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/fill"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

func TestAFileIsReadOnce(t *testing.T) {
	const each = 5000
	lines := []string{"id"}
	for id := range 2 * each {
		lines = append(lines, strconv.Itoa(id))
	}
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := catalog.Parse(diag.Source{Text: `tables: {t: {data: t.csv, key: id, columns: {id: int},
  fragments: {t0: {where: id % 2 = 0}, t1: {where: id % 2 = 1}}}}`}, filepath.Dir(path))
	if err != nil {
		t.Fatal(err)
	}
	data := fill.NewData(c, func(*algebra.Fragment) bool { return true })
	defer data.Close()

	// A query that is given up spoils nothing for the next.
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		if _, _, err := data.Rows(over, c.Fragment("t0")); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v after cancelling", err)
		}
	}
	for first, f := range c.Tables[0].Fragments {
		rows, count, err := data.Rows(t.Context(), f)
		if err != nil || count != each {
			t.Fatalf("%s has %d rows: %v", f.Name, count, err)
		}
		next := first
		err = rows(func(row []algebra.Datum) error {
			if int(row[0].Number) == next {
				next += 2
			}
			return nil
		})
		if err != nil || next != first+2*each {
			t.Errorf("%s lacks %d: %v", f.Name, next, err)
		}
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
}
