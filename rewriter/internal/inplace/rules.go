package inplace

import (
	"path"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
)

// The phases that have a part of their own here.
const (
	screening = "screen"
	tuning    = "tune"
	tidying   = "tidy"
	pricing   = "price" // the database's own inference, where it is less than ours
	inference = "infer" // what it adds helps a planner, and would only clutter a statement
)

// requested are the phases whose standard rules run only because a user's pipeline asks for them.
var requested = []string{"to_cnf", "to_dnf"}

// Rules are a set's, sorted by their part in an edit. Each list of indexes has one for each step of the pipeline.
type Rules struct {
	set   *rules.Set
	steps [][]string
	// own has a user's rules, and together those with the ones that shape a tree.
	own, together, shaping []rules.Index
	// planner has all that the database applies, even if they are disabled.
	planner                     []rules.Index
	screen, tune, tidy, methods rules.Index
	tuners                      []*rules.Rule
	isOwn                       map[*rules.Rule]bool
}

// Matches reports whether a rule or its pack has a name that one of some globs matches.
func Matches(globs []string, rule *rules.Rule) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		byName, _ := path.Match(glob, rule.Name) // a malformed glob matches nothing
		byPack, _ := path.Match(glob, rule.Pack)
		return byName || byPack
	})
}

// Sort gives the rules of some steps, less those that are exempt.
func Sort(set *rules.Set, steps [][]string, dialect sqlgen.Dialect, exempt []string) *Rules {
	list, _ := dialect.Statement("planner_applies")
	applied := strings.Fields(list)
	among := func(phases []string, keep func(*rules.Rule) bool) []*rules.Rule {
		return slices.DeleteFunc(slices.Clone(set.Rules), func(r *rules.Rule) bool {
			return !slices.ContainsFunc(r.Phases, func(phase string) bool { return slices.Contains(phases, phase) }) || !keep(r)
		})
	}
	enabled := func(r *rules.Rule) bool { return !r.Disabled && !Matches(exempt, r) }
	s := &Rules{set: set, steps: steps, isOwn: map[*rules.Rule]bool{}, tuners: among([]string{tuning}, enabled)}
	s.tune, s.tidy = rules.NewIndex(s.tuners), rules.NewIndex(among([]string{tidying}, enabled))
	s.screen = rules.NewIndex(among([]string{screening}, func(*rules.Rule) bool { return true }))
	s.methods = rules.NewIndex(among([]string{set.Pipeline.Implement}, func(r *rules.Rule) bool { return r.Standard }))
	for _, phases := range steps {
		own := among(phases, func(r *rules.Rule) bool {
			return enabled(r) && (!r.Standard || slices.Contains(requested, r.Phases[0]))
		})
		if slices.Contains(phases, inference) {
			phases = append(slices.Clip(phases), pricing)
		}
		planner := among(phases, func(r *rules.Rule) bool {
			return r.Standard && Matches(applied, r) && !slices.Contains(requested, r.Phases[0])
		})
		shaping := slices.DeleteFunc(slices.Clone(planner), func(r *rules.Rule) bool {
			return !enabled(r) || r.Phases[0] == inference || r.Phases[0] == pricing
		})
		s.planner = append(s.planner, rules.NewIndex(planner))
		if len(shaping) > 0 {
			s.shaping = append(s.shaping, rules.NewIndex(shaping))
		}
		if len(own) > 0 {
			s.own = append(s.own, rules.NewIndex(own))
		}
		s.together = append(s.together, rules.NewIndex(slices.Concat(own, shaping)))
		for _, rule := range own {
			s.isOwn[rule] = true
		}
	}
	return s
}

// shapes are the ways to prepare a tree for the phase tune. The first step alone leaves conditions beside their
// subqueries; the later ones add the projections that show what is unread.
func (s *Rules) shapes() [2][]rules.Index {
	return [2][]rules.Index{s.shaping[:min(len(s.shaping), 1)], s.shaping}
}
