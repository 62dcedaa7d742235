// Package trace says what the rules did to a query: which fired and what each changed, why one did not, and what they
// cost over a workload.
//
// A [Trace] travels in a context, as in net/http/httptrace. The optimizer fills it in while it plans or rewrites one
// query; without one it records nothing. Afterwards the trace has the [Step]s and the [Derivation] of each operator of
// the plan, [Trace.Why] answers for a rule that it was told to follow, and [Stats] adds traces up.
package trace
