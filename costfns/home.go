package costfns

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
)

// home is a set of sites, by the number that [homes] has given it.
type home int32

const (
	anywhere home = -1
	nowhere  home = 0
)

// homes numbers the sets of sites that one query meets, from 1. Its zero value is ready.
type homes struct {
	sites   [][]string
	numbers map[string]home
	common  map[[2]home]home
	// byClass has the home of each group, plus two; 0 is not yet known.
	byClass []home
}

func (h *homes) of(sites []string) home {
	if len(sites) == 0 {
		return nowhere
	}
	if h.numbers == nil {
		h.numbers, h.common = map[string]home{}, map[[2]home]home{}
	}
	sites = slices.Sorted(slices.Values(sites))
	key := strings.Join(sites, "\x00")
	if h.numbers[key] == nowhere {
		h.sites = append(h.sites, sites)
		h.numbers[key] = home(len(h.sites))
	}
	return h.numbers[key]
}

func (h *homes) shared(a, b home) home {
	switch {
	case a == b || a == nowhere || b == anywhere:
		return a
	case a == anywhere || b == nowhere:
		return b
	}
	both, known := h.common[[2]home{a, b}]
	if !known {
		both = h.of(slices.DeleteFunc(slices.Clone(h.sites[a-1]), func(site string) bool { return !slices.Contains(h.sites[b-1], site) }))
		h.common[[2]home{a, b}] = both
	}
	return both
}

// ofTree gives the sites that store all that a tree reads.
func (h *homes) ofTree(r *algebra.Rel) home {
	if r.Class == nil {
		return h.derive(r)
	}
	if missing := r.Class.ID + 1 - len(h.byClass); missing > 0 {
		h.byClass = append(h.byClass, make([]home, missing)...)
	}
	if h.byClass[r.Class.ID] == 0 {
		found := h.derive(r.Class.Basis)
		h.byClass[r.Class.ID] = found + 2
	}
	return h.byClass[r.Class.ID] - 2
}

func (h *homes) derive(node *algebra.Rel) home {
	if node.Fragment != nil {
		return h.of(node.Fragment.Sites)
	} else if node.Op == algebra.Ship {
		return h.of([]string{node.Site})
	}
	common := anywhere
	for _, input := range node.Inputs {
		common = h.shared(common, h.ofTree(input))
	}
	return common
}

// Together reports whether some one site stores all that two relations read.
func (e *Estimator) Together(a, b *algebra.Rel) bool {
	return e.homes.shared(e.homes.ofTree(a), e.homes.ofTree(b)) != nowhere
}

// Home is the same for relations that the same sites store whole, and 0 if no site does.
func (e *Estimator) Home(r *algebra.Rel) int { return int(e.homes.ofTree(r)) }
