package signature

import (
	"slices"
	"strings"
	"sync"
)

// Class says where a routine may be called.
type Class uint8

// The classes. The first four are in the order of algebra's.
const (
	Scalar Class = iota
	Aggregate
	Window
	Set
	WithinGroup // an aggregate whose last arguments follow WITHIN GROUP
)

// Routine is one overload of a function or an operator.
type Routine struct {
	Schema, Name string
	Class        Class
	Params       []Param
	// Outputs are the parameters that it puts out, which are its columns in FROM.
	Outputs []Param
	// Variadic says that the last parameter, an array, stands for one or more arguments.
	Variadic bool
	// Result is nil if it is of a type that nobody declared.
	Result                   *Type
	Strict, Stable, Volatile bool
	// BTree is set for a comparison that belongs to a total order.
	BTree bool
	Facts Facts
	// Extension names the extension that has it, and Declared says that it is a schema's own.
	Extension string
	Declared  bool
}

// Param is a parameter. Default is an expression in SQL, or "".
type Param struct {
	Name    string
	Type    *Type
	Default string
}

// Table has PostgreSQL's own types and routines, and those of a schema. It is filled by one goroutine, and then may
// be shared.
type Table struct {
	types      map[string][]qualifiedType
	casts      map[[2]*Type]Context
	routines   map[string][]*Routine
	extensions map[string]string // the schema of each
	// open says that an extension which we do not know may have added overloads to any name.
	open     bool
	resolved resolutions
}

type qualifiedType struct {
	schema string
	*Type
}

// resolutions remembers what calls with few arguments have come to.
type resolutions struct {
	sync.RWMutex
	calls map[callKey]*Call
}

var builtinResolutions resolutions

// NewTable gives a table with no declarations yet.
func NewTable() *Table {
	return &Table{
		types: map[string][]qualifiedType{}, casts: map[[2]*Type]Context{}, routines: map[string][]*Routine{}, extensions: map[string]string{},
	}
}

// AddExtension makes an extension's routines known. The schema may be "".
func (t *Table) AddExtension(name, schema string) {
	t.extensions[name], t.open = schema, t.open || !HasExtension(name) && name != "plpgsql"
	clear(t.resolved.calls)
}

// ExtensionSchema gives the schema that an extension was put in, or "".
func (t *Table) ExtensionSchema(name string) string {
	if t == nil {
		return ""
	}
	return t.extensions[name]
}

// IsOpen reports whether there may be overloads and casts that the table lacks.
func (t *Table) IsOpen() bool { return t != nil && t.open }

// AddType declares a type, in the place of any of that name. A nil type is dropped.
func (t *Table) AddType(schema, name string, declared *Type) {
	t.types[name] = slices.DeleteFunc(t.types[name], func(old qualifiedType) bool { return sameSchema(old.schema, schema) })
	if declared != nil {
		t.types[name] = append(t.types[name], qualifiedType{schema, declared})
	}
}

// AddCast declares a conversion.
func (t *Table) AddCast(from, to *Type, context Context) {
	t.casts[[2]*Type{from, to}] = context
	clear(t.resolved.calls)
}

// AddRoutine declares an overload, in the place of any with its parameters.
func (t *Table) AddRoutine(r *Routine) {
	t.DropRoutines(r.Schema, r.Name, r.SameParams)
	t.routines[r.Name] = append(t.routines[r.Name], r)
}

// DropRoutines drops the declared overloads of a name that match, and gives them.
func (t *Table) DropRoutines(schema, name string, matches func(*Routine) bool) (dropped []*Routine) {
	t.routines[name] = slices.DeleteFunc(t.routines[name], func(r *Routine) bool {
		if sameSchema(r.Schema, schema) && matches(r) {
			dropped = append(dropped, r)
		}
		return slices.Contains(dropped, r)
	})
	clear(t.resolved.calls)
	return dropped
}

// SameParams reports whether two routines take the same types.
func (r *Routine) SameParams(other *Routine) bool {
	return slices.EqualFunc(r.Params, other.Params, func(a, b Param) bool { return a.Type == b.Type })
}

func sameSchema(a, b string) bool {
	return a == b || a == "" && b == "public" || a == "public" && b == ""
}

// Type finds a type by its schema, which may be "", and its name. It gives nil if there is none.
func (t *Table) Type(schema, name string) *Type {
	builtin := Builtin(name)
	if builtin != nil && builtin.Extension == "" && (schema == "" || schema == "pg_catalog") {
		return builtin
	}
	if t != nil {
		all := t.types[name]
		if i := slices.IndexFunc(all, func(q qualifiedType) bool { return sameSchema(q.schema, schema) }); i >= 0 {
			return all[i].Type
		} else if schema == "" && len(all) == 1 {
			return all[0].Type
		}
	}
	if builtin != nil && builtin.Extension != "" {
		return builtin
	}
	return nil
}

// Overloads lists those of a name, which may have a schema, with PostgreSQL's own first. An extension's count if it is
// declared, or has the type of some argument.
func (t *Table) Overloads(qualified string, args ...*Type) (routines []*Routine) {
	schema, name := "", qualified
	if at := strings.LastIndexByte(qualified, '.'); at >= 0 {
		schema, name = qualified[:at], qualified[at+1:]
	}
	for _, r := range builtinOverloads(name) {
		visible := r.Extension == "" && schema == ""
		if r.Extension != "" && t != nil {
			_, visible = t.extensions[r.Extension]
		}
		if visible || r.Extension != "" && slices.ContainsFunc(args, func(arg *Type) bool { return arg != nil && arg.base().Extension == r.Extension }) {
			routines = append(routines, r)
		}
	}
	if t != nil {
		for _, r := range t.routines[name] {
			if schema == "" || sameSchema(r.Schema, schema) {
				routines = append(routines, r)
			}
		}
	}
	return routines
}
