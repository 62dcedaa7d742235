package memo

import "github.com/planwright/planwright/dsl/algebra"

// entry says which group has a node's rows, with some columns.
type entry struct {
	hash  uint64
	node  *algebra.Rel
	group *Group
	next  *entry
}

// entries finds them by their hashes. Those that collide have to be chained anyway, so it needs no map.
type entries struct {
	chains []*entry
	count  int
}

func (t *entries) chain(hash uint64) *entry {
	if t.count == 0 {
		return nil
	}
	return t.chains[hash&uint64(len(t.chains)-1)]
}

func (t *entries) add(e *entry) {
	if t.count++; t.count > len(t.chains) {
		old := t.chains
		t.chains = make([]*entry, max(4*len(old), 256))
		for _, moved := range old {
			for moved != nil {
				moved = t.link(moved)
			}
		}
	}
	t.link(e)
}

// link puts an entry at the head of its chain, and gives the one that used to follow it.
func (t *entries) link(e *entry) (followed *entry) {
	head := &t.chains[e.hash&uint64(len(t.chains)-1)]
	followed, e.next, *head = e.next, *head, e
	return followed
}
