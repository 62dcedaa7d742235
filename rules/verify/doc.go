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
package verify
