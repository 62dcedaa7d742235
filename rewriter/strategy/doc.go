// Package strategy has the classical ways to search for a join order, each a [search.Strategy].
//
// A strategy sees one block of joins at a time. It asks the block which joins the loaded laws allow and what a program
// costs under the loaded model, so it holds no rule and no formula of its own; and it writes a trace in its own terms.
package strategy
