package rules

import (
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/formula"
)

// Every rule's frame begins with these slots.
const (
	subjectSlot = iota // what the pattern is matched against
	resultSlot         // the replacement, or in Rels all of them
)

// Machine fires rules on the trees of one query. It belongs to one goroutine.
//
// A rule that fails as it runs panics with a *diag.Error, which [formula.Recover] turns into an error.
type Machine struct {
	env        formula.Env
	watch      *Watch
	candidates []*Rule
	// wellFormed has the operators whose trees have passed checkPlacement.
	wellFormed map[*algebra.Rel]bool
}

// NewMachine gives a machine whose rules take fresh columns from columns, and estimates from host.
func (s *Set) NewMachine(columns *algebra.Columns, host formula.Host) *Machine {
	return &Machine{env: formula.Env{Slots: make([]formula.Slot, s.slots), Columns: columns, Host: host}}
}

// Env is where the rules run, for a caller that lends them scratch memory.
func (m *Machine) Env() *formula.Env { return &m.env }

// Fire gives the first replacement that a rule has for r, or nil.
func (m *Machine) Fire(rule *Rule, r *algebra.Rel) *algebra.Rel {
	m.env.Root, m.env.Slots[subjectSlot].Rel, m.env.Slots[resultSlot].Rels = r, r, nil
	if !m.run(rule) {
		return nil
	}
	return m.env.Slots[resultSlot].Rel
}

// FireAll appends every replacement that a rule has for r. A pattern looks into each member of a group.
func (m *Machine) FireAll(rule *Rule, r *algebra.Rel, into []*algebra.Rel) []*algebra.Rel {
	if into == nil {
		into = []*algebra.Rel{}
	}
	m.env.Root, m.env.Slots[subjectSlot].Rel, m.env.Slots[resultSlot].Rels = r, r, into
	m.run(rule)
	return m.env.Slots[resultSlot].Rels
}

// FireScalar gives the first replacement that a rule has for an expression in one of r's subscripts, or nil. The
// replacement is converted to the expression's type if it has another.
func (m *Machine) FireScalar(rule *Rule, r *algebra.Rel, x *algebra.Scalar) *algebra.Scalar {
	m.env.Root, m.env.Slots[subjectSlot].Scalar = r, x
	if !m.run(rule) {
		return nil
	}
	y := convert(m.env.Slots[resultSlot].Scalar, x.Type)
	if !rule.Standard {
		checkScalarPlacement(rule, r, x, y)
	}
	return y
}

// convert gives x a type, unless the one it has behaves the same.
func convert(x *algebra.Scalar, to algebra.Type) *algebra.Scalar {
	switch {
	case to.Kind == algebra.KindUnknown,
		x.Type.Kind == to.Kind && !x.Type.Resizes(to) && x.Type.Collation() == to.Collation():
		return x
	case x.IsNullConst():
		return algebra.Null(to)
	}
	return algebra.NewCast(x, to)
}

// Resumed puts a limit, and the order that it takes its rows in, over what a rule that [Rule.Shortens] has made of it.
func Resumed(limit, first *algebra.Rel) *algebra.Rel {
	if order := limit.Order(); len(order) > 0 {
		first = algebra.New(algebra.Sort, algebra.Subs{order}, first)
	}
	return limit.With(limit.Subs, first)
}
