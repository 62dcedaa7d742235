// Package fixpoint applies rewrite rules to a tree until none matches.
//
// At each node it rewrites the expressions in the subscripts, then tries the rules for the node, then goes on to the
// inputs, and comes back to the node if they changed. The first rule that matches fires. Rules that undo each other
// are reported as the cycle that they make, and a rule that grows its tree for ever runs into a budget.
package fixpoint
