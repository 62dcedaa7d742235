// Package rewriting rewrites scripts and JSON Lines statement by statement, and loses none.
//
// [Job.Run] reads items, rewrites them on several cores, and hands each result in input order to its sinks: a script
// or records on standard output, a diff, or files that mirror the inputs. Nothing keeps more than a few statements.
package rewriting
