package compare

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/plan"
)

// Miss sets a subplan's estimated rows against its true ones.
type Miss struct {
	// Operator is the logical one at its top.
	Operator string
	// Tables has the aliases that it reads, sorted. One of which it reads only some fragments is followed by their names.
	Tables         []string
	Estimate, Rows float64
}

// Joins is one less than the number of tables.
func (m Miss) Joins() int { return len(m.Tables) - 1 }

// Ratio is the estimate over the true rows. Less than one row counts as one.
func (m Miss) Ratio() float64 { return max(m.Estimate, 1) / max(m.Rows, 1) }

// QError is the factor by which the estimate misses, either way.
func (m Miss) QError() float64 { return qError(m.Estimate, m.Rows) }

func newMiss(r *algebra.Rel, estimate, rows float64) Miss {
	read := map[*algebra.Source]map[string]bool{}
	for node := range r.All() {
		if node.Fragment != nil && read[node.Source] == nil {
			read[node.Source] = map[string]bool{}
		}
		if node.Fragment != nil {
			read[node.Source][node.Fragment.Name] = true
		}
	}
	m := Miss{Operator: r.Op.Logical().Name, Estimate: estimate, Rows: rows}
	for source, fragments := range read {
		name := source.Alias
		if len(fragments) < len(source.Table.Fragments) {
			name += fmt.Sprint(slices.Sorted(maps.Keys(fragments)))
		}
		m.Tables = append(m.Tables, name)
	}
	slices.Sort(m.Tables)
	return m
}

// planMisses takes one plan as it is priced with estimates and with true counts.
func planMisses(estimated, counted *plan.Node) (misses []Miss) {
	if counted.Shared {
		return nil
	}
	for i, input := range counted.Inputs {
		misses = append(misses, planMisses(estimated.Inputs[i], input)...)
	}
	if op := counted.Rel.Op.Logical(); counted.Counted && (op.IsJoin() || op == algebra.Select || op == algebra.Aggregate || op == algebra.Distinct) {
		misses = append(misses, newMiss(counted.Rel, estimated.Rows, counted.Rows))
	}
	return misses
}

// maxSubplans bounds the listing for a query of which only a few subplans were counted.
const maxSubplans = 20_000

// subplanMisses covers the counted subplans of the search that has only estimates. A file is judged on those that it gives.
func (t *trial) subplanMisses(ctx context.Context, estimator int, o *rewriter.Optimizer) (misses []Miss) {
	e := t.Estimators[estimator]
	q, err := t.read(o, t.query)
	var subplans []rewriter.Subplan
	if err == nil {
		subplans, err = o.Subplans(ctx, q, maxSubplans)
	}
	if errors.Is(err, rewriter.ErrTooManySubplans) {
		t.warn(fmt.Sprintf("the misses are those of the first %d subplans", maxSubplans))
	} else if err != nil {
		t.out.Failures = append(t.out.Failures, fmt.Errorf("the subplans under %s could not be listed: %w", e.Name, err))
	}
	for _, s := range subplans {
		rows, counted := t.judges[e.model][0].Count(s.Key)
		estimate, given := o.Count(s.Key)
		if e.counts == nil {
			// The size of a fragment is looked up, and would flatter the estimates.
			estimate, given = s.Estimate, s.Tables != nil || s.Query.Root.Op != algebra.Scan
		}
		if counted && given {
			misses = append(misses, newMiss(s.Query.Root, estimate, rows))
		}
	}
	return misses
}

// MissSpread sums up an estimator's misses on the subplans that have some number of joins.
type MissSpread struct {
	Joins, Subplans int
	// Low and High count the estimates that are less than half the true rows, and more than twice.
	Low, High int
	QError    Spread
}

func missSpreads(outcomes []*Outcome, estimator int) (spreads []MissSpread) {
	byJoins := map[int][]Miss{}
	for _, out := range outcomes {
		for _, m := range out.Misses[estimator] {
			byJoins[m.Joins()] = append(byJoins[m.Joins()], m)
		}
	}
	for _, joins := range slices.Sorted(maps.Keys(byJoins)) {
		s := MissSpread{Joins: joins, Subplans: len(byJoins[joins])}
		var factors []float64
		for _, m := range byJoins[joins] {
			if factors = append(factors, m.QError()); m.Ratio() < 0.5 {
				s.Low++
			} else if m.Ratio() > 2 {
				s.High++
			}
		}
		s.QError = spreadOf(factors)
		spreads = append(spreads, s)
	}
	return spreads
}
