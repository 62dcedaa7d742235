package costfns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/formula"
)

// siteNames is how a model's formulas use the names of sites, and of the figures that users give sites and links.
type siteNames struct {
	// reads counts all uses, and compared has those that only test a name for equality with a text.
	reads    int
	compared []mention
	customs  []string
}

type mention struct {
	site  string
	blame formula.Blame
}

func isSiteName(variable string) bool { return variable == "site.name" || variable == "sender.name" }

func (n *names) Compared(variable, text string, at formula.Blame) {
	if uses := &n.compiler.model.siteNames; isSiteName(variable) {
		uses.compared = append(uses.compared, mention{text, at})
	}
}

// Names reports whether a formula may tell a site from all others by its name.
func (m *Model) Names(site string) bool {
	uses := &m.siteNames
	return uses.reads != len(uses.compared) || slices.ContainsFunc(uses.compared, func(c mention) bool { return c.site == site })
}

// UnknownSites gives a warning for each place where a formula asks for a site that a catalog lacks, and for each
// custom figure of a site or a link that seems misspelt.
func (m *Model) UnknownSites(cat *catalog.Catalog) (warnings diag.List) {
	var known []string
	for _, site := range cat.Sites {
		known = append(known, site.Name)
	}
	for _, c := range m.siteNames.compared {
		if slices.Contains(known, c.site) {
			continue
		}
		warning := c.blame("the catalog has no site %q", c.site).Suggest(c.site, known)
		if warning.Warning = true; !slices.ContainsFunc(warnings, func(w *diag.Error) bool { return *w == *warning }) {
			warnings = append(warnings, warning)
		}
	}
	return append(warnings, m.misspeltCustoms(cat)...)
}

// misspeltCustoms passes over a name that is like none stated, since a model may serve catalogs with and without it.
func (m *Model) misspeltCustoms(cat *catalog.Catalog) (warnings diag.List) {
	for _, variable := range slices.Compact(slices.Sorted(slices.Values(m.siteNames.customs))) {
		owner, key, _ := strings.Cut(variable, ".custom.")
		warning := &diag.Error{Warning: true, Message: fmt.Sprintf("the model reads %s as -1, since the catalog states it nowhere", variable)}
		if warning.Suggest(key, customsInPlaceOf(cat, owner, key)).Hint != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// customsInPlaceOf lists the names of the figures that sites or links have, or none as soon as one has the key.
func customsInPlaceOf(cat *catalog.Catalog, owner, key string) []string {
	stated := map[string]float64{}
	for _, from := range cat.Sites {
		if owner == "link" {
			for _, to := range cat.Sites {
				maps.Copy(stated, cat.LinkCustom(from.Name, to.Name))
			}
		} else {
			maps.Copy(stated, from.Custom)
		}
		if _, is := stated[key]; is {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(stated))
}
