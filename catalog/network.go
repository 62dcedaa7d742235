package catalog

import (
	"maps"
	"slices"
	"strings"
)

const (
	localSite = "local" // the one site of a catalog that names none
	anySite   = "any"
)

// maxSites keeps planning, which looks at each pair of sites, within seconds.
const maxSites = 1000

func (l *loader) readSites(n *node) {
	if n != nil && n.kind == listNode {
		l.fail(n, "expected a map of sites, such as {hq: {}, east: {}}")
		n = nil
	}
	names, entries := l.entries(n)
	if len(names) > maxSites {
		l.fail(names[maxSites], "there are more than the limit of %d sites", maxSites)
	}
	for i, name := range names {
		entry := entries[i]
		if name.text == anySite {
			l.fail(name, "a site cannot be called %q, which `result` takes to mean no site in particular", anySite)
		}
		if entry.kind == scalarNode {
			l.fail(entry, `expected a map, such as {dsn: "postgres://host/db"} or {}`)
		} else {
			l.allow(entry, "dsn", "dialect", "speed", "cannot", "custom", "collation", "ctype", "time_zone")
		}
		site := &Site{Name: name.text, Speed: 1, Locale: l.readLocale(entry), Dialect: l.readDialect(entry.get("dialect"))}
		if dsn := entry.get("dsn"); l.isText(dsn) {
			site.DSN = dsn.text
		}
		l.number(entry.get("speed"), positive, &site.Speed)
		for _, limit := range each(entry.get("cannot")) {
			if bit := slices.Index(limitNames, strings.ToLower(limit.text)); bit >= 0 {
				site.Cannot |= 1 << bit
			} else if l.isText(limit) {
				l.unknown(limit, "limit", func() []string { return limitNames })
			}
		}
		l.custom(entry.get("custom"), &site.Custom)
		l.Sites = append(l.Sites, site)
	}
	if len(l.Sites) == 0 {
		l.Sites = []*Site{{Name: localSite, Speed: 1, Locale: l.readLocale(nil)}}
	}
}

// siteName checks that a node names a site.
func (l *loader) siteName(n *node) string {
	if l.isText(n) && l.Site(n.text) == nil {
		l.unknown(n, "site", func() (names []string) {
			for _, site := range l.Sites {
				names = append(names, site.Name)
			}
			return names
		})
	}
	return n.text
}

func (l *loader) siteNames(n *node) []string {
	var names []string
	for _, item := range each(n) {
		name := l.siteName(item)
		if slices.Contains(names, name) {
			l.fail(item, "site %s is listed twice", name)
		}
		names = append(names, name)
	}
	if n != nil && names == nil {
		l.fail(n, "expected at least one site")
	}
	return names
}

func (l *loader) readNetwork(n *node) {
	l.allow(n, "latency", "bandwidth", "custom", "via", "links")
	l.Network.Default = l.readLink(n)
	if via := n.get("via"); via != nil {
		l.Network.Via = l.siteName(via)
	}
	l.Network.custom = map[[2]string]map[string]float64{{}: l.readLinkCustom(n)}
	l.Network.links = map[[2]string]Link{}
	for _, entry := range each(n.get("links")) {
		l.allow(entry, "between", "latency", "bandwidth", "custom")
		link, ends := l.readLink(entry), l.siteNames(entry.get("between"))
		if len(ends) != 2 {
			l.fail(entry, "a link needs two sites, as in `between: [a, b]`")
			continue
		}
		if _, given := l.Network.links[[2]string(ends)]; given {
			l.fail(entry, "the link between %s and %s is given twice", ends[0], ends[1])
		}
		l.Network.links[[2]string(ends)], l.Network.links[[2]string{ends[1], ends[0]}] = link, link
		figures := l.readLinkCustom(entry)
		l.Network.custom[[2]string(ends)], l.Network.custom[[2]string{ends[1], ends[0]}] = figures, figures
	}
}

func (l *loader) readLink(n *node) Link {
	link := l.Network.Default
	l.number(n.get("latency"), seconds, &link.Latency)
	l.number(n.get("bandwidth"), byteRate, &link.Bandwidth)
	return link
}

func (l *loader) readLinkCustom(n *node) map[string]float64 {
	figures := maps.Clone(l.Network.custom[[2]string{}])
	l.custom(n.get("custom"), &figures)
	return figures
}
