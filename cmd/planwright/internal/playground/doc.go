// Package playground makes and serves a static site that runs the optimizer in a browser.
//
//	web       the page, and the worker in which the optimizer runs
//	editor    the recipe for web/codemirror.js
//	wasm      the optimizer's entry point, around package engine
//	project   the page's state, and the presets
//
// The compiled optimizer is too large to keep in the repository. A release embeds the site, by running this first:
//
//	go generate ./cmd/planwright/internal/playground
//
// Any other build makes it on demand from the source that it was itself built from.
package playground
