// Package checking gathers all that can be found out about rules, models and catalogs without a query.
//
// [Files.Add] sorts paths by kind, [Run] checks them, and a [Report] prints itself. A mistake in one place does not
// keep the others from being checked.
package checking
