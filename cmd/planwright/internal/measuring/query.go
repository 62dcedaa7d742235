package measuring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/run"
)

// query is a statement that, as far as its own text shows, only reads.
type query struct {
	text                 string // with values for its parameters
	functions, relations []string
}

// readQuery's error says why a statement is not to be run.
func readQuery(text string, valueOf func(number int) (string, error)) (*query, error) {
	tree, err := parser.ParseToTree(text)
	if err != nil || len(tree.Stmts) != 1 {
		return nil, errors.New("it is not one statement of PostgreSQL's")
	}
	q := &query{text: text}
	var parameters []*ast.ParamRef
	err = protorange.Range(tree.ProtoReflect(), func(path protopath.Values) error {
		m, is := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !is {
			return nil
		}
		switch n := m.Interface().(type) {
		case *ast.InsertStmt, *ast.UpdateStmt, *ast.DeleteStmt, *ast.MergeStmt, *ast.IntoClause:
			return errors.New("it writes")
		case *ast.LockingClause:
			return errors.New("it locks rows")
		case *ast.ParamRef:
			parameters = append(parameters, n)
		case *ast.FuncCall:
			q.functions = append(q.functions, n.Funcname[len(n.Funcname)-1].GetString_().GetSval())
		case *ast.RangeVar:
			q.relations = append(q.relations, n.Relname)
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if tree.Stmts[0].Stmt.GetSelectStmt() == nil {
		return nil, errors.New("it is no query")
	}
	slices.SortFunc(parameters, func(a, b *ast.ParamRef) int { return int(b.Location - a.Location) })
	for _, p := range slices.CompactFunc(parameters, func(a, b *ast.ParamRef) bool { return a.Location == b.Location }) {
		value, err := valueOf(int(p.Number))
		if err != nil {
			return nil, err
		}
		literal := "NULL"
		if value != run.NullParam {
			literal = sqlgen.PostgreSQL.Literal(value)
		}
		q.text = q.text[:p.Location] + "(" + literal + ")" + strings.TrimLeft(q.text[p.Location+1:], "0123456789")
	}
	bare := sql.Split(diag.Source{Text: q.text})[0]
	q.text = q.text[bare.Start:bare.End]
	return q, nil
}

// sideEffect says what the queries, or the views that they read, might do that a read-only transaction does not
// prevent, or gives "". It goes by names, in any schema.
func (t *trial) sideEffect(ctx context.Context) (string, error) {
	const ask = `SELECT proname::text, NULL FROM pg_catalog.pg_proc WHERE provolatile = 'v' AND proname IN (%s)
UNION ALL SELECT relname::text, pg_catalog.pg_get_viewdef(oid) FROM pg_catalog.pg_class WHERE relkind = 'v' AND relname IN (%s)`
	asked := map[string]bool{}
	for next := t.queries[:]; len(next) > 0; {
		functions, relations := []string{"NULL"}, []string{"NULL"}
		for _, q := range next {
			for _, name := range q.functions {
				functions = append(functions, sqlgen.PostgreSQL.Literal(name))
			}
			for _, name := range q.relations {
				if !asked[name] {
					relations, asked[name] = append(relations, sqlgen.PostgreSQL.Literal(name)), true
				}
			}
		}
		var effect string
		next = nil
		text := fmt.Sprintf(ask, strings.Join(functions, ","), strings.Join(relations, ","))
		err := t.conn.Query(ctx, text, []algebra.Type{algebra.Text, algebra.Text}, func(row []algebra.Datum) error {
			if row[1].Null {
				effect = "it calls " + row[0].Text + ", which is volatile"
			} else if view, err := readQuery(row[1].Text, nil); err != nil { // a view has no parameters
				effect = fmt.Sprintf("of its view %s: %v", row[0].Text, err)
			} else {
				next = append(next, view)
			}
			return nil
		})
		if err != nil || effect != "" {
			return effect, err
		}
	}
	return "", nil
}
