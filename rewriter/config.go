package rewriter

import (
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
	"github.com/planwright/planwright/rewriter/search"
)

// AnySite as [Config.At] leaves a result where it arises.
const AnySite = "any"

// Config says what an [Optimizer] works with. Only the catalog is needed.
type Config struct {
	// Catalog may be nil for an optimizer that is only asked for its rules and its model.
	Catalog *catalog.Catalog
	// At is the site where results are wanted: "" for the catalog's, or [AnySite].
	At string

	// Rules are the paths of packs to add to the standard ones, and RuleSources packs held in memory.
	Rules       []string
	RuleSources []diag.Source
	// Bare leaves out the standard rules, but for those without which a query has no plan.
	Bare bool
	// Disable has globs for the names of rules or packs.
	Disable []string

	// Model is the name of a standard model or the path of a file; "" is the standard one. ModelSource, if it has a
	// name, is a file held in memory that takes its place.
	Model       string
	ModelSource diag.Source
	// Estimator, if set, names a model whose estimates take the place of that one's.
	Estimator string
	Params    map[string]float64

	// Functions may be called by rules and formulas.
	Functions []formula.Function

	// Strategy names the search; "" is "auto". Strategies adds a program's own to those that it may name.
	Strategy   string
	Strategies map[string]search.Strategy
	// Seed is for the strategies that draw lots.
	Seed uint64
	// LeftDeep allows only a single relation as the right input of a join.
	LeftDeep bool
	// Decide is "tree-first" or "copies-first" to make that choice before the others; "" is "together".
	Decide string
	// Alternatives is how many plans to list that differ in what is shipped where.
	Alternatives int
	// Products allows products in a connected query.
	Products bool
	// Timeout ends each search with the best plan so far; 0 is no limit.
	Timeout time.Duration
}
