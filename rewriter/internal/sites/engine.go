package sites

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/search"
)

// Engine is a site's database as one query meets it. Sites that can do the same are equal.
type Engine struct {
	dialect    sqlgen.Dialect
	query, own algebra.Locale
	// differs has the settings in which the site cannot be given the query's locale.
	differs  algebra.Dependence
	collateC bool
	lacks    string // with a line for each name
}

// Engine gives that of a site, for a query with some locale. What is unknown is taken to agree.
func (k Knowledge) Engine(s *catalog.Site, query algebra.Locale) Engine {
	e := Engine{dialect: Dialect(s), query: query, lacks: strings.Join(k.Reports[s.Name].Lacks, "\n")}
	if HasLocale(s) {
		e.own = k.localeOf(s)
		e.own.TimeZone = query.TimeZone // a session can have any
	}
	e.differs = query.Differs(e.own) &^ (query.Unknown() | e.own.Unknown())
	if HasLocale(s) && e.differs != 0 && query.Collation == "" && query.CType == "" {
		e.differs, e.collateC = 0, true
	}
	if e.differs == 0 {
		e.own = query
	}
	return e
}

// Options say how to print for the site.
func (e Engine) Options() sqlgen.Options {
	options := sqlgen.Options{Dialect: e.dialect, CollateC: e.collateC}
	if e.lacks != "" {
		options.Lacks = func(name string) bool { return slices.Contains(strings.Split(e.lacks, "\n"), name) }
	}
	return options
}

// Check reports whether the site can run an operator, and give the answer of the query's locale.
func (e Engine) Check(r *algebra.Rel) error {
	for _, s := range settings {
		if e.differs&s.bit != 0 && r.DependsOn()&s.bit != 0 {
			return fmt.Errorf("%s needs the %s %s, and this %s has %s",
				culprit(r, s.bit), strings.ReplaceAll(s.key, "_", " "), s.of(e.query), e.dialect, s.of(e.own))
		}
	}
	options := e.Options()
	options.Now = time.Unix(0, 0) // a runner reads the clock for its sites
	return options.Check(r)
}

// culprit describes the part of an operator that depends on a setting.
func culprit(r *algebra.Rel, setting algebra.Dependence) string {
	depends := func(x *algebra.Scalar) bool { return x.DependsOn()&setting != 0 }
	var found *algebra.Scalar
	for xs := slices.Concat(r.Subs[:]...); slices.ContainsFunc(xs, depends); xs = found.Args {
		found = xs[slices.IndexFunc(xs, depends)]
	}
	if found == nil {
		found = algebra.NewScalar(algebra.Tuple, r.Columns().Filter(func(c *algebra.Scalar) bool { return c.Type.Kind == algebra.KindOther })...)
	}
	types := []string{found.Type.BaseName()}
	if len(found.Args) > 0 {
		types = nil
	}
	for _, arg := range found.Args {
		types = append(types, arg.Type.BaseName())
	}
	what := cmp.Or(found.Op.Symbol(), found.Name, found.Op.Name)
	if found.Op == algebra.SortKey || found.Op == algebra.Tuple || found.Op == algebra.Over {
		what = r.Op.Logical().Name
	}
	return what + " of " + strings.Join(slices.Compact(types), " and ")
}

// Engines gives those of all sites for the search, with nil for one that can do anything. A site with no DSN can, if
// embedded is false.
func (k Knowledge) Engines(query algebra.Locale, embedded bool) []search.Engine {
	engines := make([]search.Engine, len(k.Catalog.Sites))
	for i, s := range k.Catalog.Sites {
		if s.DSN == "" && s.Dialect == nil && !embedded {
			continue
		}
		if e := k.Engine(s, query); !e.dialect.IsSource() || e.differs != 0 || e.lacks != "" {
			engines[i] = e
		}
	}
	return engines
}

// MayRun reports whether the catalog has any rows to run a plan on. If not, its sites are only a picture of some.
func (k Knowledge) MayRun() bool {
	return k.Running || slices.ContainsFunc(k.Catalog.Sites, func(s *catalog.Site) bool { return s.DSN != "" }) ||
		slices.ContainsFunc(k.Catalog.Tables, func(t *algebra.Table) bool { return k.Catalog.DataFile(t) != "" })
}

// ReadOnly names the sites that have turned out to take no rows.
func (k Knowledge) ReadOnly() (names []string) {
	for name, report := range k.Reports {
		if report.ReadOnly {
			names = append(names, name)
		}
	}
	return names
}
