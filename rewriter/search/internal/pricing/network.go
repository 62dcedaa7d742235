package pricing

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/catalog"
)

// NoSite stands for none.
const NoSite = -1

// Network numbers the sites, and sorts sites and links into kinds that a formula cannot tell apart. It is immutable.
type Network struct {
	Sites   []*catalog.Site
	Numbers map[string]int
	// Via is the site that all rows pass through, or NoSite.
	Via int
	// Uneven says that a way round may be cheaper than a site's own link, or be the only way.
	Uneven bool
	// Unusual marks the sites that differ from the last one, in themselves or in their links.
	Unusual []bool

	// kind has a position in kinds for each site, and kinds the first site of each.
	kind, kinds []int
	// hopKind has a position in hops for each pair of sites.
	hops    []hopKind
	hopKind [][]int32
}

// hopKind is a link and, where that counts, the first site of the kind at its end.
type hopKind struct {
	link catalog.Link
	to   int
}

// NewNetwork is told whether the cost of a shipment depends on the site that receives it.
func NewNetwork(cat *catalog.Catalog, receiverCounts bool) *Network {
	n := &Network{Sites: cat.Sites, Numbers: map[string]int{}, Via: NoSite}
	for i, site := range cat.Sites {
		if n.Numbers[site.Name] = i; site.Name == cat.Network.Via {
			n.Via, n.Uneven = i, true
		}
		kind := slices.IndexFunc(n.kinds, func(first int) bool {
			return cat.Sites[first].Speed == site.Speed && maps.Equal(cat.Sites[first].Custom, site.Custom)
		})
		if kind < 0 {
			kind, n.kinds = len(n.kinds), append(n.kinds, i)
		}
		n.kind = append(n.kind, kind)
	}
	for i, kind := range n.kind {
		n.Unusual = append(n.Unusual, i == n.Via || kind != n.kind[len(n.kind)-1])
	}
	for from, site := range n.Sites {
		n.hopKind = append(n.hopKind, make([]int32, len(n.Sites)))
		for to, other := range n.Sites {
			if from == to {
				continue
			}
			hop := hopKind{link: cat.Link(site.Name, other.Name)}
			if receiverCounts {
				hop.to = n.kinds[n.kind[to]]
			}
			if hop.link != cat.Network.Default {
				n.Unusual[from], n.Unusual[to], n.Uneven = true, true, true
			}
			if n.hopKind[from][to] = int32(slices.Index(n.hops, hop)); n.hopKind[from][to] < 0 {
				n.hopKind[from][to], n.hops = int32(len(n.hops)), append(n.hops, hop)
			}
		}
	}
	return n
}

// Number gives that of a site, or NoSite.
func (n *Network) Number(name string) int {
	if site, known := n.Numbers[name]; known {
		return site
	}
	return NoSite
}

// Alike reports whether every operator costs the same at all sites.
func (n *Network) Alike() bool { return len(n.kinds) == 1 }

// Adjacent reports whether rows go from one site to another in one hop.
func (n *Network) Adjacent(from, to int) bool { return n.Via == NoSite || from == n.Via || to == n.Via }

// Route lists the sites that rows reach on their way from one site to another.
func (n *Network) Route(from, to int) []int {
	if n.Adjacent(from, to) {
		return []int{to}
	}
	return []int{n.Via, to}
}
