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

func (e *Estimator) deriveHome(node *algebra.Rel) home {
	if node.Fragment != nil {
		return e.homes.of(node.Fragment.Sites)
	}
	common := anywhere
	for _, input := range node.Inputs {
		common = e.homes.shared(common, e.Of(input).home)
	}
	return common
}

// Together reports whether some one site stores all that two relations read.
func (e *Estimator) Together(a, b *algebra.Rel) bool {
	return e.homes.shared(e.Of(a).home, e.Of(b).home) != nowhere
}

// Home is the same for relations that the same sites store whole, and 0 if no site does.
func (e *Estimator) Home(r *algebra.Rel) int { return int(e.Of(r).home) }
