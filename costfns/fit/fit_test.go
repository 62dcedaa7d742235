package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/planwright/planwright/costfns"
)

type values = map[string]float64

// problem makes runs of random sizes x and y, which measure what a formula gives under the true values, with noise.
func problem(runs int, noise float64, old, truth values, formula func(v values, x, y float64) float64) Problem {
	random := rand.New(rand.NewPCG(1, 2))
	var p Problem
	var xs, ys []float64
	for i := range runs {
		xs, ys = append(xs, 1e6*random.Float64()), append(ys, 10*random.Float64())
		p.Runs = append(p.Runs, Run{strconv.Itoa(i), formula(truth, xs[i], ys[i]) * math.Exp(noise*random.NormFloat64())})
	}
	for _, name := range []string{"a", "b", "c"} {
		p.Params = append(p.Params, costfns.Param{Name: name, Value: old[name]})
	}
	p.Price = func(v values) (costs []float64, _ error) {
		for i := range xs {
			costs = append(costs, formula(v, xs[i], ys[i]))
		}
		return costs, nil
	}
	return p
}

func TestSolve(t *testing.T) {
	old, truth := values{"a": 1e-8, "b": 1, "c": 2}, values{"a": 3e-7, "b": 0.05, "c": 2}
	for name, test := range map[string]struct {
		formula func(v values, x, y float64) float64
		c       Status
		with    []string
	}{
		"linear":     {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + v["c"]/10 }, Fitted, nil},
		"unused":     {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + 0.1 }, Unused, nil},
		"divisor":    {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + 0.1/v["c"] }, Nonlinear, nil},
		"kink":       {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + max(v["c"], 1)/10 }, Nonlinear, nil},
		"product":    {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*v["c"]*y }, Nonlinear, []string{"b"}},
		"same slope": {func(v values, x, y float64) float64 { return v["a"]*x + (v["b"]+v["c"]/100)*y }, Confounded, []string{"b"}},
		"tiny":       {func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + v["c"]*1e-8*math.Mod(x, 7) }, Weak, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := problem(60, 0.01, old, truth, test.formula)
			result, err := Solve(p)
			if err != nil {
				t.Fatal(err)
			}
			for _, got := range result.Params {
				if math.Abs(got.Value/truth[got.Name]-1) > 0.05 {
					t.Errorf("%+v, want %g", got, truth[got.Name])
				}
			}
			if c := result.Params[2]; c.Status != test.c || !slices.Equal(c.With, test.with) {
				t.Errorf("%+v, want %s with %v", c, test.c, test.with)
			}
			if _, worst := Factors(result.HeldOut, p.Runs); worst > 1.05 {
				t.Errorf("a run that was held out is missed by a factor of %g", worst)
			}
		})
	}
}

func plane(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y + v["c"] }

func TestNothingBecomesFree(t *testing.T) {
	result, err := Solve(problem(40, 0.01, values{"a": 1, "b": 1, "c": 1}, values{"a": 1e-6, "b": -0.01, "c": 1}, plane))
	if err != nil {
		t.Fatal(err)
	}
	if b := result.Params[1]; b.Status != Bounded || b.Value <= 0 || b.Value > 0.01 {
		t.Errorf("%+v, want a small positive bound", b)
	}
}

func TestHeldOutRunsAreNotSeen(t *testing.T) {
	p := problem(10, 0, values{"a": 1, "b": 1, "c": 1}, values{"a": 1e-6, "b": 0.1, "c": 1}, plane)
	want := p.Runs[3].Measured
	p.Runs[3].Measured /= 2
	result, err := Solve(p)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(result.HeldOut[3]/want-1) > 1e-6 || result.After[3] > 0.95*want {
		t.Errorf("held out %g and fitted %g, where the other runs say %g", result.HeldOut[3], result.After[3], want)
	}
}

func TestAValueThatRestsOnOneGroup(t *testing.T) {
	ones := values{"a": 1, "b": 1, "c": 1}
	p := problem(20, 0.01, ones, values{"a": 1e-6, "b": 0.1, "c": 1}, func(v values, x, y float64) float64 { return v["a"]*x + v["b"]*y })
	price := p.Price
	p.Price = func(v values) ([]float64, error) {
		costs, err := price(v)
		costs[7] += v["c"]
		return costs, err
	}
	p.Runs[7].Measured += 2
	result, err := Solve(p)
	if err != nil {
		t.Fatal(err)
	}
	if a, c := result.Params[0], result.Params[2]; a.RestsOn != "" || c.Status != Fitted || c.RestsOn != "7" {
		t.Errorf("got %+v and %+v", a, c)
	}
}

func TestFewRuns(t *testing.T) {
	ones := values{"a": 1, "b": 1, "c": 1}
	if _, err := Solve(problem(1, 0, ones, ones, plane)); err == nil {
		t.Error("one run was fitted")
	}
	result, err := Solve(problem(2, 0.1, ones, ones, plane))
	if err != nil {
		t.Fatal(err)
	}
	if fitted := slices.DeleteFunc(result.Params, func(p Estimate) bool { return p.Status != Fitted }); len(fitted) > 1 {
		t.Errorf("two runs determine %+v", fitted)
	}
}

// At the optimum no weight can move so as to lower the error.
func TestNonNegativeIsOptimal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		rows, vectors := 1+random.IntN(12), make([][]float64, 2+random.IntN(8))
		for j := range vectors {
			for range rows {
				vectors[j] = append(vectors[j], random.NormFloat64())
			}
		}
		target, columns := vectors[0], vectors[1:]
		weights := nonNegative(columns, target)
		for j, weight := range weights {
			gain := floats.Dot(columns[j], remainder(columns, weights, target))
			if weight < 0 || gain > 1e-6 || weight > 0 && gain < -1e-6 {
				t.Fatalf("weight %g with gradient %g, for %v", weight, gain, vectors)
			}
		}
	}
}
