// Package tidy applies the formatter of package dsl to files, folders and standard input.
//
// A file is replaced whole or not at all, and only if its text changes. One that cannot be formatted is reported and
// left as it is, and the others are still done.
package tidy
