// Package peer times the optimizer beside PostgreSQL's planner, on the same queries in the same run.
package peer
