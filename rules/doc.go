// Package rules loads .rules files and compiles each rule to a matcher.
//
// [Load] gives a [Set]: the standard packs, which are embedded files in the same language as a user's, and any
// others. A Set is immutable and may be shared. A [Machine] fires its rules on the trees of one query.
//
// The functions that guards call are small and general; [Functions] lists them. What is rewritten to what is said
// in the packs alone.
package rules
