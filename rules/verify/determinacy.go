package verify

import (
	"errors"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

var errIndeterminate = errors.New("the tree has more than one right result")

// indeterminate is [algebra.Rel.Nondeterministic], except that the rounds of a recursion differ only from each other.
func indeterminate(r *algebra.Rel) bool {
	var settled func(r *algebra.Rel) *algebra.Rel
	settled = func(r *algebra.Rel) *algebra.Rel {
		if r.Op == algebra.WithScan && r.Named().Recurs {
			return algebra.New(algebra.FunctionScan, algebra.Subs{r.Subs[0]}) // rows of which nothing is known
		}
		inputs := make([]*algebra.Rel, len(r.Inputs))
		for i, input := range r.Inputs {
			inputs[i] = settled(input)
		}
		return r.With(r.Subs, inputs...)
	}
	return r.Nondeterministic() && settled(r).Nondeterministic()
}

// withoutLimit takes the limit off the top of a tree, or gives nil if that does not make the tree deterministic.
func withoutLimit(r *algebra.Rel) *algebra.Rel {
	switch r.Op {
	case algebra.Project:
		if input := withoutLimit(r.Inputs[0]); input != nil {
			return r.With(r.Subs, input)
		}
	case algebra.Limit:
		if !r.Inputs[0].Nondeterministic() {
			return r.Inputs[0]
		}
	}
	return nil
}

// tieBreakings settles the ties of each limit within a tree, and gives that limit with its ties broken upwards and downwards.
// On rows where the two agree, the limit has no choice. One that skips rows or reads an outer query is left as it is.
func tieBreakings(r *algebra.Rel) (settled *algebra.Rel, pairs [][2]*algebra.Rel) {
	inputs := make([]*algebra.Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		var below [][2]*algebra.Rel
		inputs[i], below = tieBreakings(input)
		pairs = append(pairs, below...)
	}
	if r = r.With(r.Subs, inputs...); r.Op != algebra.Limit || len(r.Subs[1]) > 0 || !r.Outer().IsEmpty() || !r.Nondeterministic() {
		return r, pairs
	}
	var pair [2]*algebra.Rel
	for i, direction := range []algebra.Flags{0, algebra.Descending | algebra.NullsFirst} {
		ties, _ := r.Columns().Map(func(c *algebra.Scalar) *algebra.Scalar { return algebra.NewSortKey(c, direction) })
		pair[i] = r.With(r.Subs, algebra.New(algebra.Sort, algebra.Subs{slices.Concat(r.Order(), ties)}, inputs[0]))
	}
	return pair[0], append(pairs, pair)
}

// choosers are the operators that may put out either of two equal numbers, such as 1.0 and 1.00.
var choosers = []*algebra.Op{
	algebra.Distinct, algebra.Aggregate, algebra.GroupingSets, algebra.Window, algebra.Limit, algebra.Divide,
	algebra.Intersect, algebra.IntersectAll, algebra.Except, algebra.ExceptAll,
}

// chosenSpellings gives the columns of r whose spelling is the database's choice, given those of the enclosing queries.
// It also reports whether the tree makes a text of one, and so has more than one right result.
func chosenSpellings(r *algebra.Rel, outer algebra.ColSet) (chosen algebra.ColSet, shows bool) {
	chosen = outer
	for i, input := range r.Inputs {
		around := outer
		if i == 1 && r.Op.IsDependent() {
			around = chosen
		}
		below, showsBelow := chosenSpellings(input, around)
		chosen, shows = chosen.Union(below), shows || showsBelow
	}
	read := chosen
	if r.Op == algebra.Window { // which of two equal numbers is in the row before is a choice too
		read = read.Union(r.Inputs[0].Columns().Filter(hasSpellings).Reads())
	}
	for _, x := range slices.Concat(r.Subs[:]...) {
		if shows = shows || showsSpelling(x, read); x.Op == algebra.As && x.Reads().Intersects(read) {
			chosen = chosen.Union(x.Column.Ref().Reads())
		}
	}
	// The tuples of VALUES define its columns from afar.
	if slices.Contains(choosers, r.Op.Logical()) || r.Op == algebra.WithScan || r.Op == algebra.Values && r.Subs[1].Reads().Intersects(read) {
		chosen = chosen.Union(r.Columns().Filter(hasSpellings).Reads())
	}
	return chosen, shows
}

func hasSpellings(x *algebra.Scalar) bool { return x.Type == algebra.Numeric }

// showsSpelling reports whether x makes a text of a number that has several spellings and comes from some columns.
func showsSpelling(x *algebra.Scalar, columns algebra.ColSet) bool {
	return slices.ContainsFunc(x.Args, func(arg *algebra.Scalar) bool {
		return arg.Reads().Intersects(columns) && (x.Type.IsText() && hasSpellings(arg) || showsSpelling(arg, columns))
	})
}
