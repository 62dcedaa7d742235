package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/rules/internal/words"
)

// warnOfShadows reports each rule that can never fire, because an earlier one takes all that it would match.
func (l *loader) warnOfShadows() {
	rewriting := slices.Concat(l.set.Pipeline.Rewrite...)
	var unguarded []*Rule
	for _, rule := range l.set.Rules {
		if rule.Disabled {
			continue
		}
		for _, earlier := range unguarded {
			sameRuns := !slices.ContainsFunc(rule.Phases, func(phase string) bool {
				return !slices.Contains(earlier.Phases, phase) || !slices.Contains(rewriting, phase)
			})
			if !rule.Standard && sameRuns && subsumes(earlier.Syntax.Pattern, rule.Syntax.Pattern, map[string]bool{}) {
				l.warn(rule.Source.Errorf(rule.Syntax.Name.Pos, "%s never fires: %s (%s:%d) comes first and matches all that it does",
					rule.Name, earlier.Name, earlier.File, earlier.Line))
				break
			}
		}
		if !slices.ContainsFunc(rule.Syntax.Clauses, func(c *dsl.Clause) bool { return c.If != nil || c.For != nil }) {
			unguarded = append(unguarded, rule)
		}
	}
}

// subsumes reports whether a general pattern matches all that a special one does.
func subsumes(general, special *dsl.Tree, seen map[string]bool) bool {
	isNew := func(name string) bool {
		repeated := seen[name] && name != "_"
		seen[name] = true
		return !repeated
	}
	if words.IsVariable(general) {
		return isNew(general.Word())
	}
	if words.IsVariable(special) || general.SQL != nil || special.SQL != nil || slices.ContainsFunc(general.Subscripts, func(sub dsl.Expr) bool { return words.SQL(sub) != nil }) ||
		general.Number != special.Number {
		return false
	}
	for _, head := range special.Heads {
		if !slices.ContainsFunc(general.Heads, func(name dsl.Name) bool { return name.Text == head.Text }) {
			return false
		}
	}
	if slices.ContainsFunc(general.Subscripts, func(sub dsl.Expr) bool { return !isNew(sub.Text) }) {
		return false
	}
	for i, input := range general.Inputs {
		if input.Spread {
			return true
		}
		if i >= len(special.Inputs) || special.Inputs[i].Spread || !subsumes(input.Tree, special.Inputs[i].Tree, seen) {
			return false
		}
	}
	return !general.Applied || len(general.Inputs) == len(special.Inputs)
}
