package fit

import (
	"cmp"
	"math"
	"slices"
)

// rounding is the relative difference up to which two costs are the same.
const rounding = 1e-9

// design has each run's cost as a linear function of the parameters.
type design struct {
	Problem
	// params has the old values, and a status for those that no choice of runs can fit.
	params []Estimate
	// base is the costs at the old values, and slopes[j][i] what one more of parameter j adds to run i.
	base   []float64
	slopes [][]float64
}

func linearize(p Problem) (*design, error) {
	d := &design{Problem: p, slopes: make([][]float64, len(p.Params))}
	for _, param := range p.Params {
		d.params = append(d.params, Estimate{Name: param.Name, Old: param.Value, Value: param.Value})
	}
	var err error
	if d.base, err = d.price(d.params); err != nil {
		return nil, err
	}
	var linear []int
	for j := range d.params {
		if !d.findSlope(j) {
			d.params[j].Status = Nonlinear
			continue
		}
		// Of two parameters that multiply each other, the first can be fitted while the second stays.
		if !d.holdsAt(d.raised(append(slices.Clip(linear), j)...)) {
			d.params[j].Status = Nonlinear
			for _, k := range linear {
				if !d.holdsAt(d.raised(k, j)) {
					d.params[j].With = append(d.params[j].With, d.params[k].Name)
				}
			}
			continue
		}
		linear = append(linear, j)
	}
	return d, nil
}

// findSlope reports whether the costs lie on a line from well below a parameter's value to far above.
func (d *design) findSlope(j int) bool {
	d.slopes[j] = make([]float64, len(d.Runs))
	at := d.raised(j)
	far, err := d.price(at)
	if err != nil {
		return false
	}
	reach := at[j].Value - at[j].Old
	for i := range far {
		if !same(far[i], d.base[i]) {
			d.slopes[j][i] = (far[i] - d.base[i]) / reach
		}
	}
	for _, value := range []float64{at[j].Old / 1000, at[j].Old + reach/1000} {
		if at[j].Value = value; !d.holdsAt(at) {
			return false
		}
	}
	return true
}

// raised gives the old values, with some of them much higher.
func (d *design) raised(which ...int) []Estimate {
	params := slices.Clone(d.params)
	for _, j := range which {
		params[j].Value += 1000 * cmp.Or(math.Abs(params[j].Old), 1e-3)
	}
	return params
}

// holdsAt reports whether the slopes give what the model does. A model that fails there is not linear either.
func (d *design) holdsAt(params []Estimate) bool {
	costs, err := d.price(params)
	for i, cost := range costs {
		if math.Abs(cost-d.cost(i, params)) > 100*rounding*max(cost, d.base[i]) {
			return false
		}
	}
	return err == nil
}

func same(a, b float64) bool { return math.Abs(a-b) <= rounding*max(a, b) }

func (d *design) price(params []Estimate) ([]float64, error) {
	values := map[string]float64{}
	for _, p := range params {
		values[p.Name] = p.Value
	}
	return d.Price(values)
}

// cost gives a run's cost by the slopes.
func (d *design) cost(run int, params []Estimate) float64 {
	cost := d.base[run]
	for j, p := range params {
		if p.Value != p.Old {
			cost += d.slopes[j][run] * (p.Value - p.Old)
		}
	}
	return max(cost, 0)
}
