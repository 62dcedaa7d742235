package rules

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
	"github.com/planwright/planwright/rules/internal/words"
)

// What SQL writes as one expression may be more than a scalar of the tree: conjuncts are items of a list, and subqueries
// and aggregates are operators below. A rule about such an expression fires on the operator that holds it.

var holders = []*algebra.Op{
	algebra.Select, algebra.Project, algebra.Aggregate, algebra.Window,
	algebra.Join, algebra.LeftJoin, algebra.FullJoin, algebra.SemiJoin, algebra.AntiJoin, algebra.Apply, algebra.ApplyLeft,
}

// site has the slots of such a rule. In place, Scalar is the expression, List the subscript that has it with its conjuncts
// as one, and Number that subscript's position. In subqueries, Rels has those that the replacement has built.
type site struct{ place, subqueries int }

// needsSite reports whether a rule over an expression has to fire on its holder.
func (c *compiler) needsSite(syntax *dsl.Rule, roots []*algebra.Op) (needs bool) {
	c.eachQuotation(syntax.Pattern, func(q *quotation) { needs = needs || !q.IsQuery && !q.forms[0].IsLocal() })
	ofAggregate := slices.Contains(roots, algebra.Agg) || slices.Contains(roots, algebra.Filtered)
	if c.standard && !ofAggregate && !strings.Contains(c.file.Source.Text[syntax.Pattern.Pos.Offset:syntax.End.Pos.Offset], "SELECT") {
		return needs // it builds no subquery, and its SQL is bound at the first match
	}
	built := func(q *quotation) {
		x := q.forms[0].Value
		needs = needs || x != nil && (q.HasSubquery || sqlmatch.HasAggregate(x) && (!ofAggregate || !sqlmatch.IsAggregate(x)))
	}
	for _, clause := range syntax.Clauses {
		if clause.With != nil {
			c.eachQuotation(clause.With.Tree, built)
		}
	}
	c.eachQuotation(syntax.Replacement, built)
	if tree := syntax.Replacement; ofAggregate && syntax.Pattern.SQL != nil && tree != nil && tree.SQL != nil {
		needs = needs || words.LoneHole(tree.SQL) != "" || c.quotation(tree.SQL).IsQuery || !sqlmatch.IsAggregate(c.quotation(tree.SQL).forms[0].Value)
	}
	return needs
}

// eachSite adds the step that tries each expression of the subject, and gives the slot that has it.
func (c *compiler) eachSite(pattern *dsl.Tree) int {
	s := &site{c.scope.Frame.Slot(), c.scope.Frame.Slot()}
	c.site = s
	c.add(pattern.Pos, "", func(next formula.Of[bool]) formula.Of[bool] {
		var visit func(env *formula.Env, x scalar) bool
		visit = func(env *formula.Env, x scalar) bool {
			env.Slots[s.place].Scalar, env.Slots[s.subqueries].Rels = x, nil
			return isRowLevel(x) && next(env) || slices.ContainsFunc(x.Args, func(arg scalar) bool { return visit(env, arg) })
		}
		return func(env *formula.Env) bool {
			holder := env.Slots[subjectSlot].Rel
			for i, sub := range holder.Op.Subscripts {
				items := holder.Subs[i]
				if sub.Role == algebra.Predicate && len(items) > 1 {
					items = list{algebra.NewScalar(algebra.And, items...)}
				} else if sub.Role != algebra.Predicate && sub.Role != algebra.Items {
					continue
				}
				env.Slots[s.place].List, env.Slots[s.place].Number = items, float64(i)
				if slices.ContainsFunc(items, func(x scalar) bool { return visit(env, x) }) {
					return true
				}
			}
			return false
		}
	})
	return s.place
}

// isRowLevel reports whether another expression could stand where x does.
func isRowLevel(x scalar) bool {
	return !slices.Contains([]*algebra.Op{algebra.As, algebra.Agg, algebra.Filtered, algebra.Over, algebra.SortKey, algebra.Tuple}, x.Op)
}

func (s *site) addSubqueries(env *formula.Env, chain rel) {
	if len(chain.Inputs) > 0 {
		s.addSubqueries(env, chain.Inputs[0])
		env.Slots[s.subqueries].Rels = append(env.Slots[s.subqueries].Rels, chain)
	}
}

// replaceSite gives the holder with another expression at the site, or nil if that reads a column out of its reach.
func (c *compiler) replaceSite(env *formula.Env, replacement scalar) rel {
	holder, place := env.Slots[subjectSlot].Rel, env.Slots[c.site.place]
	inputs := slices.Clone(holder.Inputs)
	if sqlmatch.HasAggregate(replacement) {
		if inputs[0], replacement = withAggregates(env, inputs[0], replacement); inputs[0] == nil {
			panic(c.fail(c.outcome, "the replacement of %s has an aggregate, where there is no grouping to add it to", c.ruleName))
		}
	}
	built, read := env.Slots[c.site.subqueries].Rels, replacement.Reads()
	for _, q := range slices.Backward(built) {
		if read.Has(q.Subs[0][0].Column) {
			read = read.Union(q.Subs[1].Reads()).Union(q.Inputs[1].Outer())
		}
	}
	for _, q := range built {
		if read.Has(q.Subs[0][0].Column) {
			if len(inputs) > 1 {
				return nil
			}
			inputs[0] = q.With(q.Subs, inputs[0], q.Inputs[1])
		}
	}
	var put func(x scalar) scalar
	put = func(x scalar) scalar {
		if x == place.Scalar {
			return replacement
		} else if args, changed := x.Args.Map(put); changed {
			return x.WithArgs(args)
		}
		return x
	}
	subs, position := holder.Subs, int(place.Number)
	subs[position], _ = place.List.Map(func(item scalar) scalar {
		if holder.Op.Subscripts[position].Role == algebra.Items {
			return algebra.Define(item.Column, put(item.Body()))
		}
		return put(item)
	})
	result := holder.With(subs, inputs...)
	if len(result.Columns()) > len(holder.Columns()) {
		result = algebra.New(algebra.Project, algebra.Subs{holder.Columns()}, result)
	}
	return c.complete(holder, result, true)
}

// withAggregates has the grouping below r compute the aggregates of x, and gives x over their columns. The tree is nil if
// there is no grouping.
func withAggregates(env *formula.Env, r rel, x scalar) (rel, scalar) {
	if sqlmatch.PassesRows(r.Op) {
		input, x := withAggregates(env, r.Inputs[0], x)
		if input == nil {
			return nil, nil
		}
		subs := r.Subs
		if r.Op == algebra.Project {
			subs[0] = slices.Concat(subs[0], input.Columns().Within(x.Reads().Minus(r.ColumnSet())))
		}
		return r.With(subs, append(rels{input}, r.Inputs[1:]...)...), x
	} else if r.Op != algebra.Aggregate && r.Op != algebra.GroupingSets {
		return nil, nil
	}
	subs := r.Subs
	var lift func(x scalar) scalar
	lift = func(x scalar) scalar {
		if !sqlmatch.IsAggregate(x) {
			args, _ := x.Args.Map(lift)
			if !sqlmatch.HasAggregate(x) {
				return x
			}
			return x.WithArgs(args)
		}
		if !slices.ContainsFunc(subs[1], func(item scalar) bool { return item.Body().Equal(x) }) {
			call, _ := unfiltered(x)
			subs[1] = append(slices.Clip(subs[1]), algebra.Define(env.Columns.New("", call.Name, x.Type), x))
		}
		return subs[1][slices.IndexFunc(subs[1], func(item scalar) bool { return item.Body().Equal(x) })].Column.Ref()
	}
	x = lift(x)
	return r.With(subs, r.Inputs...), x
}

// replaceScalar compiles the replacement of an expression. It gives nil where that would read a column out of its reach.
func (c *compiler) replaceScalar(tree *dsl.Tree, subject int) formula.Of[scalar] {
	if tree.SQL == nil && c.rootMatch == nil {
		return c.buildScalar(tree)
	}
	var value formula.Expr
	if tree.SQL != nil {
		value = c.buildSQL(tree.SQL)
	} else {
		value = c.build(tree)
	}
	build, isScalar := value.(formula.Of[scalar])
	if !isScalar {
		panic(c.fail(tree.Pos, "this is a %s, where a scalar is needed", value.Sort()))
	}
	return func(env *formula.Env) scalar {
		x := env.Slots[subject].Scalar
		y := c.typed(build(env), x.Type, scalarText(x))
		if c.rootMatch != nil && env.Slots[c.rootMatch.context].List != nil {
			args := slices.Clone(env.Slots[c.rootMatch.context].List)
			args[slices.Index(args, nil)] = y
			y = algebra.NewScalar(x.Op, args...)
		}
		reach := x.Reads()
		if c.site != nil || y.Reads().SubsetOf(reach) {
			return y
		}
		for _, input := range env.Root.Inputs {
			reach = reach.Union(input.ColumnSet())
		}
		if !y.Reads().SubsetOf(reach.Union(env.Root.Outer())) {
			return nil
		}
		return y
	}
}
