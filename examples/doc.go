// Package examples holds worked cases, a folder each, and the tests of the repository as a whole: that the manual is
// true, that imports point down, and that another module can use the library.
//
// One test runs each command in the console blocks of README.md, docs and the examples' READMEs, from the root of
// the repository, and compares what it prints. A line "..." stands for any lines. A page that has blocks marked
// file=NAME is followed in an empty folder, where each such block is saved in turn. After a change that alters plans:
//
//	go test ./examples -update
package examples
