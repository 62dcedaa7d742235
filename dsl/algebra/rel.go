package algebra

import (
	"iter"
	"slices"
)

// MaxSubscripts is the most subscripts that an operator has.
const MaxSubscripts = 3

// Subs holds an operator's subscripts, in the order of [Op.Subscripts].
type Subs [MaxSubscripts]List

// Rel is an operator applied to subscripts and inputs. Its fields are not changed once it is in use.
type Rel struct {
	Op     *Op
	Subs   Subs
	Inputs []*Rel
	// Source is set for a [Global] and a [Scan], Fragment for a Scan.
	Source   *Source
	Fragment *Fragment
	// Site is where a [Ship] sends its rows, or the copy that a [Scan] reads if that has been chosen.
	Site string
	// Class is set for a [Group].
	Class *Class
	// Write is set for an operator that changes a table.
	Write *Write

	derived *Properties
}

// Class is the trees that a [Group] stands for. A member may expose more columns than its group: the rest are dropped.
type Class struct {
	ID      int
	Hash    uint64
	Members []*Rel
	// Basis is the tree that the group's properties and estimates are derived from.
	Basis *Rel
}

// New applies an operator. Predicates are taken apart into conjuncts; a select of none, and a union of one input,
// is that input.
func New(op *Op, subs Subs, inputs ...*Rel) *Rel {
	if len(inputs) == 0 || len(inputs) > 2 {
		return (&Rel{Op: op, Subs: subs, Inputs: append([]*Rel(nil), inputs...)}).Finish()
	}
	node := &struct { // one allocation for all
		Rel
		room       [2]*Rel
		properties Properties
	}{}
	node.derived = &node.properties
	node.Op, node.Subs, node.Inputs = op, subs, node.room[:copy(node.room[:], inputs):len(inputs)]
	return node.Finish()
}

// Finish is [New] for a node that the caller has allocated and filled in.
func (r *Rel) Finish() *Rel {
	for i := range r.Op.Subscripts {
		if role := r.Op.Subscripts[i].Role; role == Predicate || role == Test {
			r.Subs[i] = Conjuncts(r.Subs[i]...)
		}
	}
	if r.Op == Select && len(r.Subs[0]) == 0 || r.Op == UnionAll && len(r.Inputs) == 1 {
		return r.Inputs[0]
	}
	return r
}

// NewGlobal reads a table of the global schema.
func NewGlobal(source *Source) *Rel { return &Rel{Op: Global, Source: source} }

// Restrict gives a [Global] that exposes only some of its table's columns.
func (r *Rel) Restrict(columns List) *Rel {
	return &Rel{Op: Global, Source: r.Source, Subs: Subs{columns}}
}

// Unrestricted turns each table that has only some of its columns, which the notation cannot say, into a projection.
func (r *Rel) Unrestricted() *Rel {
	if r.Op == Global && len(r.Columns()) < len(r.Source.Columns)+len(r.Source.System) {
		return New(Project, Subs{r.Columns()}, NewGlobal(r.Source))
	}
	inputs := make([]*Rel, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = input.Unrestricted()
	}
	return r.With(r.Subs, inputs...)
}

// NewScan reads one fragment, and exposes the columns that it stores.
func NewScan(source *Source, fragment *Fragment) *Rel {
	return &Rel{Op: Scan, Source: source, Fragment: fragment}
}

// NewShip sends r to a site.
func NewShip(site string, r *Rel) *Rel { return &Rel{Op: Ship, Site: site, Inputs: []*Rel{r}} }

// With gives the same operator over other subscripts and inputs.
func (r *Rel) With(subs Subs, inputs ...*Rel) *Rel {
	if r.Source == nil && r.Site == "" && r.Class == nil && r.Write == nil {
		return New(r.Op, subs, inputs...)
	}
	node := *r
	node.Subs, node.Inputs, node.derived = subs, append([]*Rel(nil), inputs...), nil
	return &node
}

// Is reports whether r computes a logical operator, as itself or by some method.
func (r *Rel) Is(op *Op) bool { return r.Op.Logical() == op }

// All yields r and every node below it, parents first.
func (r *Rel) All() iter.Seq[*Rel] { return func(yield func(*Rel) bool) { r.walk(yield) } }

func (r *Rel) walk(yield func(*Rel) bool) bool {
	if !yield(r) {
		return false
	}
	for _, input := range r.Inputs {
		if !input.walk(yield) {
			return false
		}
	}
	return true
}

// Equal reports whether two trees are written alike.
func (r *Rel) Equal(s *Rel) bool {
	if r == s {
		return true
	}
	if r.Op != s.Op || r.Source != s.Source || r.Fragment != s.Fragment || r.Site != s.Site || r.Class != s.Class || r.Write != s.Write ||
		r.Hash() != s.Hash() {
		return false
	}
	return slices.EqualFunc(r.Subs[:], s.Subs[:], List.Equal) && slices.EqualFunc(r.Inputs, s.Inputs, (*Rel).Equal)
}

// Hash is the same for equal trees.
func (r *Rel) Hash() uint64 {
	if r.Class != nil {
		return r.Class.Hash
	}
	p := r.properties()
	if p.need(hasHash) {
		hash := MixText(MixText(0, r.Op.Name), r.Site)
		if r.Source != nil && len(r.Source.Columns) > 0 {
			hash = Mix(hash, r.Columns().Hash())
		}
		if r.Fragment != nil {
			hash = MixText(hash, r.Fragment.Name)
		}
		for i := range r.Op.Subscripts {
			hash = Mix(hash, r.Subs[i].Hash())
		}
		for _, input := range r.Inputs {
			hash = Mix(hash, input.Hash())
		}
		p.hash = hash
	}
	return p.hash
}
