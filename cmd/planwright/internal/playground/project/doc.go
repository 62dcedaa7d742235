// Package project has what a reader of the playground edits, and makes the presets from the repository's examples.
package project
