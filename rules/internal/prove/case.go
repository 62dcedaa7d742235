package prove

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules"
)

// ruleCase is one way through a rule. Its methods end it by a panic with an obstacle.
type ruleCase struct {
	solver *solver
	set    *rules.Set
	rule   *rules.Rule

	// path has the choices, of which chosen have been made; labels says some of them in words.
	path   []choice
	chosen int
	labels []string

	facts     []term
	symbols   int
	texts     []term
	relations map[string]*relation
	tags      map[string]int
	// holes are the expressions that the pattern leaves open, and mapsLists says that the rule makes a list from each item of one.
	holes                 []term
	mapsLists, hasMatched bool
	// silent has the functions and operators whose results the rule uses, and of which the theory says nothing.
	silent map[string]bool

	limits   map[string]bool
	suspects []string
}

// obstacle is why a case is not proved.
type obstacle struct {
	reason string
	// isGap says that the encoding lacks something, and not that a goal failed.
	isGap bool
}

func (o obstacle) Error() string { return o.reason }

// errImpossible says that the rule does not fire in a case.
var errImpossible = errors.New("the case is impossible")

func newCase(s *solver, set *rules.Set, rule *rules.Rule, path []choice) *ruleCase {
	return &ruleCase{
		solver: s, set: set, rule: rule, path: path,
		relations: map[string]*relation{}, tags: map[string]int{}, silent: map[string]bool{}, limits: map[string]bool{},
	}
}

// gap gives the obstacle for something that the encoding does not cover.
func gap(format string, args ...string) obstacle {
	for _, arg := range args {
		format = strings.Replace(format, "%s", arg, 1)
	}
	return obstacle{"the prover does not cover " + format, true}
}

// attempt gives the obstacle that ends some work, or nil.
func attempt(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case obstacle:
			err = cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// try gives nil if the rule can fire in this case, and is right there.
func (c *ruleCase) try() error {
	fires := false
	err := attempt(func() { fires = c.run() })
	if err == nil && !fires || c.isImpossible() {
		return errImpossible
	}
	return err
}

func (c *ruleCase) run() (fires bool) {
	if c.rule.OfExpression() && c.rule.Syntax.Pattern.SQL == nil && !c.rule.IsScalar() {
		panic(gap("a pattern that has both the notation and conjuncts, subqueries or aggregates in SQL"))
	}
	s := scope{file: c.rule.Source, names: map[string]value{}, reached: yes}
	before := c.match(c.rule.Syntax.Pattern, c.rule.OfExpression(), s)
	if before.sort == formula.Relation {
		c.assume(and(equal("correlation", before.relation.outer), c.makesNone(before.relation, "correlation")))
	} else {
		c.assume(call("typed", before.term))
	}
	c.hasMatched = true
	for _, clause := range c.rule.Syntax.Clauses {
		if !c.clause(clause, s) {
			return false
		}
	}
	if c.isImpossible() {
		return false
	}
	c.assumeCopiesSteady(c.rule.Syntax.Replacement, s)
	after := c.build(c.rule.Syntax.Replacement, s)
	switch {
	case after.sort == formula.Relation && after.relation == nil:
		return false
	case after.sort != before.sort:
		panic(gap("a replacement that is a %s", string(after.sort)))
	case after.sort == formula.Relation:
		c.compareRelations(before.relation, after.relation)
	default:
		c.compareScalars(before, after)
	}
	return true
}

func (c *ruleCase) clause(clause *dsl.Clause, s scope) (goesOn bool) {
	switch {
	case clause.If != nil:
		guard := c.condition(parse(clause.If.Text), s)
		c.solver.comment("if " + clause.If.Text)
		c.assume(guard)
		return guard != no
	case clause.Let != nil:
		s.names[clause.Let.Name.Text] = lazily(func() value { return c.evaluate(parse(clause.Let.Value.Text), s) })
	case clause.With != nil:
		built := lazily(func() value { return c.build(clause.With.Tree, s) })
		built.tree = clause.With.Tree
		s.names[clause.With.Name.Text] = built
		return built.sort != formula.Relation || built.relation != nil
	default:
		list := c.evaluate(parse(clause.For.List.Text), s)
		if list.sort == formula.Relations && len(list.relations) == 0 {
			return false
		} else if list.sort == formula.Relations {
			s.names[clause.For.Name.Text] = relationValue(list.relations[c.choose(len(list.relations))])
			return true
		}
		item := value{sort: formula.Scalar, term: c.constant(clause.For.Name.Text, "Scalar"), sources: list.sources}
		c.assume(call("in", item.term, list.term))
		s.names[clause.For.Name.Text] = item
	}
	return true
}

// lazily puts off a gap until the value is used.
func lazily(compute func() value) (v value) {
	var o obstacle
	if err := attempt(func() { v = compute() }); errors.As(err, &o) && !o.isGap {
		panic(o)
	} else if err != nil {
		v = value{gap: &o}
	}
	return v
}

func (c *ruleCase) choose(ways int) int {
	if ways == 1 {
		return 0
	} else if c.chosen == len(c.path) {
		c.path = append(c.path, choice{0, ways})
	}
	c.chosen++
	return c.path[c.chosen-1].taken
}

// decide makes two cases of a condition that the shape of a tree depends on.
func (c *ruleCase) decide(condition term, s scope) bool {
	if condition == yes || condition == no {
		return condition == yes
	} else if len(s.bound) > 0 {
		panic(gap("a choice of relations for each item of a list"))
	}
	holds := c.choose(2) == 0
	c.assume(equal(condition, truth(holds)))
	return holds
}

func (c *ruleCase) describe(err error) string {
	var o obstacle
	if !errors.As(err, &o) || o.isGap {
		return err.Error()
	} else if len(c.labels) > 0 {
		o.reason = "for " + strings.Join(c.labels, " and ") + ", " + o.reason
	}
	if len(c.silent) > 0 {
		o.reason += "; the prover knows nothing of " + strings.Join(slices.Sorted(maps.Keys(c.silent)), ", ")
	}
	return o.reason
}

func (c *ruleCase) symbol(hint string) term {
	c.symbols++
	return term("$" + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r
		}
		return '_'
	}, hint) + strconv.Itoa(c.symbols))
}

func (c *ruleCase) variable(hint string, sort term) variable { return variable{c.symbol(hint), sort} }

func (c *ruleCase) constant(hint string, sort term) term { return c.function(hint, nil, sort) }

// function gives a new function, of which nothing is known, applied to some variables.
func (c *ruleCase) function(hint string, of []variable, sort term) term {
	name, sorts := c.symbol(hint), []term{}
	for _, v := range of {
		sorts = append(sorts, v.sort)
	}
	c.solver.tell(call("declare-fun", name, "("+spaced(sorts)+")", sort))
	return call(name, names(of)...)
}

// text gives a constant that differs from those of all other texts.
func (c *ruleCase) text(text string) term {
	name := term(`|"` + strings.NewReplacer("%", "%25", "|", "%7C", `\`, "%5C").Replace(strings.Trim(strconv.QuoteToASCII(text), `"`)) + `"|`)
	if slices.Contains(c.texts, name) {
		return name
	} else if stated()[name] == unstated {
		c.solver.tell(call("declare-const", name, "Text"))
	}
	if c.texts = append(c.texts, name); len(c.texts) > 1 {
		c.assume(call("distinct", c.texts...))
	}
	return name
}

func (c *ruleCase) assume(fact term) {
	if fact != yes {
		name := c.symbol("fact")
		c.solver.tell(call("define-fun", name, "()", "Bool", fact))
		c.facts = append(c.facts, name)
	}
}

// refutes reports whether the assumptions contradict some more. They are asserted anew for each question, since a solver
// may not match its patterns against what it was told before the last.
func (c *ruleCase) refutes(otherwise func(), more ...term) bool {
	c.solver.tell("(push 1)")
	defer c.solver.tell("(pop 1)")
	c.solver.tell(call("assert", and(slices.Concat([]term{"empty_list"}, c.facts, more)...)))
	refuted := c.solver.isContradictory()
	if !refuted {
		otherwise()
	}
	return refuted
}

func (c *ruleCase) isImpossible() bool {
	c.solver.comment("Is this case impossible? Either answer will do.")
	return c.refutes(func() {})
}

// require ends the case unless a goal follows from the assumptions. The claim says the goal in words.
func (c *ruleCase) require(goal term, claim string, lemmas ...term) {
	if goal == yes {
		return
	}
	if c.solver.comment("Goal: " + claim + "."); !c.refutes(c.noteSuspects, append(lemmas, not(goal))...) {
		panic(obstacle{reason: "its guards do not show that " + claim + c.lack(claim, append(lemmas, not(goal)))})
	}
}

// lack names an assumption under which a goal that has failed would hold, if it knows one.
func (c *ruleCase) lack(claim string, negated []term) string {
	if !c.solver.explains || claim == evaluatedOnce {
		return ""
	}
	assumption, words := term("nothing_varies"), ", where something is volatile, as random() is"
	if c.rule.OfExpression() {
		assumption, words = c.allIntegers(), ", for all types; it may help to name each hole, and give each a guard such as type(x) == \"integer\""
	}
	c.solver.comment("Would one more assumption do? This is no part of a proof.")
	if !c.refutes(func() {}, append(negated, assumption)...) || c.refutes(func() {}, assumption) {
		return ""
	}
	return words
}

// allIntegers says that each hole is one.
func (c *ruleCase) allIntegers() term {
	var all []term
	for _, hole := range c.holes {
		all = append(all, equal(call("type", hole), "integer"))
	}
	return and(all...)
}

var numberValue = regexp.MustCompile(`\((?:whole|decimal) (\(- )?(?:\(/ (\(- )?([\d.]+)\)? ([\d.]+)\)|([\d.]+))`)

// noteSuspects reads the values of the holes from the model that the solver has left.
func (c *ruleCase) noteSuspects() {
	var values []term
	for _, hole := range c.holes {
		values = append(values, call("value", hole, "here"))
	}
	if values == nil {
		return
	}
	for _, found := range numberValue.FindAllStringSubmatch(c.solver.ask(call("get-value", "("+spaced(values)+")")), -1) {
		text := found[5]
		if text == "" {
			numerator, _ := strconv.ParseFloat(found[3], 64) // the pattern has only digits there
			denominator, _ := strconv.ParseFloat(found[4], 64)
			text = strconv.FormatFloat(numerator/denominator, 'f', -1, 64)
		}
		if found[1]+found[2] != "" {
			text = "-" + text
		}
		c.suspects = append(c.suspects, strings.TrimSuffix(text, ".0"))
	}
}
