package rules

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// The limits on what a rule builds. A part that stands in two places counts twice, as it would be written out.
const (
	maxWritten      = 20_000 // of a tree in its text
	maxOperators    = 1_000_000
	maxTerms        = 4_000_000 // of one expression
	maxReplacements = 100_000
	// stepsPerNode is what building a node counts for in a loop, so that its limit on steps bounds memory too.
	stepsPerNode = 50
)

func checkTerms(args algebra.List, blame formula.Blame) {
	terms := 0
	for _, arg := range args {
		if terms += arg.Size(); terms > maxTerms {
			panic(blame("this expression grows past the limit of %d terms", maxTerms))
		}
	}
}

// Validate panics with a *[diag.Error] if a rule's replacement cannot stand where before stood: it has other
// columns, reads a column that nothing supplies, or is too large. Where before is a group, more columns do no harm.
func (m *Machine) Validate(rule *Rule, before, after *algebra.Rel) {
	if before.Class == nil && after.Census().Nodes > maxOperators {
		panic(rule.Errorf("%s grows the tree past the limit of %d operators", rule.Name, maxOperators))
	}
	if lost := before.ColumnSet().Minus(after.ColumnSet()); !lost.IsEmpty() {
		panic(rule.Errorf("the replacement of %s lacks the output columns %s", rule.Name, m.names(lost)))
	}
	if gained := after.ColumnSet().Minus(before.ColumnSet()); !gained.IsEmpty() && before.Class == nil {
		panic(rule.Errorf("the replacement of %s adds the output columns %s", rule.Name, m.names(gained)))
	}
	if unbound := after.Outer().Minus(before.Outer()); !unbound.IsEmpty() {
		panic(rule.Errorf("the replacement of %s reads %s where no input has it", rule.Name, m.names(unbound)))
	}
	if !rule.Standard {
		m.checkPlacement(rule, before, after)
	}
}

func (m *Machine) names(columns algebra.ColSet) string {
	var names []string
	for id := range columns.IDs() {
		c := m.env.Columns.Get(id)
		names = append(names, strings.TrimPrefix(c.Qualifier+"."+c.Name, "."))
	}
	return strings.Join(names, ", ")
}

// Errorf makes an error that points at the rule's replacement.
func (r *Rule) Errorf(format string, args ...any) *diag.Error {
	return r.Source.Errorf(r.Syntax.Outcome(), format, args...)
}
