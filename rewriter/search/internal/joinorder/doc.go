// Package joinorder puts a query into the memo, with each block of joins in the orders that are worth having.
//
// A block is a tree of joins that the loaded [Laws] allow to be rearranged. A small one gets all its splits as
// expressions. A large one is searched by branch and bound: its splits are priced in scratch memory, with every method and
// every rule that turns one join into another, and only the winners enter the memo. Where there are too many splits, it is
// searched along a greedy order (linearized DP), and past 64 relations the greedy order is taken.
package joinorder
