// Package batch works through a command's queries on several cores, and prints the results in input order.
//
// A command gives [Options.Run] its items and a function that answers one. Only a few results wait at any time, so
// memory does not grow with the input. An error or a panic belongs to its item: it is reported, the others are still
// done, and the run ends with a [Failure].
package batch
