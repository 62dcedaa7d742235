package catalog_test

import (
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
)

func TestForeignKeysThatFragmentsAreCutBy(t *testing.T) {
	c, err := catalog.Parse(diag.Source{Text: `
tables:
  emp:
    key: id
    columns: {id: text}
    fragments:
      emp1: {where: "id <= 'c'", rows: 100}
      emp2: {where: "id > 'c' AND id <= 'f'", rows: 50}
      emp3: {where: "id > 'f'", rows: 30}
  work:
    columns: {emp: {type: text, references: emp}}
    fragments:
      work1: {where: "emp <= 'a'", rows: 100}
      work2: {where: "emp > 'a' AND emp <= 'c'", rows: 300}
      work3: {where: "emp > 'c'", rows: 800}
  pay:
    columns: {emp: text}
    fragments:
      pay1: {follows: emp1, join: "pay.emp = emp.id", rows: 900}
      pay2: {follows: emp2, join: "pay.emp = emp.id", rows: 7}`}, ".")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"work1": 25, "work2": 75, "work3": 80, "pay1": 100, "pay2": 7} {
		if got := c.Fragment(name).Statistics.Columns[0].Distinct; got != want {
			t.Errorf("%s has %v distinct values, want %v", name, got, want)
		}
	}
}
