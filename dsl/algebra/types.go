package algebra

import (
	"fmt"
	"unique"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// Kind is a family of SQL types.
type Kind uint8

// The kinds of type. The three numeric kinds are in the order in which they widen.
const (
	KindUnknown Kind = iota // an untyped NULL, or the result of a function that we do not know
	KindBool
	KindInt
	KindNumeric
	KindFloat
	KindText
	KindChar // blank-padded
	KindDate
	KindTimestamp
	KindInterval
	KindOther // carried by name; only equality is assumed of it
)

// Type is a SQL type.
type Type struct {
	Kind Kind
	// Size is the bytes of an integer or float, the precision of a numeric, or the length of a text; 0 is unstated.
	Size int32
	// Scale is the digits after the point of a numeric that has a Size.
	Scale int32
	// Name is how SQL spells a type of KindOther.
	Name string

	collation unique.Handle[Collation]
	declared  *signature.Type // set for a type of the schema's own
}

// The types that need no parameters.
var (
	Boolean   = Type{Kind: KindBool}
	Integer   = Type{Kind: KindInt, Size: 4}
	Bigint    = Type{Kind: KindInt, Size: 8}
	Numeric   = Type{Kind: KindNumeric}
	Double    = Type{Kind: KindFloat, Size: 8}
	Text      = Type{Kind: KindText}
	Varchar   = Type{Kind: KindText, Size: -1} // with no length
	Date      = Type{Kind: KindDate}
	Timestamp = Type{Kind: KindTimestamp}
	Interval  = Type{Kind: KindInterval}
)

// IsNumber reports whether t is an integer, a numeric or a float.
func (t Type) IsNumber() bool { return t.Kind >= KindInt && t.Kind <= KindFloat }

// IsText reports whether t is text, varchar or char.
func (t Type) IsText() bool { return t.Kind == KindText || t.Kind == KindChar }

// Unbounded gives t without the length or the scale that would cut or round a value. A char(n) keeps its padding.
func (t Type) Unbounded() Type {
	if t.Kind == KindText || t.Kind == KindNumeric {
		return Type{Kind: t.Kind, collation: t.collation}
	}
	return t
}

// Interchangeable reports whether equal values of t and u are the same value, so that either may stand for the
// other. It is false for 1.0 and 1.00, which are equal but print differently.
func (t Type) Interchangeable(u Type) bool {
	if t.collation != u.collation || t.Collation().Nondeterministic {
		return false
	}
	switch t.Kind {
	case KindBool, KindText, KindDate, KindTimestamp:
		return t.Kind == u.Kind
	case KindInt:
		return t == u
	case KindNumeric, KindChar:
		return t == u && t.Size > 0
	case KindOther:
		return t == u && (t == UUID || t == Timestamptz || t == TimeOfDay || t == Bytea || t.Labels() != nil)
	default:
		return false
	}
}

// String spells the type as PostgreSQL does, without its collation.
func (t Type) String() string {
	switch {
	case t.Kind == KindInt && t.Size == 2:
		return "smallint"
	case t.Kind == KindInt && t.Size == 8:
		return "bigint"
	case t.Kind == KindFloat && t.Size == 4:
		return "real"
	case t.Kind == KindNumeric && t.Size > 0:
		return fmt.Sprintf("numeric(%d,%d)", t.Size, t.Scale)
	case t.Kind == KindText && t.Size > 0:
		return fmt.Sprintf("varchar(%d)", t.Size)
	case t.Kind == KindText && t.Size < 0:
		return "varchar"
	case t.Kind == KindChar && t.Size > 0:
		return fmt.Sprintf("char(%d)", t.Size)
	case t.Kind == KindOther:
		return t.Name
	}
	return [...]string{
		"unknown", "boolean", "integer", "numeric", "double precision", "text", "bpchar", "date", "timestamp", "interval",
	}[t.Kind]
}

// IsRecord reports whether t is that of rows whose fields no declaration names, or of an array of them. No table can
// have such a column.
func (t Type) IsRecord() bool {
	return t.Kind == KindOther && (t.Name == "record" || t.Name == "record[]")
}

// Resizes reports whether two types are integers, or floats, of different sizes.
func (t Type) Resizes(to Type) bool {
	return t.Kind == to.Kind && t.Size != to.Size && (t.Kind == KindInt || t.Kind == KindFloat)
}

// IsPointInTime reports whether t is a date, or a timestamp with or without a time zone.
func (t Type) IsPointInTime() bool { return isMoment(t) || t == Timestamptz }
