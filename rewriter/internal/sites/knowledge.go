package sites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
	"github.com/planwright/planwright/rewriter/plan"
)

// Knowledge is what is known of a catalog's sites. It is not changed once it is in use.
type Knowledge struct {
	Catalog *catalog.Catalog
	// Reports has what the sites that were reached have said, which overrides the catalog.
	Reports map[string]Report
	// Running says that a site with no DSN is an embedded database for sure. Else it may yet be given one.
	Running bool
	// Once says that the plan is to run once, so that the time of the search counts against it.
	Once bool
	// Settled, if set, is the locale of a query that has begun to run.
	Settled *algebra.Locale
	// Foresee, if set, is shown the rewritten query before the search begins.
	Foresee func(*algebra.Query)
	// Attempt, if set, is given what is worth trying before each plan that is found, or nil.
	Attempt func(*Attempt)
}

// Attempt is a plan for the first rows of a query. They are its answer if there are as many as Rows.
type Attempt struct {
	Plan *plan.Plan
	Rows int64
}

// Report is what a site has said of itself.
type Report struct {
	Locale algebra.Locale
	// Lacks names types, functions and collations, in order.
	Lacks []string
	// ReadOnly says that it takes no temporary tables.
	ReadOnly bool
}

// Dialect gives that of a site.
func Dialect(s *catalog.Site) sqlgen.Dialect {
	if s.Dialect != nil {
		return *s.Dialect
	}
	dsn, err := s.ExpandDSN()
	if err != nil {
		dsn = s.DSN
	}
	return site.DialectOf(dsn)
}

// HasLocale reports whether a site computes under settings of its own. Any other is made to compute as an embedded one.
func HasLocale(s *catalog.Site) bool { return Dialect(s).Has("postgresql_functions") }

func (k Knowledge) localeOf(s *catalog.Site) algebra.Locale {
	if report, reached := k.Reports[s.Name]; reached {
		return report.Locale.Or(s.Locale)
	}
	return s.Locale
}

// Holders lists the sites with a locale that store some of the tables.
func (k Knowledge) Holders(tables []*algebra.Table) []*catalog.Site {
	holds := map[string]bool{}
	for _, t := range tables {
		for _, f := range t.Fragments {
			for _, name := range f.Sites {
				holds[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(k.Catalog.Sites), func(s *catalog.Site) bool { return !holds[s.Name] || !HasLocale(s) })
}

// Locale gives a query's: what the catalog states, else that of the servers that store its tables, else that of the
// other servers that store any. With no such server it is the embedded sites'. A setting on which the servers disagree is
// unknown, and an error if the query depends on it.
func (k Knowledge) Locale(root *algebra.Rel) (algebra.Locale, error) {
	if k.Settled != nil {
		return *k.Settled, nil
	}
	all := k.Holders(k.Catalog.Tables)
	if len(all) == 0 {
		return k.Catalog.Locale.Or(algebra.Locale{}), nil
	}
	return k.agreed(DependsOn(root), k.Holders(Tables(root)), all)
}

// Stated gives the locale of SQL that goes to a database which we never reach: only what the catalog says counts.
func (k Knowledge) Stated() algebra.Locale {
	locale, _ := k.agreed(0, k.Catalog.Sites)
	return locale
}

// setting is one field of a locale.
type setting struct {
	key  string // in a catalog
	bit  algebra.Dependence
	slot func(*algebra.Locale) *string
}

var settings = []setting{
	{"collation", algebra.OnCollation, func(l *algebra.Locale) *string { return &l.Collation }},
	{"ctype", algebra.OnCType, func(l *algebra.Locale) *string { return &l.CType }},
	{"time_zone", algebra.OnTimeZone, func(l *algebra.Locale) *string { return &l.TimeZone }},
}

func (s setting) of(l algebra.Locale) string {
	l = l.Spelt()
	return *s.slot(&l)
}

// agreed takes each setting from the first group of sites in which some site knows it.
func (k Knowledge) agreed(needed algebra.Dependence, groups ...[]*catalog.Site) (locale algebra.Locale, err error) {
	locale = k.Catalog.Locale
	for _, s := range settings {
		var voters []*catalog.Site
		for i := 0; i < len(groups) && len(voters) == 0 && locale.Unknown()&s.bit != 0; i++ {
			voters = slices.DeleteFunc(slices.Clone(groups[i]), func(v *catalog.Site) bool { return k.localeOf(v).Unknown()&s.bit != 0 })
		}
		if len(voters) == 0 {
			continue
		}
		first := k.localeOf(voters[0])
		other := slices.IndexFunc(voters, func(v *catalog.Site) bool { return k.localeOf(v).Differs(first)&s.bit != 0 })
		if other < 0 {
			*s.slot(&locale) = *s.slot(&first)
		} else if needed&s.bit != 0 && err == nil {
			err = fmt.Errorf("the answer depends on the %s, which is %s at site %s and %s at site %s; state `%s` in the catalog",
				strings.ReplaceAll(s.key, "_", " "), s.of(first), voters[0].Name, s.of(k.localeOf(voters[other])), voters[other].Name, s.key)
		}
	}
	return locale, err
}

// Tables lists those that a tree reads.
func Tables(root *algebra.Rel) (tables []*algebra.Table) {
	seen := map[*algebra.Table]bool{}
	for r := range root.All() {
		if r.Source != nil && !seen[r.Source.Table] {
			seen[r.Source.Table], tables = true, append(tables, r.Source.Table)
		}
	}
	return tables
}

// DependsOn gives the settings that a tree's rows depend on. A method that sorts its input for itself makes no difference.
func DependsOn(r *algebra.Rel) algebra.Dependence {
	d := r.DependsOn()
	for _, input := range r.Inputs {
		if r.Op.IsJoin() && input.Is(algebra.Sort) {
			input = input.Inputs[0]
		}
		d |= DependsOn(input)
	}
	return d
}
