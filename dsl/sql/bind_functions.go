package sql

import (
	"cmp"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

// tableFunction binds a function in FROM, or several side by side.
func (b *binder) tableFunction(n *ast.RangeFunction, outer *scope) fromItem {
	var subqueries []subquery
	s := &scope{parent: outer, clause: clause{name: "a function in FROM"}}
	nodes, definitions := functionsOf(n)
	name, _ := outputName(nodes[0])
	entry, alias := &rangeEntry{name: name, at: locate(nodes[0])}, cmp.Or(n.Alias.GetAliasname(), name)
	place := placement{names: identifiers(n.Alias.GetColnames())}
	add := func(name string, t algebra.Type) *algebra.Scalar {
		column := b.newColumn(alias, place.name(len(entry.fields), name), t).Ref()
		entry.fields = append(entry.fields, field{name, column})
		return column
	}
	alone := len(nodes) == 1 && !n.Ordinality && definitions[0] == nil
	if alone && b.keep == KeepNeeded {
		if values, t, known := b.knownRows(nodes[0].GetFuncCall(), s); known {
			entry.single = true
			return b.named(rowsOf(add(alias, t), values), entry, n.Alias)
		}
	}
	s.clause.subqueries = &subqueries
	var subs algebra.Subs
	for i, node := range nodes {
		var call *algebra.Scalar
		if f := node.GetFuncCall(); f != nil {
			call = b.callInPlace(f, s)
		} else {
			call = settle(b.expr(node, s))
		}
		own := alias
		if len(nodes) > 1 {
			own, _ = outputName(node)
		}
		columns := b.functionColumns(call, definitions[i], own, locate(node))
		for _, c := range columns {
			subs[0] = append(subs[0], add(c.name, c.value.Type))
		}
		if len(nodes) > 1 && call.NeedsColumnList() {
			b.refuse(locate(node), "a column definition list among several functions")
		}
		subs[1], entry.single = append(subs[1], call), alone && len(columns) == 1 && !isRow(b.declaredType(call.Type))
	}
	if n.Ordinality {
		subs[2] = algebra.List{add("ordinality", algebra.Bigint)}
	}
	rel := algebra.New(algebra.FunctionScan, subs)
	if entry.single && !subs[1][0].ReturnsSet() {
		rel = rowsOf(subs[0][0], subs[1])
	}
	if subqueries != nil {
		rel = unary(algebra.Project, rel.Columns(), algebra.New(algebra.Apply, algebra.Subs{}, applyAll(oneRow(), subqueries), rel))
	}
	item := b.named(rel, entry, n.Alias)
	item.lateral = true
	return item
}

func rowsOf(column *algebra.Scalar, values algebra.List) *algebra.Rel {
	rows, _ := values.Map(func(x *algebra.Scalar) *algebra.Scalar { return algebra.NewScalar(algebra.Tuple, x) })
	if len(rows) == 0 {
		return algebra.New(algebra.Empty, algebra.Subs{{column}})
	}
	return algebra.New(algebra.Values, algebra.Subs{{column}, rows})
}

// functionsOf gives each call with its column definitions. An unnest of several arrays is a call for each.
func functionsOf(n *ast.RangeFunction) (calls []*ast.Node, definitions [][]*ast.Node) {
	for _, pair := range n.Functions {
		items := pair.GetList().GetItems()
		defined := n.Coldeflist
		if len(items) > 1 && items[1].GetList() != nil {
			defined = items[1].GetList().GetItems()
		}
		f := items[0].GetFuncCall()
		if builtinName(f.GetFuncname()) != "unnest" || len(f.Args) < 2 {
			calls, definitions = append(calls, items[0]), append(definitions, defined)
			continue
		}
		for _, arg := range f.Args {
			one := &ast.FuncCall{Funcname: f.Funcname, Args: []*ast.Node{arg}, Location: f.Location}
			calls, definitions = append(calls, &ast.Node{Node: &ast.Node_FuncCall{FuncCall: one}}), append(definitions, nil)
		}
	}
	return calls, definitions
}

// functionColumns gives the name of each column of a function in FROM, with a NULL of its type.
func (b *binder) functionColumns(call *algebra.Scalar, definitions []*ast.Node, alias string, at int32) (columns []field) {
	switch {
	case call.NeedsColumnList() && definitions == nil && call.Type.Kind == algebra.KindUnknown:
		b.refuse(at, "a function in FROM that nobody declared")
	case call.NeedsColumnList() != (definitions != nil):
		b.fail(at, "a column definition list is needed for a function that returns record, and for no other")
	}
	for _, node := range definitions {
		def := node.GetColumnDef()
		columns = append(columns, field{def.Colname, algebra.Null(b.declared.baseOf(b.typeNamed(def.TypeName, def.Location)))})
	}
	for i, p := range b.columnsOf(call) {
		columns = append(columns, field{cmp.Or(p.Name, "column"+strconv.Itoa(i+1)), algebra.Null(b.fieldType(p))})
	}
	if columns != nil {
		return columns
	}
	if resolved, err := b.declared.signatures().Resolve(call.Name, false, entriesOf(call.Args)); err == nil && len(resolved.Outputs) == 1 {
		alias = cmp.Or(resolved.Outputs[0].Name, alias)
	}
	return []field{{alias, algebra.Null(call.Type)}}
}

// setCalls has the set-returning functions of a select list. Those of one level go side by side, and the next may read them.
type setCalls struct {
	levels  []*definitions
	columns []algebra.ColSet
}

func (c *setCalls) column(b *binder, call *algebra.Scalar) *algebra.Column {
	level := len(c.levels)
	for level > 0 && !call.Reads().Intersects(c.columns[level-1]) {
		level--
	}
	if level == len(c.levels) {
		c.levels, c.columns = append(c.levels, &definitions{}), append(c.columns, algebra.ColSet{})
	}
	if call.IsVolatile() {
		c.levels[level].index = nil // each call draws rows of its own
	}
	column := c.levels[level].column(b, lastPart(call.Name), call)
	if c.columns[level].Add(column.ID); b.setCalls == nil {
		b.setCalls = map[*algebra.Column]*algebra.Scalar{}
	}
	b.setCalls[column] = call
	return column
}

// find gives the column of a call, or nil.
func (c *setCalls) find(call *algebra.Scalar) *algebra.Column {
	for _, level := range c.levels {
		if column, found := level.index.find(call); found {
			return column
		}
	}
	return nil
}

func (b *binder) addSets(r *algebra.Rel, calls *setCalls, at int32) *algebra.Rel {
	for i, level := range calls.levels {
		if r.Outer().Intersects(calls.columns[i]) {
			b.refuse(at, "a set-returning function that a subquery or a window reads")
		}
		r = unary(algebra.ProjectSet, level.items, r)
	}
	return r
}
