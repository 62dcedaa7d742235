package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
)

// world is a query, a layout and a model, simple enough to be worked out here with nothing of the product.
type world struct {
	rows    []float64
	copies  [][]int
	edges   []tie
	speed   [3]float64
	latency [3][3]float64
	// The model's prices: of a byte, of a row that is hashed or probes, and of a pair that is compared.
	perByte, perBuild, perProbe, perPair float64
}

// tie equates a column of two tables, which has this many values in both.
type tie struct {
	a, b   int
	values float64
}

func randomWorld(random *rand.Rand, tables int) world {
	price := func() float64 { return math.Pow(10, -3*random.Float64()) }
	w := world{perByte: price(), perBuild: price(), perProbe: price(), perPair: price() / 100}
	for a := range 3 {
		w.speed[a] = float64(1 + random.IntN(4))
		for b := range a {
			w.latency[a][b] = 300 * price()
			w.latency[b][a] = w.latency[a][b]
		}
	}
	for i := range tables {
		w.rows, w.copies = append(w.rows, float64(100+random.IntN(3000))), append(w.copies, random.Perm(3)[:1+random.IntN(5)/4])
		if i > 0 {
			w.edges = append(w.edges, tie{random.IntN(i), i, float64(50 + random.IntN(50))})
		}
	}
	if last := tables - 1; w.edges[last-1].a != 0 && tables < 5 && random.IntN(2) == 0 {
		w.edges = append(w.edges, tie{0, last, float64(2 + random.IntN(20))})
	}
	return w
}

func (w world) problem() problem {
	var yaml strings.Builder
	fmt.Fprintf(&yaml, "result: s0\nsites: {s0: {speed: %g}, s1: {speed: %g}, s2: {speed: %g}}\n", w.speed[0], w.speed[1], w.speed[2])
	fmt.Fprintf(&yaml, "network: {links: [{between: [s0, s1], latency: %v}, {between: [s0, s2], latency: %v}, {between: [s1, s2], latency: %v}]}\ntables:\n",
		w.latency[0][1], w.latency[0][2], w.latency[1][2])
	var from, where []string
	for i, rows := range w.rows {
		columns, sites := "v: integer", []string{}
		for j, e := range w.edges {
			columns += fmt.Sprintf(", k%d: {type: integer, distinct: %g}", j, e.values)
		}
		for _, site := range w.copies[i] {
			sites = append(sites, fmt.Sprint("s", site))
		}
		fmt.Fprintf(&yaml, "  t%d: {rows: %g, at: [%s], columns: {%s}}\n", i, rows, strings.Join(sites, ", "), columns)
		from = append(from, fmt.Sprint("t", i))
	}
	for j, e := range w.edges {
		where = append(where, fmt.Sprintf("t%d.k%d = t%d.k%[2]d", e.a, j, e.b))
	}
	return problem{yaml.String(), fmt.Sprintf("SELECT t0.v FROM %s WHERE %s", strings.Join(from, ", "), strings.Join(where, " AND "))}
}

func (w world) model() string {
	return fmt.Sprintf(`model random extends free {
		cost ship = link.latency + bytes * %v
		cost scan = rows / site.speed
		cost hash_join = (right.rows * %v + left.rows * %v) / site.speed
		cost nested_loop_join = left.rows * right.rows * %v / site.speed
	}`, w.perByte, w.perBuild, w.perProbe, w.perPair)
}

// size gives the rows of a set of tables, and the bytes of the columns that are still needed.
func (w world) size(set int) (rows, bytes float64) {
	rows, width := 1.0, 4*float64(set&1)
	for i, n := range w.rows {
		if set>>i&1 == 1 {
			rows *= n
		}
	}
	for _, e := range w.edges {
		switch set>>e.a&1 + set>>e.b&1 {
		case 2:
			rows /= e.values
		case 1:
			width += 4
		}
	}
	return rows, rows * width
}

// move gives the cost of taking a set's rows from one site to another, directly or by way of the third.
func (w world) move(set, from, to int) float64 {
	if from == to {
		return 0
	}
	_, bytes := w.size(set)
	by := 3 - from - to
	return min(w.latency[from][to]+bytes*w.perByte, w.latency[from][by]+w.latency[by][to]+2*bytes*w.perByte)
}

// outcome is where a plan ends, and what it costs.
type outcome struct {
	site int
	cost float64
}

// plans lists every tree for a set without a product, with every choice of copies and sites. None is dropped on the way.
func (w world) plans(set int) (all []outcome) {
	for i, rows := range w.rows {
		for _, site := range w.copies[i] {
			if set == 1<<i {
				all = append(all, outcome{site, rows / w.speed[site]})
			}
		}
	}
	for left := (set - 1) & set; left > 0; left = (left - 1) & set {
		right, tied := set&^left, false
		for _, e := range w.edges {
			tied = tied || left>>e.b&(right>>e.a)&1 == 1 || left>>e.a&(right>>e.b)&1 == 1
		}
		if !tied {
			continue
		}
		l, _ := w.size(left)
		r, _ := w.size(right)
		work, rights := min(r*w.perBuild+l*w.perProbe, l*r*w.perPair), w.plans(right)
		for _, x := range w.plans(left) {
			for _, y := range rights {
				for site, speed := range w.speed {
					all = append(all, outcome{site, x.cost + y.cost + w.move(left, x.site, site) + w.move(right, y.site, site) + work/speed})
				}
			}
		}
	}
	return all
}

func TestAutoFindsWhatBruteForceFinds(t *testing.T) {
	set, _ := load(t, "free", "semijoin", "use_merge_join")
	random := rand.New(rand.NewPCG(4, 1))
	for n := range 80 {
		w := randomWorld(random, 2+n%4)
		all, want, p := 1<<len(w.rows)-1, math.Inf(1), w.problem()
		for _, plan := range w.plans(all) {
			want = min(want, plan.cost+w.move(all, plan.site, 0))
		}
		model, err := costfns.Load(costfns.Options{Source: diag.Source{Name: "random.cost", Text: w.model()}, Operators: set.Operators})
		if err != nil {
			t.Fatal(err)
		}
		for _, small := range []int{len(w.rows), 0} { // with all splits in the memo, and by branch and bound
			if got := p.solve(t, set, model, Auto, func(s *search) { s.loader.Limits.Small = small }).Cost; math.Abs(got-want) > 1e-9*want {
				t.Fatalf("cost %g, want %g\n%s\n%s\n%s", got, want, p.catalog, p.query, w.model())
			}
		}
	}
}
