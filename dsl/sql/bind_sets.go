package sql

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// arms lists the operands of a set operation. A chain of one kind of UNION is a single operation.
func arms(q *ast.SelectStmt, list []*ast.SelectStmt) []*ast.SelectStmt {
	for _, arm := range []*ast.SelectStmt{q.Larg, q.Rarg} {
		bare := arm.WithClause == nil && arm.SortClause == nil && arm.LimitCount == nil && arm.LimitOffset == nil &&
			arm.LockingClause == nil
		if q.Op == ast.SetOperation_SETOP_UNION && arm.Op == q.Op && arm.All == q.All && bare {
			list = arms(arm, list)
		} else {
			list = append(list, arm)
		}
	}
	return list
}

func (b *binder) setOperation(q *ast.SelectStmt, outer *scope, place placement) relation {
	keyword, nodes := strings.TrimPrefix(q.Op.String(), "SETOP_"), arms(q, nil)
	bound := make([]relation, len(nodes))
	for i, node := range nodes {
		if bound[i] = b.query(node, outer, placement{arm: true}); len(bound[i].outputs) != len(bound[0].outputs) {
			b.fail(startOf(node), "each query of %s must have the same number of columns: this has %d, the first %d",
				keyword, len(bound[i].outputs), len(bound[0].outputs))
		}
	}
	values := make([]algebra.List, len(bound))
	inputs := make([]*algebra.Rel, len(bound))
	for i, arm := range bound {
		values[i], inputs[i] = arm.unprojected()
	}
	outputs := make([]output, len(bound[0].outputs))
	for j, first := range bound[0].outputs {
		t := b.unifyColumn(values, j, keyword, func(i int) int32 { return startOf(nodes[i]) })
		outputs[j] = output{name: first.name, column: b.newColumn(place.alias, place.name(j, first.name), t)}
	}
	for i := range inputs {
		inputs[i] = projectAs(outputs, values[i], inputs[i])
	}
	op := algebra.UnionAll
	switch {
	case q.Op == ast.SetOperation_SETOP_INTERSECT && q.All:
		op = algebra.IntersectAll
	case q.Op == ast.SetOperation_SETOP_INTERSECT:
		op = algebra.Intersect
	case q.Op == ast.SetOperation_SETOP_EXCEPT && q.All:
		op = algebra.ExceptAll
	case q.Op == ast.SetOperation_SETOP_EXCEPT:
		op = algebra.Except
	}
	r := algebra.New(op, algebra.Subs{}, inputs...)
	if op == algebra.UnionAll && !q.All {
		r = algebra.New(algebra.Distinct, algebra.Subs{}, r)
	}
	return relation{r, outputs}
}

// unprojected gives the expression of each output, and the tree that they read, so that an arm is projected once.
func (r relation) unprojected() (algebra.List, *algebra.Rel) {
	values, projected := make(algebra.List, len(r.outputs)), r.rel.Op == algebra.Project
	for i, out := range r.outputs {
		switch {
		case out.literal != nil:
			values[i] = out.literal
		case projected:
			values[i] = r.rel.Subs[0][i].Body()
		default:
			values[i] = out.column.Ref()
		}
	}
	if projected {
		return values, r.rel.Inputs[0]
	}
	return values, r.rel
}

// unifyColumn converts one column of some rows, in place, to its common type.
func (b *binder) unifyColumn(rows []algebra.List, j int, construct string, at func(row int) int32) algebra.Type {
	column := make(algebra.List, len(rows))
	for i, row := range rows {
		column[i] = row[j]
	}
	t := b.commonType(column, construct, at)
	for _, row := range rows {
		if row[j] = b.convert(row[j], t); row[j].Type.Collation() != t.Collation() {
			row[j] = algebra.NewCast(row[j], t)
		}
	}
	return t
}

func projectAs(outputs []output, values algebra.List, r *algebra.Rel) *algebra.Rel {
	items := make(algebra.List, len(outputs))
	for j, out := range outputs {
		items[j] = algebra.Define(out.column, values[j])
	}
	return unary(algebra.Project, items, r)
}

func (b *binder) values(nodes []*ast.Node, outer *scope, place placement) relation {
	rows, subqueries := make([]algebra.List, len(nodes)), make([][]subquery, len(nodes))
	s, plain := &scope{parent: outer}, true
	for i, node := range nodes {
		s.clause = clause{name: "VALUES", subqueries: &subqueries[i]}
		if rows[i] = b.exprs(node.GetList().GetItems(), s); len(rows[i]) != len(rows[0]) {
			b.fail(locate(node), "the rows of VALUES must all have the same length")
		}
		plain = plain && subqueries[i] == nil
	}
	outputs := make([]output, len(rows[0]))
	for j := range outputs {
		t := b.unifyColumn(rows, j, "VALUES", func(i int) int32 { return locate(nodes[i].GetList().Items[j]) })
		name := "column" + strconv.Itoa(j+1)
		outputs[j] = output{name: name, column: b.newColumn(place.alias, place.name(j, name), t)}
	}
	if !plain {
		inputs := make([]*algebra.Rel, len(rows))
		for i, row := range rows {
			inputs[i] = projectAs(outputs, row, applyAll(oneRow(), subqueries[i]))
		}
		r := algebra.New(algebra.UnionAll, algebra.Subs{}, inputs...)
		return relation{r, outputs}
	}
	tuples := make(algebra.List, len(rows))
	for i, row := range rows {
		tuples[i] = algebra.NewScalar(algebra.Tuple, row...)
	}
	return relation{algebra.New(algebra.Values, algebra.Subs{algebra.Refs(columnsOf(outputs)), tuples}), outputs}
}
