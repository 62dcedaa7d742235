package costfns

import (
	"cmp"
	"math"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

// match is an equality between two columns of a node's inputs.
type match struct{ a, b *profile }

func (e *Estimator) asMatch(x *algebra.Scalar, inputs []*algebra.Rel) (match, bool) {
	if x.Op != algebra.Eq && x.Op != algebra.NotDistinct || x.Args[0].Op == algebra.Const || x.Args[1].Op == algebra.Const {
		return match{}, false
	}
	m := match{e.mostVaried(x.Args[0], inputs), e.mostVaried(x.Args[1], inputs)}
	if m.a == nil || m.b == nil {
		return m, false
	}
	m.a, m.b = e.side(m.a, x.Args[0]), e.side(m.b, x.Args[1])
	if !inputs[0].ColumnSet().Has(m.a.column) {
		m.a, m.b = m.b, m.a
	}
	return m, true
}

// mostVaried is [Estimator.operand], but of several columns of one input it gives that with the most values.
func (e *Estimator) mostVaried(x *algebra.Scalar, inputs []*algebra.Rel) (most *profile) {
	if x.Op == algebra.Ref || x.Reads().Len() < 2 {
		return e.operand(x, inputs)
	}
	if !slices.ContainsFunc(inputs, func(input *algebra.Rel) bool { return x.Reads().SubsetOf(input.ColumnSet()) }) {
		return nil
	}
	for _, arg := range x.Args {
		if p := e.mostVaried(arg, inputs); p != nil && (most == nil || p.domain() > most.domain()) {
			most = p
		}
	}
	return most
}

// sideKey identifies an expression by the column that stands for it.
type sideKey struct {
	column *profile
	hash   uint64
}

// side describes one side of an equality. Two sides have the same profile only if they have the same value, as k and k + 1 have not.
func (e *Estimator) side(column *profile, x *algebra.Scalar) *profile {
	for x.Op == algebra.Cast {
		x = x.Args[0]
	}
	if x.Op == algebra.Ref {
		return column
	}
	key := sideKey{column, x.Hash()}
	if e.sides[key] == nil && x.Reads().Len() > 1 {
		e.sides[key] = column.withOnly(min(column.domain(), e.resultsOf(x, nil, math.Inf(1))))
	} else if e.sides[key] == nil {
		e.sides[key] = new(*e.after(column, x))
	}
	return e.sides[key]
}

func (e *Estimator) matchShare(m match) float64 {
	return e.remembered("match", condition{col: m.a, other: m.b})
}

// alreadyKept gives the share of the pairs that earlier semijoins on some equalities have left.
func alreadyKept(matches []match) float64 {
	kept := 1.0
	for _, m := range matches {
		if m.a.reducer == m.b.column && m.a.kept > 0 {
			kept *= m.a.kept
		} else if m.b.reducer == m.a.column && m.b.kept > 0 {
			kept *= m.b.kept
		}
	}
	return kept
}

// withImplied adds the equalities that follow from those between an input's own columns, where they may complete a key.
func (e *Estimator) withImplied(matches []match, inputs []*algebra.Rel) []match {
	if len(matches) < 2 || len(inputs) != 2 || !slices.ContainsFunc(matches, func(m match) bool { return m.a.inLongKey() || m.b.inLongKey() }) {
		return matches
	}
	stated := matches
	for _, input := range inputs {
		for _, fact := range input.Facts().Within(input.ColumnSet()) {
			equal, ok := e.asMatch(fact, []*algebra.Rel{input})
			if !ok {
				continue
			}
			for _, m := range stated {
				if implied := (match{equal.partner(m.a), equal.partner(m.b)}); !slices.Contains(matches, implied) {
					matches = append(matches, implied)
				}
			}
		}
	}
	return matches
}

// partner gives the other side of the equality, or p if it is neither.
func (m match) partner(p *profile) *profile {
	switch p.column {
	case m.a.column:
		return m.b
	case m.b.column:
		return m.a
	}
	return p
}

// independent keeps one of the equalities that share a column, as a = c and b = c do where a = b holds already: the
// one between the columns that have the fewest values.
func independent(matches []match) []match {
	kept := 0
	for i, m := range matches {
		same := -1
		for j, earlier := range matches[:kept] {
			if earlier.a == m.a || earlier.b == m.b || bridged(matches[i:], earlier, m) {
				same = j
			}
		}
		if same < 0 {
			matches[kept] = m
			kept++
			continue
		}
		if m.a.distinct < matches[same].a.distinct {
			matches[same].a = m.a
		}
		if m.b.distinct < matches[same].b.distinct {
			matches[same].b = m.b
		}
	}
	return matches[:kept]
}

func bridged(matches []match, m, n match) bool {
	return slices.Contains(matches, match{m.a, n.b}) || slices.Contains(matches, match{n.a, m.b})
}

// combined makes one equality of those between the same two tables, and drops those that repeat them: a table has no
// more combinations of values than rows, and columns that are compared with a key have that key's.
func (e *Estimator) combined(matches []match) []match {
	for _, first := range matches {
		var pairs []match
		for _, m := range matches {
			if m != first && m.a.sameTable(first.a) && m.b.sameTable(first.b) {
				pairs = append(pairs, m)
			}
		}
		if pairs == nil {
			continue
		}
		pairs = append(pairs, first)
		a, aIsKey := e.together(pairs, func(m match) *profile { return m.a })
		b, bIsKey := e.together(pairs, func(m match) *profile { return m.b })
		switch {
		case a == nil || b == nil:
			continue
		case aIsKey && !bIsKey:
			b.distinct = a.distinct
		case bIsKey && !aIsKey:
			a.distinct = b.distinct
		}
		rest := slices.DeleteFunc(slices.Clone(matches), func(m match) bool {
			return slices.ContainsFunc(pairs, func(pair match) bool { return m.a == pair.a || m.b == pair.b || bridged(matches, m, pair) })
		})
		return append(e.combined(rest), match{a, b})
	}
	return matches
}

// together describes the columns on one side of some equalities as one, or gives nil if they are one already.
func (e *Estimator) together(pairs []match, side func(match) *profile) (p *profile, isKey bool) {
	var columns algebra.ColSet
	leaf := side(pairs[0]).stored
	rows, combinations, valued := e.storedRows(leaf), 1.0, 1.0
	for _, m := range pairs {
		if p := side(m); !columns.Has(p.column) {
			columns.Add(p.column.ID)
			rows, combinations, valued = rows*cmp.Or(p.passed, 1), combinations*p.domain(), valued*(1-p.nulls)
		}
	}
	if columns.Len() < 2 {
		return nil, false
	}
	if isKey = leaf.HasKey(columns); !isKey {
		rows = min(rows, combinations)
	}
	return &profile{distinct: rows, nulls: 1 - valued, stats: noStatistics}, isKey
}

// equalities gives the conjuncts of a join that equate a column of each input.
func (e *Estimator) equalities(join *algebra.Rel) algebra.List {
	return predicateOf(join).Filter(func(x *algebra.Scalar) bool {
		m, ok := e.asMatch(x, join.Inputs)
		return ok && holder(join.Inputs, m.a.column) != holder(join.Inputs, m.b.column)
	})
}

func (e *Estimator) equiSelectivity(join *algebra.Rel) float64 {
	return e.shareAt(join, e.equalities(join))
}

// rightKeys counts the different values that a join's right input has in the equated columns.
func (e *Estimator) rightKeys(join *algebra.Rel) float64 {
	return e.Distinct(join.Inputs[1], e.equalities(join))
}

// rightNulls gives the share of a join's right rows that have a NULL in an equated column.
func (e *Estimator) rightNulls(join *algebra.Rel) float64 {
	valued := 1.0
	var seen algebra.ColSet
	for _, x := range e.equalities(join) {
		if m, _ := e.asMatch(x, join.Inputs); !seen.Has(m.b.column) {
			seen.Add(m.b.column.ID)
			valued *= 1 - m.b.nulls
		}
	}
	return 1 - valued
}

// rightDistinct counts the right rows that a join's condition, or a set operator, can tell apart.
func (e *Estimator) rightDistinct(join *algebra.Rel) float64 {
	if right := join.Inputs[1]; join.Op.Logical().IsSetOperator() {
		return e.Distinct(right, right.Columns())
	}
	return min(e.Distinct(join.Inputs[1], predicateOf(join)), e.Rows(join.Inputs[1]))
}

// key gives the profile of the first right column that a join equates, or of the first column of another operator.
func (e *Estimator) key(node *algebra.Rel) *profile {
	if node.Op == algebra.Ship {
		return e.unknownProfile()
	}
	input := node.Inputs[len(node.Inputs)-1]
	columns := input.Columns()
	if node.Op.IsJoin() {
		columns = columns.Within(e.equalities(node).Reads())
	}
	if len(columns) == 0 {
		return e.unknownProfile()
	}
	return e.profile(input, columns[0].Column)
}
