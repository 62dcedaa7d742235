// Package sites works out, from a catalog and from what its databases have said, which locale a query has and what
// each site can do of it. The search and the runner ask the same [Knowledge], so nothing is planned that cannot run.
package sites
