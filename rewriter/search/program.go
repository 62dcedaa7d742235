package search

import (
	"math/rand/v2"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
)

// follow has the strategy choose how a block is computed, and gives the block's group.
func (s *search) follow(block *joinorder.Block) *memo.Group {
	b := &Block{Random: rand.New(rand.NewPCG(s.options.Seed, uint64(len(s.memo.Groups)))), s: s, graph: block, private: map[Set]*memo.Group{}, reductions: map[reduction]*memo.Group{}}
	s.heuristic, s.loader.Pruned = true, true
	return b.install(s.options.Chooser.Choose(b))
}

// install makes a program the only way to compute some groups of the block's own, and gives that of the whole block. No
// other part of the query can find these, so nothing that it needs is taken away by the next program.
func (b *Block) install(p Program) *memo.Group {
	b.s.planner.NoFetches = !p.Fetches
	joins := map[Set][]Join{}
	for _, j := range p.Joins {
		if _, allowed := b.Join(j.Left, j.Right); allowed && !b.graph.IsAttachment(j.Left.bits()) {
			joins[j.Set()] = append(joins[j.Set()], j)
		}
	}
	b.installed = b.reduced(p.Semijoins)
	var build func(of Set) *memo.Group
	build = func(of Set) *memo.Group {
		if b.installed[of] != nil {
			return b.installed[of]
		}
		g := b.emptyGroup(of)
		for i, j := range joins[of] {
			node := b.graph.Node(j.split(), build(j.Left), build(j.Right))
			if i == 0 && len(p.Semijoins) > 0 && of != b.All() {
				g = b.s.memo.NewPrivate(node, g.Ref.Columns()) // it has fewer rows
			}
			if b.s.memo.Add(g, node); !p.Ordered && b.Commutes(j) {
				b.s.memo.Add(g, algebra.New(node.Op, node.Subs, node.Inputs[1], node.Inputs[0]))
			}
			if b.s.network.Number(j.Site) != pricing.NoSite {
				g.Site = j.Site
			}
		}
		b.installed[of] = g
		return g
	}
	return build(b.All())
}

func (b *Block) emptyGroup(of Set) *memo.Group {
	if b.private[of] == nil {
		b.private[of] = b.s.memo.Twin(b.graph.Group(of.bits()))
	}
	g := b.private[of]
	b.s.memo.Retain(g, nil)
	b.s.planner.Forget(g)
	g.Site = ""
	return g
}

// reduced gives the group of each relation after some semijoins.
func (b *Block) reduced(semijoins []Semijoin) map[Set]*memo.Group {
	current := map[Set]*memo.Group{}
	for one := range b.All().Members() {
		current[one] = b.graph.Group(one.bits())
	}
	for _, sj := range semijoins {
		if g := b.reduce(current, sj); g != nil {
			current[sj.Target] = g
		}
	}
	return current
}

// reduction is one group reduced by the keys of another.
type reduction struct{ target, by *memo.Group }

// reduce takes from a direct rule how one relation is reduced by another, and does that to what both are by now.
func (b *Block) reduce(current map[Set]*memo.Group, sj Semijoin) *memo.Group {
	j, ok := b.Join(sj.Target, sj.By)
	key := reduction{current[sj.Target], current[sj.By]}
	if !ok || !b.Commutes(j) || !sj.Target.bits().Single() || !sj.By.bits().Single() || b.reductions[key] != nil {
		return b.reductions[key]
	}
	join := b.graph.Node(Join{Left: sj.Target, Right: sj.By}.split(), b.graph.Group(sj.Target.bits()), b.graph.Group(sj.By.bits()))
	var update func(r *algebra.Rel) *algebra.Rel
	update = func(r *algebra.Rel) *algebra.Rel {
		if i := slices.Index(join.Inputs, r); i >= 0 {
			return &[]*memo.Group{key.target, key.by}[i].Ref
		}
		inputs := make([]*algebra.Rel, len(r.Inputs))
		for i, input := range r.Inputs {
			inputs[i] = update(input)
		}
		return r.With(r.Subs, inputs...)
	}
	for _, rule := range b.s.laws.Direct(algebra.Join) {
		for _, replacement := range b.s.machine.FireAll(rule, join, nil) {
			if len(replacement.Inputs) > 0 && replacement.Inputs[0].Op == algebra.SemiJoin && replacement.Inputs[0].Inputs[0] == join.Inputs[0] {
				node := b.s.memo.Top(key.target, update(replacement.Inputs[0]), memo.Derivation{})
				g := b.s.memo.NewPrivate(node, key.target.Ref.Columns())
				b.s.memo.Add(g, node)
				g.Site, b.reductions[key] = b.Home(sj.Target), g
				return g
			}
		}
	}
	return nil
}
