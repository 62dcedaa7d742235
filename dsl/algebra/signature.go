package algebra

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/internal/signature"
)

// Signature is the overload of a function or an operator that an expression calls.
type Signature struct {
	// Name is PostgreSQL's, with no schema: "+", "~~", "lower".
	Name string
	// Params has the type that each argument is converted to. The sort keys of an aggregate have none, unless they
	// follow WITHIN GROUP.
	Params []Type
	// Declared says that it is the schema's own or an extension's.
	Declared bool
	// Strict, Stable, Volatile and WithinGroup are as in [Function].
	Strict, Stable, Volatile, WithinGroup bool
	// ReadsClock says that it depends on the instant at which the statement began.
	ReadsClock bool
}

// Signature gives the overload that a call, an aggregate or an operator with a symbol resolves to, or nil if nobody
// declared one. That of an IN list is its first item's equality.
func (s *Scalar) Signature() *Signature {
	c := s.resolution()
	if c == nil {
		return nil
	}
	found := &Signature{
		Name: c.Name, Params: make([]Type, len(c.Args)), Declared: c.Declared || c.Extension != "", Strict: c.Strict, Stable: c.Stable,
		Volatile: c.Volatile, WithinGroup: c.Class == signature.WithinGroup, ReadsClock: c.Stable && c.Facts.Has(signature.ReadsClock),
	}
	for i, entry := range c.Args {
		found.Params[i] = typeAmong(c, entry, s.Args)
	}
	return found
}

// HasProperty reports whether a call or an aggregate is of a built-in function that is stated to have a property, such as
// "total". The file dsl/internal/signature/facts.txt explains them all. It panics on any other name.
func (s *Scalar) HasProperty(name string) bool {
	return s.call != nil && s.call.Facts.Has(signature.Property(name))
}

// MayQuery reports whether a call may read tables of its own: nobody declared it, the schema did and not as IMMUTABLE, or
// it runs SQL that it is given.
func (s *Scalar) MayQuery() bool {
	c := s.resolution()
	return c == nil || c.Declared && (c.Stable || c.Volatile) || c.Facts.Has(signature.RunsQueries)
}

// Infers reports whether PostgreSQL would choose the same overload, and give the arguments their types, if those that
// bare picks were written as literals or parameters with no cast.
func (s *Scalar) Infers(bare func(i int) bool) bool {
	c := s.resolution()
	if c == nil {
		return false
	}
	entries := entriesOf(s.Args[:len(c.Args)])
	for i := range entries {
		if bare(i) {
			entries[i] = nil
		}
	}
	other, err := c.Table.Resolve(s.calledName(), c.Class == signature.WithinGroup, entries)
	if err != nil || other.Routine != c.Routine || !slices.Equal(other.Args, c.Args) {
		return false
	}
	for i, arg := range s.Args[:len(c.Args)] {
		if bare(i) && (arg.Type.Entry() != c.Args[i] || arg.Op == Param && c.Formal[i].Name == "any") {
			return false
		}
	}
	return true
}

// Symbol gives PostgreSQL's name for a scalar operator, or "" if it has none.
func (op *Op) Symbol() string {
	switch op {
	case Eq, NotDistinct, In:
		return "="
	case Ne, Lt, Le, Gt, Ge:
		return [...]string{"<>", "<", "<=", ">", ">="}[op.id-Ne.id]
	case Like, ILike, Add, Sub, Mul, Div, Mod, Neg, Concat:
		return [...]string{"~~", "~~*", "+", "-", "*", "/", "%", "-", "||"}[op.id-Like.id]
	}
	return ""
}

func (s *Scalar) calledName() string {
	if s.Op == Call || s.Op == Agg {
		return s.Name
	}
	return s.Op.Symbol()
}

func (s *Scalar) resolution() *signature.Call {
	if symbol := s.Op.Symbol(); symbol != "" {
		return resolve(nil, symbol, false, s.Args[:min(len(s.Args), 2)])
	}
	return s.call
}

func (s *Scalar) facts() signature.Facts {
	if s.call == nil {
		return 0
	}
	return s.call.Facts
}

func entriesOf(args List) []*signature.Type {
	entries := make([]*signature.Type, len(args))
	for i, arg := range args {
		if arg.Type.Kind != KindUnknown || arg.Op != Const && arg.Op != Param {
			entries[i] = arg.Type.Entry()
		}
	}
	return entries
}

func resolve(table *signature.Table, name string, withinGroup bool, args List) *signature.Call {
	if !withinGroup {
		args = args.Filter(func(arg *Scalar) bool { return arg.Op != SortKey })
	}
	call, err := table.Resolve(name, withinGroup, entriesOf(args))
	if err != nil {
		return nil
	}
	return call
}

// resolveAgain keeps a call's overload in step with its arguments. One that has none, and is volatile, is opaque.
func (s *Scalar) resolveAgain() {
	var fresh *signature.Call
	if s.call != nil {
		fresh = resolve(s.call.Table, s.Name, s.call.Class == signature.WithinGroup, s.Args)
	} else if s.Flags&Volatile == 0 {
		fresh = resolveBuiltin(s.Name, s.Args)
	}
	if fresh != nil {
		s.call = fresh
	}
}

func resolveBuiltin(name string, args List) *signature.Call {
	if call := resolve(nil, name, false, args); call != nil {
		return call
	}
	return resolve(nil, name, true, args)
}

// NewResolved gives the [Call] or [Agg] of an overload that the binder has chosen; with none, it is opaque. Only this
// module has a use for it.
func NewResolved(op *Op, name string, flags Flags, call *signature.Call, args List) *Scalar {
	node := Scalar{Op: op, Name: name, Args: args, Flags: flags, call: call}
	if call != nil {
		node.Type = resultOf(call, args)
	}
	isSorted := len(args) > 0 && args[len(args)-1].Op == SortKey
	if call == nil || call.Volatile || call.Class == signature.Aggregate && !call.Facts.Has(signature.IgnoresOrder) && !isSorted {
		node.Flags |= Volatile
	}
	return Make(node)
}

// WithFlags gives the same aggregate with other flags and arguments, of which it may gain sort keys.
func (s *Scalar) WithFlags(flags Flags, args List) *Scalar {
	return NewResolved(s.Op, s.Name, flags&^Volatile, s.call, args)
}

func resultOf(call *signature.Call, args List) Type {
	t := typeAmong(call, call.Result, args)
	if !call.Facts.Has(signature.PicksArgument) {
		return t
	}
	var picked []Type
	for i, formal := range call.Formal {
		if formal == call.Routine.Result && !args[i].IsNullConst() {
			picked = append(picked, args[i].Type.Plain())
		}
	}
	if picked = slices.Compact(picked); len(picked) == 1 && picked[0].Kind == t.Kind && picked[0].Entry() == call.Result {
		return picked[0]
	}
	return t
}

// typeAmong gives the type of an entry. An extension's is spelt as an argument spells it.
func typeAmong(call *signature.Call, entry *signature.Type, args List) Type {
	for _, arg := range args {
		if entry != nil && entry.Extension != "" && arg.Type.Entry() == entry {
			return arg.Type.Plain()
		}
	}
	return TypeOfEntry(call.Table, entry)
}

// ReturnsSet reports whether the node calls a function that gives rows.
func (s *Scalar) ReturnsSet() bool { return s.call != nil && s.call.Class == signature.Set }

// NeedsColumnList reports whether a function in FROM has to be told the names and types of its columns.
func (s *Scalar) NeedsColumnList() bool {
	return s.Op == Call && s.call == nil || s.Type.Name == "record" && (s.call == nil || len(s.call.Outputs) == 0)
}

// GoesByPlace reports whether a window function, with its frame, counts rows and not their peers.
func (s *Scalar) GoesByPlace() bool {
	facts := s.Args[0].facts()
	return facts.Has(signature.CountsRows) || !facts.Has(signature.Ranks) && strings.HasPrefix(s.Name, "ROWS")
}

// dependsOnTies reports whether a window function's value depends on the order among rows that sort alike.
func dependsOnTies(over *Scalar) bool {
	call := over.Args[0].call
	return over.GoesByPlace() || call != nil && call.Class == signature.Window && !call.Facts.Has(signature.Ranks)
}
