package sqlgen

import (
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen/internal/dialect"
)

// QuoteName spells a name for PostgreSQL, quoted only where it needs to be.
func QuoteName(name string) string { return PostgreSQL.QuoteName(name) }

// QuoteName spells a name, quoted only where it needs to be.
func (d Dialect) QuoteName(name string) string {
	file := d.file()
	if isWord(name) && !file.IsReserved(name) {
		return name
	}
	return file.Quote + strings.ReplaceAll(withoutMarks(name), file.Quote, file.Quote+file.Quote) + file.Quote
}

// TableName spells a name, or a schema and a name. In a database that has no schemas, the two make one name.
func (d Dialect) TableName(parts ...string) string {
	if len(parts) > 1 && (parts[0] == "" || parts[0] == "public" && !d.file().Has(dialect.PublicSchema)) {
		parts = parts[1:]
	}
	if len(parts) == 1 || !d.file().Has(dialect.Schemas) {
		return d.QuoteName(strings.Join(parts, "."))
	}
	return d.QuoteName(parts[0]) + "." + d.TableName(parts[1:]...)
}

// TypeName spells a type as a column's declaration needs it.
func (d Dialect) TypeName(t algebra.Type) string { return Options{Dialect: d}.TypeName(t) }

// TypeName is [Dialect.TypeName] for a site that may lack the type or its collation, and then holds the values as text.
func (o Options) TypeName(t algebra.Type) string {
	p := o.printer()
	if name := t.Collation().Name; p.native && name != "" && !p.lacks(name) && !p.absent(t) {
		return p.typeName(t) + " COLLATE " + name
	}
	return p.typeName(t)
}

func (p *printer) typeName(t algebra.Type) string {
	switch line := p.typeLine(dialect.Type, t); {
	case line != nil:
		return p.fill(line, &filling{result: t, args: algebra.List{valueOf(t)}}).text
	case t.Kind == algebra.KindUnknown || t != algebra.Text && (!p.native || p.absent(t)):
		return p.typeName(algebra.Text)
	}
	return t.String()
}

var escapeString = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`)

// Literal spells a text as a string. For PostgreSQL one with a backslash is an escape string, which reads the same
// whatever standard_conforming_strings is.
func (d Dialect) Literal(text string) string {
	text = withoutMarks(text)
	switch file := d.file(); {
	case file.Has(dialect.EscapeStrings) && strings.ContainsAny(text, "\\\n\r"):
		return "E'" + escapeString.Replace(text) + "'"
	case file.Has(dialect.BackslashEscapes):
		return "'" + escapeString.Replace(text) + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Glob turns a LIKE pattern into one for SQLite's GLOB. It is false if the pattern ends in its escape character.
func Glob(pattern string) (string, bool) { return dialect.GlobPattern(pattern) }

func isWord(name string) bool {
	for i := range len(name) {
		if c := name[i]; c != '_' && (c < 'a' || c > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}
