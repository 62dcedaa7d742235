package querygraph

import (
	"strings"
	"testing"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

// describe gives the filters, the outputs and the edges. An end that an edge points at has a ">".
func describe(g *Graph) string {
	var lines []string
	for _, v := range g.Vertices {
		for _, filter := range v.Filters {
			lines = append(lines, v.Alias+" where "+filter)
		}
		for _, output := range v.Outputs {
			lines = append(lines, v.Alias+" gives "+output)
		}
	}
	for _, e := range g.Edges {
		line := string(e.Kind)
		for _, end := range e.Ends {
			if line += " "; e.PointsAt(end) {
				line += ">"
			}
			line += g.Vertices[end].Alias
		}
		lines = append(lines, line+": "+strings.Join(e.Conditions, ", "))
	}
	return strings.Join(lines, "; ")
}

func TestKindsOfJoin(t *testing.T) {
	const tables = "tables: {a: {columns: {x: {type: int}}}, b: {columns: {y: {type: int}}}, c: {columns: {z: {type: int}}}}"
	c, err := catalog.Parse(diag.Source{Name: "catalog.yaml", Text: tables}, ".")
	if err != nil {
		t.Fatal(err)
	}
	o, err := rewriter.New(rewriter.Config{Catalog: c})
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT x + 1 FROM a JOIN b ON x = y":                             "a gives (a.x + 1); inner a b: a.x = b.y",
		"SELECT FROM a LEFT JOIN b ON x = y AND x > 1 AND y > 2":          "b where y > 2; left a >b: a.x = b.y, a.x > 1",
		"SELECT FROM a RIGHT JOIN b ON x = y WHERE x IS NULL":             "a where x IS NULL (after the outer join); left b >a: a.x = b.y",
		"SELECT FROM a FULL JOIN b ON x = y AND y > 2":                    "full >a >b: a.x = b.y, b.y > 2",
		"SELECT FROM a LEFT JOIN (b JOIN c ON y = z) ON x = y":            "inner b c: b.y = c.z; left a >b: a.x = b.y",
		"SELECT FROM a WHERE NOT EXISTS (SELECT FROM b WHERE y = x)":      "anti a >b: b.y = a.x",
		"SELECT FROM a WHERE x NOT IN (SELECT y FROM b WHERE y > 0)":      "b where y > 0; anti a >b: a.x = b.y",
		"SELECT FROM a WHERE x IN (SELECT x FROM a)":                      "semi a >a_2: a.x = a_2.x",
		"SELECT FROM a WHERE EXISTS (SELECT FROM b)":                      "semi a >b: ",
		"SELECT FROM a WHERE x = 1 OR EXISTS (SELECT FROM b WHERE y = x)": "mark a >b: b.y = a.x; inner a b: a.x = 1 OR EXISTS (…)",
		"SELECT FROM a WHERE x > (SELECT count(*) + 1 FROM b)":            "inner a b: a.x > (count(*) + 1)",
		"SELECT FROM a WHERE x > (SELECT max(y) FROM b WHERE y < x)":      "scalar a >b: b.y < a.x; inner a b: a.x > max(b.y)",
	} {
		q, err := o.Read(diag.Source{Name: "query", Text: query})
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(Of(q)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", query, got, want)
		}
	}
}
