// Package differential tests that plans return what the original text of a query returns on one database.
//
// [Suite.Run] makes worlds with package random, puts each whole into one database, and asks that database each query
// as it is written. It then plans the query under several configurations, runs the plans on the world's sites, and
// compares. A failure shows the query, the catalog, the plan, both answers, and the rules without which it passes.
//
// Another test counts how often one model's plan loses to another's on the same queries.
//
// PLANWRIGHT_CASES sets the number of queries, and PLANWRIGHT_SEED the seed of the first world.
package differential
