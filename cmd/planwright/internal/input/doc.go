// Package input finds the queries that a command is given: in files, in folders, after -e, or on standard input.
//
// [Options.Open] checks that the paths exist and gives a sequence that reads a few statements, or one line of a .jsonl
// file, at a time. What cannot be read becomes an [Item] with an error, so that the rest is still done.
package input
