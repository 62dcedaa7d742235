package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// writing is an INSERT, UPDATE, DELETE or MERGE while it is being bound.
type writing struct {
	*binder
	algebra.Write
	outer      *scope
	target     fromItem
	tuples     algebra.List
	subqueries []subquery
}

func (b *binder) write(node *ast.Node, outer *scope, place placement) relation {
	w := &writing{binder: b, outer: outer}
	switch n := node.Node.(type) {
	case *ast.Node_InsertStmt:
		return w.insert(n.InsertStmt, place)
	case *ast.Node_UpdateStmt:
		s := n.UpdateStmt
		rows := w.joined(s.Relation, s.FromClause, s.WhereClause)
		w.update("", algebra.Bool(true), s.TargetList, w.scopeOver(rows.namespace))
		return w.finish(algebra.Update, rows.rel, w.address(), rows.namespace, s.ReturningClause, place)
	case *ast.Node_DeleteStmt:
		s := n.DeleteStmt
		rows := w.joined(s.Relation, s.UsingClause, s.WhereClause)
		return w.finish(algebra.Delete, rows.rel, w.address(), rows.namespace, s.ReturningClause, place)
	}
	return w.merge(node.GetMergeStmt(), place)
}

// open binds the table that is written. A WITH query of its name does not hide it.
func (w *writing) open(n *ast.RangeVar) {
	if !slices.Contains(w.found.system[n], rowAddress) {
		w.found.system[n] = append(w.found.system[n], rowAddress)
	}
	table := w.schema.Table(n.Schemaname, n.Relname)
	if keeper, keeps := w.schema.(interface{ KeepingViews() Schema }); table == nil && keeps {
		table = keeper.KeepingViews().Table(n.Schemaname, n.Relname)
	}
	if table == nil || n.Catalogname != "" {
		w.namedRelation(n, nil)
		w.refuse(n.Location, "writing to the view %q", n.Relname)
	}
	w.target = w.storedTable(n, table)
	w.Target = w.target.sources[0]
}

func (w *writing) address() algebra.List {
	return algebra.List{w.systemColumn(w.target.ranges[0], rowAddress, -1)}
}

func (w *writing) scopeOver(names namespace) *scope {
	return &scope{parent: w.outer, namespace: names, clause: clause{name: "this statement", subqueries: &w.subqueries}}
}

// joined gives the rows that an UPDATE or a DELETE acts on.
func (w *writing) joined(target *ast.RangeVar, from []*ast.Node, where *ast.Node) fromItem {
	w.open(target)
	rows := w.target
	if from != nil {
		others := w.from(from, w.outer)
		rows = w.beside(rows, others)
		rows.rel = algebra.New(algebra.Join, algebra.Subs{}, w.target.rel, others.rel)
	}
	rows.rel = w.where(where, rows.rel, w.scopeOver(rows.namespace))
	return rows
}

func (w *writing) act(action algebra.Action, condition *algebra.Scalar, values ...*algebra.Scalar) {
	w.Actions = append(w.Actions, action)
	w.tuples = append(w.tuples, algebra.NewScalar(algebra.Tuple, append(algebra.List{condition}, values...)...))
}

func (w *writing) conditionOrTrue(node *ast.Node, s *scope) *algebra.Scalar {
	if node == nil {
		return algebra.Bool(true)
	}
	return w.condition(node, s)
}

// targets gives an action the columns that it names, or else the table's first.
func (w *writing) targets(action *algebra.Action, nodes []*ast.Node, count int, s *scope) {
	if nodes == nil {
		for _, c := range w.Target.Columns[:min(count, len(w.Target.Columns))] {
			action.Targets, action.Types = append(action.Targets, quotedIfNeeded(c.Name)), append(action.Types, c.Type)
		}
	}
	for _, node := range nodes {
		item, fields := node.GetResTarget(), w.target.ranges[0].fields
		column, found := findField(fields, item.Name)
		if found == 0 {
			w.raise(w.errorAt(item.Location, "column %q of table %q does not exist", item.Name, w.Target.Table.Name).Suggest(item.Name, fieldNames(fields)))
		}
		text, t := quotedIfNeeded(item.Name), column.Type
		if item.Indirection != nil { // a part of a column, which stays as it is written
			name := &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: []*ast.Node{stringNode(item.Name)}, Location: item.Location}}}
			own := &scope{parent: s, namespace: w.target.namespace, clause: clause{name: "the subscript of a target"}}
			text = w.textUntil(item.Location, func(l lexeme) bool { return l.text == "=" || l.text == "," })
			t = w.indirection(&ast.A_Indirection{Arg: name, Indirection: item.Indirection}, own).Type
		}
		action.Targets, action.Types = append(action.Targets, text), append(action.Types, t)
	}
	if len(action.Targets) != count {
		w.fail(locate(w.target.ranges[0].stored), "there are %d values for %d columns", count, len(action.Targets))
	}
}

// textUntil gives the statement's text from a place to the first lexeme outside brackets that a test accepts.
func (b *binder) textUntil(at int32, ends func(lexeme) bool) string {
	depth, end := 0, int(at)
	for l := range lexemes(b.src.Text, int(at)) {
		if depth += l.opens(); depth < 0 || depth == 0 && ends(l) {
			break
		}
		end = l.end()
	}
	return b.src.Text[at:end]
}

// assigned gives a value that goes into a column of some type.
func (w *writing) assigned(x *algebra.Scalar, t algebra.Type, at func() int32) *algebra.Scalar {
	if untyped(x) && x.Op == algebra.Const && t.IsText() {
		return settle(x) // which keeps its trailing blanks
	}
	table := w.declared.signatures()
	if x = w.adopt(x, t); !isUndeclared(x) && t.IsDeclared() && !table.IsOpen() && table.Cast(x.Type.Entry(), t.Entry()) < signature.Assignment {
		w.fail(at(), "a value of type %s cannot go into a column of type %s", x.Type, t)
	}
	return x
}

func (w *writing) value(node *ast.Node, t algebra.Type, s *scope) *algebra.Scalar {
	if node.GetSetToDefault() != nil {
		return special("DEFAULT", t, algebra.Volatile)
	}
	return w.assigned(w.expr(node, s), t, func() int32 { return locate(node) })
}

func (w *writing) update(head string, condition *algebra.Scalar, nodes []*ast.Node, s *scope) {
	action := algebra.Action{Head: head, Verb: "UPDATE"}
	w.targets(&action, nodes, len(nodes), s)
	values := make(algebra.List, len(nodes))
	var row algebra.List
	for i, node := range nodes {
		value := node.GetResTarget().Val
		several := value.GetMultiAssignRef()
		switch source := several.GetSource(); {
		case several == nil:
			values[i] = w.value(value, action.Types[i], s)
		case len(source.GetRowExpr().GetArgs()) == int(several.Ncolumns):
			values[i] = w.value(source.GetRowExpr().Args[several.Colno-1], action.Types[i], s)
		case source.GetSubLink().GetSubLinkType() != ast.SubLinkType_EXPR_SUBLINK:
			w.fail(locate(source), "several columns are set from a row of as many values, or from a subquery")
		default:
			if several.Colno == 1 {
				row = w.rowSubquery(source.GetSubLink(), int(several.Ncolumns), s)
			}
			values[i] = w.assigned(row[several.Colno-1], action.Types[i], func() int32 { return locate(source) })
		}
	}
	w.act(action, condition, values...)
}

var overriding = map[ast.OverridingKind]string{
	ast.OverridingKind_OVERRIDING_SYSTEM_VALUE: "OVERRIDING SYSTEM VALUE", ast.OverridingKind_OVERRIDING_USER_VALUE: "OVERRIDING USER VALUE",
}

// insertRow adds the action for a row of VALUES.
func (w *writing) insertRow(action algebra.Action, condition *algebra.Scalar, nodes []*ast.Node, s *scope) {
	if len(nodes) != len(action.Types) {
		w.fail(locate(nodes[0]), "the rows of VALUES must all have the same length")
	}
	values := make(algebra.List, len(nodes))
	for i, node := range nodes {
		values[i] = w.value(node, action.Types[i], s)
	}
	w.act(action, condition, values...)
}

func (w *writing) insert(n *ast.InsertStmt, place placement) relation {
	w.open(n.Relation)
	action, q, s := algebra.Action{Verb: "INSERT", Overriding: overriding[n.Override]}, w.insertedRows(n), w.scopeOver(namespace{})
	rows, inserted := oneRow(), algebra.List(nil)
	switch {
	case q == nil:
		w.act(action, algebra.Bool(true))
	case q.ValuesLists != nil && q.WithClause == nil && q.SortClause == nil && q.LimitCount == nil && q.LimitOffset == nil:
		w.targets(&action, n.Cols, len(q.ValuesLists[0].GetList().GetItems()), s)
		for _, row := range q.ValuesLists {
			w.insertRow(action, algebra.Bool(true), row.GetList().GetItems(), s)
			action.Verb = ""
		}
	default:
		r := w.query(q, w.outer, placement{})
		w.targets(&action, n.Cols, len(r.outputs), s)
		items := make(algebra.List, len(r.outputs))
		for i, out := range r.outputs {
			x := w.assigned(cmp.Or(out.literal, out.column.Ref()), action.Types[i], func() int32 { return startOf(q) })
			if items[i] = x; out.literal != nil {
				items[i] = algebra.Define(w.newColumn("", out.name, x.Type), x)
			}
		}
		rows, inserted = unary(algebra.Project, items, r.rel), items.Outputs()
		rows = cmp.Or(exposingOrder(rows), rows) // which decides what a sequence gives each row, and the order of locks
		w.act(action, algebra.Bool(true))
	}
	if conflict := n.OnConflictClause; conflict != nil {
		w.onConflict(conflict)
	}
	return w.finish(algebra.Insert, rows, inserted, w.target.namespace, n.ReturningClause, place)
}

// insertedRows gives an INSERT's query. One row of VALUES that calls a set-returning function is a select list.
func (w *writing) insertedRows(n *ast.InsertStmt) *ast.SelectStmt {
	q := n.SelectStmt.GetSelectStmt()
	callsSet := func(node proto.Message) bool {
		call, isCall := node.(*ast.FuncCall)
		return isCall && slices.ContainsFunc(w.declared.signatures().Overloads(builtinName(call.Funcname)), func(r *signature.Routine) bool { return r.Class == signature.Set })
	}
	if len(q.GetValuesLists()) != 1 {
		return q
	}
	list := &ast.SelectStmt{}
	multiplies := false
	for _, cell := range q.ValuesLists[0].GetList().GetItems() {
		if cell.GetSetToDefault() != nil {
			return q
		}
		multiplies = multiplies || cell.GetParamRef() == nil && cell.GetAConst() == nil && someNode(cell, callsSet)
		list.TargetList = append(list.TargetList, &ast.Node{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Val: cell, Location: n.Relation.Location}}})
	}
	if multiplies {
		return list
	}
	return q
}

func (w *writing) onConflict(n *ast.OnConflictClause) {
	head := "ON CONFLICT"
	if infer := n.Infer; infer != nil {
		own := &scope{namespace: w.target.namespace, clause: clause{name: "ON CONFLICT"}}
		for _, node := range infer.IndexElems {
			if element := node.GetIndexElem(); element.Expr != nil {
				w.expr(element.Expr, own)
			} else if _, count := findField(own.fields, element.Name); count == 0 && !isSystemColumn(element.Name) {
				w.raise(w.errorAt(infer.Location, "column %q does not exist", element.Name).Suggest(element.Name, fieldNames(own.fields)))
			}
		}
		w.conditionOrTrue(infer.WhereClause, own)
		head += " " + w.textUntil(infer.Location, func(l lexeme) bool { return l.is("do") })
	}
	if n.Action == ast.OnConflictAction_ONCONFLICT_NOTHING {
		w.act(algebra.Action{Head: head, Verb: "NOTHING"}, algebra.Bool(true))
		return
	}
	excluded := w.storedTable(&ast.RangeVar{Inh: true, Alias: &ast.Alias{Aliasname: "excluded"}, Location: n.Location}, w.Target.Table)
	w.Excluded, excluded.ranges[0].stored = excluded.sources[0], nil
	s := w.scopeOver(w.beside(w.target, excluded).namespace)
	w.update(head, algebra.Bool(true), n.TargetList, s)
	last := len(w.tuples) - 1
	w.tuples[last] = algebra.NewScalar(algebra.Tuple, append(algebra.List{w.conditionOrTrue(n.WhereClause, s)}, w.tuples[last].Args[1:]...)...)
}

func (w *writing) merge(n *ast.MergeStmt, place placement) relation {
	w.open(n.Relation)
	source := w.fromItem(n.SourceRelation, w.outer, w.outer)
	both := w.beside(source, w.target).namespace
	w.act(algebra.Action{Head: "ON"}, w.condition(n.JoinCondition, w.scopeOver(both)))
	for _, node := range n.MergeWhenClauses {
		when, head, s := node.GetMergeWhenClause(), "WHEN MATCHED", w.scopeOver(both)
		switch when.MatchKind {
		case ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE:
			head, s = "WHEN NOT MATCHED BY SOURCE", w.scopeOver(w.target.namespace)
		case ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET:
			head, s = "WHEN NOT MATCHED", w.scopeOver(source.namespace)
		}
		condition := w.conditionOrTrue(when.Condition, s)
		action := algebra.Action{Head: head, Verb: strings.TrimPrefix(when.CommandType.String(), "CMD_"), Overriding: overriding[when.Override]}
		switch when.CommandType {
		case ast.CmdType_CMD_UPDATE:
			w.update(head, condition, when.TargetList, s)
		case ast.CmdType_CMD_INSERT:
			w.targets(&action, when.TargetList, len(when.Values), s)
			w.insertRow(action, condition, when.Values, s)
		default:
			w.act(action, condition)
		}
	}
	return w.finish(algebra.Merge, source.rel, nil, both, n.ReturningClause, place)
}

func (w *writing) finish(op *algebra.Op, rows *algebra.Rel, read algebra.List, names namespace, clause *ast.ReturningClause, place placement) relation {
	r := w.returning(clause, names, place)
	actions := applyAll(oneRow(), w.subqueries)
	if op != algebra.Insert {
		needed := read.Reads().Union(w.tuples.Reads()).Union(actions.Outer()).Union(r.rel.Outer())
		rows = unary(algebra.Project, rows.Columns().Within(needed), rows)
	}
	r.rel = &algebra.Rel{Op: op, Subs: algebra.Subs{read, w.tuples}, Inputs: []*algebra.Rel{rows, actions, r.rel}, Write: &w.Write}
	return r
}

// returning gives one row, which reads the written row as an outer query.
func (w *writing) returning(n *ast.ReturningClause, names namespace, place placement) relation {
	if n.GetOptions() != nil {
		w.refuse(locate(n), "RETURNING WITH")
	}
	var subqueries []subquery
	s := &scope{parent: w.versions(n), namespace: names, clause: clause{name: "RETURNING", subqueries: &subqueries}}
	targets := w.binder.targets(n.GetExprs(), s)
	items, outputs := make(algebra.List, len(targets)), make([]output, len(targets))
	for i := range targets {
		x := settle(w.targetValue(&targets[i], s))
		outputs[i] = output{name: targets[i].name, column: w.newColumn(place.alias, place.name(i, targets[i].name), x.Type)}
		items[i] = algebra.Define(outputs[i].column, x)
	}
	return relation{unary(algebra.Project, items, applyAll(oneRow(), subqueries)), outputs}
}

// versions gives a scope with the row before and after the write, as old and new.
func (w *writing) versions(n *ast.ReturningClause) *scope {
	s := &scope{parent: w.outer}
	for _, name := range []string{"old", "new"} {
		entry := &rangeEntry{name: name}
		for i := 0; n != nil && i < len(w.Target.Columns); i++ {
			c := w.Target.Columns[i]
			entry.fields = append(entry.fields, field{c.Name, special(name+"."+quotedIfNeeded(c.Name), c.Type, algebra.Volatile)})
		}
		s.ranges = append(s.ranges, entry)
	}
	return s
}
