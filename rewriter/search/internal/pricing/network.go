package pricing

import (
	"maps"
	"slices"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/costfns"
	"github.com/planwright/planwright/dsl/algebra"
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
	// figures has each different set of a user's own figures of links, that of the default first.
	figures []map[string]float64
}

// hopKind is a link and, where they count, its position in figures and the first site of the kind at each end.
type hopKind struct {
	link              catalog.Link
	figures, from, to int
}

// NewNetwork tells apart what a model can.
func NewNetwork(cat *catalog.Catalog, model *costfns.Model) *Network {
	n := &Network{Sites: cat.Sites, Numbers: map[string]int{}, Via: NoSite}
	named := make([]bool, len(cat.Sites))
	for i, site := range cat.Sites {
		if n.Numbers[site.Name] = i; site.Name == cat.Network.Via {
			n.Via, n.Uneven = i, true
		}
		named[i] = model.Names(site.Name)
		kind := slices.IndexFunc(n.kinds, func(first int) bool {
			return !named[i] && !named[first] && cat.Sites[first].Speed == site.Speed && maps.Equal(cat.Sites[first].Custom, site.Custom)
		})
		if kind < 0 {
			kind, n.kinds = len(n.kinds), append(n.kinds, i)
		}
		n.kind = append(n.kind, kind)
	}
	for i, kind := range n.kind {
		n.Unusual = append(n.Unusual, i == n.Via || kind != n.kind[len(n.kind)-1])
	}
	n.sortHops(cat, model)
	return n
}

func (n *Network) sortHops(cat *catalog.Catalog, model *costfns.Model) {
	ship, positions := model.CostOf(algebra.Ship), map[hopKind]int32{}
	figuresCount := ship.ReadsLinkCustom || model.MessagesOf(algebra.Ship).ReadsLinkCustom
	// Where senders differ, the site that has the rows most cheaply need not be the best to send them.
	n.Uneven = n.Uneven || ship.ReadsSender && !n.Alike()
	n.figures = []map[string]float64{cat.LinkCustom("", "")}
	last, position := hopKind{from: NoSite}, int32(0)
	for from, site := range n.Sites {
		n.hopKind = append(n.hopKind, make([]int32, len(n.Sites)))
		for to, other := range n.Sites {
			if from == to {
				continue
			}
			hop := hopKind{link: cat.Link(site.Name, other.Name)}
			if figuresCount {
				hop.figures = n.figuresLike(cat.LinkCustom(site.Name, other.Name))
			}
			if ship.ReadsSender {
				hop.from = n.kinds[n.kind[from]]
			}
			if ship.ReadsSite {
				hop.to = n.kinds[n.kind[to]]
			}
			if hop.link != cat.Network.Default || hop.figures != 0 {
				n.Unusual[from], n.Unusual[to], n.Uneven = true, true, true
			}
			if hop != last {
				if _, known := positions[hop]; !known {
					positions[hop], n.hops = int32(len(n.hops)), append(n.hops, hop)
				}
				last, position = hop, positions[hop]
			}
			n.hopKind[from][to] = position
		}
	}
}

func (n *Network) figuresLike(figures map[string]float64) int {
	i := slices.IndexFunc(n.figures, func(known map[string]float64) bool { return maps.Equal(known, figures) })
	if i < 0 {
		i, n.figures = len(n.figures), append(n.figures, figures)
	}
	return i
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
