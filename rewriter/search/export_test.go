package search

import "math/rand/v2"

// RandomProblem gives a catalog and a query over some tables.
func RandomProblem(random *rand.Rand, tables int) (catalog, query string) {
	p := randomProblem(random, tables, true)
	return p.catalog, p.query
}
