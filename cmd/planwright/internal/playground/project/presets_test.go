package project

import (
	"reflect"
	"testing"
	"testing/fstest"
)

func TestExamples(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"README.md":      "| [go](go) | In Go |\n| [shop](shop) | A shop |\n",
		"go/README.md":   "# In Go\n$ go run ./examples/go\n",
		"shop/README.md": shopPage,
		"shop/c.yaml":    "schema: s.sql # not q.sql\ntables: {t: {data: data/t.csv}}",
		"shop/s.sql":     "CREATE TABLE t (x int)", "shop/data/t.csv": "x\n1.5\n", "shop/q.sql": "TABLE t", "shop/m.cost": "model m {}",
	} {
		files["examples/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	examples, err := Examples(files)
	if err != nil || len(examples) != 1 || examples[0].Title != "A shop" {
		t.Fatalf("got %+v, %v", examples, err)
	}
	type outline struct {
		name, tab, query, model string
		options                 Options
	}
	var got []outline
	for _, preset := range examples[0].Presets {
		p := preset.Project
		got = append(got, outline{preset.Name, preset.Tab, p.Query[0].Text, p.Model[0].Text, p.Options})
		if len(p.Catalog) != 3 || p.Catalog[1].Name != "s.sql" || p.Catalog[2].Name != "data/t.csv" {
			t.Errorf("%s has the catalog %+v", preset.Name, p.Catalog)
		}
	}
	want := []outline{
		{"q.sql --model m.cost", "plan", "TABLE t", "model m {}", Options{}},
		{"q.sql --left-deep --model bytes", "trace", "TABLE t", "", Options{Model: "bytes", LeftDeep: true}},
		{"SELECT 'a b'", "sql", "SELECT 'a b'\n", "", Options{}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

const shopPage = `# A shop
$ planwright optimize examples/shop/q.sql -c examples/shop/c.yaml \
    --model examples/shop/m.cost
$ planwright optimize examples/shop/q.sql -c examples/shop/c.yaml --model examples/shop/m.cost --format json
$ planwright optimize examples/shop/q.sql -c examples/shop/c.yaml --model bytes --left-deep --trace
$ planwright rewrite -q -e "SELECT 'a b'" -c examples/shop/c.yaml
$ planwright run examples/shop/q.sql -c examples/shop/c.yaml --param 1
$ planwright optimize examples/shop/data -c examples/shop/c.yaml
$ planwright cost examples/shop/q.sql -c examples/shop/c.yaml
`
