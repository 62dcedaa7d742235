package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

// build compiles a tree of either sort. A relation comes out as nil if it has a union of no inputs: the rule then
// does not fire.
func (c *compiler) build(tree *dsl.Tree) formula.Expr {
	c.grow(tree, 1)
	if value := words.Literal(tree); value != nil {
		return formula.Constant(value)
	}
	if tree.SQL != nil && tree.Label == nil {
		return settled(c.buildSQL(tree.SQL))
	}
	if tree.Label != nil || len(tree.Heads) != 1 {
		panic(c.fail(tree.Pos, "labels and choices belong in patterns"))
	}
	head := tree.Heads[0]
	if tree.Word() != "" {
		v := c.scope.Lookup(head.Text)
		if v == nil && head.Text == algebra.Empty.Name {
			panic(c.fail(head.Pos, "empty needs a relation to take its columns from, as in empty(r)"))
		} else if v == nil {
			panic(c.fail(head.Pos, "unknown name %q", head.Text).Suggest(head.Text, c.scope.Visible()))
		}
		if b := c.binding(head.Text); b != nil && b.tree != nil && b.variable == v {
			c.withs[tree] = b
			c.grow(tree, b.size)
		}
		v.Uses++
		return v.Value
	}
	if label := c.binding(head.Text); label != nil && label.heads != nil {
		label.variable.Uses++
		return c.buildLike(tree, label)
	}
	op := c.mustOperator(head)
	switch {
	case op == algebra.Empty && len(tree.Inputs) == 1 && !tree.Bracketed:
		like := c.buildRel(tree.Inputs[0].Tree)
		return formula.Of[*algebra.Rel](func(env *formula.Env) *algebra.Rel { return emptyLike(like(env)) })
	case op == algebra.Ship:
		return c.buildShip(tree)
	case op == algebra.Group || op == algebra.Global || op == algebra.Scan:
		panic(c.fail(head.Pos, "a rule cannot build a %s", op))
	case op.Scalar && !isConstructible(op):
		panic(c.fail(head.Pos, "a %s is more than its inputs: label one in the pattern, and use the label here", op))
	}
	switch c.checkShape(tree, op); {
	case op.Method == nil:
	case c.implements && tree == c.top:
		c.physical, c.method = op, op
	case op.Meaning() == nil:
		if c.physical = op; c.implements {
			c.warnings = append(c.warnings, c.fail(head.Pos, "only the top of a replacement can be a method, so this %s counts as a plain %s", op, op.Logical()))
		} else if tree == c.top {
			c.method = op
		}
	}
	if !op.Scalar {
		return c.buildNode(tree, func(*formula.Env) *algebra.Op { return op })
	}
	args := c.buildArgs(tree)
	return formula.Of[*algebra.Scalar](func(env *formula.Env) *algebra.Scalar {
		return algebra.NewScalar(op, c.checkArgs(tree, op, args(env))...)
	})
}

func (c *compiler) grow(tree *dsl.Tree, nodes int) {
	if c.written += nodes; c.written > maxWritten {
		panic(c.fail(tree.Pos, "with each `with` written out, this tree has more than the limit of %d parts", maxWritten))
	}
}

// checkArgs refuses a number of arguments that an operator with no fixed arity has no meaning for.
func (c *compiler) checkArgs(tree *dsl.Tree, op *algebra.Op, args algebra.List) algebra.List {
	n := len(args)
	if op == algebra.Coalesce && n == 0 || op == algebra.In && n < 2 || op == algebra.Case && (n < 3 || n%2 == 0) {
		panic(c.fail(tree.Pos, "%s cannot be built from %s", op, plural(n, "argument")))
	}
	return args
}

// isConstructible reports whether a scalar node is given by its operator and arguments alone.
func isConstructible(op *algebra.Op) bool {
	return op.ID() >= algebra.And.ID() && op.ID() <= algebra.Coalesce.ID() || op == algebra.Filtered || op == algebra.Tuple
}

func emptyLike(r *algebra.Rel) *algebra.Rel {
	if r == nil {
		return nil
	}
	return algebra.New(algebra.Empty, algebra.Subs{r.Columns()})
}

// buildShip builds ship[SITE](r), by which a search rule says where some rows must be. Where that is said of r already, the
// rule does not fire, or it would do so for ever on its own result.
func (c *compiler) buildShip(tree *dsl.Tree) formula.Of[*algebra.Rel] {
	if !c.explores {
		panic(c.fail(tree.Pos, "a rule can build a ship only in a phase of the search other than the last"))
	} else if len(tree.Subscripts) != 1 || len(tree.Inputs) != 1 || tree.Inputs[0].Spread || tree.Inputs[0].For != nil {
		panic(c.fail(tree.Pos, "a ship has the name of a site and one input, as in ship[site_of(l)](r)"))
	}
	site, input := must(formula.CompileAs[string](c.file, tree.Subscripts[0], c.scope)), c.buildRel(tree.Inputs[0].Tree)
	return func(env *formula.Env) *algebra.Rel {
		if name, r := site(env), input(env); name != "" && r != nil && r.Representative().Op != algebra.Ship {
			return algebra.NewShip(name, r)
		}
		return nil
	}
}

// buildLike builds a node with the operator that a label matched.
func (c *compiler) buildLike(tree *dsl.Tree, label *binding) formula.Expr {
	for _, op := range label.heads {
		if c.checkShape(tree, op); op == algebra.Global || op == algebra.Scan {
			panic(c.fail(tree.Pos, "a rule cannot build a %s", op))
		}
	}
	if matched, ok := label.variable.Value.(formula.Of[*algebra.Rel]); ok {
		return c.buildNode(tree, func(env *formula.Env) *algebra.Op { return matched(env).Op })
	}
	matched, args := label.variable.Value.(formula.Of[*algebra.Scalar]), c.buildArgs(tree)
	return formula.Of[*algebra.Scalar](func(env *formula.Env) *algebra.Scalar { return matched(env).WithArgs(args(env)) })
}

func buildAs[T formula.Value](c *compiler, tree *dsl.Tree) formula.Of[T] {
	e := c.build(tree)
	typed, ok := e.(formula.Of[T])
	if !ok {
		err := c.fail(tree.Pos, "this is a %s, where a %s is needed", e.Sort(), typed.Sort())
		if e.Sort() == formula.Relations || e.Sort() == formula.List && typed.Sort() == formula.Scalar {
			err.Hint = "write ... after a list to make inputs of its items"
		}
		panic(err)
	}
	return typed
}

func (c *compiler) buildRel(tree *dsl.Tree) formula.Of[*algebra.Rel] {
	return buildAs[*algebra.Rel](c, tree)
}

func (c *compiler) buildScalar(tree *dsl.Tree) formula.Of[*algebra.Scalar] {
	return buildAs[*algebra.Scalar](c, tree)
}

func (c *compiler) buildNode(tree *dsl.Tree, operator func(*formula.Env) *algebra.Op) formula.Of[*algebra.Rel] {
	subs := make([]formula.Of[algebra.List], len(tree.Subscripts))
	for i, sub := range tree.Subscripts {
		var value formula.Expr
		if quoted := words.SQL(sub); quoted != nil {
			value = settled(c.buildSQL(quoted))
		} else {
			value = c.expr(sub)
		}
		if subs[i] = formula.AsList(value); subs[i] == nil {
			panic(c.fail(sub.Pos, "this is a %s, where a list is needed", value.Sort()))
		}
	}
	one, many := make([]formula.Of[*algebra.Rel], len(tree.Inputs)), make([]formula.Of[[]*algebra.Rel], len(tree.Inputs))
	for i, input := range tree.Inputs {
		one[i], many[i] = buildInput[*algebra.Rel, []*algebra.Rel](c, input)
	}
	blame := c.blame(tree.Pos)
	return func(env *formula.Env) *algebra.Rel {
		env.Spend(stepsPerNode)
		node := env.NewRel()
		if node.Op = operator(env); cap(node.Inputs) < len(one) {
			node.Inputs = env.NewInputs(len(one))
		}
		for i := range one {
			if one[i] != nil {
				node.Inputs = append(node.Inputs, one[i](env))
			} else {
				node.Inputs = formula.Extend(env, blame, node.Inputs, many[i](env))
			}
		}
		if slices.Contains(node.Inputs, nil) || node.Op.Arity == algebra.Variadic && len(node.Inputs) == 0 {
			return nil
		}
		for i, sub := range subs {
			node.Subs[i] = sub(env)
			if problem := misfit(node.Op.Subscripts[i].Role, node.Subs[i]); problem != "" {
				panic(c.fail(tree.Subscripts[i].Pos, "%s needs %s here", node.Op, problem))
			}
		}
		if m := node.Op.Meaning(); m != nil {
			r := m.Build(env.Columns, node.Subs, slices.Clone(node.Inputs))
			if r != nil && (c.method != node.Op || tree != c.top) { // here it is only a short way to write its meaning
				r.Op = r.Op.Logical()
			}
			return r
		} else if node.Op.Method == nil {
			c.checkInputs(tree, node)
		}
		return node.Finish()
	}
}

// checkInputs holds a new node to the algebra's invariants.
func (c *compiler) checkInputs(tree *dsl.Tree, node *algebra.Rel) {
	for _, input := range node.Inputs[min(1, len(node.Inputs)):] {
		first := node.Inputs[0].ColumnSet()
		if node.Op.IsSetOperator() && !first.Equal(input.ColumnSet()) {
			panic(c.fail(tree.Pos, "the inputs of this %s have different columns", node.Op))
		} else if !node.Op.IsSetOperator() && first.Intersects(input.ColumnSet()) {
			panic(c.fail(tree.Pos, "the inputs of this %s have columns in common", node.Op))
		}
	}
}

// misfit says what a subscript should hold, if a list does not fit its role.
func misfit(role algebra.Role, list algebra.List) string {
	if role == algebra.IndexNames && len(list) == 0 {
		return "an index"
	}
	for _, x := range list {
		switch role {
		case algebra.Predicate, algebra.Test:
			if x.Op == algebra.As || x.Op == algebra.SortKey || x.Type.Kind > algebra.KindBool {
				return "conditions"
			}
		case algebra.Items:
			if x.Column == nil {
				return "columns or definitions"
			}
		case algebra.Reads, algebra.Defines:
			if x.Op != algebra.Ref {
				return "columns"
			}
		case algebra.SortKeys:
			if x.Op != algebra.SortKey {
				return "sort keys, such as ascending(columns) gives,"
			} else if x.Args[0].Op != algebra.Ref {
				return "keys that are columns, which a projection below can compute,"
			}
		case algebra.IndexNames:
			if x.Op != algebra.IndexRef {
				return "indexes"
			}
		}
	}
	return ""
}

func (c *compiler) buildArgs(tree *dsl.Tree) formula.Of[algebra.List] {
	parts := make([]formula.Of[algebra.List], len(tree.Inputs))
	for i, input := range tree.Inputs {
		one, many := buildInput[*algebra.Scalar, algebra.List](c, input)
		if parts[i] = many; many == nil {
			parts[i] = formula.AsList(one)
		}
	}
	blame := c.blame(tree.Pos)
	return func(env *formula.Env) (args algebra.List) {
		env.Spend(stepsPerNode)
		for _, part := range parts {
			args = formula.Extend(env, blame, args, part(env))
		}
		checkTerms(args, blame)
		return args
	}
}

// buildInput compiles an input that is one tree or many; the other result is nil.
func buildInput[One, Many formula.Value](c *compiler, input *dsl.Input) (formula.Of[One], formula.Of[Many]) {
	if input.Spread {
		return nil, buildAs[Many](c, input.Tree)
	}
	if input.For == nil {
		return buildAs[One](c, input.Tree), nil
	}
	outer := c.scope
	defer func() { c.scope = outer }()
	loop := c.comprehension(input.For)
	var keep formula.Of[bool]
	if input.If != nil {
		keep = must(formula.CompileAs[bool](c.file, *input.If, c.scope))
	}
	return nil, c.scope.Frame.Collect(loop, keep, buildAs[One](c, input.Tree), c.blame(input.Tree.Pos)).(formula.Of[Many])
}

// comprehension opens a scope with the variables of `for x in xs beside y in ys`, which go through their lists in step.
func (c *compiler) comprehension(loops []*dsl.Loop) func(*formula.Env, formula.Of[bool]) bool {
	item, loop := c.each(loops[0])
	items, turn := []formula.Expr{item}, c.scope.Frame.Slot()
	var starts []func(*formula.Env)
	for _, other := range loops[1:] {
		list, start := c.scope.Frame.Store(c.expr(other.List))
		starts = append(starts, start)
		position := func(env *formula.Env, length int) int {
			if int(env.Slots[turn].Number) >= length {
				panic(c.fail(other.List.Pos, "this list is shorter than the one beside it"))
			}
			return int(env.Slots[turn].Number)
		}
		switch list := list.(type) {
		case formula.Of[algebra.List]:
			items = append(items, formula.Of[*algebra.Scalar](func(env *formula.Env) *algebra.Scalar { return list(env)[position(env, len(list(env)))] }))
		case formula.Of[[]*algebra.Rel]:
			items = append(items, formula.Of[*algebra.Rel](func(env *formula.Env) *algebra.Rel { return list(env)[position(env, len(list(env)))] }))
		default:
			panic(c.fail(other.List.Pos, "this is a %s, where a list is needed", list.Sort()))
		}
	}
	c.scope = c.scope.Inner()
	for i, item := range items {
		c.bind(loops[i].Name, item).inTree = true
	}
	if len(starts) == 0 {
		return loop
	}
	return func(env *formula.Env, body formula.Of[bool]) bool {
		for _, start := range starts {
			start(env)
		}
		env.Slots[turn].Number = -1
		return loop(env, func(env *formula.Env) bool {
			env.Slots[turn].Number++
			return body(env)
		})
	}
}
