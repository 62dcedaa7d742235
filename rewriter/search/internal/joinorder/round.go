package joinorder

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/arena"
	"github.com/planwright/planwright/rewriter/search/internal/hypergraph"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// round prices splits under some bounds, without making expressions of them.
type round struct {
	*Block
	planner *physical.Planner
	bounds  bounds
	// subsets has the sets that some split was worth pricing for.
	subsets hypergraph.BySet[subset]
	slab    *arena.Slab[subset]
	// winners has the splits that winners' tags stand for.
	winners     []Split
	spent, room int
	// triesRules says that the direct rules are fired on each split.
	triesRules bool
	abandoned  bool
}

// subset is the best that is known for a set.
type subset struct {
	found bool
	// Input is set once all its splits are priced, if one was of use.
	physical.Input
	// No split that costs as much as worst can win at any site.
	worst pricing.Cost
	goal  physical.Goal
}

func (b *Block) newRound(bs bounds) *round {
	r := &round{Block: b, planner: b.loader.Planner, bounds: bs, room: b.loader.Limits.Pricing}
	r.slab, r.subsets.Numbering = arena.Of[subset](b.loader.Memo.Arena), b.groups.Numbering
	r.planner.Reprice()
	for i := range b.Vertices {
		g := b.groups.At(1 << i)
		s := r.slab.New()
		s.goal.Group, s.Input, s.found = g, *r.planner.Input(g), true
		r.subsets.Put(1<<i, s)
	}
	return r
}

// finish gives a set whose splits have all been visited, or nil if none was of use.
func (r *round) finish(of set) *subset {
	s := r.subsets.At(of)
	if s == nil || !s.found {
		return nil
	}
	if s.Table == nil {
		s.Input = *r.planner.Assume(&s.goal)
	}
	return s
}

func (r *round) Usable(s set) bool {
	return r.finish(s) != nil && !r.abandoned && r.spent <= r.room && !r.loader.Budget.TimedOut
}

func (r *round) Split(x, y set) {
	left, right := r.subsets.At(x), r.finish(y)
	if right == nil || r.abandoned {
		return
	}
	sp, allowed := r.oriented(x, y)
	if sp.Left != x {
		left, right = right, left
	}
	floor := left.paid().Beside(right.paid())
	if !allowed || floor.Score() > r.bounds.ceiling {
		return
	}
	s := r.subsets.At(x | y)
	if s == nil {
		s = r.slab.New()
		s.goal = r.planner.NewGoal()
		r.subsets.Put(x|y, s)
		r.bounds.limit(&s.goal.Table, r.All()&^(x|y), r.planner.LeastHop().Sum)
		s.worst = s.goal.Dearest()
	}
	if !floor.Less(s.worst) {
		return
	}
	if r.spent++; r.spent > r.loader.Limits.Uncounted && r.count() {
		r.abandoned = true
	}
	r.loader.Budget.Late()
	s.goal.Tag, s.goal.Improved = int32(len(r.winners)), false
	env := r.loader.Machine.Env()
	mark := env.Borrow()
	c := candidate{round: r, split: sp, of: s, sides: [2]*subset{left, right}}
	if c.offer(sp.Right); !r.IsAttachment(sp.Right) {
		c.sides, c.node = [2]*subset{right, left}, nil
		c.offer(sp.Left)
	}
	if env.Return(mark); s.goal.Improved {
		r.planner.Ship(&s.goal)
		r.winners, s.worst, s.found = append(r.winners, sp), s.goal.Dearest(), true
	}
}

// paid gives the least that a side of a join adds to its cost.
func (s *subset) paid() pricing.Cost {
	if s.Indexed {
		return pricing.Cost{}
	}
	return s.Least
}

// candidate is a split that is being priced, with its sides one way round.
type candidate struct {
	*round
	split Split
	of    *subset
	sides [2]*subset
	// The join and its condition are made when a rule first needs them.
	node *algebra.Rel
	on   algebra.List
}

// offer tries the join's methods, and what the direct rules make of it. It fires only the rules whose results could win,
// to judge by what their inputs cost.
func (c *candidate) offer(right set) {
	if c.planner.LeftDeep && !right.Single() {
		return
	}
	l, op := c.loader, algebra.Join
	if c.IsAttachment(right) {
		op = c.Vertices[right.First()].Op
	}
	families := l.Laws.families[op.ID()]
	affordsBoth := c.sides[0].Least.Beside(c.sides[1].Least).Less(c.of.worst)
	for i := range families {
		switch f := &families[i]; {
		case f.unbounded:
			c.planner.Try(c.goal(), f.rules, c.join(op))
		case f.Probes < 0 && !affordsBoth, f.Probes >= 0 && !c.sides[f.Probes].Indexed:
		case !c.planner.MayWin(&c.of.goal, f.Family, &[2]*physical.Input{&c.sides[0].Input, &c.sides[1].Input}):
		case f.looksUp && right.Single():
			c.planner.TryLookup(c.goal(), c.lookup(f, right), c.sides[0].goal.Group)
		default:
			c.planner.Try(c.goal(), f.rules, c.join(op))
		}
	}
	if c.triesRules && (affordsBoth || l.Laws.directSpares) {
		c.offerRewritten(op)
	}
}

// offerRewritten tries what the direct rules make of the join.
func (c *candidate) offerRewritten(op *algebra.Op) {
	l := c.loader
	for _, rule := range l.Laws.direct.For(op) {
		if !c.leastOf(rule.Copies()).Less(c.of.worst) {
			continue
		}
		for _, replacement := range l.Machine.FireAll(rule, c.join(op), l.Machine.Env().NewInputs(2)) {
			c.spent += 4
			replacement = physical.Keep(l.Memo, replacement, nil)
			l.Machine.Validate(rule, &c.goal().Group.Ref, replacement)
			top := l.Memo.Top(c.of.goal.Group, replacement, memo.Derivation{})
			c.planner.Try(&c.of.goal, c.planner.Implementing(top.Op), top)
		}
	}
}

func (c *candidate) goal() *physical.Goal {
	if c.of.goal.Group == nil {
		c.of.goal.Group = c.groupOf(c.split)
	}
	return &c.of.goal
}

// lookup gives a family's methods for joining one vertex, which depend only on those of its neighbours that are on the left.
func (c *candidate) lookup(f *family, vertex set) *physical.Lookup {
	key := Split{(c.split.Left | c.split.Right) &^ vertex & c.Neighbours(vertex.First()), vertex}
	l := c.lookups[vertex.First()][key.Left]
	if l == nil {
		l = c.planner.NewLookup(c.goal().Group, f.rules, c.Node(key, c.sides[0].goal.Group, c.sides[1].goal.Group))
		c.lookups[vertex.First()][key.Left] = l
	}
	return l
}

func (c *candidate) join(op *algebra.Op) *algebra.Rel {
	env := c.loader.Machine.Env()
	if c.on == nil {
		_, c.on = c.Join(c.split.Left, c.split.Right, env.NewList(min(len(c.Edges), 16)))
	}
	if c.node == nil {
		c.node = env.NewRel()
		c.node.Op, c.node.Subs[0], c.node.Inputs = op, c.on, append(env.NewInputs(2), &c.sides[0].goal.Group.Ref, &c.sides[1].goal.Group.Ref)
	}
	return c.node
}

// leastOf bounds from below what a direct rule's replacement costs.
func (c *candidate) leastOf(copies []rules.Copy) (least pricing.Cost) {
	for _, use := range copies {
		if side := c.sides[use.Input]; !side.Indexed || !c.loader.Laws.mayProbe(use) {
			least = least.Beside(side.Least)
		}
	}
	return least
}

// admitWinners admits the splits that won at some site, from the top down.
func (r *round) admitWinners(of set, done map[set]bool) {
	if of.Single() || done[of] {
		return
	}
	done[of] = true
	for _, w := range r.subsets.At(of).goal.Winners {
		if w.Tag >= 0 && w.Cost.Possible() {
			r.admitWinners(r.winners[w.Tag].Left, done)
			r.admitWinners(r.winners[w.Tag].Right, done)
			r.admit(r.winners[w.Tag], false)
		}
	}
}
