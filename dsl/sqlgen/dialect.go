package sqlgen

import (
	"strings"
	"sync"

	"github.com/planwright/planwright/dsl/algebra"
)

// Dialect is the SQL of one kind of database.
type Dialect uint8

// The dialects.
const (
	PostgreSQL Dialect = iota
	SQLite
)

func (d Dialect) String() string { return [...]string{"postgresql", "sqlite"}[d] }

// QuoteName spells a name for PostgreSQL, quoted only where it needs to be.
func QuoteName(name string) string { return PostgreSQL.QuoteName(name) }

// QuoteName spells a name, quoted only where it needs to be.
func (d Dialect) QuoteName(name string) string {
	if isWord(name) && !keywords[d]()[name] {
		return name
	}
	return `"` + strings.ReplaceAll(withoutMarks(name), `"`, `""`) + `"`
}

// TableName spells a name, or a schema and a name. SQLite has no schemas, so there the two make one name.
func (d Dialect) TableName(parts ...string) string {
	if len(parts) > 1 && (parts[0] == "" || d == SQLite && parts[0] == "public") {
		parts = parts[1:]
	}
	if d == SQLite || len(parts) == 1 {
		return d.QuoteName(strings.Join(parts, "."))
	}
	return d.QuoteName(parts[0]) + "." + d.TableName(parts[1:]...)
}

// TypeName spells a type as a column's declaration needs it.
func (d Dialect) TypeName(t algebra.Type) string {
	if d == PostgreSQL {
		if t.Kind == algebra.KindUnknown {
			return "text"
		}
		return t.String()
	}
	switch t.Kind {
	case algebra.KindUnknown:
		return "BLOB" // the one declaration that converts nothing
	case algebra.KindBool, algebra.KindInt:
		return "INTEGER"
	case algebra.KindFloat:
		return "REAL"
	}
	if name := sqliteCollation(t); name != "" {
		return "TEXT COLLATE " + name
	}
	return "TEXT"
}

// sqliteCollation names the collation under which a type's texts compare as its values do, if it needs one.
func sqliteCollation(t algebra.Type) string {
	switch {
	case t.Kind == algebra.KindNumeric:
		return "decimal"
	case t.Kind == algebra.KindInterval:
		return "interval"
	case isJSONB(t):
		return "jsonb"
	case t.Name == "citext" || strings.HasSuffix(t.Name, ".citext"):
		return "NOCASE"
	}
	return ""
}

func isWord(name string) bool {
	for i := range len(name) {
		if c := name[i]; c != '_' && (c < 'a' || c > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// keywords has the words that cannot be used as a name everywhere.
var keywords = [...]func() map[string]bool{
	PostgreSQL: wordSet(`all analyse analyze and any array as asc asymmetric authorization between bigint binary bit
		boolean both case cast char character check coalesce collate collation column concurrently constraint create
		cross current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
		decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign freeze
		from full grant greatest group grouping having ilike in initially inner inout int integer intersect interval
		into is isnull join json json_array json_arrayagg json_exists json_object json_objectagg json_query json_scalar
		json_serialize json_table json_value lateral leading least left like limit localtime localtimestamp
		merge_action national natural nchar none normalize not notnull null nullif numeric offset on only or order out
		outer overlaps overlay placing position precision primary real references returning right row select
		session_user setof similar smallint some substring symmetric system_user table tablesample then time timestamp
		to trailing treat trim true union unique user using values varchar variadic verbose when where window with
		xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`),
	SQLite: wordSet(`abort action add after all alter always analyze and as asc attach autoincrement before begin between
		by cascade case cast check collate column commit conflict constraint create cross current current_date
		current_time current_timestamp database default deferrable deferred delete desc detach distinct do drop each
		else end escape except exclude exclusive exists explain fail false filter first following for foreign from full
		generated glob group groups having if ignore immediate in index indexed initially inner insert instead intersect
		into is isnull join key last left like limit match materialized natural no not nothing notnull null nulls of
		offset on or order others outer over partition plan pragma preceding primary query raise range recursive
		references regexp reindex release rename replace restrict returning right rollback row rows savepoint select set
		table temp temporary then ties to transaction trigger true unbounded union unique update using vacuum values
		view virtual when where window with without`),
}
