package physical

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/search/internal/arena"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rules"
)

// Conditions narrow or slant the choice. A change takes effect at [Planner.Reprice].
type Conditions struct {
	// LeftDeep allows only a single relation as the right input of a join.
	LeftDeep bool
	// Underived leaves out the expressions that rules have made.
	Underived bool
	// NoFetches rules out the methods that fetch from another site.
	NoFetches bool
	// Barred, if set, says which rows may not come to a site.
	Barred func(rows *algebra.Rel, site int, fetched bool) bool
	// Veto, if set, rules out methods of a group.
	Veto func(Choice) bool
}

// siteSet is a set of sites by their numbers.
type siteSet = algebra.ColSet

// Planner belongs to one search.
type Planner struct {
	Conditions
	*Sites
	// Ceiling, if set, is the score of a known plan, which no part of a better one reaches. A group has no winner where all its
	// methods cost more.
	Ceiling float64
	// Work counts the methods that have been priced, once for each site.
	Work int
	// Rounded says that some of very many sites were taken for alike, though they differ a little.
	Rounded bool

	memo      *memo.Memo
	pricer    *pricing.Pricer
	machine   *rules.Machine
	env       *formula.Env
	implement rules.Index
	unending  unending
	// unusual has the sites that no other can stand for.
	unusual   siteSet
	isUnusual []bool
	leastHop  pricing.Cost
	discounts Discounts
	// readers has, by a group's ID, those that have it as an input. It is made for the first discounts.
	readers []*reader

	groups memo.ByGroup[group]
	// Methods hold for a generation, and winners for a round.
	generation, round int32
	// These have no winner, and one that costs nothing, at each site.
	noPlan, free Table

	// Room for the work.
	winners       *arena.Slab[Winner]
	orderedTables *arena.Slab[orderedTable]
	methods       *arena.Slab[method]
	expressions   *arena.Slab[expression]
	spare         [][]pricing.Cost
	spareWinners  [][]Winner
	shipment      pricing.Shipment
	fetch         pricing.Fetch
	sources       []int32
	open          []int
	far           []source
}

// group is what is known of the ways to compute one.
type group struct {
	// Input holds for boundRound, and the tables for round.
	Input
	generation, round, boundRound int32
	// assumed says that best was given, and not derived from the methods.
	assumed bool
	// stays says that its rows cannot be shipped.
	stays bool
	exprs []expression
	// homes has the sites that store some of what it reads, if tables list few.
	homes   siteSet
	best    Table
	ordered *orderedTable
	cut     []*cutTable
}

type orderedTable struct {
	order algebra.List
	Table
	next *orderedTable
}

// Goal is a group that is being priced, perhaps in an order.
type Goal struct {
	Table
	Group *memo.Group
	// Tag marks the winners from here on, and Improved is set by each.
	Tag      int32
	Improved bool

	out   *costfns.Estimate
	order algebra.List
	// unread is the share of the rows that the consumer does not read.
	unread float64
	// shipsEarly says that the enforcer of sites may be applied before all methods have been offered.
	shipsEarly bool
}

// New gives a planner for the memo of a tree.
func New(m *memo.Memo, root *algebra.Rel, pricer *pricing.Pricer, machine *rules.Machine, implement rules.Index, sites *Sites) *Planner {
	p := &Planner{
		Sites: sites, memo: m, pricer: pricer, machine: machine, env: machine.Env(), implement: implement, unending: unending{},
		noPlan: Table{Winners: []Winner{noWinner}, sites: []int32{0}}, free: Table{Winners: make([]Winner, len(pricer.Sites))}, sources: make([]int32, len(pricer.Sites)),
		groups: memo.NewByGroup[group](m), winners: arena.Of[Winner](m.Arena), methods: arena.Of[method](m.Arena), expressions: arena.Of[expression](m.Arena),
		orderedTables: arena.Of[orderedTable](m.Arena),
	}
	for site, unusual := range pricer.Unusual {
		if p.isUnusual = append(p.isUnusual, unusual || !sites.alike(site, len(pricer.Sites)-1)); p.isUnusual[site] {
			p.unusual.Add(site)
		}
	}
	p.unending.find(root, false)
	p.Refresh()
	return p
}

// Refresh forgets all methods and winners, after the memo has grown.
func (p *Planner) Refresh() {
	p.generation++
	p.Reprice()
}

// Reprice forgets all winners, and the ceiling, whose plan may no longer be allowed.
func (p *Planner) Reprice() {
	p.round++
	p.Ceiling = 0
	p.leastHop = p.pricer.LeastHop()
}

// Forget is [Planner.Refresh] for one group, on which no other's winners depend.
func (p *Planner) Forget(g *memo.Group) {
	s := p.groups.At(g)
	s.generation, s.round, s.boundRound = 0, 0, 0
}

// LeastHop gives a cost that no shipment is below.
func (p *Planner) LeastHop() pricing.Cost { return p.leastHop }

// Best gives the cheapest way to have a group's rows at each site, in any order.
func (p *Planner) Best(g *memo.Group) *Table { return &p.solve(g).best }

func (p *Planner) solve(g *memo.Group) *group {
	s := p.groups.At(g)
	if s.round == p.round {
		return s
	}
	// A group that is reached again while it is being priced has no plan yet, which breaks the cycle.
	p.prepare(g).settle(p.round, p.noPlan)
	if s.Least = (pricing.Cost{}); p.listsFew() {
		s.homes = p.homesOf(g, s)
	}
	goal := Goal{Table: p.newTable(s.homes), Group: g}
	for i := 0; p.Ceiling > 0 && i < len(goal.Winners); i++ {
		goal.Limit(i, p.Ceiling)
	}
	goal.shipsEarly = len(goal.Winners) > 1 && !s.stays && g.Site == "" && len(p.discounts[g]) == 0
	p.offerAll(&goal, s)
	goal.dropLimits()
	for i := range goal.Winners {
		if g.Site != "" && g.Site != p.pricer.Sites[goal.Site(i)].Name {
			goal.Winners[i] = noWinner
		}
	}
	if p.discountComputing(&goal); !s.stays {
		p.enforceSites(&goal)
	}
	if p.listsFew() && len(goal.Winners) > manySites && !p.pricer.FirstRows { // a dearer site may start sooner
		goal.Table, s.homes = p.narrowed(goal.Table, s.homes)
	}
	s.settle(p.round, goal.Table)
	return s
}

// settle gives a group its winners for a round.
func (s *group) settle(round int32, best Table) {
	s.round, s.boundRound, s.best, s.ordered, s.cut, s.assumed = round, round, best, nil, nil, false
	s.Table, s.Least = &s.best, pricing.Unreached
	for i := range best.Winners {
		s.Least = s.Least.Floor(best.Winners[i].Cost)
	}
}

// BestInOrder is [Planner.Best] for rows that come in an order.
func (p *Planner) BestInOrder(g *memo.Group, order algebra.List) *Table {
	s := p.solve(g)
	if len(order) == 0 {
		return &s.best
	}
	for known := s.ordered; known != nil; known = known.next {
		if known.order.Equal(order) {
			return &known.Table
		}
	}
	known := p.orderedTables.New()
	*known, s.ordered = orderedTable{p.memo.Clone(order), p.blank(&s.best), s.ordered}, known
	goal := Goal{Table: known.Table, Group: g, order: known.order}
	mark := p.env.Borrow()
	defer p.env.Return(mark)
	sort := p.sortOf(&goal)
	able := ability{refused: p.refusals(sort, nil)}
	p.offerSort(&goal, sort, &s.best, 0)
	if !s.assumed && g.Site == "" {
		p.offerAll(&goal, s)
	}
	for i := range goal.Winners {
		if p.refuses(&able, goal.Site(i)) {
			goal.Winners[i] = noWinner
		}
	}
	return &known.Table
}

// sortOf gives the enforcer of a goal's order, in scratch memory.
func (p *Planner) sortOf(goal *Goal) *algebra.Rel {
	sort := p.env.NewRel()
	sort.Op, sort.Subs[0], sort.Inputs = algebra.Sort, goal.order, append(p.env.NewInputs(1), &goal.Group.Ref)
	return sort
}

// offerSort offers a goal the sorted winners of another table of its group.
func (p *Planner) offerSort(goal *Goal, sort *algebra.Rel, unsorted *Table, early inputSet) {
	own, needsInputs := p.pricer.Operator(sort, p.outOf(goal)), p.pricer.NeedsInputs(sort)
	for i := range goal.Winners {
		input, sorted := unsorted.Winners[i].Outcome, pricing.Outcome{}
		if !input.Cost.Possible() {
			continue
		} else if needsInputs {
			sorted.Cost, sorted.Rest = p.pricer.Over(&own, sort, p.outOf(goal), goal.Site(i), []pricing.Outcome{input})
		} else {
			sorted.Cost = p.pricer.At(&own, goal.Site(i))
		}
		if sorted.Cost = input.Cost.Then(sorted.Cost); goal.prefers(sorted, i) {
			goal.Winners[i] = Winner{Outcome: sorted, from: nowhere, Tag: -1, early: early}
		}
	}
}

// Choice gives what computes a group's rows for a site, and where.
func (p *Planner) Choice(g *memo.Group, site int) (c Choice, at int) {
	t := p.Best(g)
	for t.At(site).method == nil && t.At(site).from >= 0 {
		site = int(t.At(site).from)
	}
	if m := t.At(site).method; m != nil {
		c = m.choice(g)
	}
	return c, site
}
