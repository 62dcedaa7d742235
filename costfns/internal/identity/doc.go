// Package identity tells which trees have the same rows, by a key that is the same in every run.
//
// A key is made from the names of fragments and columns, and from conditions. It does not depend on columns' identities,
// on methods, sites or projections, or on the order of joins. Trees with the same rows may still have different keys, which
// costs a count; trees with different rows never share one, but for a collision of 64 bits.
package identity
