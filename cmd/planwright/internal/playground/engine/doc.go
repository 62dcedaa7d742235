// Package engine answers a playground's project with its plans, its rewritten SQL, its traces and its mistakes.
//
// It reads the project's files by name, as the commands do, so they must be in the working folder. In a browser the
// worker makes it seem so.
package engine
