// Package search finds the cheapest physical plan for a logical tree.
//
// The tree goes into a memo of groups, each a set of equivalent operators over other groups. Rules add members to
// groups, phase by phase. Then each group is priced for every site at once: implementation rules offer methods, the
// model prices them, and the two enforcers, ship and sort, supply the site and the order that no method does.
//
// A group of joins is known by its leaves and its conjuncts, however they are bracketed, so that every way to derive
// it finds the same group. Rules tagged as laws are not fired one by one. A connected-subgraph enumerator lists the
// splits of each set of leaves; a small block gets them all as members, and a large one is surveyed: its splits are
// priced under bounds in scratch memory, and only the winners become members for the other rules to work on.
//
// The files, in the order of the work:
//
//	space, search                 what all searches share, and the state of one
//	memo, explore                 groups, and the rules that fill them
//	block, enumerate, order       a block of joins, its splits, and how they are searched
//	survey, bound, greedy         large blocks
//	strategy, install             what a [Strategy] sees, and how its program enters the memo
//	price, offer, cost            pricing a group at every site
//	network, hop, ship, fetch     shipping, and fetching as needed
//	shippable                     which rows cannot be shipped
//	engines                       what each site's database can run
//	staged, throughput            deciding in stages, and the busiest resource
//	extract, noplan               the plan, or why there is none
//	total, share                  its cost, with what it has twice counted once
//	unfold                        plans that repeat their parts too often
//	alternatives, delivery        other plans
//	explain, rival                what a trace is told
//	written                       pricing a plan as it is written
package search
