package memo

import "github.com/planwright/planwright/dsl/algebra"

// The nodes of a search come from its arena, so a plan must have copies of them.

// node is one with room for the usual inputs.
type node struct {
	algebra.Rel
	inputs [2]*algebra.Rel
}

// NewNode gives a blank node that lasts as long as the search.
func (m *Memo) NewNode() *algebra.Rel {
	n := m.nodes.New()
	n.Inputs = n.inputs[:0]
	n.DeriveInto(m.properties.New())
	return &n.Rel
}

// Clone copies a list. That is not from the arena, since a plan may keep it.
func (m *Memo) Clone(list algebra.List) (clone algebra.List) {
	const block = 128
	if len(list) == 0 {
		return nil
	} else if len(list) > len(m.uncut) {
		m.uncut = make(algebra.List, max(len(list), block))
	}
	clone, m.uncut = m.uncut[:len(list):len(list)], m.uncut[len(list):]
	copy(clone, list)
	return clone
}

// With is [algebra.Rel.With] for a node that lasts as long as the search.
func (m *Memo) With(r *algebra.Rel, subs algebra.Subs, inputs ...*algebra.Rel) *algebra.Rel {
	if r.Source != nil || r.Site != "" || r.Write != nil {
		return r.With(subs, inputs...)
	}
	return m.Apply(r.Op, subs, inputs...)
}

// Apply is [algebra.New] for a node that lasts as long as the search.
func (m *Memo) Apply(op *algebra.Op, subs algebra.Subs, inputs ...*algebra.Rel) *algebra.Rel {
	n := m.nodes.New()
	if op.Method == nil { // the methods are more, and few are asked for their properties
		n.DeriveInto(m.properties.New())
	}
	n.Op, n.Subs, n.Inputs = op, subs, append(n.inputs[:0], inputs...)
	return n.Finish()
}
