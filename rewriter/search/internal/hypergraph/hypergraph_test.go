package hypergraph

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/planwright/planwright/dsl/algebra"
)

func graphOf(n int, edges [][]int, attachments map[int][]int) *Graph {
	g := &Graph{Vertices: make([]Vertex, n)}
	for i := range g.Vertices {
		if g.Vertices[i].Op = algebra.Join; attachments[i] != nil {
			g.Vertices[i] = Vertex{Op: algebra.LeftJoin, Needs: attachments[i]}
		}
	}
	for _, ends := range edges {
		g.Edges = append(g.Edges, Edge{Ends: ends})
	}
	g.index()
	return g
}

// tally counts the splits of each set whose sides have had theirs.
type tally map[Set]int

func (t tally) Usable(s Set) bool { return s.Single() || t[s] > 0 }

func (t tally) Split(a, b Set) {
	if t.Usable(b) {
		t[a|b]++
	}
}

func TestSplitsOfTheClassicalShapes(t *testing.T) {
	const n = 9
	for shape, c := range map[string]struct {
		joined func(i, j int) bool
		splits int
	}{
		"chain":  {func(i, j int) bool { return j == i+1 }, (n*n*n - n) / 6},
		"cycle":  {func(i, j int) bool { return j == i+1 || j-i == n-1 }, (n*n*n - 2*n*n + n) / 2},
		"star":   {func(i, _ int) bool { return i == 0 }, (n - 1) << (n - 2)},
		"clique": {func(int, int) bool { return true }, (19683 - 1<<(n+1) + 1) / 2},
	} {
		var edges [][]int
		for j := range n {
			for i := range j {
				if c.joined(i, j) {
					edges = append(edges, []int{i, j})
				}
			}
		}
		counts, sum := tally{}, 0
		graphOf(n, edges, nil).Splits(counts, math.MaxInt)
		for _, count := range counts {
			sum += count
		}
		if sum != c.splits {
			t.Errorf("a %s of %d has %d splits, want %d", shape, n, sum, c.splits)
		}
	}
}

func TestSplitsAreThoseOfTryingEverySubset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		n := 3 + random.IntN(6)
		order, attachments := random.Perm(n), map[int][]int{}
		var edges [][]int
		for i := 1; i < n; i++ {
			earlier := func() (some []int) {
				for _, j := range random.Perm(i)[:min(i, 1+random.IntN(4)/2)] {
					some = append(some, order[j])
				}
				return some
			}
			if random.IntN(4) == 0 {
				attachments[order[i]] = earlier()
				continue
			}
			for range 1 + random.IntN(2) {
				edges = append(edges, append(earlier(), order[i]))
			}
		}
		g, got, want := graphOf(n, edges, attachments), tally{}, tally{}
		g.Splits(got, math.MaxInt)
		for s := Set(1); s <= g.All(); s++ {
			for a := (s - 1) & s; a > s&^a; a = (a - 1) & s {
				if want.Usable(a) && (g.Joinable(a, s&^a) || g.Joinable(s&^a, a)) {
					want.Split(a, s&^a)
				}
			}
			if got[s] != want[s] {
				t.Fatalf("edges %v, attachments %v: the set %b has %d splits, want %d", edges, attachments, s, got[s], want[s])
			}
		}
	}
}
