package search

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
)

// none stands for no site.
const none = -1

// network numbers the sites, and sorts sites and links into kinds that a formula cannot tell apart.
type network struct {
	sites   []*catalog.Site
	numbers map[string]int
	// everySite has all their numbers.
	everySite []int
	via       int
	// twin gives for each site the first one of its kind.
	twin []int
	// hopKind has a position in hops for each pair of sites.
	hops    []hopKind
	hopKind [][]int
	// unusual has for each site its neighbours: all if rows go by way of one site, else those with a link of their own.
	unusual [][]int
	// uneven says that some site has such a neighbour.
	uneven bool
}

// hopKind is a link and, where that counts, the first site of the kind at its end.
type hopKind struct {
	link catalog.Link
	to   int
}

func newNetwork(cat *catalog.Catalog, receiverCounts bool) network {
	n := network{sites: cat.Sites, numbers: map[string]int{}, via: none}
	for i, site := range cat.Sites {
		if n.numbers[site.Name] = i; site.Name == cat.Network.Via {
			n.via = i
		}
		n.everySite = append(n.everySite, i)
		n.twin = append(n.twin, slices.IndexFunc(cat.Sites, func(other *catalog.Site) bool {
			return other == site || other.Speed == site.Speed && maps.Equal(other.Custom, site.Custom)
		}))
	}
	n.hopKind, n.unusual = make([][]int, len(n.sites)), make([][]int, len(n.sites))
	kinds := map[hopKind]int{}
	for from, site := range n.sites {
		n.hopKind[from] = make([]int, len(n.sites))
		for to, other := range n.sites {
			if from == to {
				continue
			}
			kind := hopKind{link: cat.Link(site.Name, other.Name)}
			if receiverCounts {
				kind.to = n.twin[to]
			}
			if _, seen := kinds[kind]; !seen {
				kinds[kind], n.hops = len(n.hops), append(n.hops, kind)
			}
			n.hopKind[from][to] = kinds[kind]
			if n.adjacent(from, to) && (kind.link != cat.Network.Default || n.via != none) {
				n.unusual[from], n.uneven = append(n.unusual[from], to), true
			}
		}
	}
	return n
}

// adjacent reports whether rows go from one site to another in one hop.
func (n *network) adjacent(from, to int) bool { return n.via == none || from == n.via || to == n.via }

// route lists the sites that rows reach on their way from one site to another.
func (n *network) route(from, to int) []int {
	if n.adjacent(from, to) {
		return []int{to}
	}
	return []int{n.via, to}
}

// demands gives the abilities that a site needs to run an operator.
func demands(op *algebra.Op) catalog.Limits {
	switch op = op.Logical(); {
	case op.IsJoin(), op.IsDependent(), op == algebra.Divide:
		return catalog.Join
	case op == algebra.Aggregate, op == algebra.GroupingSets, op == algebra.Window, op == algebra.Distinct:
		return catalog.Aggregate
	case op.IsSetOperator() && op != algebra.UnionAll:
		return catalog.Join | catalog.Aggregate
	}
	return 0
}
