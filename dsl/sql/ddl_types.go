package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/internal/signature"
)

// declare applies a statement that declares a type, a collation, an extension or a routine.
func (r *ddlReader) declare(node *ast.Node) {
	table := r.declared.table
	switch s := node.Node.(type) {
	case *ast.Node_CreateExtensionStmt:
		name, schema := s.CreateExtensionStmt.Extname, option(s.CreateExtensionStmt.Options, "schema")
		if schema != "" {
			schema = quoted(schema)
		}
		table.AddExtension(name, schema)
		r.record("extension", name, node)
	case *ast.Node_CreateEnumStmt:
		labels := identifiers(s.CreateEnumStmt.Vals)
		r.addType(node, s.CreateEnumStmt.TypeName, signature.Type{Form: signature.Enum, Category: 'E', Labels: labels})
	case *ast.Node_AlterEnumStmt:
		r.alterEnum(s.AlterEnumStmt)
	case *ast.Node_CreateDomainStmt:
		// Its constraints are left out: even its NOT NULL does not always hold.
		base := r.column("", s.CreateDomainStmt.TypeName, s.CreateDomainStmt.CollClause).typ
		s.CreateDomainStmt.Constraints = nil
		domain := signature.Type{Form: signature.Domain, Category: base.Entry().Category, Element: base.Entry()}
		r.declared.domains[r.addType(node, s.CreateDomainStmt.Domainname, domain, base)] = base
	case *ast.Node_CreateRangeStmt:
		r.createRange(node, s.CreateRangeStmt)
	case *ast.Node_CompositeTypeStmt:
		composite, name := signature.Type{Form: signature.Composite, Category: 'C'}, s.CompositeTypeStmt.Typevar
		var fields []algebra.Type
		for _, field := range s.CompositeTypeStmt.Coldeflist {
			fields = append(fields, r.typeNamed(field.GetColumnDef().TypeName))
			entry := fields[len(fields)-1].Entry()
			composite.Facts |= entry.Facts
			composite.Fields = append(composite.Fields, signature.Param{Name: field.GetColumnDef().Colname, Type: entry})
		}
		r.addType(node, []*ast.Node{stringNode(name.Schemaname), stringNode(name.Relname)}, composite, fields...)
	case *ast.Node_CreateCastStmt:
		contexts := map[ast.CoercionContext]signature.Context{
			ast.CoercionContext_COERCION_IMPLICIT: signature.Implicit, ast.CoercionContext_COERCION_ASSIGNMENT: signature.Assignment,
		}
		from, to := r.typeNamed(s.CreateCastStmt.Sourcetype), r.typeNamed(s.CreateCastStmt.Targettype)
		table.AddCast(from.Entry(), to.Entry(), cmp.Or(contexts[s.CreateCastStmt.Context], signature.Explicit))
		r.record("cast", from.String()+" AS "+to.String(), node)
		if function := s.CreateCastStmt.Func; function != nil {
			r.declared.castFunctions = append(r.declared.castFunctions, castFunction{from.Entry(), to.Entry(), strings.Join(identifiers(function.Objname), ".")})
		}
	case *ast.Node_CreateFunctionStmt:
		r.createFunction(node, s.CreateFunctionStmt)
	case *ast.Node_AlterFunctionStmt:
		r.alterFunction(node, s.AlterFunctionStmt)
	case *ast.Node_DefineStmt:
		switch s.DefineStmt.Kind {
		case ast.ObjectType_OBJECT_COLLATION:
			r.createCollation(node, s.DefineStmt)
		case ast.ObjectType_OBJECT_AGGREGATE:
			r.createAggregate(node, s.DefineStmt)
		case ast.ObjectType_OBJECT_OPERATOR:
			r.createOperator(node, s.DefineStmt)
		}
	}
}

func (r *ddlReader) record(kind, name string, node *ast.Node, uses ...algebra.Type) {
	r.declared.statements = append(r.declared.statements, &declaringStatement{kind, name, node, uses})
}

// nameOf gives the schema and the name of what is declared.
func (r *ddlReader) nameOf(parts []*ast.Node) (schema, name string) {
	schema, name = splitName(parts)
	return cmp.Or(schema, r.schema), name
}

// typeNamed leaves a domain as it is, and a mistake to the statement that needs the type to be right.
func (r *ddlReader) typeNamed(name *ast.TypeName) algebra.Type {
	if name == nil || name.PctType {
		return algebra.Type{}
	}
	t, _ := r.declared.typeNamed(name)
	return t
}

func (r *ddlReader) addType(node *ast.Node, parts []*ast.Node, t signature.Type, uses ...algebra.Type) *signature.Type {
	schema, name := r.nameOf(parts)
	if old := r.typeIn(schema, name); old != nil && r.mode != certain {
		return old
	} else if old != nil {
		r.dropType(old, false)
	}
	t.Name, t.Declared = qualifiedName(schema, name), true
	entry := signature.NewType(t)
	r.types[entry] = relationName{schema, name}
	if r.declared.table.AddType(schema, name, entry); node != nil {
		r.record("type", t.Name, node, uses...)
	}
	return entry
}

// typeIn gives the type that the scripts have declared in a schema, or nil.
func (r *ddlReader) typeIn(schema, name string) *signature.Type {
	if t := r.declared.table.Type(nameIn(schema, name).schema, name); t != nil && t.Declared {
		return t
	}
	return nil
}

// findType gives the declared type that a name means, or nil.
func (r *ddlReader) findType(path []string, parts []*ast.Node) *signature.Type {
	written, name := splitName(parts)
	for _, schema := range searched(written, path) {
		if t := r.typeIn(schema, name); t != nil {
			return t
		}
	}
	return nil
}

func (r *ddlReader) alterEnum(s *ast.AlterEnumStmt) {
	enum := cmp.Or(r.findType(r.path, s.TypeName), r.declared.table.Type(splitName(s.TypeName)))
	if enum == nil || !enum.Declared || slices.Contains(enum.Labels, s.NewVal) {
		return
	}
	switch at := slices.Index(enum.Labels, cmp.Or(s.OldVal, s.NewValNeighbor)); {
	case at < 0 && s.OldVal != "":
	case at < 0:
		enum.Labels = append(enum.Labels, s.NewVal)
	case s.OldVal != "":
		enum.Labels[at] = s.NewVal
		r.followLabel(enum, s.OldVal, s.NewVal)
	case s.NewValIsAfter:
		enum.Labels = slices.Insert(enum.Labels, at+1, s.NewVal)
	default:
		enum.Labels = slices.Insert(enum.Labels, at, s.NewVal)
	}
	for _, declaring := range r.declared.statements {
		if created := declaring.node.GetCreateEnumStmt(); created != nil && declaring.name == enum.Name {
			created.Vals = nil
			for _, label := range enum.Labels {
				created.Vals = append(created.Vals, stringNode(label))
			}
		}
	}
}

func (r *ddlReader) createRange(node *ast.Node, s *ast.CreateRangeStmt) {
	subtype := r.typeNamed(optionValue(s.Params, "subtype").GetTypeName())
	single := r.addType(node, s.TypeName, signature.Type{Form: signature.Range, Category: 'R', Element: subtype.Entry()}, subtype)
	if name := optionValue(s.Params, "multirange_type_name").GetTypeName(); name != nil {
		r.addType(nil, name.Names, signature.Type{Form: signature.Multirange, Category: 'R', Element: single})
	}
}

func (r *ddlReader) createCollation(node *ast.Node, s *ast.DefineStmt) {
	schema, name := r.nameOf(s.Defnames)
	deterministic := cmp.Or(option(s.Definition, "deterministic"), "true")
	c := algebra.Collation{Name: qualifiedName(schema, name), Nondeterministic: !isOn(deterministic)}
	if model := optionValue(s.Definition, "from").GetList(); model != nil {
		c.Nondeterministic = r.declared.collationNamed(model.Items).Nondeterministic
	}
	r.declared.collations[name] = c
	r.record("collation", c.Name, node)
}

func stringNode(text string) *ast.Node {
	return &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: text}}}
}

func findOption(options []*ast.Node, name string) *ast.DefElem {
	for _, o := range options {
		if strings.EqualFold(o.GetDefElem().GetDefname(), name) {
			return o.GetDefElem()
		}
	}
	return nil
}

func optionValue(options []*ast.Node, name string) *ast.Node {
	return findOption(options, name).GetArg()
}

// option spells the value of an option: "" if it is not given, and "true" if it is given with none.
func option(options []*ast.Node, name string) string {
	switch value := optionValue(options, name); {
	case findOption(options, name) == nil:
		return ""
	case value.GetTypeName() != nil:
		return builtinName(value.GetTypeName().Names)
	case value.GetString_() != nil:
		return value.GetString_().Sval
	case value == nil || value.GetBoolean().GetBoolval() || value.GetInteger().GetIval() != 0:
		return "true"
	}
	return "false"
}

func isOn(setting string) bool {
	value, _ := algebra.ParseDatum(algebra.Boolean, setting)
	return value.Number != 0
}
