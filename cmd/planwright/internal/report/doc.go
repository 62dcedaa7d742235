// Package report turns results into text: for people, for scripts (JSON, an object a line), and for Graphviz.
//
// The functions that render one query's result give a string and write nothing, so they can run side by side while
// results are printed in order.
package report
