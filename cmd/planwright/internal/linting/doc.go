// Package linting does the work of the lint command: it runs the lints over a batch of statements, and reports in order.
package linting
