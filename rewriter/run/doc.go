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
//
// # How rows travel
//
//   - A step starts once each input is complete or has given 256 kB, and takes the rest as it comes. A sender stays at
//     most 4 MB ahead of a reader that has begun. Beyond 256 kB, rows wait in a nameless file in the system's temporary
//     folder.
//   - A site gets its inputs in temporary tables, which it analyzes before it plans the step. PostgreSQL gets them with
//     the statement, in one round trip, and analyzes only the columns that are tested or grouped by. Up to 128 kB go
//     into the statement's text instead, if the planner needs only their number.
//   - A table that a correlated subquery reads gets an index on the columns that it seeks. A join within such a
//     subquery that the outer rows' keys take part in becomes a step of its own, so that it runs once.
//   - A step that only unites other steps' rows, or picks among their columns, needs no database: the rows are
//     forwarded.
//   - A step is not run if it cannot matter: beside an empty input of a join, or once other steps have given an unordered
//     LIMIT its rows. Nor is one that only counts or sums what is sure to be empty.
//   - Of the steps that wait for one site, that goes first which the most steps follow.
//   - A step that does not depend on the locale is sent right behind the request for it. If the plan turns out not to
//     suit the locale, the step is cancelled.
//   - Steps that are alike go once to each site. Of columns that a join has made equal, one is sent if the model
//     has priced it so.
//   - A fetch sends up to 2,000 distinct keys at a time, in the statement's text, so the far site stores nothing.
//
// Connections are opened during planning to the sites that alone hold something that the query reads, and to the
// result's site if rows will meet or be sorted there. Any other site is
// connected to when a step needs it, or to ask for its partitions, or for its locale when a query depends on that. The
// command sets [Runner.Pool], so that the queries of a batch share PostgreSQL connections, and also [Runner.Stream],
// [Runner.BoundSearch] and [Runner.TryFirstRows].
//
// # The budgets of planning again
//
//   - A query is planned again at most 32 times, and only until plans of 2,000 operators in all have gone back to the
//     optimizer. Then its remaining steps run side by side.
//   - A new plan is declined if it has over 40 operators and is more than twice the size of the first.
//   - Planning again may price 100,000 alternatives, and one more for every four rows still expected. It takes at most
//     half of the time that is left. Past either limit the old plan is kept.
//
// The left input of a fetch becomes a step of its own, so that it is measured before any key is sent. A finished step
// with no rows spares whatever was to be joined to it.
package run
