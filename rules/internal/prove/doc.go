// Package prove shows with an SMT solver that a rule keeps every result, for tables of any size and content.
//
// [Rule] runs the rule's text on symbols in the place of trees. Its pattern gives the most general tree that matches, its
// guards give assumptions, and its replacement gives a second tree. The solver must then refute the negation of each goal.
// Any other answer is "not proved".
//
// # The theory
//
// The files in theory/ are plain SMT-LIB, and every proof starts from them. A proof is sound if each axiom there is true of
// real trees, and if the goals below mean that two trees are the same.
//
// A row is a function from columns to values. An expression is any function of the columns that it reads, unless the rule
// looks into it. A volatile one also depends on the occasion, that is, on the rows of the leaves that it is evaluated for.
// A list of expressions is the set of its members. A name of the pattern is any bag of rows that depends only
// on the columns that it reads from an enclosing query. So columns, conjuncts, items and rows are all unbounded. Only the
// parts of a union are counted out, two and then three, and the result says so.
//
// 4-functions.smt2 states once what each function of the rule language means. Most are cautious: is_key says something
// when it is true, and nothing when it is false. A function that is not stated there gives a new symbol at each call, of
// which nothing is known. So does floating-point arithmetic, and any guard that the encoding does not cover.
//
// # Bags
//
// A relation is a sum of products, as in the U-semirings of Chu and others (2018). Each term of the sum is a derivation:
// some rows of the leaves, a condition on them, and the row that they make. So left_join[on](l, r) has two:
//
//	i of l, j of r    where on holds of them             the row of i beside that of j
//	i of l            where on holds for no j of r       the row of i beside NULLs
//
// DISTINCT and a grouping keep one leader of each group. An aggregate is any function of its group. Which rows a limit
// keeps, and what a window function gives, is left open for each such operator by itself.
//
// Two bags are the same if their rows pair off. Call two rows partners if they have the same values, and are made of the
// same rows of each leaf that both trees derive rows from. That is an equivalence. The goals are that each row of either
// tree has a partner in the other, and none in its own tree but itself. No sum is ever computed.
//
// Further goals are that the replacement is a valid tree, has the same columns, reads nothing new from an enclosing query,
// keeps an order that the original has, and makes no scalar subquery fail. Nothing volatile may be evaluated twice on
// one occasion. An index into a list must be in range.
//
// # Expressions
//
// A rule about an expression is proved for one row, of which nothing is known. AND and OR may take their arguments in any
// order. The replacement may fail in some order, or in all, only where the original does. Where the original has a value,
// the replacement must have the same once it is converted to the original's type.
// Integers overflow, and a
// decimal has its scale. Arithmetic on any other type is an unknown function.
//
// # Cases
//
// A choice of operators, a number of parts, or a filter over parts makes several cases, and each is proved by itself. One
// whose assumptions contradict each other is passed over. If all do, the rule is not proved.
//
// # What is taken on trust
//
//   - The functions do what the theory says of them. Testing checks that; a proof does not.
//   - The matched tree is valid, and a column that it reads from an enclosing query is neither defined within it nor a
//     column of a leaf. A projection of the pattern may pass one on.
//   - Of two values that can be compared, one is below the other or they are equal.
//   - An expression that a rule over relations moves does not fail on the rows that it newly meets. A database's own
//     planner assumes the same.
//   - A result of DISTINCT or of a grouping may have any of the spellings of its values, such as 1.0 or 1.00.
//   - An input that reads no column of the matched tree is evaluated once, wherever it stands.
//   - No value is a row, of which IS NULL means something else. A proof that has IS NULL says so.
//   - The rule's own clauses raise no error, other than by an index.
package prove
