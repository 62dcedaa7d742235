package joinorder

import (
	"cmp"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rules"
)

// Laws is what the loaded rules allow the enumerator to do. It is immutable.
type Laws struct {
	// Projective says that columns which nothing reads may be dropped.
	Projective bool
	// Wholesale lists the rules that the enumerator stands for, and Narrowing those that the memo does. Any other rule that
	// states a law is fired like one that does not, guards and all.
	Wholesale, Narrowing []*rules.Rule

	// movable lists the joins that the enumerator may move.
	movable []*algebra.Op
	// direct has the rules that turn a join into a tree over the same two inputs, which are tried on each split.
	direct rules.Index
	// unenumerated has the other rules of the search, which see a split only if it is in the memo.
	unenumerated []*rules.Rule
	// families has the implementation rules for each kind of join, by its ID.
	families [][]family
	// probes says for each input of a join whether some method reaches it through an index.
	probes [2]bool
	// directSpares says that what some direct rule gives may not have to pay for one of the inputs.
	directSpares bool
}

// family is implementation rules whose methods pay for the same inputs.
type family struct {
	physical.Family
	// looksUp says that they probe the right input and ask nothing about the left.
	looksUp bool
	// unbounded says that they are over other inputs than the join's, whose costs then tell nothing.
	unbounded bool
	rules     []*rules.Rule
}

var attachments = []*algebra.Op{algebra.LeftJoin, algebra.SemiJoin, algebra.AntiJoin}

// NewLaws reads them from a set of rules.
func NewLaws(set *rules.Set) *Laws {
	l := &Laws{families: make([][]family, len(algebra.Operators()))}
	l.readLaws(set)
	var direct []*rules.Rule
	for _, rule := range set.Rules {
		switch {
		case rule.Disabled || slices.Contains(l.Wholesale, rule):
		case !explores(set, rule):
			if rule.Depth() > 1 && slices.Contains(rule.Phases, set.Pipeline.Implement) {
				l.unenumerated = append(l.unenumerated, rule)
			}
		case IsDirect(rule):
			direct = append(direct, rule)
		default:
			l.unenumerated = append(l.unenumerated, rule)
		}
	}
	l.direct = rules.NewIndex(direct)
	implement := set.Index(set.Pipeline.Implement)
	for _, op := range l.movable {
		l.families[op.ID()] = families(implement.For(op))
	}
	for _, op := range set.Operators {
		if op.IsJoin() && op.Probes() >= 0 {
			l.probes[op.Probes()] = true
		}
	}
	for _, rule := range direct {
		var paid [2]bool
		for _, use := range rule.Copies() {
			paid[use.Input] = paid[use.Input] || !l.mayProbe(use)
		}
		l.directSpares = l.directSpares || !paid[0] || !paid[1]
	}
	return l
}

func (l *Laws) mayProbe(use rules.Copy) bool { return use.Position >= 0 && l.probes[use.Position] }

func explores(set *rules.Set, rule *rules.Rule) bool {
	return slices.ContainsFunc(rule.Phases, func(phase string) bool { return slices.Contains(set.Pipeline.Explore, phase) })
}

// IsDirect reports whether the enumerator tries a rule on each split.
func IsDirect(rule *rules.Rule) bool { return rule.Copies() != nil && rule.Within == 0 }

// Direct gives those rules for one kind of join.
func (l *Laws) Direct(op *algebra.Op) []*rules.Rule { return l.direct.For(op) }

// readLaws takes a law wholesale only if its rule is structural, and does to samples of each kind what the enumerator would.
func (l *Laws) readLaws(set *rules.Set) {
	s := newSamples(set)
	stating := func(law string, samples ...[]*algebra.Rel) (found []*rules.Rule) {
		for _, rule := range set.Rules {
			if !rule.Disabled && rule.IsStructural() && rule.States(law) && (law == rules.Projective || explores(set, rule)) &&
				slices.ContainsFunc(samples, func(all []*algebra.Rel) bool { return s.rewritesAll(rule, all) }) {
				found = append(found, rule)
			}
		}
		return found
	}
	l.Narrowing = stating(rules.Projective, s.projections())
	l.Projective = l.Narrowing != nil
	commuting, associating := stating(rules.Commutative, s.pairs()), stating(rules.Associative, s.chains(true), s.chains(false))
	if commuting == nil || associating == nil {
		return // what one of the two allows is little enough to find by firing it
	}
	l.movable, l.Wholesale = []*algebra.Op{algebra.Join}, slices.Concat(commuting, associating)
	for _, op := range attachments {
		if exchanging := stating(rules.Exchange, s.exchanges(op, l.movable)); exchanging != nil {
			l.movable = append(l.movable, op)
			l.Wholesale = append(l.Wholesale, slices.DeleteFunc(exchanging, func(r *rules.Rule) bool { return slices.Contains(l.Wholesale, r) })...)
		}
	}
}

func families(implementing []*rules.Rule) (all []family) {
	for _, rule := range implementing {
		f := family{Family: physical.FamilyOf(rule), unbounded: !rule.KeepsInputs()}
		f.looksUp = f.Probes == 1 && f.Fetches < 0 && rule.IgnoresLeft()
		i := slices.IndexFunc(all, func(other family) bool {
			return other.Family == f.Family && other.looksUp == f.looksUp && other.unbounded == f.unbounded
		})
		if i < 0 {
			i, all = len(all), append(all, f)
		}
		all[i].rules = append(all[i].rules, rule)
	}
	// What probes an index is quick to price and often the cheapest, which spares pricing the others.
	slices.SortStableFunc(all, func(a, b family) int { return cmp.Or(a.Fetches-b.Fetches, b.Probes-a.Probes) })
	return all
}
