package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// maxClass bounds the sets of equal columns that are worked through: n of them have n² equalities.
const maxClass = 12

// maxPremises bounds the conjuncts that consequences are drawn from, since that is done anew at each join of a tree.
const maxPremises = 300

// equalityFunctions say what follows from columns being equal.
func equalityFunctions() []formula.Function {
	return []formula.Function{
		formula.Func1("carried_over(xs)", "What xs say of a column and constants, said of each other column that xs make equal to it.", carriedOver),
		formula.Func1("missing_equalities(xs)", "The equalities between columns that follow from xs and are not among them.", missingEqualities),
		formula.Func1("unlinked(xs)", "xs with only one equality for each set of columns that they make equal.", unlinked),
		formula.Func1("has_one_spelling(xs)", "Equal values of each of xs are the same value, which 1.0 and 1.00 are not.", func(_ env, xs list) bool {
			return !slices.ContainsFunc(xs, func(x scalar) bool { return !x.Type.Interchangeable(x.Type) })
		}),
		formula.Func1("key(r)", "Columns on which no two rows of r agree; none if no such are known, or r has at most one row.", func(_ env, r rel) list {
			if keys := r.Keys(); len(keys) > 0 {
				return r.Columns().Within(keys[0])
			}
			return nil
		}),
		formula.Func3("references(l, r, on)", "`on` is a foreign key of l, or a table's key on both sides, and r has every row of its target once: a left row matches one right row, unless its key is NULL.",
			func(_ env, l, r rel, on list) bool { return references(l, r, on) }),
		formula.Func1("padded(r)", "The columns of r that an outer join within it fills with NULL.",
			func(_ env, r rel) list {
				if padded := r.Padded(); !padded.IsEmpty() {
					return r.Columns().Within(padded.Minus(r.NotNull()))
				}
				return nil
			}),
	}
}

// namesOf spells the two columns that an equality compares, whichever comes first.
func namesOf(equality scalar) string {
	a, b := equality.EquatedColumns()
	x, y := a.Qualifier+"."+a.Name, b.Qualifier+"."+b.Name
	return min(x, y) + "=" + max(x, y)
}

// unlinked chooses by name, so that neither the order of the conjuncts nor that of FROM matters.
func unlinked(_ env, xs list) list {
	if len(xs) < 2 {
		return xs
	}
	// Equalities between the same two tables stay together, since they may be a key, which is estimated as one.
	tablesOf := func(x scalar) (tables [2]string) {
		if a, b := x.EquatedColumns(); a != nil {
			return [2]string{min(a.Qualifier, b.Qualifier), max(a.Qualifier, b.Qualifier)}
		}
		return tables
	}
	all := xs
	between := func(x scalar) (n int) {
		tables := tablesOf(x)
		for _, y := range all[:min(len(all), maxPremises)] {
			if tablesOf(y) == tables {
				n++
			}
		}
		return n
	}
	for _, class := range xs.EqualColumns() {
		members := algebra.Refs(class).Defined()
		within := func(x scalar) bool { a, b := x.EquatedColumns(); return a != nil && members.Has(a) && members.Has(b) }
		chosen := slices.MinFunc(xs.Filter(within), func(x, y scalar) int {
			return cmp.Or(between(y)-between(x), strings.Compare(namesOf(x), namesOf(y)))
		})
		xs = xs.Filter(func(x scalar) bool { return x == chosen || !within(x) })
	}
	return xs
}

// comparedColumn gives the column that x compares with constants, or nil.
func comparedColumn(x scalar) *algebra.Column {
	if !x.Op.IsComparison() && x.Op != algebra.In && x.Op != algebra.Like || x.IsVolatile() {
		return nil
	}
	var column *algebra.Column
	for _, arg := range x.Args {
		if arg.Op == algebra.Ref && column == nil {
			column = arg.Column
		} else if !arg.Reads().IsEmpty() {
			return nil
		}
	}
	return column
}

func carriedOver(_ env, xs list) (more list) {
	if len(xs) > maxPremises {
		return nil
	}
	var equated algebra.ColSet
	for _, x := range xs {
		if a, b := x.EquatedColumns(); a != nil {
			equated.Add(a.ID)
			equated.Add(b.ID)
		}
	}
	said := xs.Filter(func(x scalar) bool { return x.Reads().Intersects(equated) && comparedColumn(x) != nil })
	if len(said) == 0 {
		return nil
	}
	for _, class := range xs.EqualColumns() {
		members := algebra.Refs(class).Defined()
		for _, x := range said {
			if !members.Has(comparedColumn(x)) || len(more) > maxClass*len(xs) {
				continue
			}
			for _, other := range class {
				more = append(more, x.Substitute(func(*algebra.Column) scalar { return other.Ref() }))
			}
		}
	}
	stated := lookup(said)
	return unique(more.Filter(func(x scalar) bool { return !stated(x) }))
}

func missingEqualities(_ env, xs list) (more list) {
	if len(xs) > maxPremises {
		return nil
	}
	var stated map[[2]*algebra.Column]bool
	for _, class := range xs.EqualColumns() {
		if len(class) < 3 || len(class) > maxClass {
			continue
		}
		if stated == nil {
			stated = map[[2]*algebra.Column]bool{}
			for _, x := range xs {
				a, b := x.EquatedColumns()
				stated[[2]*algebra.Column{a, b}] = true
			}
		}
		for i, a := range class {
			for _, b := range class[:i] {
				if !stated[[2]*algebra.Column{a, b}] && !stated[[2]*algebra.Column{b, a}] {
					more = append(more, algebra.NewScalar(algebra.Eq, b.Ref(), a.Ref()))
				}
			}
		}
	}
	return more
}

func references(l, r rel, on list) bool {
	var from, to []*algebra.Column
	for _, x := range on {
		a, b := x.EquatedColumns()
		if a != nil && !l.ColumnSet().Has(a) {
			a, b = b, a
		}
		if a == nil || !l.ColumnSet().Has(a) || !r.ColumnSet().Has(b) {
			return false
		}
		from, to = append(from, a), append(to, b)
	}
	if len(on) == 0 {
		return false
	}
	child, parent := origin(l, from[0]), origin(r, to[0])
	if child == nil || parent == nil || !hasAllRows(r, parent) || !r.HasKey(algebra.Refs(to).Defined()) {
		return false
	}
	itself := func(a, b *algebra.Column) bool {
		return child.Position(a) >= 0 && child.Position(a) == parent.Position(b)
	}
	if child.Table == parent.Table && slices.EqualFunc(from, to, itself) {
		return true
	}
	return slices.ContainsFunc(child.Table.ForeignKeys, func(key algebra.ForeignKey) bool {
		found := 0
		for i, position := range key.Columns {
			if j := slices.Index(from, child.Columns[position]); key.Target == parent.Table && j >= 0 && to[j] == parent.Columns[key.TargetColumns[i]] {
				found++
			}
		}
		return found == len(key.Columns) && found == len(from)
	})
}

// origin gives the table whose column c is in every row of r, where it is not NULL.
func origin(r rel, c *algebra.Column) (source *algebra.Source) {
	if r = r.Representative(); r.Source != nil {
		return r.Source
	}
	if r.Op == algebra.Project && !r.Subs[0].Has(c.Ref()) {
		return nil
	}
	for _, input := range r.Inputs {
		if input.ColumnSet().Has(c) {
			found := origin(input, c)
			if found == nil || source != nil && source != found {
				return nil
			}
			source = found
		}
	}
	return source
}

// hasAllRows reports whether every row of a table stands in some row of r.
func hasAllRows(r rel, source *algebra.Source) bool {
	switch r = r.Representative(); r.Op {
	case algebra.Global:
		return r.Source == source
	case algebra.Project, algebra.LeftJoin:
		return hasAllRows(r.Inputs[0], source)
	case algebra.Join:
		for i, input := range r.Inputs {
			if hasAllRows(input, source) && references(input, r.Inputs[1-i], r.Subs[0]) &&
				r.Subs[0].Reads().Intersection(input.ColumnSet()).SubsetOf(input.NotNull()) {
				return true
			}
		}
	case algebra.Scan, algebra.UnionAll:
		read, parts := map[*algebra.Fragment]bool{}, rels{r}
		if r.Op == algebra.UnionAll {
			parts = r.Inputs
		}
		for _, part := range parts {
			for part = part.Representative(); part.Op == algebra.Project; {
				part = part.Inputs[0].Representative()
			}
			if part.Source == source {
				read[part.Fragment] = true
			}
		}
		return slices.ContainsFunc(source.Table.Slices, func(slice algebra.Slice) bool {
			return !slices.ContainsFunc(slice.Fragments, func(f *algebra.Fragment) bool { return !read[f] })
		})
	}
	return false
}
