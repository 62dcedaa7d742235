// Package policy puts each policy's query in the place of its table, in two steps.
//
// A statement is first read against a schema in which each such table is a stand-in: a table with the same name and
// columns, and only the keys that the policies keep. No foreign key leads to it, and no rule names it. Views that read one
// are written out. A user's rules work on that tree, so none can see a policy's condition or take it away.
//
// [Policies.Apply] then replaces each stand-in. If the statement has an expression that could fail for some row, the
// replacement stands under OFFSET 0, and only the conditions that cannot fail go below that, as in PostgreSQL's row-level
// security. A table that is written or locked cannot be a subquery. It gets the policy's conditions beside its own, and
// each of those that could fail goes into a CASE.
package policy
