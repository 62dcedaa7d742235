package rules

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/rules/internal/sqlmatch"
	"github.com/planwright/planwright/rules/internal/words"
)

// matchSlots say where a rule keeps what its pattern in SQL has found, beside the holes.
type matchSlots struct {
	// In tables, Rels has the subject's uses and then as many of the pattern's. In context, Rel is [sqlmatch.Match.Context],
	// Rels has the gap, List the outputs and Number how many are shown; or for an expression, List has the other arguments.
	tables, context int
}

// matchable gives the forms of a pattern that can be matched.
func (c *compiler) matchable(q *quotation) []*sqlmatch.Pattern {
	forms := slices.DeleteFunc(slices.Clone(q.forms), func(form *sqlmatch.Pattern) bool { return form.Check() != nil })
	if len(forms) == 0 {
		panic(c.fail(q.at, "%v", q.forms[0].Check()))
	}
	return forms
}

func (c *compiler) sqlRoots(pattern *dsl.Quoted) (roots []*algebra.Op) {
	for _, form := range c.matchable(c.quotation(pattern)) {
		for _, op := range form.Roots() {
			if !slices.Contains(roots, op) {
				roots = append(roots, op)
			}
		}
	}
	return roots
}

// matchSQL adds the steps that match SQL against a scalar or a relation. At the root of a pattern, it may match a part.
func (c *compiler) matchSQL(quoted *dsl.Quoted, subject formula.Expr, isRoot bool) {
	if name := words.LoneHole(quoted); name != "" {
		c.name(dsl.Name{Pos: quoted.Pos, Text: name}, subject)
		return
	}
	q := c.quotation(quoted)
	if sortOf(!q.IsQuery) != subject.Sort() {
		panic(c.fail(q.at, "this is a %s, where a %s is needed", sortOf(!q.IsQuery), subject.Sort()))
	}
	forms, holes := c.matchable(q), q.forms[0].Holes
	at := matchSlots{c.scope.Frame.Slot(), c.scope.Frame.Slot()}
	first := c.scope.Frame.Size()
	for range holes {
		c.scope.Frame.Slot()
	}
	if c.matches = append(c.matches, at); isRoot {
		c.rootMatch = &at
	}
	keep := func(env *formula.Env, m *sqlmatch.Match) {
		for i := range holes {
			env.Slots[first+i].List, env.Slots[first+i].Rel = m.Lists[i], m.Relations[i]
		}
		env.Slots[at.tables].Rels = nil
		for _, use := range slices.Concat(m.Tables, m.Named) {
			env.Slots[at.tables].Rels = append(env.Slots[at.tables].Rels, algebra.NewGlobal(use))
		}
		if env.Slots[at.context].List = m.Others; q.IsQuery {
			env.Slots[at.context] = formula.Slot{Rel: m.Context, Rels: rels{m.Gap}, List: m.Outputs, Number: float64(m.Shown)}
		}
	}
	c.add(q.at, "", func(next formula.Of[bool]) formula.Of[bool] {
		return func(env *formula.Env) bool {
			take := func() func(*sqlmatch.Match) bool { // made late, since most subjects need none
				return func(m *sqlmatch.Match) bool { keep(env, m); return next(env) }
			}
			return slices.ContainsFunc(forms, func(form *sqlmatch.Pattern) bool {
				if x, isScalar := subject.(formula.Of[scalar]); isScalar {
					return form.MayMatch(x(env)) && form.Scalar(env.Root, x(env), isRoot, take())
				}
				r := subject.(formula.Of[rel])(env)
				if isRoot && c.isLint && form.Table() != nil && len(holes) == 0 {
					// Nothing is to take its place, so it may be written or locked too.
					return r.Source != nil && r.Source.Table == form.Table() && next(env)
				} else if isRoot {
					return form.Part(env.Columns, r, take())
				}
				return form.Whole(env.Columns, r, take())
			})
		}
	})
	c.steps[len(c.steps)-1].sql = strings.Join(strings.Fields(quoted.Text), " ")
	for i, hole := range holes {
		var value formula.Expr = formula.ListAt(first + i)
		switch hole.Kind {
		case sql.RelationHole:
			value = formula.RelAt(first + i)
		case sql.ValueHole:
			value = formula.Of[scalar](func(env *formula.Env) scalar { return env.Slots[first+i].List[0] })
		}
		c.name(q.holeName(hole), value)
		// A hole that stands twice says something, and a lint may only need it to be there.
		if b := c.binding(hole.Name); b != nil && (c.isLint || holeUses(q.Template)[hole.Name] > 1) {
			b.variable.Uses++
		}
	}
}

// holeUses counts the places of each hole, but for those that only qualify a column.
func holeUses(t *sql.Template) map[string]int {
	counts := map[string]int{}
	for _, hole := range t.Holes {
		if counts[hole.Name] == 0 || hole.Kind != sql.RelationHole || !hole.Qualifies {
			counts[hole.Name]++
		}
	}
	return counts
}

// matchedSources gives the uses of tables that a rule's patterns have found, by the patterns' aliases for them.
func matchedSources(env *formula.Env, matches []matchSlots) (sources map[string]*algebra.Source) {
	for _, at := range matches {
		tables := env.Slots[at.tables].Rels
		for i, use := range tables[:len(tables)/2] {
			if sources == nil {
				sources = map[string]*algebra.Source{}
			}
			sources[tables[len(tables)/2+i].Source.Alias] = use.Source
		}
	}
	return sources
}
