package trace

import (
	"cmp"
	"slices"
	"sync"

	"github.com/planwright/planwright/rules"
)

// Stats adds up the traces of a workload. Its zero value is empty, and it is safe to share between goroutines.
type Stats struct {
	mu      sync.Mutex
	queries int
	phases  []string
	byRule  map[*rules.Rule]RuleStats
}

// RuleStats is one rule's share of a workload. Time is spent matching and building, not on what was built.
type RuleStats struct {
	Rule *rules.Rule
	rules.Count
	// Uses is how often a result rests on the rule, and Queries in how many results.
	Uses, Queries int
	// Wholesale says that a search applied its law without firing it. Uses then has the joins that were so ordered.
	Wholesale bool
}

// Add counts one query.
func (s *Stats) Add(t *Trace) {
	uses := t.Uses()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queries++; s.byRule == nil {
		s.byRule = map[*rules.Rule]RuleStats{}
	}
	for _, phase := range t.Phases {
		if !slices.Contains(s.phases, phase) {
			s.phases = append(s.phases, phase)
		}
	}
	for rule, count := range t.Watch.Counts {
		r := s.byRule[rule]
		r.Tries, r.Firings, r.Time = r.Tries+count.Tries, r.Firings+count.Firings, r.Time+count.Time
		s.byRule[rule] = r
	}
	for rule, n := range uses {
		r := s.byRule[rule]
		r.Uses, r.Queries = r.Uses+n, r.Queries+1
		s.byRule[rule] = r
	}
	for _, rule := range t.Wholesale {
		r := s.byRule[rule]
		r.Wholesale = true
		s.byRule[rule] = r
	}
}

// Queries is how many traces were added.
func (s *Stats) Queries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queries
}

// Rules has each enabled rule of a set whose phase ran, those that fired most first.
func (s *Stats) Rules(set *rules.Set) (all []RuleStats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, rule := range slices.Concat(set.Rules, set.Policies, set.Lints) {
		if !rule.Disabled && slices.ContainsFunc(rule.Phases, func(phase string) bool { return slices.Contains(s.phases, phase) }) {
			r := s.byRule[rule]
			if r.Rule = rule; rule.Phase == rules.PolicyPhase {
				r.Tries, r.Firings = r.Uses, r.Uses
			}
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b RuleStats) int { return cmp.Or(b.Firings-a.Firings, cmp.Compare(a.Rule.Name, b.Rule.Name)) })
	return all
}
