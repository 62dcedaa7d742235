package algebra

import "slices"

type known uint16

const (
	hasColumns known = 1 << iota
	hasColumnSet
	hasOuter
	hasHash
	hasDeterminism
	hasNotNull
	hasKeys
	hasFacts
	hasIndexes
	hasPadded
	hasCensus
)

// Properties are what has been derived about a node so far.
type Properties struct {
	known            known
	nondeterministic bool
	census           Census
	hash             uint64
	columns          List
	columnSet        ColSet
	outer            ColSet
	keys             *[]ColSet // nil if there are none
	constraints      *constraints
}

// constraints are the properties that most nodes of a search are never asked for.
type constraints struct {
	notNull, padded ColSet
	facts, indexes  List
}

func (r *Rel) constraints() *constraints {
	if r.properties().constraints == nil {
		r.derived.constraints = &constraints{}
	}
	return r.derived.constraints
}

// DeriveInto gives a new node blank room for its properties, which it would otherwise allocate by itself.
func (r *Rel) DeriveInto(p *Properties) { r.derived = p }

func (r *Rel) properties() *Properties {
	if r.derived == nil {
		r.derived = &Properties{}
	}
	return r.derived
}

// need reports whether a property is yet to be derived, and takes it that the caller now does so.
func (p *Properties) need(property known) bool {
	missing := p.known&property == 0
	p.known |= property
	return missing
}

// Representative gives a group's [Class.Basis]; any other node is its own.
func (r *Rel) Representative() *Rel {
	if r.Class != nil {
		return r.Class.Basis
	}
	return r
}

// FirstLeaf follows first inputs to the end, through groups too.
func (r *Rel) FirstLeaf() *Rel {
	for r = r.Representative(); len(r.Inputs) > 0; {
		r = r.Inputs[0].Representative()
	}
	return r
}

// Columns gives references to the columns that r exposes. Their order carries no meaning.
func (r *Rel) Columns() List {
	if r.Class != nil {
		return r.Subs[0]
	}
	p := r.properties()
	if p.need(hasColumns) {
		p.columns = r.deriveColumns()
	}
	return p.columns
}

// ColumnSet gives the columns that r exposes.
func (r *Rel) ColumnSet() ColSet {
	if r.derived == nil || r.derived.known&hasColumnSet == 0 {
		r.noteColumnSet()
	}
	return r.derived.columnSet
}

// noteColumnSet spares the commonest operators their lists, which few rules ask for.
func (r *Rel) noteColumnSet() {
	p := r.properties()
	switch p.known |= hasColumnSet; r.Op.Logical() {
	case Join:
		p.columnSet = r.Inputs[0].ColumnSet().Union(r.Inputs[1].ColumnSet())
	case Select, SemiJoin, Distinct:
		p.columnSet = r.Inputs[0].ColumnSet()
	case Project:
		p.columnSet = r.Subs[0].Defined()
	default:
		p.columnSet = r.Columns().Defined()
	}
}

func (r *Rel) deriveColumns() List {
	switch r.Op.Logical() {
	case Global:
		if r.Subs[0] != nil {
			return r.Subs[0]
		}
		return Refs(append(slices.Clip(r.Source.Columns), r.Source.System...))
	case Scan:
		return r.Source.Refs(r.Fragment.Columns)
	case Values, Empty, Project, WithScan:
		return r.Subs[0].Outputs()
	case RecursiveUnion, RecursiveUnionAll:
		return r.Subs[1]
	case FunctionScan:
		return slices.Concat(r.Subs[0], r.Subs[2])
	case Insert, Update, Delete, Merge:
		return r.Inputs[2].Columns()
	case Aggregate, GroupingSets:
		return slices.Concat(r.Subs[0], r.Subs[1].Outputs())
	case Join, LeftJoin, FullJoin, Apply, ApplyLeft:
		return slices.Concat(r.Inputs[0].Columns(), r.Inputs[1].Columns())
	case ApplyScalar, ApplyExists, ApplyAny, Window, ProjectSet:
		return slices.Concat(r.Inputs[0].Columns(), r.Subs[0].Outputs())
	case Divide:
		paired := r.Subs[0].Reads()
		return r.Inputs[0].Columns().Filter(func(c *Scalar) bool { return !paired.Has(c.Column) })
	}
	return r.Inputs[0].Columns()
}

// Reads gives the columns that r's own subscripts read.
func (r *Rel) Reads() ColSet {
	var reads ColSet
	for i, sub := range r.Op.Subscripts {
		if sub.Role != Defines && sub.Role != IndexNames {
			reads = reads.Union(r.Subs[i].Reads())
		}
	}
	return reads
}

// Outer gives the columns that the tree reads from an enclosing query.
func (r *Rel) Outer() ColSet {
	p := r.properties()
	if p.need(hasOuter) {
		p.outer = r.Representative().deriveOuter()
	}
	return p.outer
}

func (r *Rel) deriveOuter() ColSet {
	if r.Class != nil {
		return r.Outer()
	}
	outer := r.Reads()
	for _, input := range r.Inputs {
		outer = outer.Minus(input.ColumnSet())
	}
	for i, input := range r.Inputs {
		free := input.Outer()
		if i > 0 && (r.Op.IsDependent() || r.Write != nil) {
			free = free.Minus(r.Inputs[0].ColumnSet())
		}
		outer = outer.Union(free)
	}
	if r.Op == With || r.Op.IsRecursive() {
		outer = outer.Minus(r.Subs[0].Defined())
	} else if r.Write != nil {
		outer = outer.Minus(r.Write.ownColumns())
	}
	return outer
}

// Order gives the sort keys that r's rows are meant to be in: those of a sort, carried up through the operators
// that keep rows in place for as long as the keys are exposed.
func (r *Rel) Order() List {
	var order List
	switch r.Op.Logical() {
	case Sort:
		return r.Subs[0]
	case Limit, Select, With, Lock, ProjectSet:
		return r.Inputs[0].Order()
	case Project:
		order = r.Inputs[0].Order()
	case Group:
		order = r.Representative().Order()
	}
	if order == nil || !order.Reads().SubsetOf(r.ColumnSet()) {
		return nil
	}
	return order
}

// Nondeterministic reports whether two evaluations of the tree on the same data may give different bags: it calls a
// volatile function, locks or writes, or numbers or cuts rows whose order is not total.
func (r *Rel) Nondeterministic() bool {
	p := r.properties()
	if p.need(hasDeterminism) {
		p.nondeterministic = r.choosesFreely() || slices.ContainsFunc(r.Inputs, (*Rel).Nondeterministic)
	}
	return p.nondeterministic
}

func (r *Rel) choosesFreely() bool {
	if slices.ContainsFunc(r.Subs[:], List.IsVolatile) {
		return true
	}
	switch r.Op.Logical() {
	case Group:
		return r.Representative().Nondeterministic()
	case Lock, Insert, Update, Delete, Merge:
		return true
	case WithScan:
		return r.Named().Recurs
	case Limit:
		if len(r.Subs[0]) == 0 && r.Subs[1].Equal(List{Int(0)}) {
			return false
		}
		return !r.Inputs[0].orderedTotally(r.Inputs[0].Order().Reads())
	case Window:
		return slices.ContainsFunc(r.Subs[0], func(item *Scalar) bool {
			over := item.Body()
			return dependsOnTies(over) && !r.Inputs[0].orderedTotally(over.Args[1:].Reads())
		})
	}
	return false
}

// orderedTotally reports whether rows that agree on the columns cannot be told apart.
func (r *Rel) orderedTotally(by ColSet) bool { return r.ColumnSet().SubsetOf(by) || r.HasKey(by) }

// Indexes gives a subscript for each index of a scan's fragment.
func (r *Rel) Indexes() List {
	p := r.constraints()
	if r.derived.need(hasIndexes) && r.Fragment != nil {
		for _, index := range r.Fragment.Indexes {
			p.indexes = append(p.indexes, r.Source.IndexRef(index))
		}
	}
	return p.indexes
}

// Stored gives the scan that r reads, if r is that scan with at most selections and plain projections on top.
func (r *Rel) Stored() *Rel {
	for r = r.Representative(); ; r = r.Inputs[0].Representative() {
		if op := r.Op.Logical(); op == Scan {
			return r
		} else if op != Select && (op != Project || !r.Subs[0].Defined().SubsetOf(r.Inputs[0].ColumnSet())) {
			return nil
		}
	}
}
