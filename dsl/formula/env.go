package formula

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sql"
)

// Frame counts the variables of the expressions that run together.
type Frame struct{ size int }

// Slot gives the index of a new variable.
func (f *Frame) Slot() int {
	f.size++
	return f.size - 1
}

// Size is how many slots an [Env] needs.
func (f *Frame) Size() int { return f.size }

// Slot holds one variable, in the field of its sort.
type Slot struct {
	Rel    *algebra.Rel
	Scalar *algebra.Scalar
	List   algebra.List
	Rels   []*algebra.Rel
	Number float64
	truth  bool
	text   string
	stages *Stages
}

// Host answers what an expression asks about the plan that is being searched for.
type Host interface {
	// Rows estimates how many rows a relation has.
	Rows(*algebra.Rel) float64
	// Width estimates the bytes of some of a relation's columns.
	Width(*algebra.Rel, algebra.List) float64
	// Distinct estimates how many different values some of a relation's columns have together.
	Distinct(*algebra.Rel, algebra.List) float64
	// Together reports whether some one site stores all that two relations read.
	Together(a, b *algebra.Rel) bool
	// Home is the same for relations that the same sites store whole, and 0 if no site does.
	Home(*algebra.Rel) int
}

// Env is where expressions run. It belongs to one goroutine.
type Env struct {
	Slots []Slot
	// Root is the node that the rule was matched at, or the one that holds the matched scalar.
	Root    *algebra.Rel
	Columns *algebra.Columns
	Host    Host
	// Products says that the search may form products in a connected query.
	Products bool
	// Scans says how many fragments of each table the query reads. It is nil outside a search.
	Scans map[*algebra.Source]int
	// Locale is the query's.
	Locale algebra.Locale
	// RunsEverywhere reports whether every site can test a condition on some rows. It is nil outside a search.
	RunsEverywhere func(*algebra.Rel, *algebra.Scalar) bool
	// Schema is what the query was read against, if that is not what the rules were.
	Schema sql.Schema
	// Report takes what a lint finds: an operator, or one of its scalars.
	Report func(r *algebra.Rel, x *algebra.Scalar, message string)
	// Missing is set by a function that has no value for its arguments. The clause that called it then fails.
	Missing bool
	// Poll, if set, is called now and then in a long loop, and may end it by a panic.
	Poll func()
	// Allocate, if set, gives the blank nodes that do not come from scratch memory.
	Allocate func() *algebra.Rel

	meter
	scratch *scratch
	inUse   Mark
	borrows int
	uncut   algebra.List
}

// scratch is memory for results that are mostly thrown away.
type scratch struct {
	scalars [384]*algebra.Scalar
	inputs  [128]*algebra.Rel
	rels    [24]algebra.Rel
}

// Mark says how much scratch memory is in use.
type Mark struct{ scalars, inputs, rels int }

// Borrow makes lists and nodes come from scratch memory, which the matching [Env.Return] takes back.
func (env *Env) Borrow() Mark {
	if env.scratch == nil {
		env.scratch = new(scratch)
	}
	env.borrows++
	return env.inUse
}

// Return ends a [Env.Borrow]. What was made since must not be used again.
func (env *Env) Return(mark Mark) {
	env.borrows--
	env.inUse = mark
}

// NewList gives an empty list with room for n.
func (env *Env) NewList(n int) algebra.List {
	start := env.inUse.scalars
	if env.borrows == 0 || start+n > len(env.scratch.scalars) {
		return env.lastingList(n)
	}
	env.inUse.scalars += n
	return env.scratch.scalars[start : start : start+n]
}

// lastingList cuts short lists from a larger block, which is quicker than allocating each.
func (env *Env) lastingList(n int) (list algebra.List) {
	const short, block = 8, 64
	if n > short {
		return make(algebra.List, 0, n)
	} else if n > len(env.uncut) {
		env.uncut = make(algebra.List, block)
	}
	list, env.uncut = env.uncut[:0:n], env.uncut[n:]
	return list
}

// NewInputs gives an empty list of relations with room for n.
func (env *Env) NewInputs(n int) []*algebra.Rel {
	start := env.inUse.inputs
	if env.borrows == 0 || start+n > len(env.scratch.inputs) {
		return make([]*algebra.Rel, 0, n)
	}
	env.inUse.inputs += n
	return env.scratch.inputs[start : start : start+n]
}

// NewRel gives a blank node.
func (env *Env) NewRel() *algebra.Rel {
	if env.borrows == 0 && env.Allocate != nil {
		return env.Allocate()
	} else if env.borrows == 0 || env.inUse.rels == len(env.scratch.rels) {
		node := &struct { // one allocation for all
			algebra.Rel
			room       [2]*algebra.Rel
			properties algebra.Properties
		}{}
		node.DeriveInto(&node.properties)
		node.Inputs = node.room[:0]
		return &node.Rel
	}
	r := &env.scratch.rels[env.inUse.rels]
	env.inUse.rels++
	*r = algebra.Rel{}
	return r
}

// RelAt reads the relation in a slot.
func RelAt(i int) Of[*algebra.Rel] { return func(env *Env) *algebra.Rel { return env.Slots[i].Rel } }

// RelsAt reads the list of relations in a slot.
func RelsAt(i int) Of[[]*algebra.Rel] {
	return func(env *Env) []*algebra.Rel { return env.Slots[i].Rels }
}

// ScalarAt reads the scalar in a slot.
func ScalarAt(i int) Of[*algebra.Scalar] {
	return func(env *Env) *algebra.Scalar { return env.Slots[i].Scalar }
}

// ListAt reads the list in a slot.
func ListAt(i int) Of[algebra.List] { return func(env *Env) algebra.List { return env.Slots[i].List } }

// NumberAt reads the number in a slot.
func NumberAt(i int) Of[float64] { return func(env *Env) float64 { return env.Slots[i].Number } }

// Store gives a new variable, and the step that sets it to an expression's value.
func (f *Frame) Store(e Expr) (variable Expr, set func(*Env)) { return e.store(f) }

func (e Of[T]) store(f *Frame) (Expr, func(*Env)) {
	i := f.Slot()
	switch e := Expr(e).(type) {
	case Of[float64]:
		return NumberAt(i), func(env *Env) { env.Slots[i].Number = e(env) }
	case Of[bool]:
		return Of[bool](func(env *Env) bool { return env.Slots[i].truth }), func(env *Env) { env.Slots[i].truth = e(env) }
	case Of[string]:
		return Of[string](func(env *Env) string { return env.Slots[i].text }), func(env *Env) { env.Slots[i].text = e(env) }
	case Of[*algebra.Scalar]:
		return ScalarAt(i), func(env *Env) { env.Slots[i].Scalar = e(env) }
	case Of[algebra.List]:
		return ListAt(i), func(env *Env) { env.Slots[i].List = e(env) }
	case Of[*algebra.Rel]:
		return RelAt(i), func(env *Env) { env.Slots[i].Rel = e(env) }
	case Of[[]*algebra.Rel]:
		return RelsAt(i), func(env *Env) { env.Slots[i].Rels = e(env) }
	}
	stages := Expr(e).(Of[*Stages])
	return Of[*Stages](func(env *Env) *Stages { return env.Slots[i].stages }), func(env *Env) { env.Slots[i].stages = stages(env) }
}
