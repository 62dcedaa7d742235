package algebra

import (
	"strings"
	"sync"
	"unique"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// ownKinds has the types that are not carried by name, under their names in pg_type.
var ownKinds = map[string]Type{
	"bool": Boolean, "int2": {Kind: KindInt, Size: 2}, "int4": Integer, "int8": Bigint, "numeric": Numeric,
	"float4": {Kind: KindFloat, Size: 4}, "float8": Double, "text": Text, "varchar": Varchar, "bpchar": {Kind: KindChar},
	"date": Date, "timestamp": Timestamp, "interval": Interval,
}

// unsized gives t with no length, precision or collation.
func (t Type) unsized() Type {
	switch {
	case t.Kind == KindText && t.Size != 0:
		return Varchar
	case t.Kind == KindInt && t.Size == 0:
		return Integer
	case t.Kind == KindFloat && t.Size == 0:
		return Double
	case t.Kind == KindInt || t.Kind == KindFloat:
		return t
	}
	return Type{Kind: t.Kind, Name: t.Name, declared: t.declared}
}

// ownEntries has the entries of ownKinds' types, by how SQL spells them.
var ownEntries = sync.OnceValue(func() map[string]*signature.Type {
	entries := map[string]*signature.Type{}
	for name, t := range ownKinds {
		entries[t.String()] = signature.Builtin(name)
	}
	entries["char"], entries[Type{}.String()] = entries["bpchar"], undeclaredEntry("")
	return entries
})

// undeclaredEntry stands for a type of which only the name is known. As an enum it suits min and max.
func undeclaredEntry(name string) *signature.Type {
	return signature.NewType(signature.Type{Name: name, Form: signature.Enum, Category: undeclaredCategory})
}

const undeclaredCategory = 'X'

// namedEntries remembers the entry for each name of a type that no schema declares.
var namedEntries sync.Map

// Entry gives the type as the binder's table of signatures knows it. Only this module has a use for that.
func (t Type) Entry() *signature.Type {
	switch {
	case t.declared != nil:
		return t.declared
	case t.Kind != KindOther:
		return ownEntries()[t.unsized().String()]
	}
	entry, known := namedEntries.Load(t.Name)
	if !known {
		entry, _ = namedEntries.LoadOrStore(t.Name, entryNamed(t.Name))
	}
	return entry.(*signature.Type)
}

func entryNamed(name string) *signature.Type {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		return Type{Kind: KindOther, Name: element}.Entry().Array()
	}
	if open := strings.LastIndexByte(name, '('); open > 0 && strings.HasSuffix(name, ")") {
		return Type{Kind: KindOther, Name: name[:open]}.Entry()
	}
	if entry := ownEntries()[name]; entry != nil {
		return entry
	}
	schema, base := "", name
	if at := strings.LastIndexByte(name, '.'); at >= 0 {
		schema, base = name[:at], name[at+1:]
	}
	if entry := (*signature.Table)(nil).Type(schema, strings.Trim(base, `"`)); entry != nil {
		return entry
	}
	return undeclaredEntry(name)
}

// TypeOfEntry is the reverse of [Type.Entry].
func TypeOfEntry(table *signature.Table, entry *signature.Type) Type {
	if entry == nil || entry.Name == "" {
		return Type{}
	}
	t := Type{Kind: KindOther, Name: entry.Name}
	switch own, isOwn := ownKinds[entry.Name]; {
	case entry.Declared:
		t.declared = entry
	case isOwn:
		return own
	case entry.Form == signature.Array:
		element := TypeOfEntry(table, entry.Element)
		if t.Name = element.String() + "[]"; element.Kind == KindUnknown {
			return element
		}
	case table.ExtensionSchema(entry.Extension) != "":
		t.Name = table.ExtensionSchema(entry.Extension) + "." + t.Name
	case entry.Name == "char" || entry.Name == "bit": // bare, these words have a length of 1
		t.Name = `"` + t.Name + `"`
	}
	return t
}

// IsDeclared reports whether PostgreSQL, a common extension or the schema says what the type is.
func (t Type) IsDeclared() bool {
	entry := t.Entry()
	if entry.Form == signature.Array {
		entry = entry.Element
	}
	return entry.Category != undeclaredCategory
}

// BaseName gives the type's name with no schema and no modifiers, as "citext" for public.citext.
func (t Type) BaseName() string {
	if t.Kind != KindOther {
		return t.unsized().String()
	}
	entry, suffix := t.Entry(), ""
	if entry.Form == signature.Array {
		entry, suffix = entry.Element, "[]"
	}
	if own, isOwn := ownKinds[entry.Name]; isOwn && !entry.Declared {
		return own.String() + suffix
	}
	return entry.Name[strings.LastIndexByte(entry.Name, '.')+1:] + suffix
}

// Labels gives the values of an enum that the schema declares, in order. It is nil for any other type.
func (t Type) Labels() []string {
	if t.declared == nil {
		return nil
	}
	return t.declared.Labels
}

// Collation is a way to compare text. The zero value is the database's own.
type Collation struct {
	// Name is as SQL writes it, with any schema and quotes.
	Name string
	// Nondeterministic says that texts which differ may be equal.
	Nondeterministic bool
}

// IsBytewise reports whether the collation is "C" or its twin, which order by bytes and know ASCII's letters alone.
func (c Collation) IsBytewise() bool { return c.Name == `"C"` || c.Name == `"POSIX"` }

// Collation gives the collation that a column, or what is computed from one, has of its own.
func (t Type) Collation() Collation {
	if !t.isCollated() {
		return Collation{}
	}
	return t.collation.Value()
}

func (t Type) isCollated() bool { return t.collation != unique.Handle[Collation]{} }

// Collated gives t under a collation.
func (t Type) Collated(c Collation) Type {
	if t = t.Plain(); c.Name != "" {
		t.collation = unique.Make(c)
	}
	return t
}

// Plain gives t under the database's collation.
func (t Type) Plain() Type {
	t.collation = unique.Handle[Collation]{}
	return t
}

func (t Type) facts() signature.Facts {
	switch {
	case t.IsText():
		return signature.CollatedType
	case t.Kind == KindOther:
		return t.Entry().Facts
	}
	return 0
}
