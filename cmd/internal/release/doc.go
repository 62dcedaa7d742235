// Release builds the archives of a release, from the root of the repository:
//
//	go run ./cmd/internal/release v1.2.0                  for Linux, macOS and Windows, into dist/
//	go run ./cmd/internal/release v1.2.0 linux/arm64      for some targets only
//
// Each has the command with the playground in it, the manual, the examples, and the licences of the libraries.
package main
