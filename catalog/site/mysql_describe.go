//go:build !wasm

package site

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// mysqlDescriber takes a view for a table, and leaves out every CHECK: their SQL is not PostgreSQL's.
type mysqlDescriber struct {
	describer
	// columns are by table and name, and keys has the columns of each table's unique indexes.
	columns map[[2]string]mysqlColumn
	keys    map[string][][]string
}

func (c *mysqlConn) Describe(ctx context.Context, note func(string)) (string, error) {
	r := &mysqlDescriber{describer{ctx: ctx, conn: c, note: note}, map[[2]string]mysqlColumn{}, map[string][][]string{}}
	// The server warns of a view that no longer works, and lists the other columns all the same.
	columns, err := c.columns(ctx, "table_schema = DATABASE()")
	if err != nil && columns == nil {
		return "", err
	} else if err != nil {
		r.notef("%v", err)
	}
	for _, table := range runs(columns, func(a, b mysqlColumn) bool { return a.table == b.table }) {
		var lines []string
		for _, column := range table {
			r.columns[[2]string{column.table, column.name}] = column
			lines = append(lines, r.column(column))
		}
		r.createTable(table[0].table, lines)
	}
	sameName := func(a, b []string) bool { return a[0] == b[0] && a[1] == b[1] }
	for _, index := range runs(r.rows(6, `SELECT table_name, index_name, lower(column_name), non_unique, collation, sub_part
		FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_type IN ('BTREE', 'HASH')
		ORDER BY CAST(table_name AS BINARY), index_name <> 'PRIMARY', index_name, seq_in_index`), sameName) {
		r.index(index)
	}
	for _, key := range runs(r.rows(5, `SELECT table_name, constraint_name, lower(column_name), referenced_table_name, lower(referenced_column_name)
		FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_schema = DATABASE()
		ORDER BY CAST(table_name AS BINARY), constraint_name, ordinal_position`), sameName) {
		r.foreignKey(key)
	}
	return r.script.String(), r.err
}

// runs cuts a list wherever an item is not like the one before.
func runs[T any](items []T, alike func(a, b T) bool) (all [][]T) {
	for i, item := range items {
		if i == 0 || !alike(items[i-1], item) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], item)
	}
	return all
}

func (r *mysqlDescriber) column(c mysqlColumn) string {
	t := c.ownType()
	// BOOLEAN is only a name for this type.
	if c.declared == "tinyint(1)" && (storedColumn{&r.describer, c.table, c.name}).all("@ IN (0, 1)") {
		t = algebra.Boolean
	}
	line := sqlgen.QuoteName(c.name) + " " + t.String()
	if c.notNull {
		line += " NOT NULL"
	}
	return line
}

// index keeps every unique index, since values that differ under any collation or in any prefix differ by their bytes.
// It keeps another only if our SQL can use it.
func (r *mysqlDescriber) index(parts [][]string) {
	table, name, unique := parts[0][0], parts[0][1], parts[0][3] == "0"
	var names, columns []string
	for _, part := range parts {
		c, found := r.columns[[2]string{table, part[2]}]
		if !found || !unique && (!c.holdsOurs(c.ownType()) || part[5] != "") {
			return
		}
		column := sqlgen.QuoteName(c.name)
		if part[4] == "D" && name != "PRIMARY" {
			column += " DESC"
		}
		names, columns = append(names, c.name), append(columns, column)
	}
	if unique {
		r.keys[table] = append(r.keys[table], slices.Sorted(slices.Values(names)))
	}
	if name == "PRIMARY" {
		fmt.Fprintf(&r.script, "ALTER TABLE %s ADD PRIMARY KEY (%s);\n", sqlgen.QuoteName(table), strings.Join(columns, ", "))
	} else {
		r.createIndex(table+"_"+name, table, unique, columns)
	}
}

func (r *mysqlDescriber) foreignKey(pairs [][]string) {
	table, target := pairs[0][0], pairs[0][3]
	var from, to, targets []string
	for _, pair := range pairs {
		mine, isMine := r.columns[[2]string{table, pair[2]}]
		theirs, isTheirs := r.columns[[2]string{target, pair[4]}]
		if !isMine || !isTheirs {
			return
		}
		if !mine.comparesByBytes() || !theirs.comparesByBytes() || mine.ownType().Unbounded() != theirs.ownType().Unbounded() {
			r.notef("the foreign key from %s to %s is left out: %s need not have its partner's very bytes", table, target, mine.name)
			return
		}
		from, to, targets = append(from, sqlgen.QuoteName(mine.name)), append(to, sqlgen.QuoteName(theirs.name)), append(targets, theirs.name)
	}
	slices.Sort(targets)
	if !slices.ContainsFunc(r.keys[target], func(key []string) bool { return slices.Equal(key, targets) }) {
		r.notef("the foreign key from %s to %s is left out: it does not refer to a key", table, target)
		return
	}
	fmt.Fprintf(&r.script, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s);\n",
		sqlgen.QuoteName(table), strings.Join(from, ", "), sqlgen.QuoteName(target), strings.Join(to, ", "))
}
