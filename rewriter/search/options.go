package search

import (
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/rewriter/search/internal/physical"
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
	// Once says that the plan is to run once, so that the time of the search counts against it.
	Once bool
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

// The values of [Options.Decide]: in which order the join tree, the copies and the sites are chosen.
const (
	Together    = "together"
	TreeFirst   = "tree-first"
	CopiesFirst = "copies-first"
)

// Engine is a site's database. Those of two sites that can do the same are equal.
type Engine = physical.Engine
