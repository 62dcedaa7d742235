// Package verify looks for counterexamples to rules.
//
// [Rule] works from a rule's pattern alone. It fills the pattern's names with random trees, conditions and items over
// a few small tables, keeps the trees on which the rule fires, and has a database run each tree and its replacement on
// several fillings of those tables. If the results differ, the tree and the rows are shrunk to a [Counterexample].
// Passing is evidence, not proof. With an [Options.Solver], a rule is also proved where that can be done.
//
// SQL in a pattern is filled likewise, with values of the types that the binder accepts there, and then bound. The tables
// are built in, or are those of [Options.Catalog].
//
// A tree is built from a gene: a tree of recorded random choices, in which 0 is always the plainest. Any gene gives a
// tree that fits the pattern, so the hunt for firings can change one choice of a gene that got far in the rule, and
// shrinking can set choices to 0, without either knowing anything about trees.
//
// # What is tried
//
//   - Holes in SQL get up to 1,500 combinations of types. A list may be empty, and a relation in a subquery may be
//     correlated.
//   - Among several firings, the one with the rarest operators, types and list lengths so far is run.
//   - The numbers, texts, functions and operators that a rule or its helpers mention are used in trees and rows. So are
//     texts that fit a guard's "matches", and the literals of the rule's SQL and examples. A number is also tried as
//     the length of a list, up to 40, and as a limit, on a table of up to 1,100 rows.
//   - There are fifteen built-in tables of up to six rows, perhaps none. They have NULLs, duplicates, keys, foreign
//     keys, each kind of index, and range, list, derived and vertical fragments.
//   - Each firing runs on six fillings, or ten for a scalar rule. A rule in SQL or about an expression gets one more,
//     with values on and beside the firing's constants.
//   - Values are integers and floats of each size, decimals, booleans, text, varchar(n), char(n), dates, timestamps
//     with and without a zone, intervals, UUIDs and jsonb. Equal decimals come in several spellings, such as 1.0 and
//     1.00. A constant may be a parameter, whose value the rule cannot see.
//   - One use of a table may stand on both sides of a join, as it does after unnesting or a semijoin reduction. A tree
//     may read an enclosing query. A scalar rule is tried as an output column, as a filter and under NOT.
//   - together, rows, width, distinct_values and products_allowed are answered at random, since no estimate may make a
//     rule wrong.
//   - Where a limit at the top may choose its rows, their number, order and origin are checked. A limit further within
//     is tried on the rows that leave it no choice. Other trees with more than one right result are passed over. So is a
//     query that fails before the rule, and division by zero is mostly avoided.
//
// # Known misses
//
// These are the eight wrong mutants that survived the run which docs/verify.md reports. The last column is the result
// with 2,000 trials.
//
//	Dropped guard       Rule                         Goes wrong on                        Refuted
//	respects_equality   aggregate_before_lookup      a text made of a decimal             yes
//	respects_equality   exists_to_left_join          the same                             yes
//	has_one_spelling    distinct_before_aggregate    the same                             yes
//	can_unnest          unnest_by_values             the same                             yes
//	respects_equality   reduce_below_window          the same                             no
//	comparable          pair_parts_of_bags           the same                             no
//	len(by) > 0         group_by_distinct_arguments  count(DISTINCT 1) of no rows         no
//	len(order(x)) == 0  order_correlated_limit       a filter between a sort and a limit  yes
//
// Seven more dropped a guard against a column that stands on both sides. No such tree is built in those rules' phase,
// or for a computed column.
package verify
