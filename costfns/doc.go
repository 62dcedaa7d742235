// Package costfns loads .cost files and evaluates their formulas.
//
// A [Model] is immutable and may be shared. An [Estimator] applies it to the trees of one query: it says how many
// rows an operator puts out, and what running it costs. Go gathers the facts that a formula may read, such as the
// share of a histogram that lies below a value; every constant, default and formula is in a model. The standard
// models are embedded files in the same language as a user's.
package costfns
