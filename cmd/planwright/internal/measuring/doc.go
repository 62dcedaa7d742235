// Package measuring has a PostgreSQL server judge a rewrite: it runs both texts on one snapshot, compares their
// rows, and times them.
package measuring
