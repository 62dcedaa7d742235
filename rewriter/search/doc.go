// Package search finds the cheapest physical plan for a logical tree.
//
// It is a Cascades memo, with site and order as physical properties, and a join enumerator that is driven by the laws
// which the rules state. This package is the driver: it runs the phases, lets a [Strategy] take the enumerator's place,
// tries sharing and alternatives, and says whether the search was complete. The parts are under internal, and each imports
// only those after it:
//
//	explore      fires rules on groups
//	joinorder    loads a query, with the orders of its joins that are worth having
//	physical     chooses methods, sites and enforcers, and extracts a plan
//	pricing      turns operators, shipments and whole plans into costs
//	memo         holds groups of equivalent expressions
//	hypergraph   describes a join apart from its order, and lists its splits
//	budget       notes what was left out
//	arena        hands the memory of one search on to the next
package search
