package site

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Index gives a fragment's table its keys, its indexes, and statistics for the database's own planner.
func Index(ctx context.Context, c Conn, f *algebra.Fragment) error {
	d := c.Dialect()
	name := d.TableName(TableOf(f).Name...)
	var statements []string
	add := func(statement string, args ...string) bool {
		sql, stated := d.Statement(statement, args...)
		if stated {
			statements = append(statements, sql)
		}
		return stated
	}
	for i, index := range indexesOf(f) {
		columns, whole := indexColumns(d, f.Table, index)
		args := []string{d.QuoteName(IndexName(f, index)), name, columns}
		isPrimary := i == 0 && len(f.Table.Keys) > 0 && index.Descending == nil && slices.Equal(index.Columns, f.Table.Keys[0])
		if !index.Unique || !whole {
			add("create_index", args...)
		} else if !isPrimary || !add("add_primary_key", args...) {
			add("create_unique_index", args...)
		}
	}
	if !add("analyze_stored", name) {
		add("analyze", name)
	}
	return c.Exec(ctx, strings.Join(statements, ";"))
}

// indexColumns spells the columns of an index. They are not whole if the database takes only the start of a value.
func indexColumns(d sqlgen.Dialect, t *algebra.Table, index *algebra.Index) (list string, whole bool) {
	names, whole := make([]string, len(index.Columns)), true
	for i, position := range index.Columns {
		names[i] = d.QuoteName(t.Columns[position].Name)
		declared, _, _ := strings.Cut(d.TypeName(t.Columns[position].Type), " ")
		if prefix, stated := d.Statement("index_prefix_of_"+declared, names[i]); stated {
			names[i], whole = prefix, false
		}
		if index.Descending != nil && index.Descending[i] {
			names[i] += " DESC"
		}
	}
	return strings.Join(names, ", "), whole
}

// IndexName gives the name under which [Index] makes an index in SQLite, or "" if it makes none.
func IndexName(f *algebra.Fragment, index *algebra.Index) string {
	i := slices.IndexFunc(indexesOf(f), func(made *algebra.Index) bool { return serves(made, index) })
	if i < 0 {
		return ""
	}
	return strings.Join(TableOf(f).Name, ".") + " index " + strconv.Itoa(i+1)
}

// serves reports whether one index does all that another would.
func serves(made, wanted *algebra.Index) bool {
	return slices.Equal(made.Columns, wanted.Columns) && slices.Equal(made.Descending, wanted.Descending) && (made.Unique || !wanted.Unique)
}

// indexesOf lists an index for each key that a fragment stores, and then those of its own that add something.
func indexesOf(f *algebra.Fragment) []*algebra.Index {
	var all, kept []*algebra.Index
	for _, key := range f.Table.Keys {
		all = append(all, &algebra.Index{Columns: key, Unique: true})
	}
	for _, index := range append(all, f.Indexes...) {
		missing := slices.ContainsFunc(index.Columns, func(c int) bool { return !slices.Contains(f.Columns, c) })
		repeated := slices.ContainsFunc(kept, func(k *algebra.Index) bool { return serves(k, index) })
		if len(index.Columns) > 0 && !missing && !repeated {
			kept = append(kept, index)
		}
	}
	return kept
}
