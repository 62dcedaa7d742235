package joinorder

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/budget"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// Loader puts one query into a memo.
type Loader struct {
	Laws    *Laws
	Memo    *memo.Memo
	Planner *physical.Planner
	Pricer  *pricing.Pricer
	Machine *rules.Machine
	Budget  *budget.Budget
	Limits  Limits

	// At is the site where the result is wanted, or [pricing.NoSite].
	At int
	// Products allows them in a connected query.
	Products bool
	// TreeFirst keeps only the order that is the best if shipping is free.
	TreeFirst bool
	// Unordered enumerates nothing: the joins stay in the order of their conditions, for rules to work on.
	Unordered bool
	// EstimatesAll has every set that can be joined estimated, also those that bounds or a strategy would pass over.
	EstimatesAll bool
	// Choose, if set, takes the enumerator's place, and gives the group of a block.
	Choose func(*Block) *memo.Group

	// Pruned says that some splits did not enter the memo.
	Pruned bool
	// Bounded lists the rules that a bound has kept from some.
	Bounded []*rules.Rule
	// Operators are those that the query has.
	Operators []*algebra.Op
}

// Limits say how much work one block may take.
type Limits struct {
	// Tries is for listing the splits, and Pricing for pricing them. They are counted only once Uncounted have been priced,
	// since bounds often leave few.
	Tries, Pricing, Uncounted int
	// A block keeps all its splits if it has up to Small relations, or is scattered and has up to Scattered splits. For a
	// rule that states no bound, it keeps up to Kept.
	Small, Scattered, Kept int
	// A block of more than Large relations has only LargeTries: bounds cut little off a long chain of joins.
	Large, LargeTries int
}

// UsualLimits are those of a search.
var UsualLimits = Limits{Tries: 1_000_000, Pricing: 600_000, Uncounted: 25_000, Small: 6, Scattered: 600, Kept: 25_000, Large: 20, LargeTries: 5_000}

// position says what stands above a tree.
type position struct {
	// beside says that it is one of several inputs of something, and condensed that something aggregates or cuts its rows.
	beside, condensed bool
	// cut says that a limit may stop reading before its last row.
	cut bool
}

// Load gives the group of a query.
func (l *Loader) Load(root *algebra.Rel) *memo.Group {
	l.Operators = []*algebra.Op{algebra.Project}
	for r := range root.All() {
		if !slices.Contains(l.Operators, r.Op) {
			l.Operators = append(l.Operators, r.Op)
		}
	}
	return l.load(root, root.ColumnSet(), position{})
}

func (l *Loader) load(r *algebra.Rel, needed algebra.ColSet, at position) *memo.Group {
	// Where attachments would tie together parts that no conjunct connects, they stay as they are written.
	for _, attach := range []bool{true, false} {
		if !l.movable(r, attach) {
			break
		}
		f := factors{Loader: l, attach: attach}
		output := l.Memo.Kept(r, needed)
		f.add(r, output)
		if graph := hypergraph.New(f.vertices, f.conjuncts, l.Products); graph != nil {
			if g := l.loadComponents(graph.Components(), output, at); g != nil {
				return g
			}
		}
	}
	below := position{at.beside || len(r.Inputs) > 1, at.condensed || r.Op != algebra.Project && r.Op != algebra.Sort, l.cuts(r, at)}
	return l.Memo.InsertOver(r, needed, func(input *algebra.Rel, needed algebra.ColSet) *memo.Group {
		g := l.load(input, needed, below)
		g.Vertex = g.Vertex || r.Op.IsJoin()
		return g
	})
}

// cuts reports whether an operator's inputs are under a row goal. A sort passes one on, since its input may have the order.
func (l *Loader) cuts(r *algebra.Rel, at position) bool {
	return l.Pricer.MayStopEarly(r) || at.cut && (r.Op == algebra.Sort || r.Op == algebra.Project || l.Pricer.Model.Pipelines(r.Op.Logical()))
}

// movable reports whether the laws apply to a join: each conjunct reads both inputs and nothing else.
func (l *Loader) movable(r *algebra.Rel, attach bool) bool {
	if !slices.Contains(l.Laws.movable, r.Op) || r.Op != algebra.Join && (!attach || len(r.Subs[0]) == 0) {
		return false
	}
	left, right := r.Inputs[0].ColumnSet(), r.Inputs[1].ColumnSet()
	return !slices.ContainsFunc(r.Subs[0], func(c *algebra.Scalar) bool {
		return c.IsVolatile() || !c.Reads().Intersects(left) || !c.Reads().Intersects(right) || !c.Reads().Minus(left).SubsetOf(right)
	})
}

// factors gathers a block's vertices, which are not yet loaded, and its conjuncts.
type factors struct {
	*Loader
	attach    bool
	vertices  []hypergraph.Vertex
	conjuncts algebra.List
}

func (f *factors) add(r *algebra.Rel, needed algebra.ColSet) {
	switch needed = needed.Intersection(r.ColumnSet()); {
	case f.Memo.Absorbs(r, needed):
		f.add(r.Inputs[0], needed)
	case !f.movable(r, f.attach):
		f.vertices = append(f.vertices, hypergraph.Vertex{Rel: r, Columns: f.Memo.Kept(r, needed), Op: algebra.Join})
	case r.Op == algebra.Join:
		f.add(r.Inputs[0], needed.Union(r.Reads()))
		f.add(r.Inputs[1], needed.Union(r.Reads()))
		f.conjuncts = append(f.conjuncts, r.Subs[0]...)
	default:
		needed = needed.Union(r.Reads())
		f.add(r.Inputs[0], needed)
		f.vertices = append(f.vertices, hypergraph.Vertex{Rel: r.Inputs[1], Columns: needed.Intersection(r.Inputs[1].ColumnSet()), Op: r.Op, On: r.Subs[0]})
	}
}

// loadComponents orders each by itself, and then their products. It gives nil if it finds no order.
func (l *Loader) loadComponents(parts []*hypergraph.Graph, output algebra.ColSet, at position) *memo.Group {
	beside := position{true, at.condensed, at.cut}
	for _, part := range parts {
		for i, v := range part.Vertices {
			part.Vertices[i].Rel = &l.load(v.Rel, v.Columns, beside).Ref
		}
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return l.order(parts[0], output, at)
	}
	var products []hypergraph.Vertex
	for _, part := range parts {
		g := l.order(part, output, beside)
		if g == nil {
			return nil
		}
		products = append(products, hypergraph.Vertex{Rel: &g.Ref, Op: algebra.Join})
	}
	return l.order(hypergraph.New(products, nil, true), output, beside)
}
