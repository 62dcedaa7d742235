// Package run executes plans on the databases of their sites.
//
// It has no executor of its own. [Cut] cuts a plan at its shipments into steps, each of which is one SELECT that one
// site's database runs. A step's rows pass through this process, which keeps them in a file once they are many, and
// go on to each site that reads them while they still come. Steps that are alike run once. A join that fetches its
// right input becomes two more steps: the distinct keys of the left, and a SELECT with parameters that the far site
// runs for a batch of keys at a time.
//
// [Runner.Query] does everything: it plans, plans again without the sites that are down, and runs independent steps
// side by side. [Runner.Start] gives an [Execution] for a caller that wants to run one step at a time and look at
// what each has measured.
//
// With [Runner.Reoptimize], the rows of the steps that have run become fragments with measured statistics, and what
// is left of the plan goes through the optimizer again as a query over them. With [Runner.AskSites], the parts of a
// plan that lie at one PostgreSQL site are put to its planner, and the query is planned again with the answers.
//
// A plan is checked against what its sites say of their locale, their declarations and their partitions, and the query is
// planned again if one of them cannot do its part.
//
// A site with no DSN is a private SQLite database, which gets a fragment from the data files when a step first reads
// it. At any other site an execution is one transaction that is never committed; a [Pool] keeps the connection for the next.
package run
