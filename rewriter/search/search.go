package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/plan"
	"github.com/planwright/planwright/rewriter/search/internal/budget"
	"github.com/planwright/planwright/rewriter/search/internal/explore"
	"github.com/planwright/planwright/rewriter/search/internal/joinorder"
	"github.com/planwright/planwright/rewriter/search/internal/memo"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
	"github.com/planwright/planwright/rewriter/search/internal/pricing"
	"github.com/planwright/planwright/rewriter/trace"
	"github.com/planwright/planwright/rules"
)

// search is the state of one.
type search struct {
	*Space
	options Options
	query   *algebra.Query
	budget  *budget.Budget
	machine *rules.Machine
	memo    *memo.Memo
	pricer  *pricing.Pricer
	planner *physical.Planner
	loader  *joinorder.Loader
	root    *memo.Group
	// loaded counts the expressions that the memo had before any rule added to it.
	loaded int
	// trace is nil unless one is asked for.
	trace *trace.Trace
	// heuristic says that a strategy has ordered some joins, or that the memo was narrowed.
	heuristic bool
	// These are the model's estimates of the same names.
	leastSaving   float64
	sharingTrials int
	// fired counts what the rules have added to the memo.
	fired rules.Tally
}

// found is a plan, and where in the memo it came from.
type found struct {
	*plan.Plan
	from *physical.Extraction
}

// Optimize gives the cheapest plan for a query that has been rewritten and localized. When ctx ends, it gives the
// best so far. Like the machine and the estimator, it reports a failing rule or formula by a panic.
func (sp *Space) Optimize(ctx context.Context, q *algebra.Query, options Options) (*plan.Plan, error) {
	if err := sp.checkSystemTables(q.Root); err != nil {
		return nil, err
	}
	s := sp.newSearch(ctx, q, options)
	p, err := s.run()
	if s.trace == nil && options.Chooser == nil && options.Counts == nil { // these are shown the groups, and may keep them
		s.memo.Arena.Release()
	}
	return p, err
}

func (sp *Space) newSearch(ctx context.Context, q *algebra.Query, options Options) *search {
	s := &search{Space: sp, options: options, query: q, budget: budget.New(ctx), trace: trace.FromContext(ctx), fired: rules.Tally{}}
	if s.pricer = pricing.New(sp.network, sp.model, q, options.Counts, sp.laws.Projective); sp.model.Objective.Busiest > 0 {
		s.pricer.Penalties = map[pricing.Resource]float64{}
	}
	s.leastSaving, s.sharingTrials = s.pricer.Estimator.LeastSaving(), s.pricer.Estimator.SharingTrials()
	sites := physical.NewSites(sp.catalog.Sites, options.Down, options.ReadOnly, options.Engines)
	if options.Decide == CopiesFirst {
		sites.Copies = s.chooseCopies()
	}
	s.memo = memo.New(s.pricer.Estimator.Rows, sp.laws.Projective)
	if s.machine = sp.rules.NewMachine(q.Columns, physical.Host{Estimator: s.pricer.Estimator, Memo: s.memo}); s.trace != nil {
		s.machine.Watch(&s.trace.Watch)
	}
	env := s.machine.Env()
	env.Products, env.Scans, env.Locale, env.RunsEverywhere = options.Products, q.Root.Scans(), options.Locale, sites.RunsEverywhere
	env.Allocate = s.memo.NewNode
	s.planner = physical.New(s.memo, q.Root, s.pricer, s.machine, sp.implement, sites)
	s.planner.LeftDeep = options.LeftDeep
	s.loader = &joinorder.Loader{
		Laws: sp.laws, Memo: s.memo, Planner: s.planner, Pricer: s.pricer, Machine: s.machine, Budget: s.budget, Limits: joinorder.UsualLimits,
		At: sp.network.Number(options.At), Products: options.Products, TreeFirst: options.Decide == TreeFirst, Unordered: options.Strategy == Exhaustive,
	}
	s.loader.EstimatesAll = options.Counts != nil && options.Counts.Observe != nil
	if options.Chooser != nil {
		s.loader.Choose = s.follow
	}
	return s
}

func (s *search) run() (*plan.Plan, error) {
	s.root = s.loader.Load(s.query.Root)
	s.loaded = s.memo.Size
	s.explore()
	best := s.cheapestPlan(s.root)
	if best == nil {
		return nil, s.whyNoPlan()
	}
	if best = s.avoidInflation(s.share(s.spareRescans(best))); s.pricer.Penalties != nil {
		best = s.balance(best)
	}
	p := best.Plan
	if s.options.Alternatives > 0 {
		others := s.alternativesTo(best)
		cheapest := *others[0].Plan
		for _, other := range others {
			cheapest.Alternatives = append(cheapest.Alternatives, other.Plan)
		}
		best, p = others[0], &cheapest
	}
	if s.planner.Rounded {
		s.budget.GiveUp("of very many sites, those whose costs lie within 2 %% were not told apart")
	}
	if !s.model.Objective.Decomposes() {
		s.budget.GiveUp("a sum of response time and other terms is minimized for each part of the plan by itself")
	}
	p.Search = plan.Search{Strategy: s.options.Strategy, Complete: s.budget.Shortfalls == nil && !s.heuristic, Work: s.planner.Work}
	for _, shortfall := range s.budget.Shortfalls {
		p.Warnings = append(p.Warnings, "the search is not complete: "+shortfall)
	}
	if s.options.Chooser != nil && s.laws.Wholesale == nil && s.query.Root.Census().Leaves > 2 {
		p.Warnings = append(p.Warnings, s.options.Strategy+" was not applied, since the loaded laws do not make join both commutative and associative")
	}
	for _, rule := range s.loader.Bounded {
		if s.fired[rule] > 0 || rule.Method() != nil && rule.SeesJoinsAmong(s.loader.Operators) {
			s.budget.Bound(rule.Name, fmt.Sprint(rule.Within, " tables"))
		}
	}
	p.Bounded = s.budget.Bounds
	if s.trace != nil {
		s.explain(p, best.from)
	}
	return p, nil
}

// exhaustiveEffort is how many times the usual work the exhaustive strategy may do.
const exhaustiveEffort = 50

func (s *search) explore() {
	e := explore.Explorer{Memo: s.memo, Machine: s.machine, Budget: s.budget, Fired: s.fired, Limit: explore.UsualLimit, Enumerated: s.enumerated(), KeepsOrder: s.loader.TreeFirst}
	if s.options.Strategy == Exhaustive {
		e.Limit *= exhaustiveEffort
	}
	for i, phase := range s.phases {
		if i > 0 {
			s.narrow()
		}
		e.Run(s.rules.Pipeline.Explore[i], phase, s.root)
	}
	s.planner.Refresh()
}

// enumerated lists the rules whose laws are applied by the join enumerator, and not by firing them.
func (s *search) enumerated() []*rules.Rule {
	if s.loader.Unordered {
		return nil
	}
	return s.laws.Wholesale
}

// cheapestPlan prices the memo anew, and gives nil if it has no plan for a group that has the query's rows.
func (s *search) cheapestPlan(g *memo.Group) *found {
	s.choose(g)
	if x := s.extract(g); x != nil {
		return s.price(x)
	}
	return nil
}

func (s *search) price(x *physical.Extraction) *found {
	p := s.pricer.Plan(x.Root, x.Root.Rel.ColumnSet())
	p.Locale = s.options.Locale
	return &found{p, x}
}

// smallCopy is how many leaves a group may have and at first keep its copying expressions, in a plan that was too large.
const smallCopy = 8

func (s *search) extract(g *memo.Group) *physical.Extraction {
	for _, spared := range [...]int32{smallCopy, 0, 0} {
		site := s.resultSite(g)
		if site == pricing.NoSite {
			break
		}
		// An answer keeps its order on the way to the result's site, which does no more to it.
		last := s.loader.At
		if last == pricing.NoSite {
			last = site
		}
		if x := s.planner.Extract(g, s.query.Root.Order(), site, last); x != nil {
			return x
		}
		s.dropCopies(spared)
	}
	return nil
}

// resultSite gives the site where the answer is finished, or none. That is not the result's site
// if only another can put it in order or make rows that no table can hold, or if that site has turned out to store nothing.
func (s *search) resultSite(g *memo.Group) int {
	t, at := s.planner.BestInOrder(g, s.query.Root.Order()), s.loader.At
	if at != pricing.NoSite && t.At(at).Cost.Possible() {
		return at
	}
	elsewhere := at == pricing.NoSite || s.planner.Best(g).At(at).Cost.Possible() || physical.Unstorable(&g.Ref) || slices.Contains(s.options.ReadOnly, s.options.At)
	if site, least := t.Cheapest(); elsewhere && least.Possible() {
		return site
	}
	return pricing.NoSite
}

// dropCopies takes out the expressions that read more leaves than their group has, but for groups of up to spared leaves.
func (s *search) dropCopies(spared int32) {
	s.budget.GiveUp("the cheapest plan repeated its parts too often to be written out, so large parts are not copied")
	for _, g := range s.memo.Groups {
		leaves := g.Ref.Census().Leaves
		copies := func(e *memo.Expr) bool { return e.Rule != nil && e.Copies(g) }
		if kept := slices.DeleteFunc(slices.Clone(g.Exprs), copies); leaves > spared && len(kept) > 0 {
			s.memo.Retain(g, kept)
		}
	}
	s.planner.Refresh()
}
