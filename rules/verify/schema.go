package verify

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
)

var (
	//go:embed schema.sql
	schemaText string
	//go:embed schema.yaml
	layoutText string
)

// schema is the tables that trees read: a user's, or the built-in ones.
type schema struct {
	catalog *catalog.Catalog
	isOwn   bool
	// tables has each after those that it refers to, but for cycles. ordinary has those that any tree may read.
	tables, ordinary []*algebra.Table
	// temporary has a twin of each table under the name of its temporary table, and views one of each fragment.
	temporary map[*algebra.Table]*algebra.Table
	views     map[*algebra.Fragment]*algebra.Fragment
}

var builtIn = sync.OnceValue(func() *schema {
	c, err := catalog.ParseLayout(diag.Source{Name: "schema.yaml", Text: layoutText}, diag.Source{Name: "schema.sql", Text: schemaText})
	if err != nil {
		panic(err)
	}
	s := newSchema(c, nil)
	// The plainest, which has no constraints, is first.
	s.isOwn, s.ordinary = false, slices.DeleteFunc(s.ordinary, isSpecial)
	slices.SortStableFunc(s.ordinary, func(a, b *algebra.Table) int { return a.NotNull.Len() - b.NotNull.Len() })
	return s
})

// newSchema takes a catalog's tables, and those that a rule names, which may be views or the system's.
func newSchema(c *catalog.Catalog, named []*algebra.Table) *schema {
	s := &schema{catalog: c, isOwn: true, temporary: map[*algebra.Table]*algebra.Table{}, views: map[*algebra.Fragment]*algebra.Fragment{}}
	taken := map[string]bool{}
	free := func(name string) string {
		for base, n := name, 2; taken[strings.ToLower(name)]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(name)] = true
		return name
	}
	var add func(t *algebra.Table)
	add = func(t *algebra.Table) {
		if s.temporary[t] != nil {
			return
		}
		// With a schema before it, a name would be the real table's.
		twin := *t
		twin.Schema, twin.Name, s.temporary[t] = "", free(t.Name), &twin
		for _, key := range t.ForeignKeys {
			add(key.Target)
		}
		for _, f := range t.Fragments {
			view := *f
			if view.StoredAs, view.Name, s.views[f] = nil, twin.Name, &view; !isWhole(f) {
				view.Name = free(f.Name)
			}
		}
		s.tables = append(s.tables, t)
	}
	for _, t := range slices.Concat(c.Tables, named) {
		add(t)
	}
	s.ordinary = slices.Clone(s.tables)
	return s
}

func isWhole(f *algebra.Fragment) bool {
	return len(f.Where) == 0 && f.Follows == nil && len(f.Columns) == len(f.Table.Columns)
}

// isSpecial reports whether a table has a type that most trees do without.
func isSpecial(t *algebra.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *algebra.Column) bool {
		return isRare(c.Type) || c.Type == algebra.Numeric || c.Type == algebra.Bigint
	})
}

// inTemporaryTables gives a leaf that reads the temporary table in the place of the stored one.
func (s *schema) inTemporaryTables(leaf *algebra.Rel) *algebra.Rel {
	if !s.isOwn || s.temporary[leaf.Source.Table] == nil {
		return leaf
	}
	source := *leaf.Source
	source.Table, source.Schema = s.temporary[source.Table], ""
	return &algebra.Rel{Op: leaf.Op, Subs: leaf.Subs, Source: &source, Fragment: s.views[leaf.Fragment]}
}

// tableSet is some tables.
type tableSet map[*algebra.Table]bool

// withParents gives some tables, and all that they refer to.
func (set tableSet) withParents() tableSet {
	all := tableSet{}
	var add func(t *algebra.Table)
	add = func(t *algebra.Table) {
		if !all[t] {
			all[t] = true
			for _, key := range t.ForeignKeys {
				add(key.Target)
			}
		}
	}
	for t := range set {
		add(t)
	}
	return all
}

// features lists the tables that most of a tree's sources may read, with nil for none in particular.
func (s *schema) features(h *hints, named []*algebra.Table, typesMatter bool) (list []*algebra.Table) {
	if len(named) > 0 {
		return named
	}
	// Types matter little to a rule over relations; only the spelling of numbers does much.
	names := []string{"", "", "", "", "", "", "", "", "", "", "", "", "m", "m", "m", "m", "m", "w", "f", "h"}
	if typesMatter {
		names = []string{"", "", "", "", "", "", "m", "m", "w", "w", "w", "f", "f", "h", "h", "i", "x", "z"}
	}
	if s.isOwn {
		names = []string{"", ""}
	}
	for _, name := range names {
		list = append(list, s.catalog.Table("", name))
	}
	// A guard may ask for a type, a table or a column by its name.
	for _, t := range s.tables {
		if s.isOwn && slices.Contains(h.names, t.Name) || slices.ContainsFunc(t.Columns, func(c *algebra.Column) bool {
			return s.isOwn && slices.Contains(h.names, c.Name) || (s.isOwn || isSpecial(t)) && slices.Contains(h.names, c.Type.BaseName())
		}) {
			list = append(list, t, t)
		}
	}
	return list
}

// literalTypes is how many of a schema's types, the first ones, are worth a value where no column has them.
const literalTypes = 6

// types lists those of the columns and of the usual literals, once whatever their lengths.
func (s *schema) types() []algebra.Type {
	types := []algebra.Type{algebra.Integer, algebra.Boolean, algebra.Text, algebra.Numeric, algebra.Interval, algebra.Date}
	for _, t := range s.tables {
		for _, c := range t.Columns {
			if !slices.ContainsFunc(types, func(known algebra.Type) bool { return sameType(known, c.Type) }) {
				types = append(types, c.Type)
			}
		}
	}
	return types
}
