package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// operand is a hole for an argument that may need parentheses.
const operand = "(" + algebra.Hole + ")"

func holes(n int) string { return strings.TrimPrefix(strings.Repeat(", "+algebra.Hole, n), ", ") }

// special gives a construct that the algebra only passes on.
func special(template string, t algebra.Type, flags algebra.Flags, args ...*algebra.Scalar) *algebra.Scalar {
	return algebra.Make(algebra.Scalar{Op: algebra.Syntax, Name: template, Type: t, Flags: flags, Args: args})
}

func recordType() algebra.Type { return algebra.TypeOfEntry(nil, signature.Builtin("record")) }

func isRow(t algebra.Type) bool {
	return t.Kind == algebra.KindOther && (t.Entry().Form == signature.Composite || t.Name == "record")
}

// typeNamed is that of the declarations, where a table's name is also the type of its rows.
func (b *binder) typeNamed(name *ast.TypeName, at int32) algebra.Type {
	t, err := b.declared.typeNamed(name)
	if err != nil {
		b.fail(at, "%v", err)
	}
	return b.declaredType(t)
}

// declaredType gives the type of a table's rows for one that is known only by that table's name.
func (b *binder) declaredType(t algebra.Type) algebra.Type {
	if t.Kind != algebra.KindOther || t.IsDeclared() || b.schema == nil {
		return t
	}
	name, isArray := strings.CutSuffix(t.Name, "[]")
	parts := strings.Split("."+strings.ReplaceAll(name, `"`, ""), ".")
	table := b.schema.Table(parts[len(parts)-2], parts[len(parts)-1])
	switch {
	case table == nil:
		return t
	case isArray:
		return algebra.TypeOfEntry(nil, b.rowType(table).Entry().Array())
	}
	return b.rowType(table)
}

func (b *binder) rowType(table *algebra.Table) algebra.Type {
	t, known := b.found.rowTypes[table]
	if !known {
		row := signature.Type{Name: qualifiedName(table.Schema, table.Name), Form: signature.Composite, Category: 'C', Declared: true}
		for _, c := range table.Columns {
			row.Fields, row.Facts = append(row.Fields, signature.Param{Name: c.Name, Type: c.Type.Entry()}), row.Facts|c.Type.Entry().Facts
		}
		t = algebra.TypeOfEntry(nil, signature.NewType(row))
		b.found.rowTypes[table] = t
	}
	return t
}

// fieldType gives the type of a field, or of a column that a function puts out.
func (b *binder) fieldType(p signature.Param) algebra.Type {
	return b.declaredType(b.declared.baseOf(algebra.TypeOfEntry(b.declared.signatures(), p.Type)))
}

// wholeRow gives the row of an item of FROM as a value.
func (b *binder) wholeRow(r *rangeEntry, at int32) *algebra.Scalar {
	if r.single {
		return r.fields[0].value
	} else if r.rel == nil {
		b.refuse(at, "the whole row of %q as a value", r.name)
	}
	row := algebra.Scalar{Op: algebra.WholeRow, Type: recordType()}
	if r.stored != nil && !b.readOnly { // a site has the type of its fragment's rows at most
		row.Type = b.rowType(r.rel.Source.Table)
	}
	for _, f := range r.fields {
		row.Name, row.Args = row.Name+f.name+algebra.Hole, append(row.Args, f.value)
	}
	if !r.padded {
		return algebra.Make(row)
	}
	witnesses := row.Args.Filter(func(x *algebra.Scalar) bool { return x.NeverNull(r.rel.NotNull()) })
	if len(witnesses) == 0 && (r.stored == nil || b.readOnly) {
		b.refuse(at, "the whole row of %q, which an outer join may leave out, and whose columns may all be NULL,", r.name)
	} else if len(witnesses) == 0 {
		witnesses = algebra.List{b.systemColumn(r, rowAddress, at)}
	}
	return withType(algebra.Case, row.Type, not(algebra.NewScalar(algebra.IsNull, witnesses[0])), algebra.Make(row), algebra.Null(row.Type))
}

// namedFields binds whole_row(name => value, …), which is how an expression outside any query spells a row of FROM.
func (b *binder) namedFields(n *ast.FuncCall, s *scope) *algebra.Scalar {
	row := algebra.Scalar{Op: algebra.WholeRow, Type: recordType()}
	for _, node := range n.Args {
		named := node.GetNamedArgExpr()
		if named == nil {
			b.fail(locate(node), "a field of whole_row is written name => value")
		}
		row.Name, row.Args = row.Name+named.Name+algebra.Hole, append(row.Args, settle(b.expr(named.Arg, s)))
	}
	return algebra.Make(row)
}

func (b *binder) rowValue(n *ast.RowExpr, s *scope) *algebra.Scalar {
	var fields algebra.List
	for _, node := range n.Args {
		if ref := node.GetColumnRef(); isStar(ref) && len(ref.Fields) > 1 {
			for _, f := range b.qualifier(ref, s).fields {
				fields = append(fields, f.value)
			}
		} else {
			fields = append(fields, b.expr(node, s))
		}
	}
	b.leaveUntyped(fields) // a cast of the row may type them
	return special("ROW("+holes(len(fields))+")", recordType(), 0, fields...)
}

// fieldsOf gives those of a row value, or nil if they are not known.
func (b *binder) fieldsOf(x *algebra.Scalar) (fields []field) {
	if x.Op == algebra.WholeRow {
		for i, name := range strings.Split(x.Name, algebra.Hole)[:len(x.Args)] {
			fields = append(fields, field{name, x.Args[i]})
		}
		return fields
	}
	for _, p := range b.columnsOf(x) {
		fields = append(fields, field{p.Name, special(operand+"."+quotedIfNeeded(p.Name), b.fieldType(p), 0, x)})
	}
	return fields
}

// quotedIfNeeded spells a column's name, which may be a keyword.
func quotedIfNeeded(name string) string {
	if scanned, err := oliphant.Scan(name); err == nil && len(scanned.Tokens) == 1 && scanned.Tokens[0].KeywordKind <= ast.KeywordKind_COL_NAME_KEYWORD {
		return quoted(name)
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// columnsOf gives the fields that a row's type has, or that the function which gives it puts out.
func (b *binder) columnsOf(x *algebra.Scalar) []signature.Param {
	if x.Op == algebra.Ref && b.setCalls[x.Column] != nil {
		x = b.setCalls[x.Column]
	}
	if x.Op == algebra.Call && x.Type.Name == "record" {
		if call, err := b.declared.signatures().Resolve(x.Name, false, entriesOf(x.Args)); err == nil {
			return call.Columns
		}
	}
	return b.declaredType(x.Type).Entry().Fields
}

// expandsRow reports whether a select item is (x).*.
func expandsRow(node *ast.Node) bool {
	steps := node.GetAIndirection().GetIndirection()
	return len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

func (b *binder) rowTargets(item *ast.ResTarget, s *scope) []target {
	n := item.Val.GetAIndirection()
	if s.block != nil {
		s.clause = clause{name: "a row that is expanded", sets: &s.block.sets}
	}
	fields := b.fieldsOf(b.indirection(&ast.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]}, s))
	if fields == nil {
		b.refuse(item.Location, "expanding a row whose fields are not known")
	}
	return starTargets(fields, item.Location, s)
}

// indirection binds the fields and subscripts that follow an expression.
func (b *binder) indirection(n *ast.A_Indirection, s *scope) *algebra.Scalar {
	x := b.expr(n.Arg, s)
	for steps := n.Indirection; len(steps) > 0; {
		if name := steps[0].GetString_(); name != nil {
			fields := b.fieldsOf(x)
			value, count := findField(fields, name.Sval)
			if count != 1 && fields != nil {
				b.raise(b.errorAt(locate(n), "the row has no field %q", name.Sval).Suggest(name.Sval, fieldNames(fields)))
			} else if count != 1 && b.readOnly && x.Type.IsRecord() && x.Op == algebra.Ref {
				b.fail(locate(n), "a query that takes a field from a subquery's row can be rewritten, but not planned or run")
			} else if count != 1 {
				value = special(operand+"."+quotedIfNeeded(name.Sval), algebra.Type{}, 0, x)
			}
			x, steps = value, steps[1:]
			continue
		}
		run := slices.IndexFunc(steps, func(step *ast.Node) bool { return step.GetAIndices() == nil })
		if run == 0 {
			b.fail(locate(n), "* cannot stand here")
		} else if run < 0 {
			run = len(steps)
		}
		x, steps = b.subscripts(x, steps[:run], s), steps[run:]
	}
	return x
}

func (b *binder) subscripts(x *algebra.Scalar, steps []*ast.Node, s *scope) *algebra.Scalar {
	template, args, sliced := operand, algebra.List{x}, false
	bound := func(node *ast.Node) string {
		if node == nil {
			return ""
		}
		position := b.expr(node, s)
		if !isArray(x.Type) { // a document takes a key or a position
			position = b.adopt(position, algebra.Text)
		} else if position = b.adopt(position, algebra.Integer); position.Type != algebra.Integer && position.Type.IsNumber() {
			position = algebra.NewCast(position, algebra.Integer)
		}
		args = append(args, position)
		return algebra.Hole
	}
	for _, step := range steps {
		index := step.GetAIndices()
		if template += "["; index.IsSlice {
			template, sliced = template+bound(index.Lidx)+":", true
		}
		template += bound(index.Uidx) + "]"
	}
	at := locate(steps[0])
	switch name := x.Type.BaseName(); {
	case name == "jsonb", sliced && isArray(x.Type):
		return special(template, x.Type, 0, args...)
	case name == "hstore":
		return special(template, algebra.Text, 0, args...)
	case !isArray(x.Type) && (x.Type.Kind == algebra.KindOther || isUndeclared(x)):
		return special(template, algebra.Type{}, 0, args...)
	case len(steps) > 1:
		return special(template, b.elementType(x, at), 0, args...)
	}
	b.elementType(x, at)
	return b.apply("[]", at, args...)
}

// variadic binds a call whose last argument is an array that stands for its elements.
func (b *binder) variadic(name string, n *ast.FuncCall, s *scope) *algebra.Scalar {
	args := b.exprs(n.Args, s)
	last := len(args) - 1
	spread := append(slices.Clone(args[:last]), args[last])
	if !untyped(args[last]) {
		spread[last] = algebra.Null(b.elementType(args[last], n.Location))
	}
	call := b.apply(name, n.Location, spread...)
	if call.ReturnsSet() {
		b.refuse(n.Location, "VARIADIC in a set-returning function")
	}
	copy(args, call.Args[:last])
	args[last] = b.adopt(args[last], algebra.TypeOfEntry(b.declared.signatures(), call.Args[last].Type.Entry().Array()))
	template := spellType(name, nil) + "(" + strings.Repeat(algebra.Hole+", ", last) + "VARIADIC " + algebra.Hole + ")"
	return special(template, call.Type, call.Flags, args...)
}

// rowAddress is the system column that stands for a stored row itself.
const rowAddress = "ctid"

var systemTypes = map[string]string{rowAddress: "tid", "tableoid": "oid", "xmin": "xid", "xmax": "xid", "cmin": "cid", "cmax": "cid"}

func isSystemColumn(name string) bool { return systemTypes[name] != "" }

func systemType(name string) algebra.Type {
	return algebra.TypeOfEntry(nil, signature.Builtin(systemTypes[name]))
}

// systemColumn gives one of a stored table. Until the next pass, the table lacks it.
func (b *binder) systemColumn(r *rangeEntry, name string, at int32) *algebra.Scalar {
	if b.readOnly {
		b.fail(at, "a query that reads the system column %s can be rewritten, but not planned or run", strconv.Quote(name))
	}
	for _, c := range r.rel.Source.System {
		if c.Name == name {
			return c.Ref()
		}
	}
	if !slices.Contains(b.found.system[r.stored], name) {
		b.found.system[r.stored], b.found.again = append(b.found.system[r.stored], name), true
	}
	return b.newColumn(r.name, name, systemType(name)).Ref()
}
