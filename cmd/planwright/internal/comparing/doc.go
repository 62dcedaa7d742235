// Package comparing is the work of the compare command: it turns flags into contenders, takes a workload through a
// contest or a sweep of package compare, and hands the results to package report.
package comparing
