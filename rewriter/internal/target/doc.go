// Package target estimates the work that one database would do for a statement, as its own planner would run it.
//
// The search cannot answer that: it knows rewrites that the database does not, and takes a correlated subquery for a
// scan. Here a tree gets only the rewrites that the database's dialect names. Then its joins are ordered greedily, each
// operator takes the cheapest method that the rules offer, a correlated subquery is a look-up for each outer row, and
// a LIMIT stops whatever streams. All figures come from a cost model. Indexes that no method uses, such as partial ones,
// count only for a planner that is hopeful.
package target
