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
	via     int
	// twin gives for each site the first one of its kind.
	twin  []int
	links []catalog.Link
	// linkKind has a position in links for each pair of sites.
	linkKind [][]int
}

func newNetwork(cat *catalog.Catalog) network {
	n := network{sites: cat.Sites, numbers: map[string]int{}, via: none}
	kinds := map[catalog.Link]int{}
	for i, site := range cat.Sites {
		if n.numbers[site.Name] = i; site.Name == cat.Network.Via {
			n.via = i
		}
		n.twin = append(n.twin, slices.IndexFunc(cat.Sites, func(other *catalog.Site) bool {
			return other == site || other.Speed == site.Speed && maps.Equal(other.Custom, site.Custom)
		}))
		row := make([]int, len(cat.Sites))
		for j, other := range cat.Sites {
			link := cat.Link(site.Name, other.Name)
			if _, seen := kinds[link]; !seen && i != j {
				kinds[link], n.links = len(n.links), append(n.links, link)
			}
			row[j] = kinds[link]
		}
		n.linkKind = append(n.linkKind, row)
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
