package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// dependent is the share of a column that others may leave unexplained, for it still to be a combination of them.
const dependent = 1e-6

// system is one fit. Each run is a row, divided by what it measured.
type system struct {
	params []Estimate
	// free has the parameters that are still to be fitted.
	free    []int
	columns [][]float64
	// missed is what the old values leave unexplained.
	missed []float64
}

// estimate fits the parameters to some of the runs. It takes out those that cannot be determined one at a time,
// since each that goes leaves the others better determined.
func (d *design) estimate(runs []int) []Estimate {
	s := &system{params: slices.Clone(d.params), columns: make([][]float64, len(d.params))}
	for _, i := range runs {
		s.missed = append(s.missed, 1-d.base[i]/d.Runs[i].Measured)
		for j := range s.columns {
			s.columns[j] = append(s.columns[j], d.slopes[j][i]/d.Runs[i].Measured)
		}
	}
	for j := range s.params {
		switch {
		case s.params[j].Status != "":
		case floats.Norm(s.columns[j], 2) == 0:
			s.params[j].Status = Unused
		default:
			s.free = append(s.free, j)
		}
	}
	for s.dropConfounded() || s.dropWeak() {
		continue
	}
	for _, j := range s.free {
		evidence, _ := s.own(j)
		s.params[j].RestsOn = d.soleWitness(runs, evidence)
	}
	return s.params
}

// soleWitness gives the group that has nearly all of the evidence for a parameter, or "". The parameter then takes up
// whatever the model lacks for that group, and its standard error does not show it.
func (d *design) soleWitness(runs []int, evidence []float64) string {
	const nearlyAll = 0.8
	shares, total := map[string]float64{}, floats.Dot(evidence, evidence)
	for at, i := range runs {
		group := d.Runs[i].Group
		if shares[group] += evidence[at] * evidence[at]; shares[group] > nearlyAll*total {
			return group
		}
	}
	return ""
}

func without(list []int, j int) []int {
	return slices.DeleteFunc(slices.Clone(list), func(k int) bool { return k == j })
}

// solve fits some parameters while the others keep the values that they have.
func (s *system) solve(free []int) (values []float64, residual float64) {
	target := slices.Clone(s.missed)
	for j, p := range s.params {
		if slices.Contains(free, j) {
			floats.AddScaled(target, p.Old, s.columns[j])
		} else if p.Value != p.Old {
			floats.AddScaled(target, p.Old-p.Value, s.columns[j])
		}
	}
	values = nonNegative(pick(s.columns, free), target)
	return values, floats.Norm(remainder(pick(s.columns, free), values, target), 2)
}

// own gives the part of a column that the other free ones cannot imitate, and those that imitate it.
func (s *system) own(j int) (part []float64, imitators []string) {
	others := without(s.free, j)
	weights := leastSquares(pick(s.columns, others), s.columns[j])
	for at, k := range others {
		if math.Abs(weights[at])*floats.Norm(s.columns[k], 2) > dependent*floats.Norm(s.columns[j], 2) {
			imitators = append(imitators, s.params[k].Name)
		}
	}
	return remainder(pick(s.columns, others), weights, s.columns[j]), imitators
}

// dropConfounded takes out a parameter that is a combination of others: the one whose old value does the least harm,
// or else the last.
func (s *system) dropConfounded() bool {
	best, least, with := -1, math.Inf(1), []string(nil)
	for _, j := range s.free {
		part, imitators := s.own(j)
		if floats.Norm(part, 2) > dependent*floats.Norm(s.columns[j], 2) {
			continue
		}
		if _, residual := s.solve(without(s.free, j)); residual <= least+dependent {
			best, least, with = j, residual, imitators
		}
	}
	if best < 0 {
		return false
	}
	// With fewer runs than parameters, any is a combination of the rest.
	if s.params[best].Status = Weak; len(with) < len(s.missed) {
		s.params[best].Status, s.params[best].With = Confounded, with
	}
	s.free = without(s.free, best)
	return true
}

// dropWeak takes out the parameter that is the least surely above zero, unless each is a standard error above it.
// Then the fit is done.
func (s *system) dropWeak() bool {
	values, residual := s.solve(s.free)
	scatter := math.Inf(1)
	if spare := len(s.missed) - len(s.free); spare > 0 {
		scatter = max(residual/math.Sqrt(float64(spare)), dependent)
	}
	errs, weakest, least := make([]float64, len(s.free)), -1, 1.0
	for at, j := range s.free {
		part, _ := s.own(j)
		errs[at] = scatter / floats.Norm(part, 2)
		if sureness := values[at] / errs[at]; sureness <= least {
			weakest, least = at, sureness
		}
	}
	if weakest < 0 {
		for at, j := range s.free {
			s.params[j].Value, s.params[j].Error, s.params[j].Status = values[at], errs[at], Fitted
		}
		return false
	}
	p := &s.params[s.free[weakest]]
	if p.Status = Weak; values[weakest]+errs[weakest] < p.Old {
		p.Status, p.Value = Bounded, values[weakest]+errs[weakest]
	}
	s.free = without(s.free, s.free[weakest])
	return true
}
