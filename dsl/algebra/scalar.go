package algebra

import (
	"slices"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// Flags vary the meaning of a scalar node.
type Flags uint8

// The flags.
const (
	DistinctArgs Flags = 1 << iota // of an [Agg]
	Descending                     // of a [SortKey]
	NullsFirst                     // of a [SortKey]
	Volatile                       // of a [Call] or an [Agg]: two evaluations may differ
)

// Scalar is an expression over the columns of one row. Only the constructors of this package make one.
type Scalar struct {
	Op   *Op
	Args List
	Type Type
	// Column is the one that a [Ref] reads or an [As] defines.
	Column *Column
	// Name is that of a [Call], an [Agg], an [IndexRef] or an [Owner]'s family; a [Param]'s number; or an [Over]'s
	// frame clause in SQL, "" for the default. That of a [Syntax] or a [Locking] is SQL with a [Hole] for its arguments,
	// and that of a [WholeRow] the names of its fields, each followed by a Hole.
	Name  string
	Value Datum // of a [Const]
	Flags Flags

	volatile bool
	depends  Dependence
	size     int32
	hash     uint64
	reads    ColSet
	call     *signature.Call // of a [Call] or an [Agg] that is not opaque
}

// Hole stands in a node's Name for its next argument. In a frame clause that is the next one after the third.
const Hole = "\x01"

// Make finishes a node whose exported fields are given in full.
func Make(node Scalar) *Scalar {
	s := &node
	s.volatile, s.size, s.reads = s.Flags&Volatile != 0, 1, ColSet{}
	s.hash = MixText(Mix(uint64(s.Op.id), uint64(s.Flags)), s.Name)
	switch s.Op {
	case Const:
		s.hash = MixText(Mix(s.hash, uint64(s.Type.Kind)), s.Value.Text)
	case Cast:
		s.hash = MixText(s.hash, s.Type.String()+s.Type.Collation().Name)
	case Call, Agg:
		s.resolveAgain()
	case As:
		s.hash = Mix(s.hash, s.Column.hash)
	}
	if s.Type.IsText() && !s.Type.isCollated() && s.Op != As {
		s.Type = s.Type.Collated(s.Args.collation())
	}
	s.depends = s.OwnDependence()
	for _, arg := range s.Args {
		s.hash, s.depends = Mix(s.hash, arg.hash), s.depends|arg.depends
		s.volatile = s.volatile || arg.volatile
		s.size = min(s.size+arg.size, 1<<29)
	}
	s.reads = s.Args.Reads()
	return s
}

// NewScalar applies an operator whose type follows from its arguments. [And] and [Or] take in nested nodes of their
// own kind; of one argument they are that argument, and of none their neutral value.
func NewScalar(op *Op, args ...*Scalar) *Scalar {
	if op == And || op == Or {
		args = List(args).flatten(op)
		switch len(args) {
		case 0:
			return Bool(op == And)
		case 1:
			return args[0]
		}
	}
	return Make(Scalar{Op: op, Args: args, Type: resultType(op, args)})
}

// NewOver makes a window function. The frame is a clause in SQL, or "" for the default.
func NewOver(function *Scalar, partition, order List, frame string) *Scalar {
	return Make(Scalar{Op: Over, Name: frame, Type: function.Type, Args: List{function, NewScalar(Tuple, partition...), NewScalar(Tuple, order...)}})
}

// NewCast converts x to a type.
func NewCast(x *Scalar, to Type) *Scalar { return Make(Scalar{Op: Cast, Args: List{x}, Type: to}) }

// Define gives the item that computes a column.
func Define(c *Column, x *Scalar) *Scalar {
	if x.Op == Ref && x.Column == c {
		return x
	}
	return Make(Scalar{Op: As, Args: List{x}, Type: c.Type, Column: c})
}

// NewSortKey orders by x. Flags are [Descending] and [NullsFirst].
func NewSortKey(x *Scalar, flags Flags) *Scalar {
	return Make(Scalar{Op: SortKey, Args: List{x}, Type: x.Type, Flags: flags})
}

// WithArgs gives the same node over other arguments.
func (s *Scalar) WithArgs(args List) *Scalar {
	switch s.Op {
	case And, Or:
		return NewScalar(s.Op, args...)
	case As:
		return Define(s.Column, args[0])
	}
	node := *s
	node.Args = args
	return Make(node)
}

// Body gives what an item computes: the expression of an [As], and any other node itself.
func (s *Scalar) Body() *Scalar {
	if s.Op == As {
		return s.Args[0]
	}
	return s
}

// Reads gives the columns that the expression reads.
func (s *Scalar) Reads() ColSet { return s.reads }

// IsVolatile reports whether two evaluations on one row may differ.
func (s *Scalar) IsVolatile() bool { return s.volatile }

// Size counts the nodes of the expression as it would be written out.
func (s *Scalar) Size() int { return int(s.size) }

// Hash is the same for equal expressions.
func (s *Scalar) Hash() uint64 { return s.hash }

// Equal reports whether two expressions are written alike.
func (s *Scalar) Equal(t *Scalar) bool {
	return s == t || s.hash == t.hash && s.Op == t.Op && s.Column == t.Column && s.Name == t.Name &&
		s.Flags == t.Flags && s.Value == t.Value && (s.Op != Const || s.Type == t.Type) && s.Args.Equal(t.Args)
}

// Contains reports whether the expression has a node of an operator.
func (s *Scalar) Contains(op *Op) bool {
	return s.Op == op || slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return arg.Contains(op) })
}

// Substitute replaces each column for which with gives an expression. Unchanged parts are shared.
func (s *Scalar) Substitute(with func(*Column) *Scalar) *Scalar {
	if s.Op == Ref {
		if x := with(s.Column); x != nil {
			return x
		}
		return s
	}
	if s.reads.IsEmpty() {
		return s
	}
	args, changed := s.Args.Map(func(arg *Scalar) *Scalar { return arg.Substitute(with) })
	if !changed {
		return s
	}
	return s.WithArgs(args)
}

// EquatedColumns gives the two columns of a = b, and nils for anything else.
func (s *Scalar) EquatedColumns() (a, b *Column) {
	if s.Op == Eq && s.Args[0].Op == Ref && s.Args[1].Op == Ref {
		return s.Args[0].Column, s.Args[1].Column
	}
	return nil, nil
}
