// Package lsp is the language server for .rules and .cost files, and runs the lints over .sql files (statements.go).
//
// Diagnostics are those of the real loaders, run on the text in the editor (findings.go). Hover, completion and
// definitions must work while a line is half typed and does not parse, so they stand on an outline of a file's words
// (outline.go), from which scope.go tells what each name may mean at one place.
//
// Messages are handled one at a time, in order, so nothing here needs a lock. Offsets count bytes, and document.go
// turns them into the protocol's UTF-16 positions.
package lsp
