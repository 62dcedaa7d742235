package target

import (
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
)

// specialIndexes gives those of a scan that may hold all the rows that pass some conjuncts, over the scan's columns. A
// parameter may have the value that a partial index asks for.
func (p *Planner) specialIndexes(scan *algebra.Rel, conjuncts algebra.List) (indexes []algebra.SpecialIndex) {
	if !p.Hopeful || scan == nil {
		return nil
	}
	for _, index := range scan.Source.Table.SpecialIndexes {
		index.Keys, index.Where = scan.Source.Bind(index.Keys), scan.Source.Bind(index.Where)
		isUntested := func(x *algebra.Scalar) bool {
			return !x.Reads().Intersects(conjuncts.Reads()) && logic.Satisfiable(slices.Concat(scan.Facts(), algebra.List{algebra.NewScalar(algebra.Not, x)}))
		}
		if !slices.ContainsFunc(index.Where, isUntested) && logic.Satisfiable(slices.Concat(conjuncts, index.Where)) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// throughSpecial is the least that a selection could cost through special indexes: reading just the rows that they find.
func (p *Planner) throughSpecial(scan *algebra.Rel, conjuncts algebra.List) float64 {
	sought := p.sought(scan, conjuncts, nil)
	if len(sought) == 0 {
		return math.Inf(1)
	}
	return p.own(scan, algebra.New(algebra.Select, algebra.Subs{sought}, scan))
}

// sought gives the conjuncts that special indexes may serve, where some others hold too.
func (p *Planner) sought(scan *algebra.Rel, conjuncts, given algebra.List) algebra.List {
	if !p.Hopeful || len(scan.Source.Table.SpecialIndexes) == 0 {
		return nil
	}
	known := slices.Concat(given, conjuncts)
	indexes := p.specialIndexes(scan, known)
	return conjuncts.Filter(func(x *algebra.Scalar) bool {
		return x.Op == algebra.Or && p.servesArms(scan, x, known) || slices.ContainsFunc(indexes, func(index algebra.SpecialIndex) bool {
			if len(index.Where) > 0 && x.Reads().Intersection(scan.ColumnSet()).SubsetOf(index.Where.Reads()) && x.Reads().Intersects(scan.ColumnSet()) {
				return true
			}
			isEntered := index.Method != "btree" || slices.ContainsFunc(known, func(y *algebra.Scalar) bool { return tests(y, index.Keys[0], scan) })
			return isEntered && slices.ContainsFunc(index.Keys, func(key *algebra.Scalar) bool { return tests(x, key, scan) })
		})
	})
}

// servesArms reports whether each arm of a disjunction has an index, and one of them a special one.
func (p *Planner) servesArms(scan *algebra.Rel, or *algebra.Scalar, given algebra.List) (special bool) {
	for _, arm := range or.Args {
		conjuncts := algebra.Conjuncts(arm)
		if len(p.sought(scan, conjuncts, given)) > 0 {
			special = true
		} else if !slices.ContainsFunc(scan.Indexes(), func(index *algebra.Scalar) bool { return len(conjuncts.Sought(index, scan.ColumnSet(), nil)) > 0 }) {
			return false
		}
	}
	return special
}

// tests reports whether a condition sets a key against values that are known before a row is read. Which operators an
// index has is not known.
func tests(x, key *algebra.Scalar, scan *algebra.Rel) bool {
	own := x.Args.Filter(func(arg *algebra.Scalar) bool { return arg.Reads().Intersects(scan.ColumnSet()) })
	return resembles(x, key) || x.Op != algebra.Ne && len(own) == 1 && resembles(own[0], key)
}

// resembles compares only the columns and the outermost operator, since a dump spells an expression in its own way.
func resembles(x, key *algebra.Scalar) bool {
	x, key = unlabelled(x), unlabelled(key)
	return x.Op == key.Op && x.Reads().Equal(key.Reads()) && (x.Op != algebra.Call || x.Name == key.Name)
}

// unlabelled takes off the casts from one type of text to another.
func unlabelled(x *algebra.Scalar) *algebra.Scalar {
	for x.Op == algebra.Cast && x.Type.IsText() && x.Args[0].Type.IsText() {
		x = x.Args[0]
	}
	return x
}

// ordersSpecially reports whether a special index may give a selection's rows in the order of a key, or of a distance
// from it.
func (p *Planner) ordersSpecially(r *algebra.Rel, key algebra.ColSet) bool {
	return slices.ContainsFunc(p.specialIndexes(r.Stored(), conditions(r)), func(index algebra.SpecialIndex) bool {
		return index.Keys[0].Reads().Equal(key)
	})
}

// probesSpecially prices a join as a look-up for each left row, if its right input has a special index.
func (p *Planner) probesSpecially(join *algebra.Rel) float64 {
	left, right := join.Inputs[0], join.Inputs[1]
	if scan := right.Stored(); scan == nil || len(p.sought(scan, join.Subs[0], conditions(right))) == 0 {
		return math.Inf(1)
	}
	return p.rows(left) * p.cost(p.lookup(left, right, join.Subs[0]), all)
}
