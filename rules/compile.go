package rules

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/words"
)

// step is one test or binding of a rule. Linked to the steps after it, it runs them for each way in which it
// succeeds, until they give true.
type step struct {
	at   lexer.Position
	text string // of a guard or a loop; "" in the pattern
	sql  string // of a pattern in SQL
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
	// physical is some physical operator that the rule builds, and method the one at the top of its replacement.
	physical, method *algebra.Op
	// withs has the `with` that each word of a tree stands for, if it does. A name alone cannot say: it may be used again.
	withs map[*dsl.Tree]*binding
	// written is the size so far of the tree being built, with each `with` written out.
	written int

	ruleName         string
	outcome          lexer.Position // of the replacement or the message
	standard, isLint bool
	// explores says that all the rule's phases add to the memo.
	explores bool
	// top is the replacement or the `with` that it names, and implements says that it is to be a physical operator.
	top        *dsl.Tree
	implements bool
	warnings   diag.List
	// schema is nil if there is no catalog, and quotations has the SQL that was read, by its offset.
	schema     sql.Schema
	quotations map[int]*quotation
	// matches has the slots of the patterns in SQL, and rootMatch those of one that is the whole pattern.
	matches   []matchSlots
	rootMatch *matchSlots
	// site is set if the rule is about an expression, and fires on the operator that holds it.
	site *site
}

func (l *loader) compileRule(file *dsl.File, decl *dsl.Decl, standard bool) (rule *Rule, err error) {
	defer formula.Recover(&err)
	syntax, frame := decl.AnyRule(), &formula.Frame{}
	frame.Slot() // subjectSlot
	frame.Slot() // resultSlot
	c := &compiler{
		file: file, operators: l.operators, withs: map[*dsl.Tree]*binding{}, scope: &formula.Scope{Library: l.library, Frame: frame},
		ruleName: syntax.Name.Text, outcome: syntax.Outcome(), standard: standard, isLint: decl.Lint != nil, schema: l.schema, quotations: map[int]*quotation{},
	}
	rule = &Rule{
		Name: syntax.Name.Text, Pack: packName(file), Doc: file.Doc(decl.Pos.Offset), Standard: standard,
		Text: file.Source.Text[decl.Pos.Offset : syntax.End.Pos.Offset+1], File: file.Source.Name, Line: decl.Pos.Line,
		Syntax: syntax, Source: file, depth: patternDepth(syntax.Pattern),
	}
	for _, phase := range syntax.Phases {
		rule.Phases = append(rule.Phases, phase.Text)
	}
	if decl.Policy != nil {
		rule.Phases = []string{PolicyPhase}
	} else if decl.Lint != nil {
		rule.Phases = []string{LintPhase}
	}
	rule.Phase = strings.Join(rule.Phases, ", ")
	c.top, c.implements = topOf(syntax), slices.Equal(rule.Phases, []string{l.set.Pipeline.Implement})
	c.explores = rule.Phases != nil && !slices.ContainsFunc(rule.Phases, func(phase string) bool { return !slices.Contains(l.set.Pipeline.Explore, phase) })
	c.checkForm(decl)
	subject := c.pattern(rule, decl.Policy != nil)
	rule.Within = c.within(syntax)
	if c.implements && slices.Contains(rule.Roots, algebra.Sort) {
		c.warnings = append(c.warnings, c.fail(syntax.Pattern.Pos, "the search places each sort itself, and tries no rule on one; `cost sort` says what it costs"))
	}
	if l.mayWait(rule) {
		rule.body = sync.OnceValue(func() *body { return c.body(rule, subject, false) })
		rule.run, l.set.slots = linkLater(c.steps, rule.body), max(l.set.slots, standardSlots)
		return rule, nil
	}
	whole := c.body(rule, subject, decl.Policy != nil)
	rule.body, rule.run, rule.physical, rule.method = func() *body { return whole }, link(whole.steps), c.physical, c.method
	if !c.isLint {
		rule.Laws, rule.copies = c.laws(syntax), c.joinCopies(rule)
		rule.structural = rule.Laws != nil && len(c.quotations) == 0 &&
			c.isStructural(file.Source.Text[syntax.Pattern.Pos.Offset:syntax.Laws[0].Name.Pos.Offset], file)
	}
	rule.keepsInputs = !c.isLint && len(c.quotations) == 0 && keepsInputs(syntax.Pattern, c.top) &&
		(c.top.Word() != "" || c.method != nil && c.method.Meaning() == nil)
	rule.ignoresLeft = rule.keepsInputs && len(syntax.Pattern.Inputs) == 2 && syntax.Pattern.Label == nil &&
		c.usedOnce(syntax.Pattern.Inputs[0].Tree) && words.IsVariable(c.top.Inputs[0].Tree)
	rule.keepsOperands = rule.keepsInputs && c.method != nil && keepsSubscripts(syntax.Pattern, c.top)
	for _, q := range c.quotations {
		rule.quotesQuery = rule.quotesQuery || q.IsQuery || c.site != nil
	}
	l.set.slots = max(l.set.slots, whole.slots)
	for _, warning := range whole.warnings {
		l.warn(warning)
	}
	return rule, nil
}

// topOf follows a replacement that is only the name of a `with` to the tree that it stands for.
func topOf(syntax *dsl.Rule) *dsl.Tree {
	top := syntax.Replacement
	for _, clause := range slices.Backward(syntax.Clauses) {
		if top != nil && clause.With != nil && clause.With.Name.Text == top.Word() {
			top = clause.With.Tree
		}
	}
	return top
}

// checkForm holds each kind of declaration to its own parts, since they share a grammar.
func (c *compiler) checkForm(decl *dsl.Decl) {
	switch syntax := decl.AnyRule(); {
	case decl.Rule != nil && syntax.Phases == nil:
		panic(c.fail(syntax.Name.Pos, "a rule needs a phase, as in: rule %s in normalize", syntax.Name.Text))
	case decl.Rule == nil && syntax.Phases != nil:
		panic(c.fail(syntax.Phases[0].Pos, "only a rule has phases"))
	case decl.Rule == nil && syntax.Laws != nil:
		panic(c.fail(syntax.Laws[0].Name.Pos, "only a rule states a law"))
	case decl.Rule == nil && syntax.Examples != nil:
		panic(c.fail(syntax.Examples[0].Before.Pos, "only a rule has examples"))
	case decl.Rule == nil && syntax.Within != "":
		panic(c.fail(syntax.Name.Pos, "only a rule has a bound"))
	case c.isLint && syntax.Message == nil:
		panic(c.fail(c.outcome, "a lint ends with a message in double quotes"))
	case !c.isLint && syntax.Message != nil:
		panic(c.fail(c.outcome, "only a lint ends with a message; SQL goes in backquotes"))
	}
}

func (c *compiler) within(syntax *dsl.Rule) int {
	tables, err := strconv.Atoi(syntax.Within)
	if syntax.Within != "" && (err != nil || tables < 2) {
		panic(c.fail(syntax.Name.Pos, "a bound is a whole number of tables from 2 up, as in: within 6 tables"))
	}
	return tables
}

// pattern adds the steps of a rule's pattern, and gives what that is matched against.
func (c *compiler) pattern(rule *Rule, isPolicy bool) formula.Expr {
	pattern := rule.Syntax.Pattern
	if isPolicy {
		rule.Roots = []*algebra.Op{algebra.Global}
		c.matchTable(pattern)
		return formula.RelAt(subjectSlot)
	}
	rule.Roots = c.roots(pattern)
	subject, slot := formula.Expr(formula.RelAt(subjectSlot)), subjectSlot
	if rule.IsScalar() {
		if c.needsSite(rule.Syntax, rule.Roots) {
			rule.Roots, rule.onHolder, slot = holders, true, c.eachSite(pattern)
		}
		subject = formula.ScalarAt(slot)
	}
	switch {
	case pattern.SQL != nil:
		c.matchSQL(pattern.SQL, subject, true)
		if pattern.Label != nil {
			c.bind(*pattern.Label, subject)
		}
	case subject.Sort() == formula.Scalar:
		c.matchScalar(pattern, slot)
	default:
		c.matchRel(pattern, slot, nil)
	}
	if rule.levels = []opSet{newOpSet(rule.Roots)}; c.site == nil {
		rule.needs = c.needs(pattern, rule.IsScalar())
		rule.levels = c.levelsBelow(pattern, rule.IsScalar(), rule.levels)
	}
	return subject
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
		test := must(formula.CompileAs[bool](c.file, *clause.If, c.scope))
		c.add(clause.If.Pos, clause.If.Text, func(next formula.Of[bool]) formula.Of[bool] {
			return func(env *formula.Env) bool { env.Missing = false; return test(env) && !env.Missing && next(env) }
		})
	case clause.For != nil:
		item, loop := c.each(clause.For)
		c.add(clause.For.List.Pos, clause.For.List.Text, func(next formula.Of[bool]) formula.Of[bool] {
			each := formula.Of[bool](func(env *formula.Env) bool {
				if env.Missing { // by the list
					return false
				}
				done := next(env)
				env.Missing = false
				return done
			})
			return func(env *formula.Env) bool { env.Missing = false; return loop(env, each) }
		})
		c.bind(clause.For.Name, item)
	case clause.Let != nil:
		variable, set := c.scope.Frame.Store(c.expr(clause.Let.Value))
		c.add(clause.Pos, clause.Let.Value.Text, func(next formula.Of[bool]) formula.Of[bool] {
			return func(env *formula.Env) bool { env.Missing = false; set(env); return !env.Missing && next(env) }
		})
		c.bind(clause.Let.Name, variable)
	default:
		variable, set := c.scope.Frame.Store(c.build(clause.With.Tree))
		rel, isRel := variable.(formula.Of[*algebra.Rel])
		c.require(clause.Pos, "", func(env *formula.Env) bool {
			env.Missing = false
			set(env)
			return !env.Missing && (!isRel || rel(env) != nil)
		})
		b := c.bind(clause.With.Name, variable)
		b.tree, b.size, c.written = clause.With.Tree, c.written, 0
	}
}

// finish adds the step that builds the replacement and hands it over.
func (c *compiler) finish(rule *Rule, subject formula.Expr, isPolicy bool) {
	tree := rule.Syntax.Replacement
	var build formula.Of[*algebra.Rel]
	switch {
	case rule.IsScalar():
		build := c.replaceScalar(tree, subjectSlot)
		c.declineCopies(rule.Syntax, subject)
		c.add(tree.Pos, "", func(formula.Of[bool]) formula.Of[bool] {
			return func(env *formula.Env) bool {
				env.Missing = false
				env.Slots[resultSlot].Scalar = build(env)
				return env.Slots[resultSlot].Scalar != nil && !env.Missing
			}
		})
		return
	case c.site != nil:
		expression := c.replaceScalar(tree, c.site.place)
		build = func(env *formula.Env) *algebra.Rel { return c.replaceSite(env, expression(env)) }
	case isPolicy:
		build = c.replaceTable(tree)
	case tree.SQL != nil || c.rootMatch != nil:
		build = c.replaceRelation(tree)
	default:
		build = c.buildRel(tree)
	}
	c.declineCopies(rule.Syntax, subject) // only now is it known which words stand for a `with`
	emit := func(env *formula.Env) bool {
		env.Missing = false
		r, result := build(env), &env.Slots[resultSlot]
		if r == nil || env.Missing {
			return false
		} else if result.Rels == nil {
			result.Rel = r
			return true
		}
		if result.Rels = append(result.Rels, r); len(result.Rels) > maxReplacements {
			panic(rule.Errorf("%s has more than the limit of %d replacements for one node", rule.Name, maxReplacements))
		}
		return false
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
