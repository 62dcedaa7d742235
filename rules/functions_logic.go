package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/algebra/logic"
	"github.com/planwright/planwright/dsl/formula"
)

// logicFunctions say what is known of rows and conditions. Each gives the cautious answer when unsure.
func logicFunctions() []formula.Function {
	normalForm := func(signature, doc string, form func(scalar, int) (scalar, bool)) formula.Function {
		return formula.Func2(signature, doc, func(_ env, x scalar, size float64) scalar {
			x, _ = form(x, int(min(size, 1<<20)))
			return x
		})
	}
	return []formula.Function{
		formula.Func1("facts(r)", "Conditions that are true of every row of r. They are for reasoning, not for building trees.",
			func(_ env, r rel) list { return r.Facts() }),
		formula.Func1("satisfiable(xs)", "The conjuncts may all be true at once.",
			func(e env, xs list) bool { return logic.Satisfiable(logic.Under(e.Locale, xs)) }),
		formula.Func2("implies(xs, x)", "x is true whenever all of xs are.", func(e env, xs list, x scalar) bool {
			return logic.Implies(logic.Under(e.Locale, xs), logic.Under(e.Locale, list{x})[0])
		}),
		formula.Func1("fold(x)", "The constant that x comes to, if its arguments are constants; else x.",
			func(e env, x scalar) scalar { return logic.FoldUnder(e.Locale, x) }),
		formula.Func1("fold_all(x)", "x with `fold` applied to each of its parts, from the bottom up.",
			func(e env, x scalar) scalar { return logic.FoldAll(e.Locale, x) }),
		normalForm("cnf(x, size)", "x as an AND of ORs; x itself if that would have more nodes than size.", logic.CNF),
		normalForm("dnf(x, size)", "x as an OR of ANDs; x itself if that would have more nodes than size.", logic.DNF),
		formula.Func2("rejects_nulls(xs, r)", "Some conjunct cannot be true when all of r's columns are NULL.", func(_ env, xs list, r rel) bool {
			return slices.ContainsFunc(xs, func(x scalar) bool { return x.RejectsNulls(r.ColumnSet()) })
		}),
		formula.Func2("rejects_nulls(xs, columns)", "Some conjunct cannot be true when all the columns are NULL.", func(_ env, xs, columns list) bool {
			return slices.ContainsFunc(xs, func(x scalar) bool { return x.RejectsNulls(columns.Reads()) })
		}),
		formula.Func2("keeps_nulls(x, r)", "x is NULL when all of r's columns are.",
			func(_ env, x scalar, r rel) bool { return x.NullWhen(r.ColumnSet()) }),
		formula.Func2("never_null(r, x)", "x has a value in every row of r.",
			func(_ env, r rel, x scalar) bool { return x.NeverNull(r.NotNull()) }),
		formula.Func1("never_null(x)", "x has a value in every row that the matched expression is evaluated on.", func(e env, x scalar) bool {
			var notNull algebra.ColSet
			for _, input := range e.Root.Inputs {
				if x.Reads().Intersects(input.ColumnSet()) {
					notNull = notNull.Union(input.NotNull())
				}
			}
			return x.NeverNull(notNull)
		}),
		formula.Func2("is_key(r, columns)", "No two rows of r agree on the columns; of no columns, r has at most one row.",
			func(_ env, r rel, columns list) bool { return r.HasKey(outputs(columns).Reads()) }),
		formula.Func2("pinned(r, on)", "The columns of r that `on` equates with expressions over other columns.",
			func(_ env, r rel, on list) list { return r.Columns().Within(on.Pinned(r.ColumnSet())) }),
		formula.Func2("disjoint_on(parts, columns)", "No two of the parts have rows that agree on the columns.", disjointOn),
		formula.Func1("respects_equality(x)", "x has the same value for rows that are equal, as 1.0 and 1.00 are.",
			func(_ env, x scalar) bool { return respectsEquality(x) }),
		formula.Func3("matching(parts, r, on)", "The parts that may have a row that matches a row of r.", matching),
		formula.Func3("partners(ls, rs, on)", "For each of ls, the union of those of rs that may have a match for one of its rows; `empty` if none may.", partners),
	}
}

func disjointOn(e env, parts rels, columns list) bool {
	columns = outputs(columns)
	if slices.ContainsFunc(parts, func(part rel) bool { return !columns.Reads().SubsetOf(part.ColumnSet()) }) {
		return false
	}
	factsOn := func(parts rels) []list {
		facts := make([]list, len(parts))
		for i, part := range parts {
			// A fact that tells 1.0 from 1.00 does not keep equal values apart.
			facts[i] = logic.Under(e.Locale, algebra.New(algebra.Project, algebra.Subs{columns}, part).Facts().Filter(respectsEquality))
		}
		return facts
	}
	if logic.Disjoint(factsOn(parts)) {
		return true
	}
	cases, owners := casesOf(e, parts)
	if len(cases) == len(parts) {
		return false
	}
	facts := factsOn(cases)
	for i, found := range logic.Overlaps(facts, facts, nil) {
		if slices.ContainsFunc(found, func(j int) bool { return owners[j] != owners[i] }) {
			return false
		}
	}
	return true
}

// respectsEquality looks for a place where a value that has several spellings is used for more than its worth.
func respectsEquality(x scalar) bool {
	for _, arg := range x.Args {
		oneSpelling := arg.Type.Interchangeable(arg.Type) || arg.Op == algebra.Const
		byWorth := x.Op.IsComparison() || x.Op == algebra.In || x.Op == algebra.IsNull || x.Op == algebra.NotDistinct ||
			x.Op == algebra.Add || x.Op == algebra.Sub || x.Op == algebra.Mul || x.Op == algebra.Mod || x.Op == algebra.Neg || x.Op == algebra.Owner
		if !oneSpelling && !byWorth || !respectsEquality(arg) {
			return false
		}
	}
	return true
}

func factsOf(e env, parts rels) []list {
	facts := make([]list, len(parts))
	for i, part := range parts {
		facts[i] = logic.Under(e.Locale, part.Facts())
	}
	return facts
}

func matching(e env, parts rels, r rel, on list) (live rels) {
	others := rels{r}
	if r.Op == algebra.UnionAll {
		others = r.Inputs
	}
	mine, theirs, read := factsOf(e, parts), factsOf(e, others), on.Reads()
	// What is known of other columns than those compared cannot rule a pair out; leaving it aside keeps this quick.
	isEquality := func(x scalar) bool { a, _ := x.EquatedColumns(); return a != nil }
	bears := func(fact scalar) bool { return fact.Reads().Intersects(read) }
	constrains := func(facts list) bool {
		return slices.ContainsFunc(facts, func(x scalar) bool { return !isEquality(x) && bears(x) })
	}
	if !constrains(on) && !slices.ContainsFunc(mine, constrains) && !slices.ContainsFunc(theirs, constrains) {
		return parts // equalities alone can always be met
	}
	for _, facts := range [][]list{mine, theirs} {
		for i := range facts {
			facts[i] = facts[i].Filter(bears)
		}
	}
	for i, found := range logic.Overlaps(mine, theirs, logic.Under(e.Locale, on)) {
		if len(found) > 0 {
			live = append(live, parts[i])
		}
	}
	return live
}

func partners(e env, ls, rs rels, on list) rels {
	if len(rs) == 0 {
		return nil
	}
	cases, owners := casesOf(e, ls)
	positions, unions := make([][]int, len(ls)), make(rels, len(ls))
	for i, found := range logic.Overlaps(factsOf(e, cases), factsOf(e, rs), logic.Under(e.Locale, on)) {
		positions[owners[i]] = append(positions[owners[i]], found...)
	}
	for i, found := range positions {
		slices.Sort(found)
		found = slices.Compact(found)
		mates := make(rels, len(found))
		for j, position := range found {
			mates[j] = rs[position]
		}
		if unions[i] = algebra.New(algebra.UnionAll, algebra.Subs{}, mates...); len(mates) == 0 {
			unions[i] = emptyLike(rs[0])
		}
	}
	return unions
}
