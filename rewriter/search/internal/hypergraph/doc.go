// Package hypergraph describes a tree of joins apart from its order: relations are vertices, and conditions are edges.
//
// A conjunct of an inner join is an edge over all the vertices that it reads. A left, semi or anti join attaches its right
// input, as one vertex, to any set that has the vertices which its condition reads; that is the conflict rule that the
// exchange law gives. [Graph.Splits] is DPhyp (Moerkotte and Neumann, 2008). [Canonical] gives the one order in which a
// join's rows are estimated, however it is written or computed.
package hypergraph
