package rules

import (
	"slices"

	"github.com/planwright/planwright/dsl/formula"
)

// Gauged gives a copy of the rule that raises *reached to the number of steps that succeeded, each time that it is
// tried. It is a [Watch] without the words, for a caller that tries a great many trees.
func (r *Rule) Gauged(reached *int) *Rule {
	gauged, steps := *r, slices.Clone(r.body().steps)
	for i, s := range r.body().steps {
		steps[i].link = func(next formula.Of[bool]) formula.Of[bool] {
			run := s.link(next)
			return func(env *formula.Env) bool {
				*reached = max(*reached, i)
				return run(env)
			}
		}
	}
	gauged.run = link(steps)
	return &gauged
}
