// Package formula checks expr expressions and compiles them to closures.
//
// An expression has a [Sort], known at load, and compiles to an [Of] of the matching Go type, so that running it
// boxes nothing. Names come from a [Scope]; a [Function] is a Go function that expressions may call. Everything is
// pure, and a `fn` is compiled into its caller and cannot recurse, so every expression ends.
package formula
