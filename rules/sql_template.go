package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
	"github.com/planwright/planwright/rules/internal/words"
)

// instance compiles SQL that is bound anew at each firing, since what it means depends on the types in its holes.
func (c *compiler) instance(q *quotation) func(*formula.Env) *sql.Instance {
	lists, relations := map[string]formula.Of[list]{}, map[string]formula.Of[rel]{}
	for _, hole := range q.Holes {
		name := q.holeName(hole)
		v := c.scope.Lookup(hole.Name)
		if v == nil {
			panic(c.fail(name.Pos, "unknown name %q", hole.Name).Suggest(hole.Name, c.scope.Visible()))
		}
		want := [...]formula.Sort{formula.Scalar, formula.List, formula.Relation}[hole.Kind]
		switch v.Uses++; {
		case hole.Kind == sql.ValueHole && literalOf(v.Value) != nil:
			lists[hole.Name] = formula.AsList(literalOf(v.Value))
		case hole.Kind == sql.ValueHole && v.Value.Sort() == formula.List:
			lists[hole.Name] = c.conjunction(name, v.Value.(formula.Of[list]))
		case v.Value.Sort() != want:
			panic(c.fail(name.Pos, "%s is a %s, where a %s is needed", hole.Name, v.Value.Sort(), want))
		case hole.Kind == sql.RelationHole:
			relations[hole.Name] = v.Value.(formula.Of[rel])
		default:
			lists[hole.Name] = formula.AsList(v.Value)
		}
	}
	matches := c.matches
	return func(env *formula.Env) *sql.Instance {
		env.Spend(stepsPerNode)
		filling := sql.Filling{Lists: map[string]list{}, Relations: map[string]rel{}, Sources: matchedSources(env, matches)}
		for name, value := range lists {
			filling.Lists[name] = own(value(env))
		}
		for name, value := range relations {
			filling.Relations[name] = value(env)
		}
		schema := c.schema
		if env.Schema != nil {
			schema = env.Schema
		}
		instance, err := q.Bind(schema, env.Columns, filling)
		if err != nil {
			panic(c.misfit(q, filling, err))
		}
		for r := range instance.Root.All() {
			if len(r.Inputs) == 2 && !r.Op.IsSetOperator() && r.Inputs[0].ColumnSet().Intersects(r.Inputs[1].ColumnSet()) {
				panic(c.fail(q.at, "this SQL joins a relation with itself, under one name"))
			}
		}
		return instance
	}
}

// literalOf makes a literal of a number, a text or a boolean, and gives nil for another sort. A text has no type, as in SQL.
func literalOf(value formula.Expr) formula.Of[scalar] {
	switch value := value.(type) {
	case formula.Of[float64]:
		return func(env *formula.Env) scalar { return numberLiteral(value(env)) }
	case formula.Of[bool]:
		return func(env *formula.Env) scalar { return algebra.Bool(value(env)) }
	case formula.Of[string]:
		return func(env *formula.Env) scalar {
			return algebra.NewConst(algebra.Type{}, algebra.Datum{Text: value(env)})
		}
	}
	return nil
}

// conjunction lets a list of conjuncts stand for one condition.
func (c *compiler) conjunction(name dsl.Name, conjuncts formula.Of[list]) formula.Of[list] {
	return func(env *formula.Env) list {
		xs := conjuncts(env)
		if misfit(algebra.Predicate, xs) != "" {
			panic(c.fail(name.Pos, "%s is a list, and not of conditions; write $%[1]s... for its items", name.Text))
		}
		return list{algebra.NewScalar(algebra.And, own(xs)...)}
	}
}

// misfit says which rule's SQL is wrong for what stands in its holes.
func (c *compiler) misfit(q *quotation, filling sql.Filling, err error) *diag.Error {
	placed := c.inFile(q.at, err)
	placed.Message = fmt.Sprintf("in %s: %s", c.ruleName, placed.Message)
	var types []string
	for _, name := range slices.Sorted(maps.Keys(filling.Lists)) {
		if xs := filling.Lists[name]; len(xs) == 1 {
			types = append(types, fmt.Sprintf("type(%s) is %q", name, xs[0].Type.BaseName()))
		}
	}
	if types != nil {
		placed.Hint = "here " + strings.Join(types, ", ") + "; an `if` line can keep the rule to other types"
	}
	return placed
}

// buildSQL compiles SQL within a tree. A query's columns are those that it selects where it can, and else new ones.
func (c *compiler) buildSQL(quoted *dsl.Quoted) formula.Expr {
	if name := words.LoneHole(quoted); name != "" {
		value := c.build(&dsl.Tree{Pos: quoted.Pos, Heads: []dsl.Name{{Pos: quoted.Pos, Text: name}}})
		if literal := literalOf(value); literal != nil {
			return literal
		}
		return value
	}
	q := c.quotation(quoted)
	instance := c.instance(q)
	if q.IsQuery {
		return formula.Of[rel](func(env *formula.Env) rel { return withoutRenaming(instance(env).Root) })
	}
	if q.HasSubquery && c.site == nil {
		panic(c.fail(q.at, "an expression with a subquery can replace an expression, or stand in a whole query"))
	}
	return formula.Of[scalar](func(env *formula.Env) scalar {
		built := instance(env)
		if c.site != nil {
			c.site.addSubqueries(env, built.Root)
		}
		return built.Value
	})
}

// settled makes text of a string that nothing has given a type.
func settled(value formula.Expr) formula.Expr {
	build, isScalar := value.(formula.Of[scalar])
	if !isScalar {
		return value
	}
	return formula.Of[scalar](func(env *formula.Env) scalar { return must(sql.Adopt(build(env), algebra.Type{})) })
}

func withoutRenaming(r rel) rel {
	if r.Op != algebra.Project {
		return r
	}
	var items list
	for _, item := range r.Subs[0] {
		if body := item.Body(); body.Op == algebra.Ref && r.Inputs[0].ColumnSet().Has(body.Column) && !items.Has(body) {
			item = body
		}
		items = append(items, item)
	}
	return algebra.New(algebra.Project, algebra.Subs{items}, r.Inputs[0])
}

// typed gives a replacement the type of what it replaces, if PostgreSQL would convert one to the other.
func (c *compiler) typed(x scalar, t algebra.Type, what string) scalar {
	x, err := sql.Adopt(x, t)
	if err != nil {
		panic(c.fail(c.outcome, "the replacement of %s is no value of type %s, as %s is", c.ruleName, t, what))
	}
	if !sql.Converts(c.schema, x.Type, t) {
		panic(c.fail(c.outcome, "the replacement of %s is of type %s, where %s is of type %s", c.ruleName, x.Type, what, t))
	}
	return convert(x, t)
}

// checkTypes finds at load what is wrong whatever stands in the holes.
func (c *compiler) checkTypes(syntax *dsl.Rule) {
	pattern, replacement := syntax.Pattern.SQL, syntax.Replacement.SQL
	if pattern == nil || replacement == nil || words.LoneHole(replacement) != "" {
		return
	}
	before, after := c.quotation(pattern).forms[0], c.quotation(replacement).forms[0]
	switch {
	case (before.Value == nil) != (after.Value == nil):
		panic(c.fail(c.outcome, "this is a %s, where a %s is needed", sortOf(after.Value != nil), sortOf(before.Value != nil)))
	case before.Value != nil:
		c.typed(after.Value, before.Value.Type, "the pattern")
	case before.Width() >= 0 && after.Width() >= 0:
		c.checkWidth(after.Width(), before.Width())
		for i, out := range before.Output {
			c.typed(outputValue(after.Instance, i), out.Column.Type, "the column "+out.Name)
		}
	}
}

func (c *compiler) checkWidth(after, before int) {
	if after != before {
		panic(c.fail(c.outcome, "the replacement of %s has %s, where %d are needed", c.ruleName, plural(after, "column"), before))
	}
}

// outputValue gives a query's column; or its NULL, which can have any type.
func outputValue(query *sql.Instance, i int) scalar {
	c := query.Output[i].Column
	for r := query.Root; len(r.Inputs) == 1; r = r.Inputs[0] {
		if r.Op == algebra.Project && slices.ContainsFunc(r.Subs[0], func(item scalar) bool { return item.Column == c && item.Body().IsNullConst() }) {
			return algebra.Null(algebra.Type{})
		}
	}
	return c.Ref()
}

// replaceRelation compiles the replacement of a rule over relations that has SQL for its pattern or its replacement.
// A query's columns stand for the others by position. It gives nil where the rule does not fire.
func (c *compiler) replaceRelation(tree *dsl.Tree) formula.Of[rel] {
	var build func(*formula.Env) *sql.Instance
	if tree.SQL != nil && words.LoneHole(tree.SQL) == "" && c.quotation(tree.SQL).IsQuery {
		build = c.instance(c.quotation(tree.SQL))
	} else {
		notation := c.buildRel(tree)
		build = func(env *formula.Env) *sql.Instance { return &sql.Instance{Root: notation(env)} }
	}
	isQuery := tree.SQL != nil && words.LoneHole(tree.SQL) == ""
	return func(env *formula.Env) rel {
		subject, built := env.Slots[subjectSlot].Rel, build(env)
		if built.Root == nil {
			return nil
		}
		wanted, shown, context, gap := subject.Columns(), len(subject.Columns()), subject, subject
		if c.rootMatch != nil {
			at := env.Slots[c.rootMatch.context]
			wanted, shown, context, gap = at.List, int(at.Number), at.Rel, at.Rels[0]
		} else if subject.Source != nil {
			shown -= len(subject.Source.System)
		}
		if !isQuery {
			if gap.ColumnSet().SubsetOf(built.Root.ColumnSet()) {
				return c.complete(subject, sqlmatch.Fill(context, gap, defining(gap.Columns(), built.Root)), true)
			}
			for _, column := range built.Root.Columns() {
				built.Output = append(built.Output, algebra.Output{Column: column.Column})
			}
		}
		c.checkWidth(len(built.Output), shown)
		var items list
		for i, have := 0, sqlmatch.Outputs(built); i < len(wanted); i++ {
			switch {
			case wanted[i] == nil:
			case i < shown:
				items = append(items, algebra.Define(wanted[i].Column, c.typed(outputValue(built, i), wanted[i].Type, "the column "+wanted[i].Column.Name)))
			case i < len(have) && have[i].Type == wanted[i].Type && c.rootMatch != nil:
				items = append(items, algebra.Define(wanted[i].Column, have[i]))
			default:
				return nil
			}
		}
		dropsOrder := len(wanted) > shown && built.Root.Order() == nil
		return c.complete(subject, sqlmatch.Fill(context, gap, defining(items, built.Root)), !dropsOrder)
	}
}

// complete gives a replacement its subject's order if it is to keep that; or gives nil if it reads a column out of its reach.
func (c *compiler) complete(subject, result rel, keepsOrder bool) rel {
	switch {
	case !result.Outer().SubsetOf(subject.Outer()):
		return nil
	case keepsOrder && subject.Order() != nil && result.Order() == nil:
		return algebra.New(algebra.Sort, algebra.Subs{subject.Order()}, result)
	}
	return result
}

// defining puts a projection over r, or below its limit and its sort, so that those stay the result's own.
func defining(items list, r rel) rel {
	if r.Op == algebra.Limit && r.Order() != nil {
		if below := defining(items, r.Inputs[0]); below.Order() != nil {
			return r.With(r.Subs, below)
		}
	} else if r.Op == algebra.Sort {
		keys := r.Subs[0].Substitute(func(c *algebra.Column) scalar {
			if i := slices.IndexFunc(items, func(item scalar) bool { return item.Body() == c.Ref() }); i >= 0 {
				return items[i].Column.Ref()
			}
			return nil
		})
		if keys.Reads().SubsetOf(items.Defined()) {
			return r.With(algebra.Subs{keys}, defining(items, r.Inputs[0]))
		}
	}
	return algebra.New(algebra.Project, algebra.Subs{items}, r)
}
