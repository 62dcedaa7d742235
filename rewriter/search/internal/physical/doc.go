// Package physical chooses how each group of a memo is computed: by which method, at which site, and in which order.
//
// Site and order are physical properties, and so is a row goal: the share of the rows that a limit above will read.
// Implementation rules give each expression its methods, once, and only if they could win. A [Planner]
// finds the winner for all sites together, and the two enforcers supply what no method does: ship the site, along the
// shortest path, and sort the order. Choosing again under other [Conditions] is mostly additions, which is how the driver
// tries sharing and alternatives. [Planner.Extract] turns the winners into a tree.
package physical
