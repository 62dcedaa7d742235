package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// A query matches the patterns of few standard rules, and compiling all the rest would be a large part of a short run. So
// their clauses and replacements are compiled at the first match.

// standardSlots is the most that the frame of such a rule may have.
const standardSlots = 32

// body is a whole rule, compiled.
type body struct {
	steps    []step
	bindings []*binding
	slots    int
	hasSQL   bool
	warnings diag.List
}

// mayWait reports whether nothing has to be known of a rule but its pattern, until that matches. The search asks more of
// a rule that states a law, builds a physical operator or replaces one join.
func (l *loader) mayWait(rule *Rule) bool {
	pipeline := l.set.Pipeline
	explores := slices.ContainsFunc(rule.Phases, func(phase string) bool { return slices.Contains(pipeline.Explore, phase) })
	return rule.Standard && rule.Syntax.Laws == nil && rule.Phase != PolicyPhase && !slices.Contains(rule.Phases, "implement") &&
		!slices.Contains(rule.Phases, pipeline.Implement) && (!explores || rule.depth > 1 || !rule.Roots[0].IsJoin())
}

// body compiles what follows a rule's pattern.
func (c *compiler) body(rule *Rule, subject formula.Expr, isPolicy bool) *body {
	for _, clause := range rule.Syntax.Clauses {
		c.clause(clause)
	}
	if c.isLint {
		report := c.report(rule.Syntax, subject)
		c.add(c.outcome, "", func(formula.Of[bool]) formula.Of[bool] { return report })
	} else {
		c.checkTypes(rule.Syntax)
		c.finish(rule, subject, isPolicy)
	}
	for _, b := range c.bindings {
		if b.variable.Uses == 0 && !strings.HasPrefix(b.name.Text, "_") {
			blank := "_"
			if c.file.Source.Text[b.name.Pos.Offset] == '$' {
				blank = "$_"
			}
			c.warnings = append(c.warnings, c.file.Errorf(b.name.Pos, "%s is never used; %s matches anything without naming it", b.name.Text, blank))
		}
	}
	return &body{c.steps, c.bindings, c.scope.Frame.Size(), len(c.quotations) > 0, c.warnings}
}

// linkLater links the steps of a pattern to those that a body will have after them.
func linkLater(pattern []step, whole func() *body) formula.Of[bool] {
	rest := sync.OnceValue(func() formula.Of[bool] { return link(whole().steps[len(pattern):]) })
	return link(append(slices.Clip(pattern), step{link: func(formula.Of[bool]) formula.Of[bool] {
		return func(env *formula.Env) bool { return rest()(env) }
	}}))
}
