package rules

import (
	"slices"
	"time"

	"github.com/planwright/planwright/dsl/formula"
)

// Watch records what the rules of one query do. A machine that has none pays nothing for it.
type Watch struct {
	// Follow lists the rules whose progress is kept in Furthest.
	Follow   []*Rule
	Counts   map[*Rule]*Count
	Furthest map[*Rule]*Progress

	linked map[*Rule]formula.Of[bool]
}

// Count says how much a rule was used. A try is one node, and a firing one replacement.
type Count struct {
	Tries, Firings int
	Time           time.Duration
}

// Watch makes the machine report to w, or to nobody if w is nil.
func (m *Machine) Watch(w *Watch) {
	if m.watch = w; w != nil && w.Counts == nil {
		w.Counts, w.Furthest, w.linked = map[*Rule]*Count{}, map[*Rule]*Progress{}, map[*Rule]formula.Of[bool]{}
	}
}

// run runs a rule on the subject in its slot.
func (m *Machine) run(rule *Rule) bool {
	if m.watch == nil {
		return rule.run(&m.env)
	}
	return m.watch.run(rule, &m.env)
}

func (w *Watch) run(rule *Rule, env *formula.Env) bool {
	count, run := w.Counts[rule], rule.run
	if count == nil {
		count = &Count{}
		w.Counts[rule] = count
	}
	followed := slices.Contains(w.Follow, rule)
	if followed {
		run = w.link(rule)
	}
	result := &env.Slots[resultSlot]
	had, start := len(result.Rels), time.Now()
	findings, report := 0, env.Report
	if rule.Phase == LintPhase { // it never succeeds, so that every match is tried
		env.Report = func(r rel, x scalar, message string) { findings++; report(r, x, message) }
	}
	done := run(env)
	env.Report = report
	count.Time += time.Since(start)
	count.Tries++
	firings := len(result.Rels) - had + findings
	if done {
		firings = 1
	}
	if count.Firings += firings; followed && firings > 0 && w.Furthest[rule].Part != Fired {
		p := w.Furthest[rule]
		p.Step, p.Part = p.Steps, Fired
	}
	return done
}

// link joins a rule's steps again, each behind a note that it was reached. The last one reached is the one that failed.
func (w *Watch) link(rule *Rule) formula.Of[bool] {
	if w.linked[rule] == nil {
		steps := slices.Clone(rule.body().steps)
		for i, s := range rule.body().steps {
			steps[i].link = func(next formula.Of[bool]) formula.Of[bool] {
				run := s.link(next)
				return func(env *formula.Env) bool {
					if best := w.Furthest[rule]; best == nil || best.Step < i {
						w.Furthest[rule] = rule.progress(i, env)
					}
					return run(env)
				}
			}
		}
		w.linked[rule] = link(steps)
	}
	return w.linked[rule]
}
