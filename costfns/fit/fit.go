package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/costfns"
)

// Problem is a set of measured runs, and the model that is to explain them.
type Problem struct {
	// Params are those to fit, with the values that they have now.
	Params []costfns.Param
	Runs   []Run
	// Price gives the cost of each run when the parameters have some values.
	Price func(values map[string]float64) ([]float64, error)
}

// Run is one measurement.
type Run struct {
	// Group is the same for runs that are held out together, such as the plans of one query.
	Group    string
	Measured float64
}

// Status says what the runs tell of a parameter.
type Status string

// A parameter that is not Fitted or Bounded keeps its value.
const (
	// Fitted means that the runs determine it.
	Fitted Status = "fitted"
	// Bounded means that the runs cannot tell it from zero, but show that it was too high.
	Bounded Status = "bounded"
	// Weak means that its effect is lost in the scatter of the runs, or that they are too few.
	Weak Status = "weak"
	// Confounded means that other parameters have just the same effect on these runs.
	Confounded Status = "confounded"
	// Unused means that no run's cost depends on it.
	Unused Status = "unused"
	// Nonlinear means that the cost is not linear in it, or that it multiplies another.
	Nonlinear Status = "nonlinear"
)

// Estimate is what became of one parameter.
type Estimate struct {
	Name       string
	Old, Value float64
	// Error is the standard error of a value that is Fitted.
	Error  float64
	Status Status
	// With names the parameters that it is confounded with, or multiplies.
	With []string
	// RestsOn names the group, if there is one, that gives nearly all the evidence for a value that is Fitted.
	RestsOn string
}

// Finding says in words what the runs tell of the parameter.
func (e Estimate) Finding() string {
	others := strings.Join(e.With, ", ")
	switch e.Status {
	case Fitted:
		if e.RestsOn != "" {
			return "fitted, but hardly checked: it rests on " + strconv.Quote(e.RestsOn) + " alone"
		}
		return fmt.Sprintf("fitted, give or take %.0f%%", 100*e.Error/e.Value)
	case Bounded:
		return "not determined: lowered to the most that the runs allow"
	case Confounded:
		return "not determined: the runs cannot tell it from " + others
	case Unused:
		return "not determined: no run's cost depends on it"
	case Nonlinear:
		if others != "" {
			return "not fitted: the cost is not linear in it together with " + others
		}
		return "not fitted: the cost is not linear in it"
	default:
		return "not determined: too few runs, or too little effect on them"
	}
}

// Result is a fit, and the cost that each run is given.
type Result struct {
	Params []Estimate
	// Before is by the old values and After by the new. HeldOut is by fits that did not see the run's group.
	Before, After, HeldOut []float64
}

// maxFolds is into how many parts the groups are cut to be held out.
const maxFolds = 10

// Solve fits the parameters to all runs. It needs at least two groups.
func Solve(p Problem) (*Result, error) {
	folds, count := assignFolds(p.Runs)
	if count < 2 {
		return nil, errors.New("a fit needs the runs of two queries or more, so that some can be held out")
	}
	for _, run := range p.Runs {
		if !(run.Measured > 0) || math.IsInf(run.Measured, 0) {
			return nil, fmt.Errorf("a run of %s measured %g, and must be positive and finite", run.Group, run.Measured)
		}
	}
	d, err := linearize(p)
	if err != nil {
		return nil, err
	}
	outside := func(fold int) (runs []int) {
		for i := range p.Runs {
			if folds[i] != fold {
				runs = append(runs, i)
			}
		}
		return runs
	}
	result := &Result{Params: d.estimate(outside(-1)), Before: d.base, HeldOut: make([]float64, len(p.Runs))}
	for i := range p.Runs {
		result.After = append(result.After, d.cost(i, result.Params))
	}
	for fold := range count {
		params := d.estimate(outside(fold))
		for i := range p.Runs {
			if folds[i] == fold {
				result.HeldOut[i] = d.cost(i, params)
			}
		}
	}
	return result, nil
}

// assignFolds deals the groups out in turn.
func assignFolds(runs []Run) (folds []int, count int) {
	of := map[string]int{}
	for _, run := range runs {
		if _, seen := of[run.Group]; !seen {
			of[run.Group] = len(of) % maxFolds
		}
		folds = append(folds, of[run.Group])
	}
	return folds, min(len(of), maxFolds)
}

// Factors gives the median and the largest factor by which costs miss the measurements, either way.
// A cost of zero misses by infinity.
func Factors(costs []float64, runs []Run) (median, worst float64) {
	factors := make([]float64, len(runs))
	for i, run := range runs {
		factors[i] = max(costs[i]/run.Measured, run.Measured/costs[i])
	}
	slices.Sort(factors)
	n := len(factors)
	return (factors[(n-1)/2] + factors[n/2]) / 2, factors[n-1]
}
