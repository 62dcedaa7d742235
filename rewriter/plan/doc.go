// Package plan holds what the optimizer answers: a tree of physical operators, each with its site, its estimated
// output and its cost.
package plan
