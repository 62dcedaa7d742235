package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

var lockStrengths = map[ast.LockClauseStrength]string{
	ast.LockClauseStrength_LCS_FORKEYSHARE: "FOR KEY SHARE", ast.LockClauseStrength_LCS_FORSHARE: "FOR SHARE",
	ast.LockClauseStrength_LCS_FORNOKEYUPDATE: "FOR NO KEY UPDATE", ast.LockClauseStrength_LCS_FORUPDATE: "FOR UPDATE",
}

var lockWaits = map[ast.LockWaitPolicy]string{ast.LockWaitPolicy_LockWaitSkip: " SKIP LOCKED", ast.LockWaitPolicy_LockWaitError: " NOWAIT"}

// locks binds FOR UPDATE and its kin. Each reads the address of the rows that it locks, so no rule finds their table idle.
func (b *binder) locks(q *ast.SelectStmt, s *scope) (locks algebra.List) {
	for _, node := range q.LockingClause {
		n, entries := node.GetLockingClause(), s.ranges
		if q.DistinctClause != nil || s.block.grouping.active || s.block.windowing.functions.items != nil || s.block.sets.levels != nil {
			b.fail(startOf(q), "FOR UPDATE is not allowed with DISTINCT, grouping, window functions or set-returning functions")
		}
		if n.LockedRels != nil {
			entries = nil
		} else if tables := len(slices.DeleteFunc(slices.Clone(entries), func(r *rangeEntry) bool { return r.stored == nil })); tables < len(s.block.sources) ||
			slices.ContainsFunc(q.FromClause, func(item *ast.Node) bool {
				return item.GetRangeSubselect() != nil && item.GetRangeSubselect().Alias == nil
			}) {
			b.refuse(startOf(q), "FOR UPDATE of a join that has an alias, or of a subquery that has none,")
		}
		for _, named := range n.LockedRels {
			table := named.GetRangeVar()
			if entries = append(entries, s.rangeNamed("", table.Relname)); entries[len(entries)-1] == nil {
				b.fail(table.Location, "table %q of FOR UPDATE is not in FROM", table.Relname)
			}
		}
		var rows algebra.List
		for _, entry := range entries {
			if entry.stored != nil {
				rows = append(rows, b.systemColumn(entry, rowAddress, entry.at))
			} else if entry.derived && readsTables(entry.rel) {
				b.refuse(entry.at, "FOR UPDATE of a subquery in FROM")
			}
		}
		if rows != nil {
			template := lockStrengths[n.Strength] + algebra.Hole + lockWaits[n.WaitPolicy]
			locks = append(locks, algebra.Make(algebra.Scalar{Op: algebra.Locking, Name: template, Args: rows}))
		}
	}
	return locks
}

// readsTables reports whether a query has a stored table in its FROM, at any depth.
func readsTables(r *algebra.Rel) bool {
	if r.Op == algebra.With || r.Op == algebra.ApplyScalar || r.Op == algebra.ApplyExists || r.Op == algebra.ApplyAny {
		return readsTables(r.Inputs[0])
	}
	return r.Source != nil || slices.ContainsFunc(r.Inputs, readsTables)
}
