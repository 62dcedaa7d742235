package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
)

// Catalog is a global schema and where its rows are. It is safe to share between goroutines.
type Catalog struct {
	Sites []*Site // in the file's order
	// Result is the site where answers are wanted, or "" to leave them where they arise.
	Result  string
	Network Network
	Tables  []*algebra.Table
	// Locale has the settings that the catalog states for its queries. The others are unknown here, and are its databases'.
	Locale algebra.Locale
	// Warnings say what was passed over.
	Warnings diag.List

	relations    map[string][]relation // by name, one for each schema that has it
	fragments    map[string]*algebra.Fragment
	storage      map[*algebra.Table]*storage
	declarations map[*algebra.Fragment]*node
	declared     *sql.Declarations
	searchPath   []string
	system       sync.Map // of the system catalogs that have been named, by schema and name
	isBare       bool
	samples      *unreadSamples // nil if there are none, or all were read at the start
	backlog      *backlog       // nil if all statistics were complete from the start
}

var _ sql.Schema = (*Catalog)(nil)

// relation is a table or a view.
type relation struct {
	schema string
	table  *algebra.Table
	view   *sql.View
	stored func() storedView // set for a view of a schema file
}

// storage is what the catalog knows of a table beyond what the algebra needs.
type storage struct {
	declared *node
	data     string // the path of its CSV file
	dataKey  *node
	style    csvStyle
	// partitioned says that the database itself keeps the fragments apart, and refuses a row that fits none.
	partitioned bool
	rowSecurity bool
}

const defaultSchema = "public"

func schemaOrDefault(schema string) string {
	if schema == "" {
		return defaultSchema
	}
	return schema
}

// relation finds an unqualified name along the search path, in the default schema, or else in the only schema that has it.
// It knows nothing of the system catalogs.
func (c *Catalog) relation(schema, name string) relation {
	all, path := c.relations[name], []string{schema}
	if schema == "" {
		path = append(slices.Clip(c.searchPath), defaultSchema)
	}
	for _, wanted := range path {
		if i := slices.IndexFunc(all, func(r relation) bool { return r.schema == wanted }); i >= 0 {
			return all[i]
		}
	}
	if schema == "" && len(all) == 1 {
		return all[0]
	}
	return relation{}
}

// Table finds a table, or gives nil. Schema is "" for a name that is not qualified. A view that has to be read by its
// name is a table too.
func (c *Catalog) Table(schema, name string) *algebra.Table {
	r := c.queried(schema, name)
	if r.stored != nil && r.stored().mustStay {
		return r.stored().table
	}
	return r.table
}

// View finds a view, or gives nil. Schema is "" for a name that is not qualified.
func (c *Catalog) View(schema, name string) *sql.View { return c.queried(schema, name).view }

// Names lists the tables and views in order, qualified where the name alone would not find them.
func (c *Catalog) Names() []string {
	var names []string
	for name, all := range c.relations {
		for _, r := range all {
			names = append(names, c.shortName(r.schema, name))
		}
	}
	slices.Sort(names)
	return names
}

func (c *Catalog) shortName(schema, name string) string {
	if c.relation("", name).schema == schemaOrDefault(schema) {
		return name
	}
	return schema + "." + name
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

// Fragment finds a fragment by its name in any letter case, or gives nil.
func (c *Catalog) Fragment(name string) *algebra.Fragment {
	if f := c.fragments[name]; f != nil {
		return f
	}
	return c.fragments[strings.ToLower(name)]
}

// DataFile gives the path of a table's CSV file, or "" if it has none.
func (c *Catalog) DataFile(t *algebra.Table) string { return cmp.Or(c.storage[t], &storage{}).data }

// Errorf makes an error that points at a fragment's declaration.
func (c *Catalog) Errorf(f *algebra.Fragment, format string, args ...any) *diag.Error {
	return c.declarations[f].errorf(format, args...)
}
