package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
)

// CheckTables finds a table that a schema lacks, in a statement that is neither a query nor a write: EXPLAIN, COPY,
// TRUNCATE, CREATE TABLE AS and their like. What else defines a table, or cannot be parsed, is passed over.
func (s Statement) CheckTables(schema Schema) error {
	node, err := parseStatement("", s.Source)
	if err != nil {
		return nil //nolint:nilerr // it may be a command of psql, or have COPY's data
	}
	switch n := node.Node.(type) {
	case *ast.Node_CreateTableAsStmt:
		node = n.CreateTableAsStmt.Query
	case *ast.Node_ViewStmt:
		node = n.ViewStmt.Query
	case *ast.Node_ExplainStmt, *ast.Node_PrepareStmt, *ast.Node_DeclareCursorStmt, *ast.Node_CopyStmt, *ast.Node_TruncateStmt,
		*ast.Node_LockStmt, *ast.Node_VacuumStmt, *ast.Node_RefreshMatViewStmt:
	default:
		return nil
	}
	var tables []*ast.RangeVar
	var own []string // the statement's names for what is no table of the schema
	someNode(node, func(part proto.Message) bool {
		switch n := part.(type) {
		case *ast.RangeVar:
			tables = append(tables, n)
		case *ast.CommonTableExpr:
			own = append(own, n.Ctename)
		case *ast.Alias:
			own = append(own, n.Aliasname)
		case *ast.IntoClause:
			own = append(own, n.Rel.Relname)
		}
		return false
	})
	slices.SortFunc(tables, func(a, b *ast.RangeVar) int { return int(a.Location - b.Location) })
	for _, t := range tables {
		if !slices.Contains(own, t.Relname) && schema.Table(t.Schemaname, t.Relname) == nil && schema.View(t.Schemaname, t.Relname) == nil {
			return s.Source.Errorf(int(t.Location), "table %q does not exist", t.Relname).Suggest(t.Relname, schema.Names())
		}
	}
	return nil
}

// TouchesNoTable reports whether a statement is empty, or only begins or ends a transaction.
func (s Statement) TouchesNoTable() bool {
	if s.Start == s.End {
		return true
	}
	node, err := parseStatement("", s.Source)
	return err == nil && node.GetTransactionStmt() != nil
}
