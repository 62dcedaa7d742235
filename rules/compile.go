package rules

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// step is one test or binding of a rule. Linked to the steps after it, it runs them for each way in which it
// succeeds, until they give true.
type step struct {
	at   lexer.Position
	text string // of a guard or a loop; "" in the pattern
	link func(next formula.Of[bool]) formula.Of[bool]
	// bound is how many of the rule's names have a value when the step begins.
	bound int
}

// binding is a name that a rule gives to something.
type binding struct {
	name     dsl.Name
	variable *formula.Variable
	heads    []*algebra.Op // of a label
	tree     *dsl.Tree     // of a `with`
	size     int           // of that tree, written out
	inTree   bool          // of a `for` inside a tree, which has no value outside it
}

// compiler compiles one rule. It reports a mistake by a panic with a *diag.Error.
type compiler struct {
	file      *dsl.File
	operators []*algebra.Op
	scope     *formula.Scope
	bindings  []*binding
	steps     []step
	physical  *algebra.Op
	// withs has the `with` that each word of a tree stands for, if it does. A name alone cannot say: it may be used again.
	withs map[*dsl.Tree]*binding
	// written is the size so far of the tree being built, with each `with` written out.
	written int
}

func (l *loader) compileRule(file *dsl.File, decl *dsl.Decl) (rule *Rule, err error) {
	defer formula.Recover(&err)
	syntax, frame := decl.Rule, &formula.Frame{}
	frame.Slot() // subjectSlot
	frame.Slot() // resultSlot
	c := &compiler{file: file, operators: l.operators, withs: map[*dsl.Tree]*binding{}, scope: &formula.Scope{Library: l.library, Frame: frame}}
	rule = &Rule{
		Name: syntax.Name.Text, Pack: packName(file), Doc: file.Doc(decl.Pos.Offset),
		Text: file.Source.Text[decl.Pos.Offset : syntax.End.Pos.Offset+1], File: file.Source.Name, Line: decl.Pos.Line,
		Syntax: syntax, Source: file, Roots: c.roots(syntax.Pattern), depth: patternDepth(syntax.Pattern),
	}
	for _, phase := range syntax.Phases {
		rule.Phases = append(rule.Phases, phase.Text)
	}
	rule.Phase = strings.Join(rule.Phases, ", ")
	if rule.IsScalar() {
		c.matchScalar(syntax.Pattern, subjectSlot)
	} else {
		c.matchRel(syntax.Pattern, subjectSlot, nil)
	}
	rule.needs = c.needs(syntax.Pattern, rule.IsScalar())
	for _, clause := range syntax.Clauses {
		c.clause(clause)
	}
	c.declineCopies(syntax)
	c.finish(rule)
	rule.steps, rule.run, rule.physical = c.steps, link(c.steps), c.physical
	rule.bindings = c.bindings
	rule.Laws, rule.copies = c.laws(syntax), c.joinCopies(rule)
	l.set.slots = max(l.set.slots, frame.Size())
	for _, b := range c.bindings {
		if b.variable.Uses == 0 && !strings.HasPrefix(b.name.Text, "_") {
			l.warn(file.Errorf(b.name.Pos, "%s is never used; _ matches anything without naming it", b.name.Text))
		}
	}
	return rule, nil
}

func link(steps []step) formula.Of[bool] {
	var run formula.Of[bool]
	for _, s := range slices.Backward(steps) {
		run = s.link(run)
	}
	return run
}

func (c *compiler) add(at lexer.Position, text string, link func(next formula.Of[bool]) formula.Of[bool]) {
	c.steps = append(c.steps, step{at: at, text: text, link: link, bound: len(c.bindings)})
}

// require adds a step that goes on only if a test holds.
func (c *compiler) require(at lexer.Position, text string, test formula.Of[bool]) {
	c.add(at, text, func(next formula.Of[bool]) formula.Of[bool] {
		return func(env *formula.Env) bool { return test(env) && next(env) }
	})
}

func (c *compiler) fail(at lexer.Position, format string, args ...any) *diag.Error {
	return c.file.Errorf(at, format, args...)
}

func (c *compiler) blame(at lexer.Position) formula.Blame {
	return func(format string, args ...any) *diag.Error { return c.fail(at, format, args...) }
}

func (c *compiler) bind(name dsl.Name, value formula.Expr) *binding {
	if name.Text != "_" && c.scope.Lookup(name.Text) != nil {
		panic(c.fail(name.Pos, "%s has a value already", name.Text))
	}
	b := &binding{name: name, variable: c.scope.Define(name.Text, value)}
	c.bindings = append(c.bindings, b)
	return b
}

func (c *compiler) binding(name string) *binding {
	for _, b := range slices.Backward(c.bindings) {
		if b.name.Text == name {
			return b
		}
	}
	return nil
}

func (c *compiler) expr(source dsl.Expr) formula.Expr {
	return must(formula.Compile(c.file, source, c.scope))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *compiler) each(loop *dsl.Loop) (formula.Expr, func(*formula.Env, formula.Of[bool]) bool) {
	list := c.expr(loop.List)
	item, run := c.scope.Frame.Each(list, c.blame(loop.List.Pos))
	if item == nil {
		panic(c.fail(loop.List.Pos, "this is a %s, where a list is needed", list.Sort()))
	}
	return item, run
}

func (c *compiler) clause(clause *dsl.Clause) {
	switch {
	case clause.If != nil:
		c.require(clause.If.Pos, clause.If.Text, must(formula.CompileAs[bool](c.file, *clause.If, c.scope)))
	case clause.For != nil:
		item, loop := c.each(clause.For)
		c.add(clause.For.List.Pos, clause.For.List.Text, func(next formula.Of[bool]) formula.Of[bool] {
			return func(env *formula.Env) bool { return loop(env, next) }
		})
		c.bind(clause.For.Name, item)
	case clause.Let != nil:
		variable, set := c.scope.Frame.Store(c.expr(clause.Let.Value))
		c.add(clause.Pos, clause.Let.Value.Text, func(next formula.Of[bool]) formula.Of[bool] {
			return func(env *formula.Env) bool { set(env); return next(env) }
		})
		c.bind(clause.Let.Name, variable)
	default:
		variable, set := c.scope.Frame.Store(c.build(clause.With.Tree))
		rel, isRel := variable.(formula.Of[*algebra.Rel])
		c.require(clause.Pos, "", func(env *formula.Env) bool { set(env); return !isRel || rel(env) != nil })
		b := c.bind(clause.With.Name, variable)
		b.tree, b.size, c.written = clause.With.Tree, c.written, 0
	}
}

// finish adds the step that builds the replacement and hands it over.
func (c *compiler) finish(rule *Rule) {
	tree := rule.Syntax.Replacement
	var emit formula.Of[bool]
	if rule.IsScalar() {
		build := c.buildScalar(tree)
		emit = func(env *formula.Env) bool {
			env.Slots[resultSlot].Scalar = build(env)
			return true
		}
	} else {
		build := c.buildRel(tree)
		emit = func(env *formula.Env) bool {
			r, result := build(env), &env.Slots[resultSlot]
			if r != nil && result.Rels != nil {
				if result.Rels = append(result.Rels, r); len(result.Rels) > maxReplacements {
					panic(rule.Errorf("%s has more than the limit of %d replacements for one node", rule.Name, maxReplacements))
				}
				return false
			}
			result.Rel = r
			return r != nil
		}
	}
	c.add(tree.Pos, "", func(formula.Of[bool]) formula.Of[bool] { return emit })
}

// operator finds an operator by name, or gives nil.
func (c *compiler) operator(name string) *algebra.Op {
	for _, op := range c.operators {
		if op.Name == name {
			return op
		}
	}
	return nil
}

func (c *compiler) mustOperator(name dsl.Name) *algebra.Op {
	if op := c.operator(name.Text); op != nil {
		return op
	}
	names := make([]string, len(c.operators))
	for i, op := range c.operators {
		names[i] = op.Name
	}
	panic(c.fail(name.Pos, "unknown operator %q", name.Text).Suggest(name.Text, names))
}

// checkShape checks that a tree has as many subscripts and inputs as an operator. Empty brackets are one empty list.
func (c *compiler) checkShape(tree *dsl.Tree, op *algebra.Op) {
	spread := slices.ContainsFunc(tree.Inputs, func(input *dsl.Input) bool { return input.Spread || input.For != nil })
	switch {
	case len(tree.Subscripts) != len(op.Subscripts) && (len(tree.Subscripts) > 0 || !tree.Bracketed || len(op.Subscripts) != 1):
		panic(c.fail(tree.Pos, "%s takes %s, not %d: %s", op, plural(len(op.Subscripts), "subscript"), len(tree.Subscripts), Signature(op)))
	case op.Arity != algebra.Variadic && spread:
		panic(c.fail(tree.Pos, "%s takes %s, not a list of them", op, plural(op.Arity, "input")))
	case op.Arity != algebra.Variadic && len(tree.Inputs) != op.Arity:
		panic(c.fail(tree.Pos, "%s takes %s, not %d: %s", op, plural(op.Arity, "input"), len(tree.Inputs), Signature(op)))
	case op.Arity == algebra.Variadic && len(tree.Inputs) == 0 && op != algebra.Agg && op != algebra.Call && op != algebra.Tuple:
		panic(c.fail(tree.Pos, "%s needs inputs: %s", op, Signature(op)))
	}
}
