package rewriter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/internal/subplan"
	"github.com/planwright/planwright/rewriter/trace"
)

// Subplan is a part of a query whose rows the search needs.
type Subplan struct {
	Key costfns.Key
	// Query gives its rows, from fragments.
	Query *algebra.Query
	// Tables has its aliases, if it is an inner join of whole tables that they name.
	Tables []string
	// Estimate is the model's, with no counts.
	Estimate float64
}

// ErrTooManySubplans says that a query has more subplans than were asked for.
var ErrTooManySubplans = errors.New("the query has too many subplans")

// Subplans lists, each once, the subplans that can have a count and that the search considers, with every connected set
// of a join's tables. What else it considers depends on the rows, so there may be more once these have counts. Past
// the limit, it gives those so far and [ErrTooManySubplans].
func (o *Optimizer) Subplans(ctx context.Context, q *algebra.Query, limit int) (list []Subplan, err error) {
	defer formula.Recover(&err)
	ctx = trace.NewContext(ctx, nil)
	local, _, _, err := o.localize(ctx, q)
	if err != nil {
		return nil, err
	}
	aliases, expander, estimator := subplan.NewAliases(local.Root), subplan.Expander{}, o.model.NewEstimator()
	var observed costfns.Counts
	if o.options.Counts != nil {
		observed = *o.options.Counts
	}
	seen, stop := map[costfns.Key]bool{}, &diag.Error{}
	observed.Observe = func(key costfns.Key, node *algebra.Rel) {
		if seen[key] {
			return
		}
		seen[key] = true
		tree := expander.Tree(node)
		tables := aliases.Of(tree, key)
		if tables == nil && followsFromInputs(tree) {
			return
		} else if len(list) >= limit {
			panic(stop) // as a formula that fails ends a search
		}
		list = append(list, Subplan{key, q.WithRoot(tree), tables, estimator.Rows(tree)})
	}
	if _, err = o.Trusting(&observed).OptimizeQuery(ctx, q); errors.Is(err, stop) {
		err = fmt.Errorf("%w: more than %d", ErrTooManySubplans, limit)
	}
	return list, err
}

func followsFromInputs(r *algebra.Rel) bool {
	return r.Op == algebra.UnionAll || r.Op == algebra.Aggregate && len(r.Subs[0]) == 0
}

// SQL gives a statement on the global schema, for PostgreSQL, that counts the subplan's rows; or "" if a fragment that it
// reads has no such form.
func (s Subplan) SQL() string {
	root := subplan.Global(s.Query.Root)
	if root == nil {
		return ""
	}
	text, err := sqlgen.Query(counting(s.Query.WithRoot(root)), sqlgen.PostgreSQL)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(text)
}

// Counting gives the query whose one value is the number of the subplan's rows.
func (s Subplan) Counting() *algebra.Query { return counting(s.Query) }

func counting(q *algebra.Query) *algebra.Query {
	count := algebra.NewAgg("count", 0)
	column := q.Columns.Derived(algebra.MixText(0, "the rows of a subplan"), "", "count", count.Type)
	root := algebra.New(algebra.Aggregate, algebra.Subs{nil, {algebra.Define(column, count)}}, q.Root)
	return &algebra.Query{Root: root, Output: []algebra.Output{{Name: "count", Column: column}}, Columns: q.Columns}
}
