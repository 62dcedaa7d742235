package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// A policy fires on a use of a table. Unlike a rule's, its result has new columns, since they may have other values: one
// for each of the table's, in their order.

// matchTable adds the steps of a policy's pattern.
func (c *compiler) matchTable(pattern *dsl.Tree) {
	if pattern.SQL == nil && pattern.Word() == algebra.Global.Name {
		c.matchRel(pattern, subjectSlot, nil)
		return
	}
	var table *algebra.Table
	if pattern.SQL != nil {
		forms := c.quotation(pattern.SQL).forms
		table = forms[len(forms)-1].Table()
	}
	if table == nil {
		panic(c.fail(pattern.Pos, "the pattern of a policy is one table, as in `TABLE emp`, or any, as in t: table"))
	}
	if table.IsView {
		panic(c.fail(pattern.Pos, "%s is a view; a policy is about a table, and reaches it through every view", table.Name))
	}
	c.require(pattern.Pos, "the table is "+table.Name, func(env *formula.Env) bool { return env.Slots[subjectSlot].Rel.Source.Table == table })
	if pattern.Label != nil {
		c.bind(*pattern.Label, formula.RelAt(subjectSlot))
	}
}

func (c *compiler) replaceTable(tree *dsl.Tree) formula.Of[rel] {
	if tree.SQL == nil || words.LoneHole(tree.SQL) != "" || !c.quotation(tree.SQL).IsQuery {
		panic(c.fail(tree.Pos, "the replacement of a policy is a query in backquotes"))
	}
	build := c.instance(c.quotation(tree.SQL))
	return func(env *formula.Env) rel {
		source, built := env.Slots[subjectSlot].Rel.Source, build(env)
		c.checkWidth(len(built.Output), len(source.Columns))
		items := make(list, len(source.Columns))
		for i, column := range source.Columns {
			// Two columns in each other's places would show what is to be masked.
			name := built.Output[i].Name
			if name != column.Name && slices.ContainsFunc(source.Columns, func(other *algebra.Column) bool { return other.Name == name }) {
				panic(c.fail(tree.Pos, "%s has %s in the place of %s: a policy selects a table's columns in their order", c.ruleName, name, column.Name))
			}
			value := c.typed(outputValue(built, i), column.Type, "the column "+column.Name)
			items[i] = algebra.Define(env.Columns.New(column.Qualifier, column.Name, column.Type), value)
		}
		return algebra.New(algebra.Project, algebra.Subs{items}, built.Root)
	}
}
