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

	// The rest is zero in a plain world. A link has a toll for each byte, a sender is paid for packing each, and one site
	// takes longer to hash and has a fee for receiving.
	toll         [3][3]float64
	packing, fee float64
	odd          int
	// A nested loop pays for its right input this many times more. The query asks for limit rows.
	rescans, limit float64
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

func (w world) withAllFacts(random *rand.Rand) world {
	w.packing, w.fee, w.odd = w.perByte*4*random.Float64(), 3*random.Float64(), random.IntN(3)
	w.rescans, w.limit = random.Float64()/2, float64(1+random.IntN(1<<random.IntN(12)))
	for a := range 3 {
		for b := range a {
			w.toll[a][b] = w.perByte * float64(random.IntN(3))
			w.toll[b][a] = w.toll[a][b]
		}
	}
	if random.IntN(2) == 0 { // then only those facts tell the links apart
		w.latency = [3][3]float64{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}
	}
	return w
}

func (w world) problem() problem {
	var yaml strings.Builder
	fmt.Fprintf(&yaml, "result: s0\nsites: {s0: {speed: %g}, s1: {speed: %g}, s2: {speed: %g}}\n", w.speed[0], w.speed[1], w.speed[2])
	yaml.WriteString("network:\n  latency: 1\n  custom: {toll: 0}\n  links:\n")
	for a := range 3 {
		for b := range a {
			fmt.Fprintf(&yaml, "    - {between: [s%d, s%d], latency: %v, custom: {toll: %v}}\n", a, b, w.latency[a][b], w.toll[a][b])
		}
	}
	yaml.WriteString("tables:\n")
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
	query := fmt.Sprintf("SELECT t0.v FROM %s WHERE %s", strings.Join(from, ", "), strings.Join(where, " AND "))
	if w.limit > 0 {
		query += fmt.Sprint(" LIMIT ", w.limit)
	}
	return problem{yaml.String(), query}
}

func (w world) model() string {
	if w.limit > 0 {
		return fmt.Sprintf(`model random extends free {
			let extra = site.name == "s%d" ? %v : 0
			let build = right.rows * %v * (1 + extra) / site.speed
			cost ship = link.latency + bytes * (%v + link.custom.toll + %v / sender.speed) + 100 * extra
			cost scan = rows / site.speed
			cost hash_join = build + left.rows * %v / site.speed
			cost nested_loop_join = left.rows * right.rows * %v / site.speed + %v * right.cost
			startup scan = cost / 100
			startup hash_join = left.startup + right.cost + build
			startup nested_loop_join = left.startup + right.cost
			share limit = count / input.rows
		}`, w.odd, w.fee, w.perBuild, w.perByte, w.packing, w.perProbe, w.perPair, w.rescans)
	}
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

func (w world) extra(site int) float64 {
	if site == w.odd {
		return w.fee
	}
	return 0
}

// outcome is where a plan ends, and what all its rows and the first of them cost.
type outcome struct {
	site          int
	cost, startup float64
}

// move takes some bytes to a site, directly or by way of the third.
func (w world) move(o outcome, bytes float64, to int) outcome {
	if o.site == to {
		return o
	}
	hop := func(from, to int) float64 {
		return w.latency[from][to] + bytes*(w.perByte+w.toll[from][to]+w.packing/w.speed[from]) + 100*w.extra(to)
	}
	by := 3 - o.site - to
	cost := o.cost + min(hop(o.site, to), hop(o.site, by)+hop(by, to))
	return outcome{to, cost, cost}
}

// plans lists every tree for a set without a product, with every choice of copies and sites. None is dropped on the way.
func (w world) plans(set int) (all []outcome) {
	for i, rows := range w.rows {
		for _, site := range w.copies[i] {
			if cost := rows / w.speed[site]; set == 1<<i {
				all = append(all, outcome{site, cost, cost / 100})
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
		l, leftBytes := w.size(left)
		r, rightBytes := w.size(right)
		rights := w.plans(right)
		for _, x := range w.plans(left) {
			for _, y := range rights {
				for site, speed := range w.speed {
					x, y, build := w.move(x, leftBytes, site), w.move(y, rightBytes, site), r*w.perBuild*(1+w.extra(site))/speed
					hashed := outcome{site, x.cost + y.cost + build + l*w.perProbe/speed, x.startup + y.cost + build}
					looped := outcome{site, x.cost + y.cost*(1+w.rescans) + l*r*w.perPair/speed, x.startup + y.cost}
					if w.limit > 0 {
						all = append(all, hashed, looped)
					} else {
						all = append(all, outcome{site: site, cost: min(hashed.cost, looped.cost)})
					}
				}
			}
		}
	}
	return all
}

// cheapest gives the least that the answer costs at the first site. A limit may run at any.
func (w world) cheapest() float64 {
	all, least := 1<<len(w.rows)-1, math.Inf(1)
	rows, bytes := w.size(all)
	share := 1.0
	if w.limit > 0 {
		share = min(w.limit/rows, 1)
	}
	for _, plan := range w.plans(all) {
		plan.cost = plan.startup + share*(plan.cost-plan.startup) // a shipment below the limit would only send more
		least = min(least, w.move(plan, share*bytes, 0).cost)
	}
	return least
}

func TestAutoFindsWhatBruteForceFinds(t *testing.T) {
	set, _ := load(t, "free", "semijoin", "use_merge_join")
	random := rand.New(rand.NewPCG(4, 1))
	for n := range 200 {
		w := randomWorld(random, 2+n%4)
		if n >= 80 {
			w = randomWorld(random, 2+n%3).withAllFacts(random)
		}
		want, p := w.cheapest(), w.problem()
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
