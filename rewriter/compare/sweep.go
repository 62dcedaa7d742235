package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
)

const (
	// gridSteps is the number of pieces into which a range is cut before changes are looked for.
	gridSteps = 16
	// A change is narrowed down to precision times its value, or near zero to floor times the range.
	precision, floor = 1e-4, 1e-12
	// maxChanges is the most that are narrowed down for one query.
	maxChanges = 64
)

// Sweep varies one parameter of the contenders' models. It is safe to share between goroutines.
//
// It plans at each of its Values, and bisects between neighbours that have different plans. So it misses a plan only
// if that is best between two values at which one other plan is, which costs that are linear in the parameter rule out.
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
}

// Stretch is a range of values in which one plan is chosen.
type Stretch struct {
	From, To float64
	Plan     *Candidate
	// FromCost and ToCost are the plan's costs at either end.
	FromCost, ToCost float64
}

// Sweep prepares to vary a parameter, which each contender's model must have, from low to high.
func (c *Contest) Sweep(param string, low, high float64) (*Sweep, error) {
	if !(low < high) || math.IsInf(high-low, 0) {
		return nil, errors.New("a sweep goes from a lower number to a higher one")
	}
	s := &Sweep{Param: param, Logarithmic: low > 0 && high/low >= 100, contest: c, grid: make([][]*rewriter.Optimizer, len(c.Contenders))}
	for i := range gridSteps {
		s.Values = append(s.Values, s.between(low, high, float64(i)/gridSteps))
	}
	s.Values = append(s.Values, high)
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
	config, params := s.contest.Contenders[contender].Config, map[string]float64{}
	maps.Copy(params, config.Params)
	params[s.Param], config.Params = value, params
	return rewriter.New(config)
}

// Follow gives a query's course for each contender.
func (s *Sweep) Follow(ctx context.Context, query diag.Source) ([]*Course, error) {
	var courses []*Course
	for i, o := range s.contest.optimizers {
		// A mistake in the query is not to be blamed on a value.
		if _, err := o.Read(query); err != nil {
			return nil, err
		}
		f := &follower{Sweep: s, ctx: ctx, query: query, contender: i, course: &Course{Unit: o.Model().Unit}}
		if err := f.follow(); err != nil {
			return nil, err
		}
		courses = append(courses, f.course)
	}
	return courses, ctx.Err()
}

// follower works out one course.
type follower struct {
	*Sweep
	ctx       context.Context
	query     diag.Source
	contender int
	pool      candidates
	course    *Course
}

// probe is the plan that is chosen at one value.
type probe struct {
	value float64
	plan  *Candidate
}

func (f *follower) follow() error {
	var last probe
	for i, value := range f.Values {
		next, err := f.probe(value)
		if err != nil {
			return err
		}
		if i == 0 {
			f.course.Stretches = []Stretch{{From: next.value, To: f.Values[gridSteps], Plan: next.plan}}
		} else if err := f.bisect(last, next); err != nil {
			return err
		}
		last = next
	}
	return cmp.Or(f.priceGrid(), f.priceEnds())
}

func (f *follower) probe(value float64) (probe, error) {
	o, err := f.optimizer(f.contender, value)
	if err != nil {
		return probe{}, err
	}
	p, err := f.contest.optimize(f.ctx, o, f.query)
	if err != nil {
		return probe{}, fmt.Errorf("at %s = %g: %w", f.Param, value, err)
	}
	for _, warning := range p.Warnings {
		f.course.Warnings = appendNew(f.course.Warnings, warning)
	}
	candidate, _ := f.pool.add(p)
	return probe{value, candidate}, nil
}

// bisect records the changes of plan between two probes, in order.
func (f *follower) bisect(low, high probe) error {
	if low.plan == high.plan {
		return nil
	}
	enough := precision * max(math.Abs(low.value), math.Abs(high.value))
	if !f.Logarithmic {
		enough = max(enough, floor*(f.Values[gridSteps]-f.Values[0]))
	}
	spent := len(f.course.Stretches) > maxChanges
	if spent {
		f.course.Warnings = appendNew(f.course.Warnings, fmt.Sprintf("the plan changes more than %d times, and the later changes are placed only roughly", maxChanges))
	}
	if spent || high.value-low.value <= enough {
		f.change(roundest(low.value, high.value), high.plan)
		return nil
	}
	middle, err := f.probe(f.between(low.value, high.value, 0.5))
	if err != nil {
		return err
	}
	if err := f.bisect(low, middle); err != nil {
		return err
	}
	return f.bisect(middle, high)
}

// change ends the last stretch at a value, and gives the rest of the range to another plan.
func (f *follower) change(at float64, to *Candidate) {
	f.course.Stretches[len(f.course.Stretches)-1].To = at
	f.course.Stretches = append(f.course.Stretches, Stretch{From: at, To: f.Values[gridSteps], Plan: to})
}

func (f *follower) priceEnds() error {
	for i := range f.course.Stretches {
		s := &f.course.Stretches[i]
		var fromErr, toErr error
		s.FromCost, fromErr = f.costAt(s.Plan, s.From)
		if s.ToCost, toErr = f.costAt(s.Plan, s.To); fromErr != nil || toErr != nil {
			return cmp.Or(fromErr, toErr)
		}
	}
	return nil
}

func (f *follower) costAt(c *Candidate, value float64) (float64, error) {
	o, err := f.optimizer(f.contender, value)
	if err != nil {
		return 0, err
	}
	p, err := price(c, o)
	if err != nil {
		return 0, fmt.Errorf("at %s = %g: %w", f.Param, value, err)
	}
	return p.Cost, nil
}

// priceGrid names the plans in the order of their stretches, and prices each at every value of the grid.
func (f *follower) priceGrid() error {
	for _, s := range f.course.Stretches {
		f.course.Plans = appendNew(f.course.Plans, s.Plan)
	}
	for i, candidate := range f.course.Plans {
		candidate.Name = letters(i)
		for _, value := range f.Values {
			cost, err := f.costAt(candidate, value)
			if err != nil {
				return err
			}
			candidate.Costs = append(candidate.Costs, cost)
		}
	}
	setRegrets(f.course.Plans)
	return nil
}

// roundest gives the number of fewest digits from low to high.
func roundest(low, high float64) float64 {
	if low <= 0 && high >= 0 {
		return 0
	}
	for digits := 1; digits <= 17; digits++ {
		x, _ := strconv.ParseFloat(strconv.FormatFloat(low+(high-low)/2, 'g', digits, 64), 64)
		if low <= x && x <= high {
			return x
		}
	}
	return low
}
