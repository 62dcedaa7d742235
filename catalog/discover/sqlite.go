package discover

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planwright/planwright/catalog/site"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/sql"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// sqliteReader spells an SQLite database's schema as PostgreSQL DDL. SQLite enforces little of what is declared,
// so types, keys and foreign keys are tried on the rows. Names ignore case there, and are put in lower case.
type sqliteReader struct {
	ctx    context.Context
	conn   site.Conn
	note   func(string)
	script strings.Builder
	err    error // of the first query that failed; later ones give no rows
}

func describeSQLite(ctx context.Context, conn site.Conn, note func(string)) (string, error) {
	r := &sqliteReader{ctx: ctx, conn: conn, note: note}
	var tables []string
	for _, row := range r.rows(1, `SELECT lower(l.name) FROM pragma_table_list l JOIN sqlite_schema s ON s.name = l.name AND s.type = 'table'
		WHERE l.type = 'table' AND l.name NOT LIKE 'sqlite\_%%' ESCAPE '\' ORDER BY s.rowid`) {
		tables = append(tables, row[0])
		r.table(row[0])
		r.indexes(row[0])
	}
	for _, table := range tables {
		r.foreignKeys(table, tables)
	}
	for _, row := range r.rows(2, `SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY rowid`) {
		if defined, mistakes := sql.ReadDDL(diag.Source{Text: row[1]}); len(mistakes) > 0 || len(defined.Views) != 1 {
			note(fmt.Sprintf("view %s is left out: it is not in PostgreSQL's dialect", row[0]))
		} else {
			r.script.WriteString(row[1] + "\n;\n")
		}
	}
	return r.script.String(), r.err
}

func (r *sqliteReader) rows(width int, format string, args ...any) (rows [][]string) {
	if r.err == nil {
		rows, r.err = texts(r.ctx, r.conn, width, fmt.Sprintf(format, args...))
	}
	return rows
}

func (r *sqliteReader) hasRow(table, condition string) bool {
	return r.rows(1, "SELECT 1 FROM %s WHERE %s LIMIT 1", sqlgen.SQLite.QuoteName(table), condition) != nil
}

func literal(text string) string { return site.Literal(sqlgen.SQLite, text) }

func (r *sqliteReader) table(table string) {
	var lines, key []string
	keyHasNull := false
	for _, row := range r.rows(1, "SELECT lower(name) FROM pragma_table_xinfo(%s) WHERE pk > 0 ORDER BY pk", literal(table)) {
		key = append(key, sqlgen.QuoteName(row[0]))
		keyHasNull = keyHasNull || r.hasRow(table, sqlgen.SQLite.QuoteName(row[0])+" IS NULL")
	}
	for _, row := range r.rows(3, `SELECT lower(name), upper(type), "notnull" FROM pragma_table_xinfo(%s) ORDER BY cid`, literal(table)) {
		line := sqlgen.QuoteName(row[0]) + " " + r.columnType(table, row[0], row[1])
		if row[2] == "1" {
			line += " NOT NULL"
		}
		lines = append(lines, line)
	}
	if key != nil && !keyHasNull {
		lines = append(lines, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	fmt.Fprintf(&r.script, "CREATE TABLE %s (%s);\n", sqlgen.QuoteName(table), strings.Join(lines, ", "))
}

// columnType gives the first type that the declaration suggests and all values fit.
func (r *sqliteReader) columnType(table, name, declared string) string {
	column := sqlgen.SQLite.QuoteName(name)
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	all := func(condition string) bool {
		return !r.hasRow(table, strings.ReplaceAll("@ IS NOT NULL AND ("+condition+") IS NOT 1", "@", column))
	}
	// A union compares by the collation of its first column.
	equates := func(a, b string) bool {
		return len(r.rows(1, "SELECT %s FROM %s WHERE 0 UNION SELECT '%s' UNION SELECT '%s'", column, sqlgen.SQLite.QuoteName(table), a, b)) == 1
	}
	isText := says("CHAR", "CLOB", "TEXT")
	switch {
	case isText && equates("1 day", "24:00:00"):
		return "interval"
	case isText && equates("1", "1.0"):
		return "numeric"
	case isText && (equates("a", "A") || equates("a", "a ")):
		r.note(fmt.Sprintf("%s.%s is compared there without regard to case or trailing spaces, and by its bytes elsewhere", table, name))
		return "text"
	case isText:
		return "text"
	case says("BLOB"):
		return "bytea"
	case says("BOOL") && all("@ IN (0, 1)"):
		return "boolean"
	case declared == "DATE" && all("@ = date(@)"):
		return "date"
	case says("DATETIME", "TIMESTAMP") && all("@ = datetime(@)"):
		return "timestamp"
	case !says("REAL", "FLOAT", "DOUBLE", "NUM", "DEC") && all("typeof(@) = 'integer'"):
		return "bigint"
	case all("typeof(@) IN ('integer', 'real')"):
		return "double precision"
	}
	r.note(fmt.Sprintf("%s.%s is read as text: its values fit no other type", table, name))
	return "text"
}

func (r *sqliteReader) indexes(table string) {
	for _, index := range r.rows(2, `SELECT name, "unique" FROM pragma_index_list(%s) WHERE NOT partial AND origin <> 'pk' ORDER BY name`, literal(table)) {
		var columns []string
		isPlain := true
		for _, row := range r.rows(3, `SELECT lower(name), "desc", upper(coll) FROM pragma_index_xinfo(%s) WHERE "key" ORDER BY seqno`, literal(index[0])) {
			isPlain = isPlain && row[0] != "" && row[2] != "NOCASE" && row[2] != "RTRIM"
			column := sqlgen.QuoteName(row[0])
			if row[1] == "1" {
				column += " DESC"
			}
			columns = append(columns, column)
		}
		kind := "INDEX"
		if index[1] == "1" {
			kind = "UNIQUE INDEX"
		}
		if isPlain {
			fmt.Fprintf(&r.script, "CREATE %s %s ON %s (%s);\n", kind, sqlgen.QuoteName(index[0]), sqlgen.QuoteName(table), strings.Join(columns, ", "))
		}
	}
}

func (r *sqliteReader) foreignKeys(table string, tables []string) {
	for _, key := range r.rows(2, `SELECT DISTINCT id, lower("table") FROM pragma_foreign_key_list(%s) ORDER BY id DESC`, literal(table)) {
		target := key[1]
		pairs := r.rows(2, `SELECT lower("from"), lower(coalesce("to", (SELECT name FROM pragma_table_xinfo(%s) WHERE pk = seq + 1)))
			FROM pragma_foreign_key_list(%s) WHERE id = %s ORDER BY seq`, literal(target), literal(table), key[0])
		var from, to, present, equal []string
		for _, pair := range pairs {
			mine := sqlgen.SQLite.QuoteName(table) + "." + sqlgen.SQLite.QuoteName(pair[0])
			from, to = append(from, sqlgen.QuoteName(pair[0])), append(to, sqlgen.QuoteName(pair[1]))
			present, equal = append(present, mine+" IS NOT NULL"), append(equal, `"the target".`+sqlgen.SQLite.QuoteName(pair[1])+" = "+mine)
		}
		dangles := fmt.Sprintf(`%s AND NOT EXISTS (SELECT 1 FROM %s AS "the target" WHERE %s)`,
			strings.Join(present, " AND "), sqlgen.SQLite.QuoteName(target), strings.Join(equal, " AND "))
		if !slices.Contains(tables, target) || slices.ContainsFunc(pairs, func(pair []string) bool { return pair[1] == "" }) || r.hasRow(table, dangles) {
			r.note(fmt.Sprintf("the foreign key from %s to %s is left out: not every row has its partner", table, target))
			continue
		}
		fmt.Fprintf(&r.script, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s);\n",
			sqlgen.QuoteName(table), strings.Join(from, ", "), sqlgen.QuoteName(target), strings.Join(to, ", "))
	}
}
