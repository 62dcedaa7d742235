package compare

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

// gridSteps is the number of pieces into which a range is cut before changes are looked for.
const gridSteps = 16

// Sweep varies one parameter of the contenders' models. It is safe to share between goroutines.
//
// It plans at each of its Values, and again wherever the costs of two neighbouring plans meet. A plan that was found at
// one value competes at all. So it misses a plan only if the search never finds it, or if that is best between two
// values at which one other plan is, which costs that are linear in the parameter rule out.
type Sweep struct {
	Param  string
	Values []float64
	// Logarithmic says that the Values have equal ratios, not equal differences.
	Logarithmic bool

	contest *Contest
	// grid has an optimizer for each contender and value.
	grid [][]*rewriter.Optimizer
}

// Course is what becomes of one contender's plan for a query as the parameter grows.
type Course struct {
	Unit string
	// Plans are the distinct ones, each priced at the sweep's Values.
	Plans     []*Candidate
	Stretches []Stretch
	Warnings  []string
	// Unaffected says that the contender's model lacks the parameter, so that it has one plan at one cost.
	Unaffected bool
	// Failures say which plan could not be run.
	Failures []error
}

// Stretch is a range of values in which one plan is the cheapest.
type Stretch struct {
	From, To float64
	Plan     *Candidate
	// FromCost and ToCost are the plan's costs at either end.
	FromCost, ToCost float64
	// Regret is the most that the search's own choice cost here, over Plan. Above 1, the search missed Plan at some value.
	Regret float64
	// Run is the plan's run of median time, if the contest measures.
	Run *run.Result
}

// Sweep prepares to vary a parameter, which some contender's model must have, from low to high.
func (c *Contest) Sweep(param string, low, high float64) (*Sweep, error) {
	if !(low < high) || math.IsInf(high-low, 0) {
		return nil, errors.New("a sweep goes from a lower number to a higher one")
	}
	s := &Sweep{Param: param, Logarithmic: low > 0 && high/low >= 100, contest: c, grid: make([][]*rewriter.Optimizer, len(c.Contenders))}
	for i := range gridSteps {
		s.Values = append(s.Values, s.between(low, high, float64(i)/gridSteps))
	}
	s.Values = append(s.Values, high)
	if !slices.ContainsFunc(c.optimizers, s.affects) {
		_, err := s.load(0, low) // says that there is no such parameter, and names one like it
		return nil, err
	}
	for i := range c.Contenders {
		for _, value := range s.Values {
			o, err := s.optimizer(i, value)
			if err != nil {
				return nil, err
			}
			s.grid[i] = append(s.grid[i], o)
		}
	}
	return s, nil
}

func (s *Sweep) between(low, high, share float64) float64 {
	if s.Logarithmic {
		return math.Pow(low, 1-share) * math.Pow(high, share)
	}
	return low + (high-low)*share
}

func (s *Sweep) optimizer(contender int, value float64) (*rewriter.Optimizer, error) {
	if i := slices.Index(s.Values, value); i >= 0 && i < len(s.grid[contender]) {
		return s.grid[contender][i], nil
	}
	if o := s.contest.optimizers[contender]; !s.affects(o) {
		return o, nil
	}
	return s.load(contender, value)
}

func (s *Sweep) affects(o *rewriter.Optimizer) bool {
	return slices.ContainsFunc(o.Model().Params, func(p costfns.Param) bool { return p.Name == s.Param })
}

func (s *Sweep) load(contender int, value float64) (*rewriter.Optimizer, error) {
	config, params := s.contest.Contenders[contender].Config, map[string]float64{}
	maps.Copy(params, config.Params)
	params[s.Param], config.Params = value, params
	return rewriter.New(config)
}

// Follow gives a query's course for each contender. A plan has the same name in all of them, and is run for one only.
func (s *Sweep) Follow(ctx context.Context, query diag.Source) ([]*Course, error) {
	var courses []*Course
	names, runs := map[string]string{}, map[string]*run.Result{}
	for i, o := range s.contest.optimizers {
		// A mistake in the query is not to be blamed on a value.
		if _, err := o.Read(query); err != nil {
			return nil, err
		}
		e := newEnvelope(ctx, s, i, query)
		course, err := e.course()
		if err != nil {
			return nil, err
		}
		for _, c := range course.Plans {
			if c.Name = names[c.Text]; c.Name != "" {
				continue
			}
			c.Name = letters(len(names))
			if names[c.Text] = c.Name; s.contest.runner == nil {
				continue
			}
			if runs[c.Text], err = Measure(ctx, s.contest.runner, e.plans[c], s.contest.options.Runs); err != nil {
				course.Failures = append(course.Failures, fmt.Errorf("plan %s did not run: %w", c.Name, err))
			}
		}
		var answers []int64
		for j, stretch := range course.Stretches {
			if r := runs[stretch.Plan.Text]; r != nil {
				course.Stretches[j].Run, answers = r, appendNew(answers, rowsOf(r))
			}
		}
		course.Warnings, courses = append(course.Warnings, disagreement(answers)...), append(courses, course)
	}
	return courses, ctx.Err()
}
