package verify

import (
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rules"
)

// freeDepth is how many levels of operators may stand for a name of the pattern.
const freeDepth = 2

// firing is a tree, and what a rule made of it.
type firing struct {
	gene          *gene
	before, after *algebra.Rel
	// outer is the enclosing query, whose columns the trees may read.
	outer *algebra.Rel
	// fault is set, in place of after, if the rule failed or its replacement cannot stand where the tree stood.
	fault error
	// progress says how far the rule got, if it did not fire.
	progress int
}

func (f *firing) fired() bool { return f.after != nil || f.fault != nil }

// subject is a rule under test.
type subject struct {
	set  *rules.Set
	rule *rules.Rule
	// reached is where the rule notes how far it gets.
	reached *int
}

func newSubject(set *rules.Set, rule *rules.Rule) subject {
	reached := new(int)
	return subject{set, rule.Gauged(reached), reached}
}

// fire builds a gene's tree and tries the rule on it. It gives nil if the tree is ill-formed.
func (s subject) fire(g *gene) *firing {
	b, f := newBuilder(), &firing{gene: g}
	var outer algebra.List
	if g.oneIn(4) && !s.rule.IsScalar() {
		f.outer = algebra.NewGlobal(b.source(g.part(1), func(*algebra.Table) bool { return true }))
		outer = f.outer.Columns()
	}
	var x *algebra.Scalar
	var hold func(*algebra.Scalar) *algebra.Rel
	if s.rule.IsScalar() {
		x, hold = b.heldScalar(g.part(0), s.rule)
		f.before = hold(x)
	} else {
		f.before = b.rel(g.part(0), place{pattern: s.rule.Syntax.Pattern, outer: outer, depth: freeDepth})
	}
	if b.misfit || len(b.sources) > maxSources || !f.before.Outer().SubsetOf(outer.Reads()) {
		return nil
	}
	choices := g.part(2)
	machine := s.set.NewMachine(b.columns, whim(choices.pick(1<<30)))
	machine.Env().Products = choices.oneIn(2)
	f.fault = func() (err error) {
		defer formula.Recover(&err)
		if x == nil {
			f.after = s.replace(choices, machine, f.before)
		} else if y := machine.FireScalar(s.rule, f.before, x); y != nil {
			f.after = hold(y)
		}
		return nil
	}()
	f.progress, *s.reached = *s.reached, 0
	return f
}

// maxSources bounds the tables that a tree reads, since their product may have to be formed.
const maxSources = 7

// replace gives one of the rule's replacements, or nil.
func (s subject) replace(g *gene, machine *rules.Machine, before *algebra.Rel) *algebra.Rel {
	if !slices.Contains(s.rule.Roots, before.Op) {
		return nil
	}
	all := machine.FireAll(s.rule, before, nil)
	if len(all) == 0 {
		return nil
	}
	after := among(g, all...)
	// The search drops the columns that a replacement has beyond those of its group.
	rewriting := slices.Concat(s.set.Pipeline.Rewrite...)
	if !slices.ContainsFunc(s.rule.Phases, func(phase string) bool { return slices.Contains(rewriting, phase) }) &&
		before.ColumnSet().SubsetOf(after.ColumnSet()) && !after.ColumnSet().SubsetOf(before.ColumnSet()) {
		after = algebra.New(algebra.Project, algebra.Subs{before.Columns()}, after)
	}
	machine.Validate(s.rule, before, after)
	return after
}

// heldScalar builds an expression that fits a rule's pattern, and gives the means to put it, or its replacement, into
// a query: as an output column, as a filter, or as a filter under NOT.
func (b *builder) heldScalar(g *gene, rule *rules.Rule) (*algebra.Scalar, func(*algebra.Scalar) *algebra.Rel) {
	use := g.pick(3)
	input := b.rel(g.part(0), place{depth: 1})
	x := b.scalar(g.part(1), rule.Syntax.Pattern, b.commonType(g.part(2), rule.Syntax.Pattern), input.Columns(), freeDepth)
	isAggregate := x.Op == algebra.Agg || x.Op == algebra.Filtered
	b.misfit = b.misfit || !slices.Contains(rule.Roots, x.Op) || !isAggregate && x.Contains(algebra.Agg)
	column, bound := b.newColumn(x.Type), constant(x.Type, g.pick(domain))
	keys := someOf(g, input.Columns(), g.pick(2))
	return x, func(y *algebra.Scalar) *algebra.Rel {
		switch {
		case isAggregate:
			return algebra.New(algebra.Aggregate, algebra.Subs{keys, {algebra.Define(column, y)}}, input)
		case use == 0:
			return algebra.New(algebra.Project, algebra.Subs{slices.Concat(input.Columns(), algebra.List{algebra.Define(column, y)})}, input)
		case x.Type.Kind != algebra.KindBool:
			y = algebra.NewScalar(algebra.Le, y, bound)
		}
		if use == 2 {
			y = algebra.NewScalar(algebra.Not, y)
		}
		return algebra.New(algebra.Select, algebra.Subs{{y}}, input)
	}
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
