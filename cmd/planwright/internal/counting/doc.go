// Package counting is the work of the count command: it lists each query's subplans, measures those that a file lacks,
// and adds them to it.
package counting
