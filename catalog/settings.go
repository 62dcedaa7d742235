package catalog

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// readLocale reads the settings that a catalog or a site states. The others are unknown.
func (l *loader) readLocale(n *node) algebra.Locale {
	text := func(key string) string {
		if value := n.get(key); l.isText(value) {
			return value.text
		}
		return ""
	}
	return algebra.NewLocale(text("collation"), text("ctype"), text("time_zone"))
}

// readSettings lets the catalog's own keys override what its schema files say of the database.
func (l *loader) readSettings(root *node) {
	l.Locale, l.isBare = l.readLocale(root), root == nil
	var path []string
	for _, name := range each(root.get("search_path")) {
		if l.isText(name) {
			path = append(path, sqlName(name.text)[0])
		}
	}
	if path != nil {
		l.searchPath = path
	}
}

func (l *loader) readDialect(n *node) *sqlgen.Dialect {
	if !l.isText(n) {
		return nil
	}
	name := n.text
	if !slices.Contains(sqlgen.Dialects(), name) && filepath.Ext(name) != "" {
		name = l.path(n)
	}
	d, err := sqlgen.LoadDialect(name)
	if placed := (*diag.Error)(nil); errors.As(err, &placed) && placed.Line > 0 {
		l.list = append(l.list, placed)
	} else if err != nil {
		l.fail(n, "%v", err)
	}
	return &d
}

// IsBare reports whether the catalog is a schema alone, which says nothing of where its database is.
func (c *Catalog) IsBare() bool { return c.isBare }

// Declarations gives the types, functions and operators that the schema files declare.
func (c *Catalog) Declarations() *sql.Declarations { return c.declared }

// Prerequisites gives the types, collations and extensions that a database needs to store a fragment, in order.
func (c *Catalog) Prerequisites(f *algebra.Fragment) []sql.Declaration {
	types := make([]algebra.Type, len(f.Columns))
	for i, position := range f.Columns {
		types[i] = f.Table.Columns[position].Type
	}
	return c.declared.Needed(types...)
}

// IsPartitioned reports whether the databases themselves keep a table's rows in its fragments, and may add to those.
func (c *Catalog) IsPartitioned(t *algebra.Table) bool {
	return c.storage[t] != nil && c.storage[t].partitioned
}
