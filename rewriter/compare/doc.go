// Package compare judges cost models, rule sets and search strategies against each other, and against measurement.
//
// A [Contender] is a named optimizer. A [Contest] has each of its contenders plan a query, and then prices each
// distinct plan under every contender's model. How much dearer a contender's plan is than the cheapest of them is its
// regret under that model. With a runner, the plans are run too, and [Contest.Summarize] says how well each model's
// costs rank what was measured over a workload. A [Sweep] finds the values of a parameter at which the best plan changes.
//
// With true counts, a [Diagnosis] splits each regret into what the search, the estimates and the formulas caused.
//
// A plan passes from one optimizer to another as text in the algebra's notation. Its estimates are then derived along
// the written tree and may differ a little from the search's, so a plan is priced anew even for the contender that found it.
package compare
