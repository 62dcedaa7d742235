package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules/internal/words"
)

func patternDepth(tree *dsl.Tree) int {
	if words.IsVariable(tree) {
		return 0
	}
	depth := 0
	for _, input := range tree.Inputs {
		depth = max(depth, patternDepth(input.Tree))
	}
	return depth + 1
}

func (c *compiler) roots(pattern *dsl.Tree) []*algebra.Op {
	if pattern.SQL != nil {
		return c.sqlRoots(pattern.SQL)
	}
	if words.IsVariable(pattern) || len(pattern.Heads) == 0 || words.Literal(pattern) != nil {
		panic(c.fail(pattern.Pos, "a pattern begins with an operator, as in select[p](r)"))
	}
	return c.heads(pattern, c.mustOperator(pattern.Heads[0]).Scalar)
}

// heads gives the operators that a pattern allows at its top.
func (c *compiler) heads(tree *dsl.Tree, scalar bool) []*algebra.Op {
	if len(tree.Heads) == 0 {
		panic(c.fail(tree.Pos, "%s cannot stand here", tree.Number))
	}
	ops := make([]*algebra.Op, len(tree.Heads))
	for i, head := range tree.Heads {
		op := c.mustOperator(head)
		switch {
		case op.Scalar != scalar:
			panic(c.fail(head.Pos, "%s gives a %s, where a %s is needed", op, sortOf(op.Scalar), sortOf(scalar)))
		case op.Method != nil || op == algebra.Ship:
			panic(c.fail(head.Pos, "%s is a physical operator, and patterns match logical ones", op))
		case tree.Bracketed && len(tree.Subscripts) == 0:
			panic(c.fail(tree.Pos, "in a pattern, brackets hold names; _ matches anything"))
		case tree.Applied || tree.Bracketed:
			c.checkShape(tree, op)
		}
		ops[i] = op
	}
	return ops
}

func sortOf(scalar bool) formula.Sort {
	if scalar {
		return formula.Scalar
	}
	return formula.Relation
}

func (c *compiler) needs(pattern *dsl.Tree, scalar bool) []opSet {
	needs := make([]opSet, len(pattern.Inputs))
	for i, input := range pattern.Inputs {
		if !words.IsVariable(input.Tree) && words.Literal(input.Tree) == nil && input.Tree.SQL == nil {
			needs[i] = newOpSet(c.heads(input.Tree, scalar))
		}
	}
	return needs
}

func (c *compiler) levelsBelow(pattern *dsl.Tree, scalar bool, levels []opSet) []opSet {
	for i, need := range c.needs(pattern, scalar) {
		if need != (opSet{}) {
			levels = c.levelsBelow(pattern.Inputs[i].Tree, scalar, append(levels, need))
		}
	}
	return levels
}

// name binds a name of the pattern, or if it is bound already, requires the same value.
func (c *compiler) name(name dsl.Name, value formula.Expr) {
	earlier := c.scope.Lookup(name.Text)
	switch {
	case name.Text == "_":
	case earlier == nil:
		c.bind(name, value)
	case earlier.Value.Sort() != value.Sort():
		panic(c.fail(name.Pos, "%s is a %s here, but a %s before", name.Text, value.Sort(), earlier.Value.Sort()))
	default:
		earlier.Uses++
		equal, unstable := formula.Equal(earlier.Value, value), mayVary(value)
		c.require(name.Pos, "", func(env *formula.Env) bool { return equal(env) && !unstable(env) })
	}
}

// matchRel adds the steps that match a pattern against the relation in a slot. Parents is nil at the root.
func (c *compiler) matchRel(tree *dsl.Tree, from int, parents []*algebra.Op) {
	if words.IsVariable(tree) {
		c.name(tree.Heads[0], formula.RelAt(from))
		return
	}
	if tree.SQL != nil {
		c.matchWithin(tree, formula.RelAt(from))
		return
	}
	ops, node := c.heads(tree, false), from
	if parents != nil {
		node = c.scope.Frame.Slot()
		c.add(tree.Pos, "", descend(newOpSet(ops), from, node, slices.ContainsFunc(parents, comparesWholeRows)))
	}
	if tree.Label != nil {
		c.bind(*tree.Label, formula.RelAt(node)).heads = ops
	}
	for i, sub := range tree.Subscripts {
		value := formula.Of[algebra.List](func(env *formula.Env) algebra.List { return env.Slots[node].Rel.Subs[i] })
		switch quoted := words.SQL(sub); {
		case quoted != nil && ops[0].Subscripts[i].Role > algebra.Test:
			panic(c.fail(sub.Pos, "in a pattern, SQL in brackets is a condition, and this subscript is none"))
		case quoted != nil:
			c.matchSQL(quoted, formula.Of[scalar](func(env *formula.Env) scalar { return algebra.NewScalar(algebra.And, value(env)...) }), false)
		case !words.FitsName(sub.Text):
			panic(c.fail(sub.Pos, "in a pattern, brackets hold names; test the value on an `if` line"))
		default:
			c.name(dsl.Name(sub), value)
		}
	}
	fixed, rest := c.splitInputs(tree)
	if tree.Applied && ops[0].Arity == algebra.Variadic {
		c.require(tree.Pos, "", func(env *formula.Env) bool {
			n := len(env.Slots[node].Rel.Inputs)
			return n == len(fixed) || n > len(fixed) && rest != nil
		})
	}
	for i, input := range fixed {
		value := formula.Of[*algebra.Rel](func(env *formula.Env) *algebra.Rel { return env.Slots[node].Rel.Inputs[i] })
		if words.IsVariable(input.Tree) {
			c.name(input.Tree.Heads[0], value)
		} else {
			c.matchRel(input.Tree, c.hold(input.Tree, value), ops)
		}
	}
	if rest != nil {
		c.name(*rest, formula.Of[[]*algebra.Rel](func(env *formula.Env) []*algebra.Rel { return env.Slots[node].Rel.Inputs[len(fixed):] }))
	}
}

// matchWithin adds the steps for SQL that stands within a pattern in the notation.
func (c *compiler) matchWithin(tree *dsl.Tree, subject formula.Expr) {
	if c.matchSQL(tree.SQL, subject, false); tree.Label != nil {
		c.bind(*tree.Label, subject)
	}
}

// hold adds a step that puts a value into a new slot, and gives the slot.
func (c *compiler) hold(tree *dsl.Tree, value formula.Expr) int {
	_, set := c.scope.Frame.Store(value)
	c.add(tree.Pos, "", func(next formula.Of[bool]) formula.Of[bool] {
		return func(env *formula.Env) bool { set(env); return next(env) }
	})
	return c.scope.Frame.Size() - 1
}

// splitInputs gives the inputs that a pattern lists one by one, and the name for the others if it ends in xs....
func (c *compiler) splitInputs(tree *dsl.Tree) (fixed []*dsl.Input, rest *dsl.Name) {
	for i, input := range tree.Inputs {
		switch {
		case input.For != nil:
			panic(c.fail(input.For[0].Name.Pos, "`for` builds trees, and cannot stand in a pattern"))
		case input.Spread && (i < len(tree.Inputs)-1 || !words.IsVariable(input.Tree)):
			panic(c.fail(input.Tree.Pos, "in a pattern, ... follows a name that is the last input"))
		case input.Spread:
			return tree.Inputs[:i], &input.Tree.Heads[0]
		}
	}
	return tree.Inputs, nil
}

// comparesWholeRows reports whether an operator's result would change if its input had more columns.
func comparesWholeRows(op *algebra.Op) bool {
	return op == algebra.Distinct || op == algebra.Divide || op.IsSetOperator()
}

// descend tries the relation in one slot, or each member if it is a group, as the node in another. A member that has
// more columns than its group is seen through a projection where that makes a difference.
func descend(ops opSet, from, to int, exact bool) func(formula.Of[bool]) formula.Of[bool] {
	projects := ops.has(algebra.Project)
	return func(next formula.Of[bool]) formula.Of[bool] {
		return func(env *formula.Env) bool {
			r := env.Slots[from].Rel
			if r.Class == nil {
				env.Slots[to].Rel = r
				return ops.has(r.Op) && next(env)
			}
			for _, member := range r.Class.Members {
				matches := ops.has(member.Op)
				if (matches && exact || !matches && projects) && !member.ColumnSet().SubsetOf(r.ColumnSet()) {
					seen := env.NewRel()
					seen.Op, seen.Subs[0], seen.Inputs = algebra.Project, r.Columns(), append(seen.Inputs, member)
					member, matches = seen, projects
				}
				if env.Slots[to].Rel = member; matches && next(env) {
					return true
				}
			}
			return false
		}
	}
}

// matchScalar adds the steps that match a pattern against the scalar in a slot.
func (c *compiler) matchScalar(tree *dsl.Tree, node int) {
	if want := words.Literal(tree); want != nil {
		c.require(tree.Pos, "", func(env *formula.Env) bool {
			x := env.Slots[node].Scalar
			return x.Op == algebra.Const && x.Value == want.Value && (want.Value.Null || x.Type.Kind == want.Type.Kind)
		})
		return
	}
	if tree.SQL != nil {
		c.matchWithin(tree, formula.ScalarAt(node))
		return
	}
	ops := c.heads(tree, true)
	set := newOpSet(ops)
	fixed, rest := c.splitInputs(tree)
	c.require(tree.Pos, "", func(env *formula.Env) bool {
		x := env.Slots[node].Scalar
		takesMore := rest != nil || !tree.Applied || (x.Op == algebra.And || x.Op == algebra.Or) && len(fixed) > 1
		return set.has(x.Op) && (len(x.Args) == len(fixed) || len(x.Args) > len(fixed) && takesMore)
	})
	if tree.Label != nil {
		c.bind(*tree.Label, formula.ScalarAt(node)).heads = ops
	}
	for i, input := range fixed {
		takesRest := rest == nil && i == len(fixed)-1
		value := formula.Of[*algebra.Scalar](func(env *formula.Env) *algebra.Scalar {
			x := env.Slots[node].Scalar
			if takesRest && len(x.Args) > len(fixed) {
				return algebra.NewScalar(x.Op, x.Args[i:]...) // and(a, b) sees a longer AND as its first and the rest
			}
			return x.Args[i]
		})
		if words.IsVariable(input.Tree) {
			c.name(input.Tree.Heads[0], value)
		} else {
			c.matchScalar(input.Tree, c.hold(input.Tree, value))
		}
	}
	if rest != nil {
		c.name(*rest, formula.Of[algebra.List](func(env *formula.Env) algebra.List { return env.Slots[node].Scalar.Args[len(fixed):] }))
	}
}
