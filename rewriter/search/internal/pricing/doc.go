// Package pricing is the one place where the model's formulas become costs.
//
// A [Pricer] prices single operators, shipments and fetches for a search, and [Pricer.Plan] a whole plan from the same
// parts. The latter reads nothing but the plan, so a plan has one price, whoever made it and whether or not it has been
// saved. It recovers the estimates that a search has: joins are estimated in their canonical order, even where they are
// done fragment by fragment, a semijoin that only reduces an input does not count again, and an operator's width is that of
// the columns which are read above it.
package pricing
