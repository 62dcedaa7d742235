package prove

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/words"
)

// build gives what a replacement makes, and requires that to be a valid tree.
func (c *ruleCase) build(tree *dsl.Tree, s scope) value {
	switch {
	case words.Literal(tree) != nil:
		return c.literal(words.Literal(tree))
	case tree.SQL != nil:
		return c.fromSQL(tree.SQL, s, false)
	case tree.Word() != "":
		return s.lookup(tree.Word())
	}
	head := tree.Heads[0].Text
	op := algebra.Lookup(head)
	if label := s.names[head]; label.op != nil {
		op = label.op
	} else if i := slices.IndexFunc(c.set.Operators, func(op *algebra.Op) bool { return op.Name == head }); i >= 0 {
		op = c.set.Operators[i]
	}
	if op == nil || op.Meaning() != nil {
		panic(gap("the operator %s", head))
	}
	var inputs []value
	for _, input := range tree.Inputs {
		inputs = append(inputs, c.buildInput(input, s))
	}
	if op.Scalar {
		return c.construct(op, inputs)
	} else if len(s.bound) > 0 {
		panic(gap("a relation for each item of a list of scalars"))
	}
	return relationValue(c.buildRelation(op.Logical(), tree, concatenated(inputs).relations, s))
}

func (c *ruleCase) buildInput(input *dsl.Input, s scope) value {
	if input.For == nil {
		return c.build(input.Tree, s)
	} else if len(input.For) > 1 {
		panic(gap("two lists in step"))
	}
	name, list := input.For[0].Name.Text, c.evaluate(parse(input.For[0].List.Text), s)
	if input.If != nil {
		list = c.iterate("filter", list, name, s, func(s scope) value { return boolValue(c.condition(parse(input.If.Text), s)) })
	}
	if list.sort == formula.Relations && len(list.relations) == 0 {
		return list
	}
	return c.iterate("map", list, name, s, func(s scope) value { return c.build(input.Tree, s) })
}

// buildRelation gives nil where the rule does not fire.
func (c *ruleCase) buildRelation(op *algebra.Op, tree *dsl.Tree, inputs []*relation, s scope) *relation {
	switch {
	case slices.Contains(inputs, nil) || op == algebra.UnionAll && len(inputs) == 0:
		return nil
	case op == algebra.UnionAll && len(inputs) == 1:
		return inputs[0]
	case op == algebra.Empty && !tree.Bracketed:
		return c.node(op, []term{call("references", inputs[0].columns)}, nil, false)
	}
	subscripts := make([]term, len(op.Subscripts))
	for i, subscript := range op.Subscripts {
		text := "[]"
		if i < len(tree.Subscripts) && tree.Subscripts[i].Text != "" {
			text = tree.Subscripts[i].Text
		}
		var list value
		if quoted := words.SQL(dsl.Expr{Text: text}); quoted != nil {
			list = asList(c.fromSQL(quoted, s, false))
		} else {
			list = asList(c.evaluate(parse(text), s))
		}
		if subscripts[i] = list.term; list.repeatedSources() != nil {
			c.requireShape(not(call("some_volatile", list.term)), evaluatedOnce)
		}
		c.requireShape(fitsRole(subscript.Role, subscripts[i]), "["+text+"] is a valid subscript of "+op.Name)
	}
	r := c.node(op, subscripts, inputs, false)
	c.requireShape(r.fitsInputs(), "the inputs of the new "+op.Name+" have fitting columns")
	return r
}

// fitsRole says that a list is what a subscript must hold.
func fitsRole(role algebra.Role, list term) term {
	switch role {
	case algebra.Predicate, algebra.Test:
		return call("conditions", list)
	case algebra.Items:
		return call("items", list)
	case algebra.Reads, algebra.Defines:
		return call("only_references", list)
	case algebra.SortKeys:
		return call("sort_keys", list)
	case algebra.Count:
		return call("counts", list)
	}
	return yes
}

// assumeCopiesSteady takes what stands twice in a tree for deterministic, since a firing is declined otherwise. The names
// that loops bind are left out.
func (c *ruleCase) assumeCopiesSteady(tree *dsl.Tree, s scope) {
	uses := map[string]int{}
	var count func(tree *dsl.Tree, times int, loops []string)
	count = func(tree *dsl.Tree, times int, loops []string) {
		if word := tree.Word(); s.names[word].tree != nil && !slices.Contains(loops, word) {
			count(s.names[word].tree, times, nil)
		} else if !slices.Contains(loops, word) {
			uses[word] += times
		}
		for _, name := range holesOf(tree.SQL) {
			if !slices.Contains(loops, name) {
				uses[name] += times
			}
		}
		for _, input := range tree.Inputs {
			if input.For != nil {
				count(input.Tree, 2*times, append(slices.Clip(loops), input.For[0].Name.Text))
			} else if tree.Heads[0].Text != algebra.Empty.Name {
				count(input.Tree, times, loops)
			}
		}
	}
	count(tree, 1, nil)
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if v, found := s.names[name]; found && uses[name] > 1 && v.tree == nil {
			c.assume(c.isSteady(v))
		}
	}
}

func holesOf(quoted *dsl.Quoted) (holes []string) {
	if quoted == nil {
		return nil
	} else if template, err := sql.ParseTemplate(diag.Source{Text: quoted.Text}); err == nil {
		for _, hole := range template.Holes {
			holes = append(holes, hole.Name)
		}
	}
	return holes
}

// isSteady says that two evaluations of a value are the same.
func (c *ruleCase) isSteady(v value) term {
	switch v.sort {
	case formula.Scalar, formula.List:
		return not(call("some_volatile", asList(v).term))
	case formula.Relation, formula.Relations:
		var all []term
		for _, r := range concatenated([]value{v}).relations {
			all = append(all, call("deterministic", r.name))
		}
		return and(all...)
	}
	return yes
}
