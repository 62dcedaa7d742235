// Package counts reads and writes files that give the rows of queries' subplans: true counts, or an outside estimator's.
//
// A file has a [Record] a line, in JSON. Optimizer.Subplans in package rewriter lists what a query's search needs,
// Runner.Count in package run measures it, and Optimizer.WithCounts plans with a [File].
package counts
