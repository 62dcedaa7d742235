package search

import (
	"context"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rules"
)

// The strategies.
const (
	// Auto applies the laws wholesale, and falls back on heuristics past its budget.
	Auto = "auto"
	// Exhaustive fires the rules one by one, laws too. It is the oracle for the others.
	Exhaustive = "exhaustive"
)

// Options say how to search.
type Options struct {
	// Strategy is Auto, Exhaustive, or the name of Chooser.
	Strategy string
	Chooser  Strategy
	Seed     uint64
	// At is the site where the result is wanted, or "" for any.
	At string
	// Products allows products in a connected query.
	Products bool
	// LeftDeep allows only a single relation as the right input of a join.
	LeftDeep bool
	// Decide is Together, TreeFirst or CopiesFirst.
	Decide string
	// Alternatives is how many plans to list that differ in what is shipped where.
	Alternatives int
	// Down names sites at which nothing can run. Rows may still pass through where they stand.
	Down []string
	// Counts, if set, take the place of the model's estimates.
	Counts *costfns.Counts
	// Locale is the query's.
	Locale algebra.Locale
	// Engines, if set, has each site's database, or nil for one that can do anything.
	Engines []Engine
	// ReadOnly names sites that cannot receive, beside those that the catalog says so of.
	ReadOnly []string
}

// effort says how much work a search may do. Work is counted, not timed, so that results repeat.
type effort struct {
	// budget is for the replacements and new members of each phase.
	budget int
	// maxSplits is for listing the splits of a block, and surveyBudget for pricing them.
	maxSplits, surveyBudget int
	// A block keeps all its splits if it has up to smallBlock leaves, or is scattered and has up to scatteredSplits.
	smallBlock, scatteredSplits int
	// A block of more than largeBlock leaves has only largeSplits to list: bounds cut little off a long chain of joins.
	largeBlock, largeSplits int
	firesLaws               bool
}

var usualEffort = effort{
	budget: 60_000, maxSplits: 1_000_000, surveyBudget: 600_000, smallBlock: 6, scatteredSplits: 600, largeBlock: 20, largeSplits: 5_000,
}

// search is the state of one search.
type search struct {
	*Space
	*memo
	effort
	ctx       context.Context
	options   Options
	estimator *costfns.Estimator
	machine   *rules.Machine
	env       *formula.Env
	limits    []catalog.Limits // of each site
	engines   []*engineAt
	explainer *explainer // nil unless it is traced
	forcing   *forcing   // nil unless a rival plan is being priced

	// besideOthers says that what is being loaded is one of several inputs of something above it.
	besideOthers bool
	// condensed says that something above it aggregates or cuts its rows.
	condensed bool

	// Exploring.
	stage, pass, spent int
	index              rules.Index
	firings            rules.Tally
	ticks              int
	heuristic          bool // a strategy has ordered some joins
	timedOut           bool
	shortfalls         []string

	// What pricing is kept from, or sees otherwise than it is.
	copies       map[*algebra.Fragment][]string
	banned       map[delivery]bool
	cargoes      map[*algebra.Rel]cargo
	tolls        map[resource]float64 // nil unless the busiest resource counts
	cutShort     cutShort
	fetchless    bool
	freeShipping bool

	// Pricing.
	transfers []transfer // of the plan that was extracted last
	epoch     int
	surveying bool
	noPlan    table
	// leastHop is what the cheapest shipment of no rows costs.
	leastHop    cost
	spare       [][]cost
	spareTables []table
	open        []int  // the sites that shipments have yet to start from
	settled     []bool // the others
	tariffs     [2]tariff
	// fetched has the keys that a fetch sends and the rows that it finds, and sources where each site fetches from.
	fetched [2]costfns.Estimate
	sources []int32
}

func (sp *Space) newSearch(ctx context.Context, q *algebra.Query, options Options) *search {
	s := &search{
		Space: sp, effort: usualEffort, ctx: ctx, options: options, estimator: sp.model.NewEstimator().Trust(options.Counts),
		memo:  &memo{byHash: map[uint64]*group{}, members: map[memberKey]*member{}, narrows: sp.projective},
		epoch: 1, sources: make([]int32, len(sp.sites)),
	}
	s.machine, s.noPlan = sp.rules.NewMachine(q.Columns, s.estimator), s.newTable()
	s.watch()
	s.env = s.machine.Env()
	s.env.Products, s.env.Scans = options.Products, q.Root.Scans()
	s.engines, s.env.Locale, s.env.RunsEverywhere = groupEngines(options.Engines), options.Locale, s.runsEverywhere
	for i, site := range sp.sites {
		if s.limits = append(s.limits, site.Cannot); slices.Contains(options.ReadOnly, site.Name) {
			s.limits[i] |= catalog.Receive
		}
	}
	s.cutShort = cutShort{}
	s.cutShort.find(q.Root, false)
	s.estimator.Learn(q.Root)
	s.leastHop = s.cheapestHop()
	if sp.model.Objective.Busiest > 0 {
		s.tolls = map[resource]float64{}
	}
	if options.Decide == CopiesFirst {
		s.chooseCopies(q.Root)
	}
	// The enumerator stands for both laws together; what one alone allows is little enough to find by firing it.
	s.firesLaws = options.Strategy == Exhaustive || !sp.reorders[algebra.Join.ID()]
	if options.Strategy == Exhaustive {
		s.budget *= 50
	}
	return s
}

// Optimize gives the cheapest plan for a query that has been rewritten and localized. When ctx ends, it gives the
// best so far. Like the machine and the estimator, it reports a failing rule or formula by a panic.
func (sp *Space) Optimize(ctx context.Context, q *algebra.Query, options Options) (*plan.Plan, error) {
	if err := sp.checkSystemTables(q.Root); err != nil {
		return nil, err
	}
	return sp.newSearch(ctx, q, options).run(q)
}

func (s *search) run(q *algebra.Query) (*plan.Plan, error) {
	root, order := s.load(q.Root, q.Root.ColumnSet()), q.Root.Order()
	s.exploreAll(root)
	p := s.cheapestPlan(q, root)
	if p == nil {
		if err := s.whyNoSiteCan(q, root); err != nil {
			return nil, err
		}
		return nil, s.whyNoPlan(root, order)
	}
	if s.tolls != nil {
		p = s.balance(p, q, root)
	}
	if s.options.Alternatives > 0 {
		// The search prices a shared shipment at each use, so the sharing may make another plan the cheapest.
		others := s.alternativesTo(p, q, root)
		cheapest := *others[0]
		p, cheapest.Alternatives = &cheapest, others
	}
	if !s.model.Objective.Decomposes() {
		s.giveUp("a sum of response time and other terms is minimized for each part of the plan by itself")
	}
	p.Search = plan.Search{Strategy: s.options.Strategy, Complete: s.shortfalls == nil && !s.heuristic}
	for _, shortfall := range s.shortfalls {
		p.Warnings = append(p.Warnings, "the search is not complete: "+shortfall)
	}
	s.explain(q, root, p)
	return p, nil
}

// resultSite gives the site where the answer is finished, or none if there is no plan. That is not the result's site if
// only another can put it in order or make rows that no table can hold, or if that site has turned out to store nothing.
func (s *search) resultSite(root *group, order algebra.List) int {
	t := s.bestInOrder(root, order)
	site, wanted := s.numbers[s.options.At]
	if !wanted || !t[site].cost.possible() && (s.best(root)[site].cost.possible() || hasRecords(&root.ref) || slices.Contains(s.options.ReadOnly, s.options.At)) {
		site = t.cheapest()
	}
	if !t[site].cost.possible() {
		return none
	}
	return site
}

func (s *search) isDown(site int) bool {
	return len(s.options.Down) > 0 && slices.Contains(s.options.Down, s.sites[site].Name)
}

func (s *search) giveUp(why string) {
	if !slices.Contains(s.shortfalls, why) {
		s.shortfalls = append(s.shortfalls, why)
	}
}

// late reports whether the clock has run out. It looks only now and then.
func (s *search) late() bool {
	if s.ticks++; s.ticks%64 == 1 && !s.timedOut && s.ctx.Err() != nil {
		s.timedOut = true
		s.giveUp("time ran out")
	}
	return s.timedOut
}
