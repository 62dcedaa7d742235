// Package rewriter is Planwright as a library: SQL or algebra in, the cheapest distributed plan out.
//
// [New] reads the rules and the cost model once, and gives an [Optimizer] that any number of goroutines may share.
// A query goes through the pipeline that the rules declare: rewrite phases, each to a fixed point,
// and then the cost-based search (package search). The answer is a [plan.Plan].
package rewriter
