// Package provetest finds the solver for tests.
package provetest
