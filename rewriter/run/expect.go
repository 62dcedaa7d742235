package run

import (
	"slices"
	"time"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
)

// Expect begins to connect to the servers that a query is bound to need, so that they are ready once it is planned.
func (p *Pool) Expect(q *algebra.Query) {
	needed := neededSites(q.Root)
	// Their rows will likely meet there, or be sorted there.
	if (len(needed) > 1 || len(needed) == 1 && len(q.Root.Order()) > 0) && p.catalog.Site(p.catalog.Result) != nil {
		needed[p.catalog.Result] = true
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for name := range needed {
		if dsn, err := p.catalog.Site(name).ExpandDSN(); err == nil && site.IsServer(dsn) && len(p.spare[name]) == 0 && time.Since(p.outages[name].at) > retryAfter {
			p.spare[name] = append(p.spare[name], dial(dsn))
		}
	}
}

// neededSites gives those that have the only copy of a fragment which a tree reads. Of a table that is yet to be
// localized, that is any fragment that no condition can rule out.
func neededSites(root *algebra.Rel) map[string]bool {
	needed, filtered := map[string]bool{}, filteredColumns(root)
	for r := range root.All() {
		fragments := []*algebra.Fragment{r.Fragment}
		if r.Op == algebra.Global {
			fragments = r.Source.Table.Fragments
		}
		for _, f := range fragments {
			if f != nil && len(f.Sites) == 1 && (f == r.Fragment || isRead(f, r.Source, filtered)) {
				needed[f.Sites[0]] = true
			}
		}
	}
	return needed
}

// filteredColumns gives those that a condition limits, itself or through a chain of equalities.
func filteredColumns(root *algebra.Rel) (filtered algebra.ColSet) {
	var equalities algebra.List
	for r := range root.All() {
		for _, c := range conditions(r) {
			if a, _ := c.EquatedColumns(); a != nil {
				equalities = append(equalities, c)
			} else {
				filtered = filtered.Union(c.Reads())
			}
		}
	}
	for _, equal := range equalities.EqualColumns() {
		if slices.ContainsFunc(equal, filtered.Has) {
			for _, c := range equal {
				filtered = filtered.Union(c.Ref().Reads())
			}
		}
	}
	return filtered
}

func isRead(f *algebra.Fragment, source *algebra.Source, filtered algebra.ColSet) bool {
	return f.Follows == nil && len(f.Columns) == len(source.Columns) && !source.Bind(f.Where).Reads().Intersects(filtered)
}

// conditions gives those of a selection or a join.
func conditions(r *algebra.Rel) algebra.List {
	if op := r.Op.Logical(); op == algebra.Select || op.IsJoin() || op.IsDependent() {
		return r.Subs[0]
	}
	return nil
}
