package sql

import (
	"cmp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

// Keeping says which WITH queries stay [algebra.With] operators. The others are written out at each use.
type Keeping uint8

// The choices.
const (
	KeepNeeded Keeping = iota // those whose meaning would change, as for a plan
	KeepFences                // those that PostgreSQL computes by themselves
	KeepAll
)

// Bind reads one query, resolves its names in a schema, and checks its types. One that locks or writes is refused.
func Bind(src diag.Source, schema Schema) (*algebra.Query, error) {
	node, err := parseQuery("", src)
	if err != nil {
		return nil, err
	}
	bound, err := bindStatement(&ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: node}}, binder{src: src, schema: schema, readOnly: true})
	if err != nil {
		return nil, err
	}
	return bound.Query, nil
}

// BindStatement is [Bind] for any query, INSERT, UPDATE, DELETE or MERGE. It also says where the parts are written.
func BindStatement(src diag.Source, schema Schema, keep Keeping) (*Bound, error) {
	node, err := parseStatement("", src)
	if err != nil {
		return nil, err
	}
	if withClauseOf(node) == nil {
		first := firstLexeme(src.Text, 0)
		return nil, src.Errorf(first.at, "%s is not supported: only queries, INSERT, UPDATE, DELETE and MERGE are", strings.ToUpper(first.text))
	}
	return bindStatement(node, binder{src: src, schema: schema, keep: keep, text: &Bound{}})
}

// withClauseOf gives where a statement has its WITH clause, or nil if it is of a kind that has none.
func withClauseOf(node *ast.Node) **ast.WithClause {
	switch n := node.GetNode().(type) {
	case *ast.Node_SelectStmt:
		return &n.SelectStmt.WithClause
	case *ast.Node_InsertStmt:
		return &n.InsertStmt.WithClause
	case *ast.Node_UpdateStmt:
		return &n.UpdateStmt.WithClause
	case *ast.Node_DeleteStmt:
		return &n.DeleteStmt.WithClause
	case *ast.Node_MergeStmt:
		return &n.MergeStmt.WithClause
	}
	return nil
}

func bindStatement(node *ast.Node, start binder) (bound *Bound, err error) {
	start.declared = DeclarationsOf(start.schema)
	query := &algebra.Query{}
	query.Params, err = bindInPasses(start, func(b *binder) {
		if bound = (&Bound{Query: query, Source: b.src}); b.text != nil {
			b.text = bound
		}
		b.columns = &algebra.Columns{}
		r := b.statement(node, nil, placement{root: true, top: true})
		query.Root, query.Columns, query.Output = cmp.Or(exposingOrder(r.rel), r.rel), b.columns, r.results()
	})
	return bound, err
}

func (r relation) results() []algebra.Output {
	results := make([]algebra.Output, len(r.outputs))
	for i, out := range r.outputs {
		results[i] = algebra.Output{Name: out.name, Column: out.column}
	}
	return results
}

func (b *binder) query(q *ast.SelectStmt, outer *scope, place placement) relation {
	return b.statement(&ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: q}}, outer, place)
}

func (b *binder) statement(node *ast.Node, outer *scope, place placement) relation {
	inner := b.with(*withClauseOf(node), outer, place.top)
	place.top = false
	var r relation
	if q := node.GetSelectStmt(); q != nil {
		r = b.queryBody(q, inner, place)
	} else {
		r = b.write(node, inner, place)
	}
	b.noteBlock(node, r, inner, place)
	r.rel = b.underWith(r.rel, inner, outer)
	return r
}
