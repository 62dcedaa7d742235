package catalog

import "github.com/planwright/planwright/dsl/algebra"

// Catalog is a global schema and where its rows are. It is safe to share between goroutines.
type Catalog struct {
	Sites []*Site // in the file's order
	// Result is the site where answers are wanted, or "" to leave them where they arise.
	Result  string
	Network Network
	Tables  []*algebra.Table

	fragments map[string]*algebra.Fragment
}

// Site finds a site by name, or gives nil.
func (c *Catalog) Site(name string) *Site {
	for _, site := range c.Sites {
		if site.Name == name {
			return site
		}
	}
	return nil
}

// Fragment finds a fragment by name, or gives nil.
func (c *Catalog) Fragment(name string) *algebra.Fragment { return c.fragments[name] }
