// Package setup declares the flags that commands share, and turns them into a catalog and an optimizer.
//
// A command keeps an [Options], adds the groups of flags that it needs, and calls [Options.Optimizer] when it runs.
package setup
