//go:build !wasm

package site

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// sqliteDescriber tries types on the rows, since SQLite enforces none. Names ignore case there, and are put in lower case.
type sqliteDescriber struct{ describer }

func (c *sqliteConn) Describe(ctx context.Context, note func(string)) (string, error) {
	r := &sqliteDescriber{describer{ctx: ctx, conn: c, note: note}}
	for _, row := range r.rows(1, `SELECT lower(l.name) FROM pragma_table_list l JOIN sqlite_schema s ON s.name = l.name AND s.type = 'table'
		WHERE l.type = 'table' AND l.name NOT LIKE 'sqlite\_%%' ESCAPE '\' ORDER BY s.rowid`) {
		r.table(row[0])
		if r.rows(1, "SELECT 1 FROM pragma_foreign_key_list(%s)", r.literal(row[0])) != nil {
			r.notef("the foreign keys of %s are left out: SQLite does not enforce them unless each writer asks it to", row[0])
		}
	}
	for _, row := range r.rows(2, `SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY rowid`) {
		if defined, mistakes := sql.ReadDDL(diag.Source{Text: row[1]}); len(mistakes) > 0 || len(defined.Views) != 1 {
			r.notef("view %s is left out: it is not in PostgreSQL's dialect", row[0])
		} else {
			r.script.WriteString(row[1] + "\n;\n")
		}
	}
	return r.script.String(), r.err
}

func (r *sqliteDescriber) table(table string) {
	var lines, key []string
	// respelt has the columns in which values that differ to SQLite may be equal once they are read.
	respelt, notNull := map[string]bool{}, map[string]bool{}
	for _, row := range r.rows(3, `SELECT lower(name), upper(type), "notnull" FROM pragma_table_xinfo(%s) ORDER BY cid`, r.literal(table)) {
		var typeName string
		typeName, respelt[row[0]] = sqliteType(storedColumn{&r.describer, table, row[0]}, row[1])
		if notNull[row[0]] = row[2] == "1"; notNull[row[0]] {
			typeName += " NOT NULL"
		}
		lines = append(lines, sqlgen.QuoteName(row[0])+" "+typeName)
	}
	// A primary key with no index of its own is the rowid. Any other lets NULL in, unless its columns do not.
	isRowID := r.rows(1, "SELECT 1 FROM pragma_index_list(%s) WHERE origin = 'pk'", r.literal(table)) == nil
	isPrimary := true
	for _, row := range r.rows(1, "SELECT lower(name) FROM pragma_table_xinfo(%s) WHERE pk > 0 ORDER BY pk", r.literal(table)) {
		key = append(key, sqlgen.QuoteName(row[0]))
		isPrimary = isPrimary && (isRowID || notNull[row[0]]) && !respelt[row[0]]
	}
	if key != nil && isPrimary {
		lines = append(lines, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	r.createTable(table, lines)
	for _, index := range r.rows(3, `SELECT name, "unique", origin FROM pragma_index_list(%s) WHERE NOT partial ORDER BY name`, r.literal(table)) {
		if index[2] != "pk" || !isPrimary {
			r.index(table, index[0], index[1] == "1", respelt)
		}
	}
}

func (r *sqliteDescriber) index(table, name string, unique bool, respelt map[string]bool) {
	var columns []string
	for _, row := range r.rows(3, `SELECT lower(name), "desc", upper(coll) FROM pragma_index_xinfo(%s) WHERE "key" ORDER BY seqno`, r.literal(name)) {
		if row[0] == "" || row[2] == "NOCASE" || row[2] == "RTRIM" || respelt[row[0]] {
			return
		}
		column := sqlgen.QuoteName(row[0])
		if row[1] == "1" {
			column += " DESC"
		}
		columns = append(columns, column)
	}
	r.createIndex(name, table, unique, columns)
}

// sqliteType gives the first type that the declaration suggests and all values fit, and whether a value may be stored
// in several ways.
func sqliteType(c storedColumn, declared string) (name string, respelt bool) {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	// A union compares by the collation of its first column.
	equates := func(a, b string) bool {
		return len(c.rows(1, "SELECT %s FROM %s WHERE 0 UNION SELECT '%s' UNION SELECT '%s'",
			sqlgen.SQLite.QuoteName(c.name), sqlgen.SQLite.QuoteName(c.table), a, b)) == 1
	}
	const isNumber = "typeof(@) IN ('integer', 'real')"
	isText, isMoment := says("CHAR", "CLOB", "TEXT"), says("DATE", "TIMESTAMP")
	switch {
	case isText && equates("1 day", "24:00:00"):
		return "interval", false
	case isText && equates("1", "1.0"):
		return "numeric", false
	case isText && (equates("a", "A") || equates("a", "a ")):
		c.notef("%s.%s is compared by its bytes, though SQLite would ignore case or trailing spaces", c.table, c.name)
		return "text", false
	case (says("BLOB") || !c.all("0")) && c.all("typeof(@) = 'blob'"):
		return "bytea", false
	case isText:
		return "text", false
	case says("BOOL") && c.all("@ IN (0, 1)"):
		return "boolean", false
	case says("BOOL") && c.all("pg_read(@, 'boolean') IN (0, 1)"):
		return "boolean", true
	case declared == "DATE" && c.all("@ = date(@)"):
		return "date", false
	case isMoment && c.all("@ = datetime(@)"):
		return "timestamp", false
	case isMoment && c.all("pg_read(@, 'timestamptz') IS NOT NULL"):
		if c.all("upper(@) NOT GLOB '*[0-9]:[0-9][0-9]*[-+ZUG]*'") {
			return "timestamp", true
		}
		return "timestamptz", true
	case says("NUM", "DEC") && c.all(isNumber):
		if size := regexp.MustCompile(`\( *([1-9]\d?) *, *(\d\d?) *\)`).FindStringSubmatch(declared); size != nil {
			if name := fmt.Sprintf("numeric(%s,%s)", size[1], size[2]); c.all("pg_read(@, '" + name + "') + 0 = @") {
				return name, false
			}
		}
		return "numeric", false
	case !says("REAL", "FLOA", "DOUB") && c.all("typeof(@) = 'integer'"):
		return "bigint", false
	case c.all(isNumber):
		return "double precision", false
	}
	c.notef("%s.%s is read as text: its values fit no other type", c.table, c.name)
	return "text", !c.all("typeof(@) = 'text'")
}
