package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// defineOperator gives the physical operator that a declaration defines by a tree.
func (l *loader) defineOperator(file *dsl.File, decl *dsl.Decl) (op *algebra.Op, err error) {
	defer formula.Recover(&err)
	shape, tree, frame := decl.Operator.Shape, decl.Operator.Meaning, &formula.Frame{}
	c := &compiler{
		file: file, operators: algebra.Operators(), withs: map[*dsl.Tree]*binding{}, scope: &formula.Scope{Library: l.library, Frame: frame},
		outcome: tree.Pos, schema: l.schema, quotations: map[int]*quotation{},
	}
	switch {
	case len(shape.Heads) != 1 || shape.Label != nil || len(shape.Inputs) == 0:
		panic(c.fail(shape.Pos, "an operator is declared as name[subscripts](inputs)"))
	case len(shape.Subscripts) > algebra.MaxSubscripts:
		panic(c.fail(shape.Pos, "an operator has at most %d subscripts", algebra.MaxSubscripts))
	case slices.ContainsFunc(l.operators, func(other *algebra.Op) bool { return other.Name == shape.Heads[0].Text }):
		panic(c.fail(shape.Pos, "there is another operator %s already", shape.Heads[0].Text))
	case !tree.Applied:
		panic(c.fail(tree.Pos, "an operator's meaning is a tree in the notation, such as limit[n; []](sort[keys](r))"))
	}
	c.ruleName = shape.Heads[0].Text
	for _, sub := range shape.Subscripts {
		c.bind(dsl.Name(sub), formula.ListAt(frame.Slot()))
	}
	for _, input := range shape.Inputs {
		if !words.IsVariable(input.Tree) || input.Spread || input.For != nil {
			panic(c.fail(input.Tree.Pos, "each input of an operator is a name"))
		}
		c.bind(input.Tree.Heads[0], formula.RelAt(frame.Slot()))
	}
	build := c.buildRel(tree)

	m, top := &algebra.Meaning{}, c.mustOperator(tree.Heads[0])
	method := func(logical *algebra.Op) *algebra.Method {
		return &algebra.Method{Implements: logical, Keeps: -1, Probes: -1, Fetches: -1, Meaning: m}
	}
	// To those who price it, it is an operator of some inputs, with no subscript that they know.
	m.Declared = &algebra.Op{Name: c.ruleName, Doc: file.Doc(decl.Pos.Offset), Arity: len(shape.Inputs), Method: method(algebra.UnionAll)}
	m.Root = &algebra.Op{Name: c.ruleName, Arity: top.Arity, Subscripts: top.Subscripts, Method: method(top)}
	operators := c.placeParts(m, shape, tree)
	m.Build = func(columns *algebra.Columns, subs algebra.Subs, inputs []rel) rel {
		env := &formula.Env{Slots: make([]formula.Slot, frame.Size()), Columns: columns, Root: inputs[0], Host: noEstimates{c.fail(tree.Pos, "an operator's meaning cannot depend on an estimate")}}
		for i := range m.Subscripts {
			env.Slots[i].List = own(subs[i])
		}
		for i, input := range inputs {
			env.Slots[len(m.Subscripts)+i].Rel = input
		}
		r := build(env)
		if r == nil || slices.Contains(inputs, r) || countAbove(r, inputs) != operators {
			return nil
		}
		return &algebra.Rel{Op: m.Root, Subs: r.Subs, Inputs: r.Inputs}
	}
	return m.Declared, nil
}

// placeParts finds where each declared subscript and input stands in the meaning, and counts its operators.
func (c *compiler) placeParts(m *algebra.Meaning, shape, meaning *dsl.Tree) (operators int) {
	subscripts, inputs := map[string]algebra.Place{}, map[string][]algebra.Place{}
	var visit func(tree *dsl.Tree, path []int)
	visit = func(tree *dsl.Tree, path []int) {
		if tree.SQL != nil || tree.Heads[0].Text == algebra.Empty.Name {
			panic(c.fail(tree.Pos, "an operator's meaning is made of operators and its own inputs"))
		}
		op := c.mustOperator(tree.Heads[0])
		operators++
		for i, sub := range tree.Subscripts {
			subscripts[sub.Text] = algebra.Place{Path: path, Op: op, Position: i}
		}
		for i, input := range tree.Inputs {
			if word := input.Tree.Word(); input.Spread || input.For != nil {
				panic(c.fail(input.Tree.Pos, "an operator's meaning lists its inputs one by one"))
			} else if word != "" {
				inputs[word] = append(inputs[word], algebra.Place{Path: path, Op: op, Position: i})
			} else {
				visit(input.Tree, append(slices.Clip(path), i))
			}
		}
	}
	visit(meaning, nil)
	for _, sub := range shape.Subscripts {
		at, found := subscripts[sub.Text]
		if !found {
			panic(c.fail(sub.Pos, "%s must be all of some subscript in the meaning, which says what it holds", sub.Text))
		}
		m.Subscripts = append(m.Subscripts, at)
		m.Declared.Subscripts = append(m.Declared.Subscripts, algebra.Subscript{Name: sub.Text, Role: at.Op.Subscripts[at.Position].Role})
	}
	for _, input := range shape.Inputs {
		if len(inputs[input.Tree.Word()]) != 1 {
			panic(c.fail(input.Tree.Pos, "%s must stand once in the meaning", input.Tree.Word()))
		}
		m.Inputs = append(m.Inputs, inputs[input.Tree.Word()][0])
	}
	return operators
}

func countAbove(r rel, inputs rels) (n int) {
	if slices.Contains(inputs, r) {
		return 0
	}
	for _, input := range r.Inputs {
		n += countAbove(input, inputs)
	}
	return n + 1
}

// noEstimates refuses every question.
type noEstimates struct{ refusal error }

func (n noEstimates) Rows(rel) float64           { panic(n.refusal) }
func (n noEstimates) Width(rel, list) float64    { panic(n.refusal) }
func (n noEstimates) Distinct(rel, list) float64 { panic(n.refusal) }
func (n noEstimates) Together(_, _ rel) bool     { panic(n.refusal) }
func (n noEstimates) Home(rel) int               { panic(n.refusal) }
