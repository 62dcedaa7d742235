package rules

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Validate panics with a *[diag.Error] if a rule's replacement cannot stand where before stood: it has other
// columns, or reads a column that nothing supplies. Where before is a group, more columns do no harm.
func (m *Machine) Validate(rule *Rule, before, after *algebra.Rel) {
	if lost := before.ColumnSet().Minus(after.ColumnSet()); !lost.IsEmpty() {
		panic(rule.Errorf("the replacement of %s lacks the output columns %s", rule.Name, m.names(lost)))
	}
	if gained := after.ColumnSet().Minus(before.ColumnSet()); !gained.IsEmpty() && before.Class == nil {
		panic(rule.Errorf("the replacement of %s adds the output columns %s", rule.Name, m.names(gained)))
	}
	if unbound := after.Outer().Minus(before.Outer()); !unbound.IsEmpty() {
		panic(rule.Errorf("the replacement of %s reads %s where no input has it", rule.Name, m.names(unbound)))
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
	return r.Source.Errorf(r.Syntax.Replacement.Pos, format, args...)
}
