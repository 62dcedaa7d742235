package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// Where only latency counts, a table goes to the result site along the shortest path from any of its copies.
func TestShipmentsTakeTheShortestPath(t *testing.T) {
	const sites = 8
	set, model := load(t, "testdata/latency.cost")
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var distance [sites][sites]float64
		var names, links []string
		for a := range sites {
			names = append(names, fmt.Sprintf("s%d: {}", a))
			for b := range a {
				latency := 10.0
				if random.IntN(3) == 0 {
					latency = []float64{1, 2, 4, 50, 90}[random.IntN(5)]
					links = append(links, fmt.Sprintf("{between: [s%d, s%d], latency: %g}", a, b, latency))
				}
				distance[a][b], distance[b][a] = latency, latency
			}
		}
		for by := range sites {
			for a := range sites {
				for b := range sites {
					distance[a][b] = min(distance[a][b], distance[a][by]+distance[by][b])
				}
			}
		}
		first, second := 1+random.IntN(3), 4+random.IntN(4)
		p := problem{query: "SELECT * FROM t", catalog: fmt.Sprintf(
			"result: s0\nsites: {%s}\nnetwork: {latency: 10, links: [%s]}\ntables: {t: {columns: {a: int}, at: [s%d, s%d]}}",
			strings.Join(names, ", "), strings.Join(links, ", "), first, second)}
		want := min(distance[first][0], distance[second][0])
		if got := p.solve(t, set, model, Auto, func(*search) {}).Cost; math.Abs(got-want) > 1e-9 {
			t.Fatalf("cost %g, want %g\n%s", got, want, p.catalog)
		}
	}
}

// Twice the sites, each with a fragment of two tables, make about twice the groups.
func TestGroupsGrowWithTheFragments(t *testing.T) {
	set, model := load(t, "standard")
	groups := func(sites int) int {
		var names, left, right []string
		for i := range sites {
			names = append(names, fmt.Sprintf("s%d: {}", i))
			left = append(left, fmt.Sprintf("l%d: {where: k = %[1]d, at: s%[1]d}", i))
			right = append(right, fmt.Sprintf("r%d: {where: k = %[1]d, at: s%[1]d}", i))
		}
		p := problem{query: "SELECT * FROM l JOIN r USING (a)", catalog: fmt.Sprintf(`sites: {%s}
tables:
  l: {rows: 9000, columns: {k: int, a: int}, fragments: {%s}}
  r: {rows: 5000, columns: {k: int, a: int}, fragments: {%s}}`, strings.Join(names, ", "), strings.Join(left, ", "), strings.Join(right, ", "))}
		var searched *search
		p.solve(t, set, model, Auto, func(s *search) { searched = s })
		return len(searched.memo.Groups)
	}
	if few, many := groups(20), groups(40); many > few*9/4 {
		t.Errorf("%d groups for 20 sites, and %d for 40", few, many)
	}
}
