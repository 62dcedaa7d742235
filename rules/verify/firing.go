package verify

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rules"
)

// freeDepth is how many levels of operators may stand for a name of the pattern.
const freeDepth = 2

// firing is a tree, and what a rule made of it.
type firing struct {
	*subject
	gene          *gene
	before, after *algebra.Rel
	// scalars has the expression and its replacement, for a rule over scalars.
	scalars [2]*algebra.Scalar
	// outer is the enclosing query, whose columns the trees may read.
	outer *algebra.Rel
	// names has those of the enclosing query's WITH queries.
	names []*algebra.Column
	// arguments has the values of the trees' parameters.
	arguments algebra.List
	// fault is set, in place of after, if the rule failed or its replacement cannot stand where the tree stood.
	fault error
	// progress says how far the rule got, if it did not fire.
	progress int
}

func (f *firing) fired() bool { return f.after != nil || f.fault != nil }

// typeFault says why PostgreSQL would refuse a scalar's replacement, or is nil. SQLite would run TRUE + 1.
func (f *firing) typeFault() *diag.Error {
	bind := func(x *algebra.Scalar) (fault *diag.Error) {
		env := sql.Environment{}
		for _, c := range f.before.Inputs[0].Columns() {
			env.Columns = append(env.Columns, c.Column)
		}
		for _, value := range f.arguments {
			env.Params = append(env.Params, value.Type)
		}
		text := sqlgen.Expression(x, func(c *algebra.Column) string { return strings.TrimPrefix(c.Qualifier+"."+c.Name, ".") })
		_, err := sql.BindList(diag.Source{Text: text}, sql.SelectItems, &env)
		errors.As(err, &fault)
		return fault
	}
	if f.scalars[1] == nil || len(f.before.Inputs) == 0 {
		return nil
	} else if fault := bind(f.scalars[1]); fault != nil && bind(f.scalars[0]) == nil {
		return fault
	}
	return nil
}

// subject is a rule under test.
type subject struct {
	domains
	set       *rules.Set
	rule      *rules.Rule
	schema    *schema
	templates templates
	features  []*algebra.Table
	// reached is where the rule notes how far it gets.
	reached *int
}

func newSubject(set *rules.Set, rule *rules.Rule, own *catalog.Catalog) *subject {
	s := &subject{set: set, schema: builtIn(), templates: templates{}, reached: new(int)}
	s.rule = rule.Gauged(s.reached)
	pattern := rule.Syntax.Pattern
	s.templates.add(pattern, cmp.Or(own, s.schema.catalog))
	if own != nil {
		built := templates{}
		built.add(rule.Syntax.Replacement, own)
		s.schema = newSchema(own, slices.Concat(s.templates.tables(), built.tables()))
	}
	for _, t := range s.templates {
		t.findTypings(s.schema)
	}
	s.domains = domains{hintsOf(set, rule), map[algebra.Type]*domain{}}
	s.features = s.schema.features(s.hints, s.templates.tables(), s.typesMatter())
	if pattern.SQL != nil && s.rule.OfExpression() && len(s.templates.tables()) == 0 {
		// Where the holes take few types, the trees are about the tables that have those.
		suited := slices.DeleteFunc(slices.Clone(s.features), func(t *algebra.Table) bool { return t == nil || !s.templates.suit(t) })
		for _, t := range s.schema.tables {
			if s.templates.suit(t) && (s.schema.isOwn || isSpecial(t)) {
				suited = append(suited, t)
			}
		}
		s.features = append(suited, make([]*algebra.Table, 1+len(suited)/6)...)
	}
	return s
}

// typesMatter reports whether the rule is about values, and not only about rows.
func (s *subject) typesMatter() bool { return s.rule.OfExpression() || s.rule.HasSQL() }

// fire builds a gene's tree and tries the rule on it. It gives nil if the tree is ill-formed.
func (s *subject) fire(g *gene) *firing {
	b, f := newBuilder(s), &firing{subject: s, gene: g}
	b.featured = among(g, s.features...)
	var outer algebra.List
	if g.oneIn(4) && !s.rule.OfExpression() {
		f.outer = algebra.NewGlobal(b.source(g.part(1), func(*algebra.Table) bool { return true }))
		outer = f.outer.Columns()
	}
	b.repeats = g.oneIn(6) && f.outer == nil && !s.rule.OfExpression() && len(s.templates) == 0
	var x *algebra.Scalar
	var hold func(*algebra.Scalar) *algebra.Rel
	if s.rule.OfExpression() {
		x, hold = b.heldScalar(g.part(0), s.rule)
		f.before = hold(x)
	} else {
		f.before = b.rel(g.part(0), place{pattern: s.rule.Syntax.Pattern, outer: outer, depth: freeDepth, top: true})
	}
	if b.misfit || len(b.sources) > maxSources || !f.before.Outer().SubsetOf(outer.Reads().Union(algebra.Refs(b.enclosing).Reads())) {
		return nil
	}
	if b.repeats && !s.followsReductions() && meetsItself(f.before) {
		return nil
	}
	f.arguments, f.names = b.arguments, b.enclosing
	choices := g.part(2)
	machine := s.set.NewMachine(b.columns, whim(choices.pick(1<<30)))
	machine.Env().Products = choices.oneIn(2)
	f.fault = func() (err error) {
		defer formula.Recover(&err)
		if !s.rule.IsScalar() {
			f.after = s.replace(choices, machine, f.before)
		} else if y := machine.FireScalar(s.rule, f.before, x); y != nil {
			f.after, f.scalars = hold(y), [2]*algebra.Scalar{x, y}
		}
		return nil
	}()
	if s.rule.OfExpression() {
		f.scalars[0] = x
	}
	f.progress, *s.reached = *s.reached, 0
	return f
}

// maxSources bounds the tables that a tree reads, since their product may have to be formed.
const maxSources = 7

// followsReductions reports whether the rule runs in or after the last phase that explores, which adds semijoins.
func (s *subject) followsReductions() bool {
	p := s.set.Pipeline
	return slices.Contains(s.rule.Phases, p.Implement) || len(p.Explore) > 0 && slices.Contains(s.rule.Phases, p.Explore[len(p.Explore)-1])
}

// meetsItself reports whether a column is on both sides of a join with no projection to hide it.
func meetsItself(tree *algebra.Rel) (meets bool) {
	var within func(r *algebra.Rel) algebra.ColSet
	within = func(r *algebra.Rel) (columns algebra.ColSet) {
		for _, input := range r.Inputs {
			below := within(input)
			meets = meets || !r.Op.IsSetOperator() && below.Intersects(columns)
			columns = columns.Union(below)
		}
		if r.Op == algebra.Project {
			return r.ColumnSet()
		}
		return columns.Union(r.ColumnSet())
	}
	within(tree)
	return meets
}

// replace gives one of the rule's replacements, or nil.
func (s *subject) replace(g *gene, machine *rules.Machine, before *algebra.Rel) *algebra.Rel {
	var all []*algebra.Rel
	if slices.Contains(s.rule.Roots, before.Op) {
		all = machine.FireAll(s.rule, before, nil)
	}
	if len(all) == 0 {
		// The binder may put a projection, a sort or a limit over the operator at which SQL matches.
		if s.rule.Syntax.Pattern.SQL == nil || s.rule.OfExpression() || len(before.Inputs) != 1 {
			return nil
		} else if input := s.replace(g, machine, before.Inputs[0]); input != nil {
			return before.With(before.Subs, input)
		}
		return nil
	}
	after := among(g, all...)
	// The search drops the columns that a replacement has beyond those of its group.
	rewriting := slices.Concat(s.set.Pipeline.Rewrite...)
	if !slices.ContainsFunc(s.rule.Phases, func(phase string) bool { return slices.Contains(rewriting, phase) }) &&
		before.ColumnSet().SubsetOf(after.ColumnSet()) && !after.ColumnSet().SubsetOf(before.ColumnSet()) {
		after = algebra.New(algebra.Project, algebra.Subs{before.Columns()}, after)
	}
	if machine.Validate(s.rule, before, after); s.rule.Shortens {
		return rules.Resumed(before, after)
	}
	return after
}

// whim answers at random what rules ask about sizes and sites, since no answer may make a rule wrong. The same
// question gets the same answer.
type whim uint64

func (w whim) roll(sides int, about ...uint64) int {
	hash := uint64(w)
	for _, h := range about {
		hash = algebra.Mix(hash, h)
	}
	return int(algebra.Mix(hash, 0) >> 33 % uint64(sides))
}

func (w whim) size(about ...uint64) float64 {
	return [...]float64{1, 5, 100, 1e4, 1e6, 1e9}[w.roll(6, about...)]
}

func (w whim) Rows(r *algebra.Rel) float64                      { return w.size(r.Hash()) }
func (w whim) Width(r *algebra.Rel, xs algebra.List) float64    { return w.size(r.Hash(), xs.Hash(), 1) }
func (w whim) Distinct(r *algebra.Rel, xs algebra.List) float64 { return w.size(r.Hash(), xs.Hash()) }
func (w whim) Together(a, b *algebra.Rel) bool                  { return w.roll(3, a.Hash()+b.Hash()) == 0 }
func (w whim) Home(r *algebra.Rel) int                          { return w.roll(3, r.Hash()) }
