package search

import (
	"math/rand/v2"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
)

func (b *Block) reduced(semijoins []Semijoin) []*group {
	current := make([]*group, len(b.l.vertices))
	for i, v := range b.l.vertices {
		current[i] = v.group
	}
	for _, sj := range semijoins {
		if g := b.reduce(current, sj); g != nil {
			current[sj.Target.first()] = g
		}
	}
	return current
}

// reduce takes from a direct rule how one relation is reduced by another, and does that to what both are by now.
func (b *Block) reduce(current []*group, sj Semijoin) *group {
	j, ok := b.Join(sj.Target, sj.By)
	if !ok || !b.Commutes(j) {
		return nil
	}
	s, target, by := b.s, sj.Target.first(), sj.By.first()
	join := s.newJoin(b.l, split{left: int32(target), right: int32(by)})
	var update func(r *algebra.Rel) *algebra.Rel
	update = func(r *algebra.Rel) *algebra.Rel {
		if i := slices.Index(join.Inputs, r); i >= 0 {
			return &current[[]int{target, by}[i]].ref
		}
		inputs := make([]*algebra.Rel, len(r.Inputs))
		for i, input := range r.Inputs {
			inputs[i] = update(input)
		}
		return r.With(r.Subs, inputs...)
	}
	for _, rule := range s.direct.For(algebra.Join) {
		for _, replacement := range s.machine.FireAll(rule, join, nil) {
			if semi := replacement.Inputs[0]; semi.Op == algebra.SemiJoin && semi.Inputs[0] == join.Inputs[0] {
				g := s.insert(update(semi), semi.ColumnSet())
				g.pin, g.fixed = b.home(sj.Target)+1, true
				return g
			}
		}
	}
	return nil
}

// install makes a program the only way to compute the block, and gives the block's group.
func (b *Block) install(p Program) *group {
	s := b.s
	for _, g := range b.installed {
		s.clear(g)
		g.pin, g.epoch = 0, 0
	}
	b.installed, s.fetchless = b.installed[:0], !p.Fetches
	joins, groups := map[Set][]Join{}, map[Set]*group{}
	for _, j := range p.Joins {
		joins[j.Set()] = append(joins[j.Set()], j)
	}
	for i, g := range b.reduced(p.Semijoins) {
		groups[1<<i] = g
	}
	var build func(of Set) *group
	build = func(of Set) *group {
		if groups[of] != nil {
			return groups[of]
		}
		g := b.group(of)
		for _, j := range joins[of] {
			if _, allowed := b.Join(j.Left, j.Right); !allowed || b.l.loose(j.Left) {
				continue
			}
			node := s.newJoin(b.l, split{left: b.l.find(j.Left), right: b.l.find(j.Right)})
			node = algebra.New(node.Op, node.Subs, &build(j.Left).ref, &build(j.Right).ref)
			if len(p.Semijoins) > 0 && of != b.All() {
				g = s.groupFor(node, g.ref.Columns())
			}
			if s.add(g, node); !p.Ordered && b.Commutes(j) {
				s.add(g, algebra.New(node.Op, node.Subs, node.Inputs[1], node.Inputs[0]))
			}
			if site, pinned := s.numbers[j.Site]; pinned {
				g.pin = site + 1
			}
		}
		g.fixed, g.surveyed, g.epoch, g.class.Members = true, true, 0, nil
		groups[of], b.installed = g, append(b.installed, g)
		return g
	}
	return build(b.All())
}

// follow has a strategy choose how a block is computed.
func (s *search) follow(strategy Strategy, l *lattice) {
	b := &Block{Random: rand.New(rand.NewPCG(s.options.Seed, uint64(len(s.groups)))), s: s, l: l}
	b.install(strategy.Choose(b))
	s.heuristic = true
}

// endSite gives the site where a block's cost is judged: the result's, if its rows go there as they are.
func (s *search) endSite(top *group) int {
	if site, wanted := s.numbers[s.options.At]; wanted && !s.besideOthers && !s.condensed {
		return site
	}
	return s.best(top).cheapest()
}
