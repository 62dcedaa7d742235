package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tally counts something for each rule.
type Tally map[*Rule]int

// Busiest names the rules with the highest counts, for a message about a budget that ran out.
func (t Tally) Busiest() (top *Rule, text string) {
	const shown = 3
	order := slices.SortedFunc(maps.Keys(t), func(a, b *Rule) int { return cmp.Or(t[b]-t[a], cmp.Compare(a.Name, b.Name)) })
	var names []string
	for _, rule := range order[:min(shown, len(order))] {
		names = append(names, fmt.Sprintf("%s (%d times)", rule.Name, t[rule]))
	}
	if len(order) > 0 {
		top = order[0]
	}
	return top, strings.Join(names, ", ")
}
