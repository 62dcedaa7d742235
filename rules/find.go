package rules

import (
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/diag"
)

// Find gives the rules of a name, of which each pack may have one. "pack.name" means that pack's alone.
func (s *Set) Find(name string) ([]*Rule, error) {
	var found []*Rule
	var names []string
	for _, rule := range slices.Concat(s.Rules, s.Policies, s.Lints) {
		if names = append(names, rule.Name); rule.Name == name || rule.Pack+"."+rule.Name == name {
			found = append(found, rule)
		}
	}
	if found == nil {
		return nil, (&diag.Error{Message: fmt.Sprintf("unknown rule %q", name)}).Suggest(name, names)
	}
	return found, nil
}
